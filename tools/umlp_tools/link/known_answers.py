"""Checks that a board computes what the host's integer reference does."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from umlp_host import Model, UmlpError

from .network import Network

_PATTERN = 29  # few values to send, and prime, so that they meet every position in a kernel's loop
_OWN_METHOD = {"classify": ["classify"], "regress": [], "anomaly": ["score"]}


def check(network: Network) -> None:
    model = network.model
    patterns = _patterns(model)
    rows = np.array([np.resize(pattern, model.inputs) for pattern in patterns])
    methods = ["forward", "predict", *_OWN_METHOD[model.description.task]]
    for method, got in network.run_patterns(patterns, *methods).items():
        expected = getattr(model, method)(rows)
        # Only floats have any leeway: some boards' have 30 bits.
        leeway = 1e-4 if got.dtype.kind == "f" else 0
        if not np.allclose(got, expected, rtol=leeway, atol=0):
            raise UmlpError(
                f"the board's {method} differs from the host's on known inputs, so its results "
                "cannot be trusted. This is a fault in umlp: please report it with the board's "
                "name and firmware version."
            )


def _patterns(model: Model) -> NDArray[Any]:
    """Floats, whole numbers and bytes, since each has its own path through the kernels."""
    maps = len(model.input_maps) // 12
    length = min(model.inputs, maps * -(-_PATTERN // maps))
    low, high = (limit[:length] for limit in model.input_range)
    shares = np.random.default_rng(0).uniform(-0.05, 1.05, (3, length))
    floats, whole, small = low + shares * (high - low)
    rows = [floats.clip(-3e38, 3e38), whole.round().clip(-32768, 32767), small.round().clip(0, 255)]
    exact_in_30_bits = np.array(rows, np.float32).view(np.uint32) & ~np.uint32(3)
    return exact_in_30_bits.view(np.float32)
