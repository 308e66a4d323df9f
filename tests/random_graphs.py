"""Seeded networks of convolutions, pools and sums, in shapes that reach every kernel's corners."""

from unittest import mock

import numpy as np

from umlp_host import Dense, FloatModel, quantize
from umlp_host.model import arena
from umlp_host.model.description import Description
from umlp_host.model.float_model import Limits, Scaling
from umlp_host.ops.add import Add
from umlp_host.ops.convolution import Convolution
from umlp_host.ops.depthwise import Depthwise
from umlp_host.ops.history import History
from umlp_host.ops.join import Join
from umlp_host.ops.pool import Pool
from umlp_host.ops.shared.sliding import Sliding

CHANNELS = (1, 2, 3, 4, 5, 7, 8, 12, 16, 21, 30, 36)


def network_of(layers, low=0.0, high=255.0, mean=0.0, std=255.0):
    """By default it takes pixels."""
    inputs, outputs = layers[0].sizes.inputs, layers[-1].sizes.outputs
    task = "classify" if layers[-1].activation == "softmax" else "regress"
    return FloatModel(
        layers,
        Description(task),
        Scaling(np.full(inputs, mean), np.full(inputs, std)),
        Scaling(np.zeros(outputs), np.ones(outputs)),
        np.full(inputs, low),
        np.full(inputs, high),
    )


def convolution(random, sliding, filters, activation="relu", **options):
    weights = random.normal(size=(filters, *sliding.kernel, sliding.shape[2]))
    weights *= np.sqrt(2 / weights[0].size)
    bias = random.normal(size=filters) / 8
    return Convolution(weights, bias, sliding=sliding, activation=activation, **options)


def depthwise(random, sliding, repeats=1, activation="relu", **options):
    weights = random.normal(size=(repeats * sliding.shape[2], *sliding.kernel))
    weights *= np.sqrt(2 / sliding.taps)
    bias = random.normal(size=len(weights)) / 8
    return Depthwise(weights, bias, sliding=sliding, activation=activation, **options)


def dense(random, inputs, outputs, activation="linear", **wiring):
    weights = random.normal(size=(outputs, inputs)) / np.sqrt(inputs)
    return Dense(weights, random.normal(size=outputs) / 4, activation, **wiring)


def random_sliding(random, shape, is_pool=False):
    while True:
        usual = [(3, 3), (3, 3), (1, 1), (2, 2), (1, 3), (1, 5)][random.integers(6)]
        kernel = usual if random.random() < 0.7 else tuple(random.integers(1, 6, 2).tolist())
        stride = tuple(random.choice([1, 1, 1, 2, 2, 3], 2).tolist())
        sliding = Sliding(shape, kernel, stride)
        if (choice := random.random()) < 0.4:
            sliding = sliding.same()
        elif choice < 0.7:
            most = np.repeat(kernel, 2) if is_pool else random.choice([2, 2, 5])
            sliding = sliding._replace(padding=tuple(random.integers(0, most, 4).tolist()))
        if not sliding.fault():
            return sliding


def random_layer(random, shape, kind):
    options = {"activation": random.choice(["relu", "relu", "linear"]).item()}
    if random.random() < 0.2:
        options["limits"] = Limits(np.array([-0.3]), np.array([0.6]))
    if kind == "pool":
        is_max = random.random() < 0.5
        pool = Pool.whole(shape, is_max) if random.random() < 0.2 else None
        return pool or Pool(random_sliding(random, shape, is_pool=True), is_max)
    sliding = random_sliding(random, shape)
    if kind == "depthwise":
        layer = depthwise(random, sliding, int(random.choice([1, 1, 1, 1, 2, 3])), **options)
    else:
        layer = convolution(random, sliding, int(random.choice(CHANNELS)), **options)
    if random.random() < 0.15:  # sums as large as they get
        layer.weights[:] = np.abs(layer.weights).mean() / 3
        layer.weights[random.random(len(layer.weights)) < 0.5] *= -1
    return layer


def random_layers(random):
    height, width = random.integers(1, 13, 2).tolist()
    shape = (1, 3 * width) if random.random() < 0.2 else (height, width)
    shape += (int(random.choice(CHANNELS[:7])),)
    layers = []
    if random.random() < 0.15:
        layers.append(dense(random, 5, np.prod(shape), random.choice(["linear", "relu"]).item()))
    for _ in range(random.integers(1, 5)):
        kind = random.choice(["convolution", "convolution", "depthwise", "pool", "residual"])
        if kind == "residual":
            branch = convolution(random, Sliding(shape, (3, 3)).same(), shape[2], "linear")
            layers += branch, Add(shape, activation="relu", sources=(len(layers), len(layers) + 1))
        elif np.prod((layer := random_layer(random, shape, kind)).sizes.output_shape) <= 4000:
            layers.append(layer)
            shape = layer.sizes.output_shape
    if not layers or random.random() < 0.3:
        layers.append(dense(random, np.prod(shape), 3))
    return layers


def random_graph(seed):
    """A float network, its integer model, and rows: dark, bright, sparse, noisy and smooth."""
    random = np.random.default_rng(seed)
    layers = random_layers(random)
    rows = random.integers(0, 256, (40, layers[0].sizes.inputs))
    rows[::3] *= random.random(rows[::3].shape) < 0.3
    rows[1::5] //= 16
    rows[0], rows[2] = 0, 255
    rows = rows.astype(np.uint8)
    scaling = [{}, {"mean": 127.5}, {"low": -20.0, "high": 300.0, "mean": 100.0}][seed % 3]
    network = network_of(layers, **scaling)
    return network, quantize(network, rows, bits=int(random.choice([8, 16]))), rows


def quantized(random, layers, count=12):
    rows = random.integers(0, 256, (count, layers[0].sizes.inputs), np.uint8)
    return quantize(network_of(layers), rows, bits=8), rows[:2]


def tall_graph(seed):
    """Images with enough rows for bands, or a series."""
    random, layers = np.random.default_rng(seed), []
    shape = (1, 90, 4) if seed % 5 == 0 else (int(random.integers(16, 40)), 4, 1 + seed % 4)
    for kind in random.choice(["convolution", "convolution", "depthwise", "pool", "residual"], 3):
        if kind == "residual":
            branch = convolution(random, Sliding(shape, (3, 3)).same(), shape[2], "linear")
            layers += branch, Add(shape, sources=(len(layers), len(layers) + 1))
        else:
            layers.append(random_layer(random, shape, kind))
            shape = layers[-1].sizes.output_shape
    return quantized(random, [*layers, dense(random, np.prod(shape), 3)])


def tightest_arenas():
    """A context in which a result lies on its source wherever that saves a word."""
    return mock.patch.multiple(arena, _WORTH_A_SEARCH=4, _WORTH_BANDS=4)


def streaming(task="classify", rows=300):
    """A network with state in bytes and in 16-bit values, quantized on rows of 4 readings."""
    random = np.random.default_rng(0)
    layers = [
        History(4, (1, 3, 4)),
        convolution(random, Sliding((1, 3, 4), (1, 3)), 7),
        dense(random, 7, 5, "tanh"),
        History(5, (20,), fill=0.5),
        dense(random, 20, 3, "softmax" if task == "classify" else "linear"),
    ]
    network = network_of(layers, -2.0, 2.0, std=1.0)
    x = np.float32(random.uniform(-2, 2, (rows, 4)))
    y = network.classify(x) if task == "classify" else None
    return network, quantize(network, x, y, bits=[8, 16, 16]), x


def with_heads():
    """A network whose outputs are an image in bytes, large numbers, and small ones."""
    random = np.random.default_rng(0)
    large, small = dense(random, 27, 3, sources=(0,)), dense(random, 27, 2, sources=(0,))
    layers = [
        convolution(random, Sliding((3, 3, 3), (1, 1)), 5),
        large.times_outputs(1000.0, 0.0),
        small.times_outputs(0.001, 0.0),
        Join((45, 3, 2), sources=(1, 2, 3)),
    ]
    network, x = network_of(layers), random.integers(0, 256, (100, 27), np.uint8)
    return network, quantize(network, x, bits=[8, 16, 16]), x
