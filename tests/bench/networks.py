"""The networks and inputs of the device benchmarks. Each is from `umlp train` or `import`."""

import tempfile
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
from click.testing import CliRunner

import fashion_mnist
import umlp_host
from boards import CHECKOUT
from umlp_tools.cli import main

SIZES = {
    "A": (784, 64, 10),
    "B": (64, 32, 10),
    "C": (16, 32, 10),
    "D": (640, 128, 128, 128, 128, 8, 128, 128, 128, 128, 640),
}
AUTOENCODER = CHECKOUT.parent / "shared" / "data" / "ad01" / "ad01_int8.tflite"


def multiply_adds(sizes):
    return sum(inputs * outputs for inputs, outputs in pairwise(sizes))


def random_bytes(count, inputs, lowest=0):
    return np.random.default_rng(inputs).integers(lowest, 256, (count, inputs), np.uint8)


@cache
def byte_case(net, bits=8, hidden="relu"):
    """A model that takes bytes, and its inputs. `net` is a letter of SIZES, or sizes."""
    sizes = SIZES.get(net, net)
    if net == "A":
        data = fashion_mnist.load()
        return _trained(data.x, data.y, sizes, bits, hidden, epochs=3), data.test_x[:10]
    rows = random_bytes(2000, sizes[0])
    if net == "C":  # each feature has a range of its own, as in a table
        rows = (rows * np.linspace(0.4, 1, sizes[0])).astype(np.uint8)
    if net == "D":
        return _trained(rows[:300], None, sizes, bits, hidden, epochs=1), rows[:1]
    return _trained(rows, _classes(rows, sizes[-1]), sizes, bits, hidden), rows[:3]


@cache
def sensor_case(net, bits=8):
    """A model of signed readings with a different scale for each feature, and its inputs."""
    sizes = SIZES[net]
    rng = np.random.default_rng(1)
    reach = 10 ** rng.uniform(1, 4, sizes[0])
    rows = (rng.uniform(-1, 1, (2000, sizes[0])) * reach).astype(np.float32)
    return _trained(rows, _classes(rows, sizes[-1]), sizes, bits, "relu"), rows[:3]


@cache
def imported_autoencoder():
    """MLPerf Tiny's own, which has the sizes of D, and random bytes."""
    return made("import", AUTOENCODER, "--task", "regress"), random_bytes(1, SIZES["D"][0])


def _classes(rows, count):
    """Labels that can be learned: the highest of some random mixtures of the features."""
    standard = (rows - rows.mean(axis=0)) / rows.std(axis=0)
    mixtures = standard @ np.random.default_rng(count).normal(size=(rows.shape[1], count))
    return (mixtures / mixtures.std(axis=0)).argmax(axis=1)


def _trained(x, y, sizes, bits, hidden, epochs=20):
    options = ["--hidden", ",".join(map(str, sizes[1:-1])), "--activation", hidden]
    options += [
        "--bits",
        bits,
        "--epochs",
        epochs,
        "--task",
        "anomaly" if y is None else "classify",
    ]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "data.npz")
        np.savez(path, x=x, **({} if y is None else {"y": y}))
        return made("train", path, *options)


def made(*arguments):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.umlp")
        result = CliRunner().invoke(main, [*map(str, arguments), "-o", str(path)])
        assert path.exists(), result.output  # narrow weights may fail the command's own check
        return umlp_host.load(path)
