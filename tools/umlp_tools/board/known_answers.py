"""Checks that a board computes what the host's integer reference does."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from umlp_host import Model, UmlpError

from .console import Console
from .errors import BoardError
from .network import Network, only_type, row_seconds
from .session import ATTEMPTS

_PATTERN = 29  # few values to send, and prime, so that they meet every position in a kernel's loop
_OWN_METHOD = {"classify": ["classify"], "regress": [], "anomaly": ["score"]}
_ALONE = """\
import gc,struct,umlp,array
x=array.array({code!r},range({inputs}));s=0
gc.collect();h=gc.mem_alloc()
n=umlp.load({path!r})
gc.collect();h=gc.mem_alloc()-h
for p in {patterns!r}:
 for a in range(0,{size},len(p)):struct.pack_into("%ds"%min(len(p),{size}-a),x,a,p)
 for v in n.forward(x):s=(s*31+v)%999983
print(int(n.streamed),h,s)
"""


def check(network: Network) -> None:
    """Run each of the model's methods through the server, on each type of input."""
    model = network.model
    patterns = _patterns(model)
    rows = np.array([np.resize(pattern, model.inputs) for pattern in patterns])
    if only_type(model) == "B":  # the board has no room to repeat a pattern in
        patterns = rows = rows[-1:]
    methods = ["forward", "predict", *_OWN_METHOD[model.description.task]]
    for method, got in network.run_patterns(patterns, *methods).items():
        expected = getattr(model, method)(rows)
        # Only floats have any leeway: some boards' have 30 bits.
        leeway = 1e-4 if got.dtype.kind == "f" else 0
        if not np.allclose(got, expected, rtol=leeway, atol=0):
            raise _differs(method)


def check_alone(console: Console, path: str, model: Model, load_seconds: float) -> tuple[bool, int]:
    """Check `forward` with no server in the heap. Return whether it streams, and its heap."""
    # Whole numbers, since an array of floats may find no gap of its size.
    whole = np.dtype("<" + (only_type(model) or "h"))
    patterns = _patterns(model)[:, :_PATTERN].round().clip(-32768, 32767).astype(whole)
    expected = 0
    for output in model.forward([np.resize(each, model.inputs) for each in patterns]).flat:
        expected = (expected * 31 + int(output)) % 999983
    stored, size = [row.tobytes() for row in patterns], model.inputs * whole.itemsize
    code = _ALONE.format(
        path=path, code=whole.char, inputs=model.inputs, size=size, patterns=stored
    )
    for _ in range(ATTEMPTS):
        console.wake()
        answer = console.run(code, load_seconds + len(patterns) * row_seconds(model))
        if found := re.fullmatch(rf"([01]) (-?\d+) {expected}", answer):
            return found[1] == "1", int(found[2])
    raise _differs("forward") if answer[:1].isdigit() else BoardError(answer)


def _differs(method: str) -> UmlpError:
    return UmlpError(
        f"the board's {method} differs from the host's on known inputs, so its results cannot be "
        "trusted. This is a fault in umlp: please report it with the board's name and firmware "
        "version."
    )


def _patterns(model: Model) -> NDArray[Any]:
    """Make floats, whole numbers and bytes, since each has its own path through the kernels."""
    maps = len(model.input_maps) // 12
    length = min(model.inputs, maps * -(-_PATTERN // maps))
    low, high = (limit[:length] for limit in model.input_range)
    shares = np.random.default_rng(0).uniform(-0.05, 1.05, (3, length))
    floats, whole, small = low + shares * (high - low)
    rows = [floats.clip(-3e38, 3e38), whole.round().clip(-32768, 32767), small.round().clip(0, 255)]
    if only := only_type(model):
        rows = [row.round().clip(np.iinfo(only).min, np.iinfo(only).max) for row in rows]
    exact_in_30_bits = np.array(rows, np.float32).view(np.uint32) & ~np.uint32(3)
    return exact_in_30_bits.view(np.float32)
