"""However little heap there is, a job works or raises MemoryError with the bytes needed.

UMLP_SWEEP_STEPS sets how many sizes of heap each sweep tries.
"""

import os
import re

import numpy as np
import pytest

from boards import on
from device.stress import on_device_files
from umlp_host import quantize, train

STEPS = int(os.environ.get("UMLP_SWEEP_STEPS", 6))
INPUTS = 120
LEAST_FREE = 1024  # enough to raise an exception with a message
MOST_FREE = 62_000
# The size of the free pieces: one; a little over the largest block of weights; too small for that.
HOLES = {"whole": None, "fragmented": 4352, "shattered": 1024}

JOBS = {
    "load": ("load", [None]),
    "load into RAM": ("load", [False]),
    "stream": ("load", [True]),
    "create": ("create", [[INPUTS, 12, 3]]),
    "train": ("train", [None, 1]),
    "train the last layer": ("train", [1, 1]),
    "train in batches": ("train", [None, 4]),
}


@pytest.fixture(scope="module")
def model():
    x = np.random.default_rng(0).integers(0, 256, (90, INPUTS), np.uint8)
    y = np.arange(90) % 3
    return quantize(train(x, y, hidden=[40], epochs=1), x, y, bits=8)


@pytest.mark.parametrize("heap", HOLES)
@pytest.mark.parametrize("job", JOBS)
@on("m4")
def test_works_or_says_what_it_needs(device, model, job, heap):
    device.install("compiled").put(on_device_files() | {"model.umlp": model.to_bytes()})
    function, options = JOBS[job]
    hole = HOLES[heap]
    frees = np.geomspace(hole or LEAST_FREE, MOST_FREE, STEPS).astype(int).tolist()

    def attempt(free, hole):
        call = f"attempt({function}, {options}, {INPUTS}, {free}, {hole})"
        return device.values(f"from squeeze import *; {call}")[0]

    error, expected = attempt(MOST_FREE, MOST_FREE)
    assert error is None
    as_stored = model.forward(np.arange(INPUTS) * 89 % 256).tolist()
    assert (expected == as_stored) == (function == "load")

    faults = []
    for free in frees:
        error, outputs = attempt(free, hole or free)
        if error is None:
            fault = outputs != expected and f"gave {outputs}, not {expected}"
        elif not (needed := re.match(r"needs (\d+) bytes", error)):
            fault = error
        elif heap == "whole" and int(needed[1]) <= free:
            fault = f"had what it asks for: {error}"
        else:
            fault = outputs not in (None, as_stored) and f"left a network that gives {outputs}"
        faults += [f"with {free} bytes free: {fault}"] if fault else []
    assert not faults, "\n".join(faults)
    assert heap == "shattered" or error is None, "fragments refuse what would fit"


@on("m4")
def test_a_class_is_added_or_the_network_stays_whole(device, model):
    device.install("compiled").put(on_device_files() | {"model.umlp": model.to_bytes()})
    for free in np.geomspace(LEAST_FREE, MOST_FREE, STEPS).astype(int).tolist():
        [(error, is_whole)] = device.values(
            f"from squeeze import *; attempt_to_grow({INPUTS}, {free})"
        )
        assert is_whole, free
        assert error is None or int(re.match(r"needs (\d+) bytes", error)[1]) > free, (free, error)
    assert error is None
