"""Removing channels must change no result, for any input."""

from dataclasses import replace

import numpy as np
import pytest

from umlp_host import Dense, FloatModel
from umlp_host.importers.passes.pruning import pruned
from umlp_host.model.description import Description
from umlp_host.model.float_model import Limits, Scaling, checked_model
from umlp_host.ops.add import Add
from umlp_host.ops.convolution import Convolution
from umlp_host.ops.depthwise import Depthwise
from umlp_host.ops.pool import Pool
from umlp_host.ops.shared.sliding import Sliding

RANDOM = np.random.default_rng(0)
X = np.concatenate([RANDOM.random((50, 32)), RANDOM.integers(2, size=(200, 32))])


def network(*layers, high=1.0):
    outputs, ones = layers[-1].sizes.outputs, np.ones(32)
    scalings = Scaling(0 * ones, ones), Scaling(np.zeros(outputs), np.ones(outputs))
    return FloatModel(layers, Description("regress"), *scalings, 0 * ones, high * ones)


def convolution(channels, count, side=1, random=RANDOM, **how):
    weights = random.uniform(0.1, 1, (count, side, side, channels))
    sliding = Sliding((4, 4, channels), (side, side)).same()
    return Convolution(weights, random.uniform(0.1, 1, count), sliding=sliding, **how)


def channels_left(*layers, **how):
    model = network(*layers, **how)
    smaller, removed = pruned(model)
    np.testing.assert_allclose(checked_model(smaller).predict(X), model.predict(X), atol=1e-9)
    assert removed.weights == sum(a.sizes.weights for a in layers) - sum(
        a.sizes.weights for a in smaller.layers
    )
    return [layer.sizes.output_shape[-1] for layer in smaller.layers]


@pytest.mark.parametrize(
    ("bias", "side", "left"), [(0.5, 1, 2), (0.5, 3, 3), (-0.5, 3, 2)], ids=str
)
def test_a_constant_goes_unless_padding_differs_from_it(bias, side, left):
    first = convolution(2, 3, activation="relu")
    first.weights[1], first.bias[1] = 0, bias
    assert channels_left(first, convolution(3, 2, side)) == [left, 2]


@pytest.mark.parametrize(("high", "left"), [(1, 2), (1.5, 3), (np.inf, 3)])
def test_a_channel_is_dead_only_if_no_input_can_wake_it(high, left):
    first = convolution(2, 3, activation="relu")
    first.bias[0] = -first.weights[0].sum() - 0.01
    assert channels_left(first, convolution(3, 2), high=high) == [left, 2]


def test_what_only_a_removed_channel_read_goes_too():
    first, second, last = convolution(2, 3), convolution(3, 3), convolution(3, 2)
    last.weights[..., 0] = second.weights[1:, ..., 2] = 0
    assert channels_left(first, second, last) == [2, 2, 2]


def test_a_channel_that_rounds_to_one_byte_is_constant():
    first = convolution(2, 3)
    first.weights[1], first.bias[1] = 0.001, 0.52
    model = network(first, last := convolution(3, 2))
    assert pruned(model)[1].channels == 0
    smaller, removed = pruned(model, roundings=[0.1, 0])
    assert removed.channels == 1
    np.testing.assert_allclose(smaller.layers[1].bias, last.bias + 0.5 * last.weights[:, 0, 0, 1])


def sparse(layer, random):
    """With filters that are constant, dead or saturated, and channels that none reads."""
    weights = layer.weights * random.choice([-1, 1], layer.weights.shape)
    weights[random.random(len(weights)) < 0.3] = 0
    if isinstance(layer, Convolution):
        weights[..., random.random(weights.shape[-1]) < 0.3] = 0
    bias = random.choice([-90, -0.5, 0.5, 0.5, 90], len(weights))
    count = len(bias) if isinstance(layer, Dense) else 1
    limits = Limits(np.zeros(count), np.full(count, 6.0)) if random.random() < 0.5 else None
    return replace(layer, weights=weights, bias=bias, activation="relu", limits=limits)


def generated(random):
    layers, channels = [sparse(convolution(2, 5, 3, random), random)], 5
    for kind in random.integers(4, size=5):
        side = int(random.choice([1, 3]))
        sliding = Sliding((4, 4, channels), (side, side)).same()
        if kind == 0:
            channels *= int(random.integers(1, 3))
            weights = random.normal(size=(channels, side, side))
            layers.append(sparse(Depthwise(weights, np.zeros(channels), sliding=sliding), random))
        elif kind == 1:
            layers.append(Pool(sliding, is_max=bool(random.integers(2))))
        else:
            layers.append(sparse(convolution(channels, channels, side, random), random))
        if kind == 3:
            sources = len(layers) - 1, len(layers)
            layers.append(Add((4, 4, channels), (1.0, -0.5), sources=sources))
    hidden = Dense(random.normal(size=(6, 16 * channels)), np.zeros(6), "relu")
    return [*layers, sparse(hidden, random), Dense(random.normal(size=(3, 6)), np.ones(3), "tanh")]


def test_generated_networks():
    shrunk = 0
    for seed in range(60):
        layers = generated(np.random.default_rng(seed))
        shrunk += channels_left(*layers) != [layer.sizes.output_shape[-1] for layer in layers]
    assert shrunk > 50
