"""What convolutional networks cost on emulated boards. `python -m bench.mlperf` prints it."""

import sys
import tempfile
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.datasets import load_sample_images

import fashion_mnist
from boards import CHECKOUT, open_device
from random_graphs import convolution, dense, depthwise, network_of
from umlp.runtime.link import arena_size
from umlp_host import Model, quantize, train
from umlp_host.ops.add import Add
from umlp_host.ops.pool import Pool
from umlp_host.ops.shared.sliding import Sliding

from . import budgets, measure, networks

MLPERF = CHECKOUT.parent / "shared" / "data" / "mlperf"
_IMPORTS = {
    "keyword spotting": ("kws_ref_model", "kws", "array('f')", ()),
    "ResNet-8": ("pretrainedResnet_quant", "photos32", "bytes", ()),
    "wake words": ("vww_96_int8", "photos96", "bytes", ("--input-std", "255")),
}


class Case(NamedTuple):
    model: Model
    rows: np.ndarray
    form: str = "bytes"

    @property
    def multiply_adds(self):
        return sum(layer.sizes.multiply_adds for layer in self.model.layers)

    @property
    def arena(self):
        return arena_size(self.model.planned())

    def on(self, device, rows=None, **options):
        rows = self.rows if rows is None else rows
        return measure.inference(device, self.model, rows, self.form, **options)

    def hardest_rows(self):
        """All at the top of the range; noise; and noise between the two ends."""
        low, high = self.model.input_range
        noise = np.random.default_rng(0).random(len(low))
        return [high, low + noise * (high - low), np.where(noise < 0.5, low, high)]


@cache
def budgeted(name):
    """One of budgets.CONVOLUTIONS, with four real inputs."""
    if name == "activity":
        return _activity()
    source, data, form, options = _IMPORTS[name]
    model = networks.made("import", MLPERF / f"{source}.tflite", *options)
    return Case(model, np.load(MLPERF / f"{data}.npz")["x"][:4].reshape(4, -1), form)


def _activity():
    """128 readings of three axes, in six kinds of movement."""
    random = np.random.default_rng(0)
    y = random.integers(6, size=1200)
    phase = np.arange(128)[:, None] * (1 + y[:, None, None]) / 12 + random.uniform(
        0, 7, (1200, 1, 3)
    )
    x = np.sin(phase) * random.uniform(500, 3000, (1200, 1, 3)) + random.normal(0, 400, phase.shape)
    x, front = x.reshape(1200, -1).astype(np.int16), _Stack((1, 128, 3))
    front.convolve(16, (1, 5)).pool((1, 2)).convolve(32, (1, 5)).pool((1, 2)).convolve(32, (1, 3))
    network = train(x, y, window=128, front=front.average().layers, hidden=[], epochs=3)
    return Case(quantize(network, x, y, bits=8), x[:4], "array('h')")


class _Stack:
    """Layers with random weights, each on top of the last."""

    def __init__(self, shape):
        self.shape, self.layers, self.random = shape, [], np.random.default_rng(0)

    def add(self, layer):
        self.layers.append(layer)
        self.shape = layer.sizes.output_shape
        return self

    def convolve(self, filters, kernel, stride=1, same=True, activation="relu"):
        sliding = Sliding(self.shape, kernel, (stride, stride))
        sliding = sliding.same() if same else sliding
        return self.add(convolution(self.random, sliding, filters, activation))

    def depthwise(self, kernel, stride=1):
        return self.add(depthwise(self.random, Sliding(self.shape, kernel, (stride,) * 2).same()))

    def pool(self, kernel, is_max=True):
        return self.add(Pool(Sliding(self.shape, kernel, kernel), is_max))

    def average(self):
        return self.add(Pool.whole(self.shape))

    def bottleneck(self, wide, kernel):
        """MobileNetV2's block, whose narrow tensors have no ReLU."""
        start, narrow = len(self.layers), self.shape[2]
        self.convolve(wide, (1, 1)).depthwise(kernel).convolve(narrow, (1, 1), activation="linear")
        return self.add(Add(self.shape, sources=(start, len(self.layers))))

    def case(self, rows, *hidden):
        for width in hidden:
            self.add(dense(self.random, int(np.prod(self.shape)), width, "relu"))
        self.add(dense(self.random, int(np.prod(self.shape)), 10, "softmax"))
        return Case(quantize(network_of(self.layers), rows, bits=8), rows[:2])


def _photographs(side, count=100):
    random, images = np.random.default_rng(0), load_sample_images().images
    corners = random.integers(0, (427 - 2 * side, 640 - 2 * side), (count, 2))
    crops = [images[at % 2][y::2, x::2][:side, :side] for at, (y, x) in enumerate(corners)]
    return np.reshape(crops, (count, -1))


def others():
    """Shapes that no kernel was tuned for, each with the budgeted network that is most like it."""
    clothes = fashion_mnist.load()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "data.npz")
        np.savez(path, x=clothes.x[:6000].reshape(-1, 28, 28), y=clothes.y[:6000])
        trained = networks.made("train", path, "--conv", "16,32", "--epochs", "2")
    yield "Fashion-MNIST, --conv 16,32", "activity", Case(trained, clothes.test_x[:4])

    lenet = _Stack((28, 28, 1)).convolve(6, (5, 5)).pool((2, 2), is_max=False)
    lenet.convolve(16, (5, 5), same=False).pool((2, 2), is_max=False)
    yield "LeNet-5", "activity", lenet.case(clothes.x[:200], 120, 84)

    plain = _Stack((32, 32, 3)).convolve(20, (5, 5)).pool((2, 2)).convolve(30, (5, 5))
    plain.pool((2, 2)).convolve(50, (3, 3)).pool((2, 2))
    yield "5x5, with 20, 30 and 50 filters", "ResNet-8", plain.case(_photographs(32))

    mobile = _Stack((48, 48, 3)).convolve(16, (3, 3), 2).bottleneck(48, (3, 3))
    mobile.convolve(24, (3, 3), 2, activation="linear").bottleneck(96, (3, 3)).bottleneck(
        96, (5, 5)
    )
    yield "MobileNetV2 blocks", "wake words", mobile.average().case(_photographs(48))

    series = _Stack((1, 196, 4)).convolve(24, (1, 7), 2)
    for filters in (36, 48):
        series.depthwise((1, 9)).convolve(filters, (1, 1))
    yield "1-D, separable", "activity", series.average().case(clothes.x[:200])


def one_layer(device):
    """The cost of each multiply-add of a hidden layer, when all its inputs are the same."""
    stack = _Stack((12, 12, 32)).convolve(32, (3, 3), same=False).average()
    case = stack.case(networks.random_bytes(50, 12 * 12 * 32))
    rows = {value: np.full((1, case.model.inputs), value) for value in (0, 16, 48, 255)}
    return {value: case.on(device, rows[value]).cost / case.multiply_adds for value in rows}


def main():
    untuned = list(others())
    for cpu in sys.argv[1:] or budgets.CONVOLUTIONS:
        with open_device(cpu) as device:
            print(f"\n{cpu}: millions; for each multiply-add; with the hardest input; arena; heap")
            each = {name: _show(device, name, budgeted(name)) for name in budgets.CONVOLUTIONS[cpu]}
            for name, nearest, case in untuned:
                print(f"{'':34}{_show(device, name, case) / each[nearest]:.2f} times {nearest}")
            keyword = budgeted("keyword spotting")
            print(f"keyword spotting, streamed: {keyword.on(device, stream=True).cost / 1e6:.2f}")
            print(
                "One layer, by its inputs:",
                *(f"{n}: {c:.2f}" for n, c in one_layer(device).items()),
            )


def _show(device, name, case):
    measured = case.on(device)
    worst = max(case.on(device, np.array([row])).cost for row in case.hardest_rows())
    each = measured.cost / case.multiply_adds
    figures = f"{measured.cost / 1e6:7.3f} {each:5.2f} {worst / 1e6:7.3f}"
    print(
        f"{name:32} {figures} {case.arena:7,} {measured.held:8,} + {measured.library:,}", flush=True
    )
    return each


if __name__ == "__main__":
    main()
