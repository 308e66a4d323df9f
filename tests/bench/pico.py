"""Checks the model of Cortex-M0+ cycles against rp2350js: `python -m bench.pico`.

One `classify` runs on the `m0` board, where the model prices its trace, and on the Pico's own
firmware, where the emulator counts. Both take memory to have no wait states.
"""

import tempfile
from pathlib import Path

import numpy as np

import fashion_mnist
from boards import Pico, open_device
from boards.pico import CYCLES_PER_MICROSECOND
from umlp_host import features, quantize, train
from umlp_tools import connect

from . import measure, networks, signals

_ROW = "{:28} {:>12} {:>12} {:>11}"
_TIMED_CYCLES = 1_000_000  # enough calls for this many, since the clock ticks in microseconds

_TIMING = """
import machine, time, umlp
from array import array
raw = bytes.fromhex("{row}")
x, net = {form}, umlp.load("{path}", stream=False)
def calls():
    for _ in range({calls}):
        net.classify(x)
def loop():
    for _ in range({calls}):
        pass
def microseconds(job):
    job()
    interrupts = machine.disable_irq()
    start = time.ticks_us()
    job()
    end = time.ticks_us()
    machine.enable_irq(interrupts)
    return time.ticks_diff(end, start)
print(net.classify(x), microseconds(calls) - microseconds(loop))
"""


def cases():
    """Each one's title, model, row and form of input."""
    for net in "ABC":
        model, rows = networks.byte_case(net)
        yield "-".join(map(str, networks.SIZES[net])), model, rows[0], "bytes"
    model, rows = networks.sensor_case("B")
    yield "64-32-10, a list of floats", model, rows[0], "list of floats"
    for title, front in (
        ("spectrum of 512, 32-10", features.spectrum(512)),
        ("mel of 0.5 s, 32-10", features.mel(4000, 8000)),
    ):
        model = signals.model_of(front, hidden=[32], outputs=10)
        yield title, model, signals.sounds(1, model.inputs, seed=1)[0], "array('h')"
    yield "28x28, convolutions 8,16", *_convolutional(), "bytes"


def _convolutional():
    """A model of Fashion-MNIST, and an image."""
    data = fashion_mnist.load()
    x, y = data.x[:2000], data.y[:2000]
    network = train(x.reshape(-1, 28, 28), y, conv=[8, 16], epochs=1)
    return quantize(network, x, y), data.test_x[0]


def counted(pico, model, row, form, calls):
    """The emulator's cycles for one call."""
    expression, dtype = measure.FORMS[form]
    with tempfile.TemporaryDirectory() as folder, pico.keeping_time():
        model.save(Path(folder, "bench.umlp"))
        with connect(pico.port) as board:
            path = board.flash(Path(folder, "bench.umlp"), force=True).path
        digits = np.asarray(row, dtype).tobytes().hex()
        code = _TIMING.format(row=digits, form=expression, path=path, calls=calls)
    answer, microseconds = map(int, pico.run(code).split())
    assert answer == model.classify(row)
    return round(microseconds * CYCLES_PER_MICROSECOND / calls)


def main():
    print(_ROW.format("cycles of classify", "modelled", "rp2350js", "difference"))
    with open_device("m0") as m0, Pico() as pico:
        for title, model, row, form in cases():
            modelled = measure.inference(m0, model, row[None], form).cycles
            count = counted(pico, model, row, form, calls=1 + _TIMED_CYCLES // modelled)
            cells = f"{modelled:,}", f"{count:,}", f"{modelled / count - 1:+.1%}"
            print(_ROW.format(title, *cells), flush=True)


if __name__ == "__main__":
    main()
