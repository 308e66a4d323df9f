"""The memory that `umlp info` promises is never under the truth, for any kind of operation."""

import pytest

from bench import signals
from boards import on
from kind_examples import quantized
from random_models import random_model
from umlp_host import features, ops
from umlp_host.footprint import LIBRARY_RAM, LOADING_RAM, footprint

MODELS = {kind: lambda kind=kind: next(quantized(kind, 8, [1]))[1] for kind in ops.names()} | {
    "an image's dense layers": lambda: random_model(1, [784, 64, 10], task="classify"),
    "many layers and outputs": lambda: random_model(3, [30, 8, 8, 8, 8, 8, 200], task="regress"),
    "a second of sound": lambda: signals.model_of(features.mel(16000, 16000), [64, 64], 10),
    "a long clip": lambda: signals.model_of(features.summary(80000, 16000), [64], 10),
    "many frames": lambda: signals.model_of(features.mel(8000, 8000, frame=64, bands=4), [8], 3),
    "many spectra": lambda: signals.model_of(features.spectrum(1024, 3, frame=32), [8], 4),
}
# With so many names of its own, a program makes MicroPython double its table of names.
PROGRAM = f"""
import gc
{" = ".join(f"name{index}" for index in range(40))} = net = umlp = None
gc.collect()
free = gc.mem_free()
"""


@on("m4", "rv32")
@pytest.mark.parametrize("name", MODELS)
def test_the_estimate_is_enough_and_not_far_above(device, name):
    model = MODELS[name]()
    device.install().put({"m": model.to_bytes()})
    size = footprint(model)
    for stream, estimate in ((False, size.ram), (True, size.streamed_ram)):
        promised = estimate + LIBRARY_RAM + LOADING_RAM
        load = f"{PROGRAM}import umlp\nnet = umlp.load('m', {stream})\ngc.collect()\n"
        heap = (promised + 2200) * 42 // 41 // 16 * 16  # with the program's, and the collector's
        [(free, left)] = device.values(f"{load}print((free, gc.mem_free()))", heap=heap)
        assert free <= promised + 500
        assert free - left <= estimate + LIBRARY_RAM <= 1.5 * (free - left) + 2000
