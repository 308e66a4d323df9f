"""The flash and heap that each kind of model needs: `PYTHONPATH=tests python -m bench.needs`."""

from dataclasses import replace

import numpy as np

from bench import signals
from boards import DeviceError, open_device
from random_models import random_model
from umlp_host import Dense, FloatModel, features, quantize
from umlp_host.model.description import DataFormat, Description
from umlp_host.model.float_model import Scaling
from umlp_host.ops.convolution import Convolution
from umlp_host.ops.pool import Pool
from umlp_host.ops.shared.sliding import Sliding
from umlp_tools import builder
from umlp_tools.board.plan import parts_for
from umlp_tools.builder.parts import FEATURES

_PREDICT = """
import umlp
net = umlp.load("m.umlp", stream=False)
if net.window:
    from umlp.window import Window
    x = Window(net, hop=net.window // 5).sample
else:
    x = bytes(net.inputs)
net.classify(x)
"""
_LEARN = "from umlp.train import Trainer\n{}Trainer(net, last=1).step(x, 0)\nnet.save('copy')"


def convolutional(side=28, channels=(16, 32)):
    """Each 3 by 3 convolution has a pool after it. Its weights are random."""
    random, layers, shape = np.random.default_rng(0), [], (side, side, 1)
    for width in channels:
        weights = random.normal(0, 0.3, (width, 3, 3, shape[2]))
        sliding = Sliding(shape, (3, 3)).same()
        layers.append(Convolution(weights, np.zeros(width), activation="relu", sliding=sliding))
        layers.append(Pool(Sliding((*shape[:2], width), (2, 2), (2, 2)), is_max=True))
        shape = (shape[0] // 2, shape[1] // 2, width)
    layers.append(Dense(random.normal(0, 0.02, (10, np.prod(shape))), np.zeros(10), "softmax"))
    low, high = np.zeros(side * side), np.full(side * side, 255.0)
    scalings = Scaling(low, high), Scaling(np.zeros(10), np.ones(10))
    network = FloatModel(layers, Description("classify"), *scalings, low, high)
    return quantize(network, random.integers(0, 256, (16, side * side), np.uint8), bits=8)


def sound():
    model = signals.model_of(features.mel(16000, 16000), [64, 64], 10)
    reading = DataFormat(sample_rate=16000, clips=True)
    return replace(model, description=replace(model.description, window=16000, format=reading))


def least_heap(device, code):
    """To the next kB."""
    fails, works = 15, 400
    while works - fails > 1:
        kilobytes = (fails + works) // 2
        try:
            device.run(code, heap=1000 * kilobytes // 16 * 16)
            works = kilobytes
        except DeviceError as error:
            if "MemoryError" not in error.traceback:
                raise
            fails = kilobytes
    return 1000 * works


def main():
    models = {
        "table, 16-32-10": random_model(0, [16, 32, 10], 8, "classify"),
        "vibration, 1,024 readings": signals.model_of(features.spectrum(1024), [32], 4),
        "sound, 1 s at 16 kHz": sound(),
        "image, 784-64-10": random_model(0, [784, 64, 10], 8, "classify", pixels=True),
        "image, convolutions of 16 and 32": convolutional(),
    }
    columns = ("model", "least", "+ train", "whole", "heap", "+ train")
    print(f"{'Emulated m4, bytes':<34}" + "".join(f"{name:>9}" for name in columns))
    with open_device("m4") as device:
        library = builder.library(device.target)

        def size(parts, deflates):
            return sum(map(len, library.files(parts, deflates).values()))

        for name, model in models.items():
            parts = parts_for(model)
            device.install().put({"m.umlp": model.to_bytes()})
            flash = (
                size(parts, True),
                size({*parts, "train"}, True),
                size({*parts, *FEATURES}, False),
            )
            heaps = (least_heap(device, code) for code in (_PREDICT, _LEARN.format(_PREDICT)))
            figures = len(model.to_bytes()), *flash, *heaps
            print(f"{name:<34}" + "".join(f"{figure:>9,}" for figure in figures))


if __name__ == "__main__":
    main()
