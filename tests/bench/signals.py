"""What signal features cost on emulated boards. `python -m bench.signals` prints the figures."""

import sys
from typing import NamedTuple

import numpy as np

from boards import MAX_HEAP, open_device
from boards.cost import costs
from umlp_host import Dense, FloatModel, features, quantize
from umlp_host.model.description import Description
from umlp_host.model.float_model import Scaling
from umlp_host.training.preprocess import fitted_front, sound_scaling

from . import measure

# A 512-point frame to 40 bands and 10 coefficients: modelled cycles on Arm, else instructions.
FRAME_BUDGETS = {"m4": 60_000, "m0": 99_000, "rv32": 54_500, "xtensawin": 67_000}
PICO_CYCLES = 125_000_000
LISTENING_SHARE = 0.1
LISTENING_HEAP = 88_000
LIBRARY_HEAP = 27_000  # with the kernels and names of the default features

_LISTENER = """
import gc
import umlp
from umlp.window import Window
net = umlp.load("m.umlp", stream=False)
window = Window(net, hop=3200, bits=32)
block = bytearray(4 * 160)
with open("block", "rb") as file:
    file.readinto(block)
def listen(blocks):
    for _ in range(blocks):
        if window.extend(block):
            net.classify(window.sample)
listen({blocks})
"""


class Listening(NamedTuple):
    cycles: int
    """In a second."""
    allocated: int
    heap: int


def sounds(count, samples, seed=0):
    """16-bit clips of a buzz that glides and swells as a voice does, over faint noise."""
    random = np.random.default_rng(seed)
    time = np.arange(samples) / samples
    pitch, glide, formant = random.uniform((0.006, -0.3, 3), (0.02, 0.3, 12), (count, 3)).T[
        ..., None
    ]
    phase = 2 * np.pi * np.cumsum(pitch * (1 + glide * time), axis=1)
    buzz = sum(np.sin(n * phase) / (1 + (n - formant) ** 2) for n in range(1, 19))
    clips = buzz * np.sin(np.pi * time) ** 2 + random.normal(0, 0.01, (count, samples))
    return np.rint(clips * 29000 / np.abs(clips).max(axis=1, keepdims=True)).astype(np.int16)


def model_of(front, hidden=(), outputs=0, task="classify"):
    """A model for 16-bit signals: `front`, then random dense layers if it is to have `outputs`."""
    inputs, random = front[0].sizes.inputs, np.random.default_rng(0)
    x = sounds(8, inputs)
    layers = fitted_front(front, x, sound_scaling(inputs))[0]
    for width in (*hidden, outputs) if outputs else ():
        before = layers[-1].sizes.outputs
        weights = random.normal(size=(width, before)) / np.sqrt(before)
        layers.append(Dense(weights, np.zeros(width), "relu" if width in hidden else "linear"))
    ones, count = np.ones(inputs), layers[-1].sizes.outputs
    window = inputs if front[0].kind == "summary" else getattr(front[0], "rows", 0)
    about = Description(task if outputs else "regress", window=window)
    scalings = Scaling(0 * ones, 32768 * ones), Scaling(np.zeros(count), np.ones(count))
    compared = len(front) if task == "anomaly" else 0
    network = FloatModel(layers, about, *scalings, -32767 * ones, 32767 * ones, compared)
    return quantize(network, x, bits=8 if outputs else 16)


def call(device, model, form="array('h')"):
    """The whole Python call."""
    return measure.inference(device, model, sounds(1, model.inputs, seed=1), form)


def frame(device):
    front = features.mel(512, 16000, frame=512, bands=40, coefficients=10, depth=None)
    return call(device, model_of(front[:-1]))


def listening(device):
    """To 16 kHz in 10 ms blocks of I2S, with the default features, and five answers a second."""
    model = model_of(features.mel(16000, 16000), hidden=[64, 64], outputs=10)
    return _listening(device, model)


def summarizing(device, seconds=5):
    """Likewise, with the default features and network of long clips."""
    model = model_of(features.summary(16000 * seconds, 16000), hidden=[64], outputs=10)
    return _listening(device, model)


def _listening(device, model):
    block = sounds(1, 160).astype("<i4") << 16
    device.install().put({"m.umlp": model.to_bytes(), "block": block.tobytes()})
    program = _LISTENER.format(blocks=model.inputs // 160)
    [fifth] = costs(device, program, ["listen(20)"], heap=MAX_HEAP)
    heap = int(device.run(program + "gc.collect(); print(gc.mem_alloc())", heap=MAX_HEAP))
    return Listening(5 * (fifth.cycles or fifth.instructions), fifth.allocated, heap)


def adding(device, channels=6):
    """`Window.add` of a list of floats."""
    setup = f"""
from umlp.window import Window
class net:
    inputs, window = 119 * {channels}, 119
window, reading = Window(net), [0.5] * {channels}
"""
    [cost] = costs(device.install(), setup, ["window.add(reading)"])
    return cost.cycles or cost.instructions


def main():
    others = {
        "mel, 1 s at 8 kHz": features.mel(8000, 8000),
        "spectrum, 512": features.spectrum(512),
        "spectrum, 119 by 6": features.spectrum(119, 6),
        "spectrum, 3000": features.spectrum(3000),
        "rocket, 119 by 6": features.rocket(119, 6),
        "rocket, 427": features.rocket(427),
    }
    for name in sys.argv[1:] or FRAME_BUDGETS:
        with open_device(name) as device:
            print(name, "frame", frame(device).cost, "add", adding(device), listening(device))
            print("    summary", summarizing(device))
            for title, front in others.items():
                print(f"    {title}: {call(device, model_of(front)).cost:,}")


if __name__ == "__main__":
    main()
