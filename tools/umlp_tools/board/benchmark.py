"""Times a model on a board: for each form of input, and for each operation."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from umlp_host import Model

from .network import Network, Timing
from .rows import only_type

_METHODS = {"classify": "classify", "regress": "predict", "anomaly": "score"}
_MICROSECONDS = 200_000  # for each form
_MOST_CALLS = 2000


def timings(network: Network) -> Iterator[tuple[str, str, Timing]]:
    """The method that the model is for, a form of input, and what one call costs."""
    method = _METHODS[network.model.description.task]
    for form, values in _forms(network.model).items():
        as_list = form.startswith("list")
        calls = _calls(network.time(method, values, 1, as_list).microseconds)
        yield method, form, network.time(method, values, calls, as_list)


def operation_times(network: Network) -> list[float]:
    """Each one's microseconds, with the first form of input."""
    row = next(iter(_forms(network.model).values()))
    return network.profile(row, _calls(network.time("forward", row, 1).microseconds))


def _calls(microseconds: float) -> int:
    return int(np.clip(_MICROSECONDS / max(microseconds, 1), 1, _MOST_CALLS))


def _forms(model: Model) -> dict[str, NDArray[Any]]:
    row = np.random.default_rng(0).uniform(*model.input_range)
    floats = row.clip(-3e38, 3e38).astype(np.float32)
    forms: dict[str, NDArray[Any]] = {
        "bytes": row.clip(0, 255).astype(np.uint8),
        "array('h')": row.clip(-32768, 32767).astype(np.int16),
        "array('f')": floats,
        "list of floats": floats,
    }
    only = only_type(model)
    return {form: values for form, values in forms.items() if only in ("", values.dtype.char)}
