"""Times a model on a board, for each form of input."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .link.network import Network, Timing

_METHODS = {"classify": "classify", "regress": "predict", "anomaly": "score"}
_MICROSECONDS = 200_000  # for each form
_MOST_CALLS = 2000


def timings(network: Network) -> Iterator[tuple[str, str, Timing]]:
    """The method that the model is for, a form of input, and what one call costs."""
    method = _METHODS[network.model.description.task]
    low, high = network.model.input_range
    row = np.random.default_rng(0).uniform(low, high)
    floats = row.clip(-3e38, 3e38).astype(np.float32)
    forms: dict[str, NDArray[Any]] = {
        "bytes": row.clip(0, 255).astype(np.uint8),
        "array('h')": row.clip(-32768, 32767).astype(np.int16),
        "array('f')": floats,
        "list of floats": floats,
    }
    if network.model.description.sample_rate:  # as a microphone gives it
        forms = {"array('h')": forms["array('h')"]}
    for form, values in forms.items():
        as_list = form.startswith("list")
        once = network.time(method, values, 1, as_list).microseconds
        calls = int(np.clip(_MICROSECONDS / max(once, 1), 1, _MOST_CALLS))
        yield method, form, network.time(method, values, calls, as_list)
