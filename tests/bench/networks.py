"""The networks and inputs that the device benchmarks run."""

from functools import cache
from itertools import pairwise

import numpy as np

import fashion_mnist
import umlp_host
from umlp_host.description import Description
from umlp_host.network import Dense, FloatModel, Scaling

SIZES = {
    "A": (784, 64, 10),
    "B": (64, 32, 10),
    "C": (16, 32, 10),
    "D": (640, 128, 128, 128, 128, 8, 128, 128, 128, 128, 640),
}


def multiply_adds(sizes):
    return sum(inputs * outputs for inputs, outputs in pairwise(sizes))


def random_bytes(count, inputs, lowest=0):
    return np.random.default_rng(inputs).integers(lowest, 256, (count, inputs), np.uint8)


def random_network(sizes, hidden="relu", low=0, high=255):
    """Untrained, with He's initial weights, so that about half of the ReLU units are active."""
    rng = np.random.default_rng(sum(sizes))
    layers = [
        Dense(rng.normal(0, (2 / inputs) ** 0.5, (outputs, inputs)), np.zeros(outputs), hidden)
        for inputs, outputs in pairwise(sizes)
    ]
    task = "regress" if sizes == SIZES["D"] else "classify"
    layers[-1].activation = "linear" if task == "regress" else "softmax"
    low, high = (np.broadcast_to(end, sizes[0]).astype(float) for end in (low, high))
    inputs = Scaling(np.where(low, (low + high) / 2, 0), high - low)
    outputs = Scaling(np.zeros(sizes[-1]), np.ones(sizes[-1]))
    return FloatModel(layers, Description(task), inputs, outputs, low, high)


@cache
def _fashion_network():
    data = fashion_mnist.load()
    return umlp_host.train(data.x, data.y, hidden=[64], epochs=3, seed=0)


@cache
def pixel_case(net, bits=8, hidden="relu"):
    """A model that takes bytes, and its inputs. `net` is a letter of SIZES, or sizes."""
    if net == "A" and hidden == "relu":
        data = fashion_mnist.load()
        return umlp_host.quantize(_fashion_network(), data.x[:500], bits=bits), data.test_x[:10]
    sizes = SIZES.get(net, net)
    rows = random_bytes(200, sizes[0])
    return umlp_host.quantize(random_network(sizes, hidden), rows, bits=bits), rows[:1]


@cache
def sensor_case(net, bits=8):
    """A model of signed readings with a different scale for each feature, and its inputs."""
    sizes = SIZES[net]
    rng = np.random.default_rng(1)
    reach = 10 ** rng.uniform(1, 4, sizes[0])
    rows = (rng.uniform(-1, 1, (200, sizes[0])) * reach).astype(np.float32)
    network = random_network(sizes, low=-reach, high=reach)
    return umlp_host.quantize(network, rows, bits=bits), rows[:1]
