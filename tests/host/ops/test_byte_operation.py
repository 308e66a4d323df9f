"""A tensor's 256 steps must fall where its values lie, whatever their units."""

import numpy as np
import pytest

from random_graphs import convolution, dense, depthwise, network_of
from umlp_host import Model, UmlpError, dequantize, export, import_model, quantize
from umlp_host.model.description import Description
from umlp_host.model.float_model import Scaling
from umlp_host.ops.add import Add
from umlp_host.ops.pool import Pool
from umlp_host.ops.shared.sliding import Sliding

SERIES = (1, 20, 3)
UNPADDED = Sliding(SERIES, (1, 3))
NOISE = np.random.default_rng(0).normal(size=(300, *SERIES))


def worst_error(layers, x, mean=0.0, std=1.0):
    """Of any output, as a share of how much that varies. Quantizing twice must hold too."""
    x, network = x.reshape(len(x), -1), network_of(layers, -np.inf, np.inf)
    network.inputs = Scaling(np.resize(mean, x.shape[1]), np.resize(std, x.shape[1]))
    expected = network.predict(x)
    once = Model.from_bytes(quantize(network, x).to_bytes())
    errors = [model.predict(x) - expected for model in (once, quantize(dequantize(once), x))]
    spread = expected.std(axis=0)
    return (np.sqrt(np.square(errors).mean(axis=1)) / np.where(spread > 0, spread, 1)).max()


def with_head(random, layer):
    return [layer, dense(random, layer.sizes.outputs, 3)]


@pytest.mark.parametrize("make", [convolution, depthwise])
@pytest.mark.parametrize(
    ("sliding", "units", "centres"),
    [
        (UNPADDED, [1, 1000, 0.01], [0, 0, 0]),
        (UNPADDED.same(), [1, 1000, 0.01], [0, 0, 0]),
        (UNPADDED, [1, 1, 1], [1000, 1000, 1000]),
        (UNPADDED, [1, 5, 0.1], [-300, 1000, 20]),
    ],
)
def test_raw_channels_keep_their_detail(make, sliding, units, centres):
    random = np.random.default_rng(1)
    layer = make(random, sliding, 2)
    layer.weights /= layer.at_each_weight(np.array(units))
    at_centres = layer.weights * layer.at_each_weight(np.array(centres))
    layer.bias -= at_centres.reshape(len(layer.bias), -1).sum(axis=1)
    assert worst_error(with_head(random, layer), NOISE * units + centres) < 0.06


@pytest.mark.parametrize("sliding", [UNPADDED, UNPADDED.same()])
def test_a_series_of_small_whole_numbers_is_not_taken_for_pixels(sliding):
    random, mean, std = np.random.default_rng(1), [5.0, 100, 100], [1.0, 20, 20]
    layers = with_head(random, convolution(random, sliding, 8))
    assert worst_error(layers, np.rint(NOISE * std + mean).clip(0, 255), mean, std) < 0.04


def test_each_filter_of_a_regression_has_its_own_unit():
    layer = convolution(np.random.default_rng(1), UNPADDED, 3, "linear")
    layer = layer.times_outputs(np.array([1, 1000, 0.01]), np.array([500, 0, -3]))
    assert worst_error([layer], NOISE) < 0.04


@pytest.mark.parametrize("is_max", [False, True])
@pytest.mark.parametrize("centre", [-1000, 1000])
def test_a_pool_far_from_zero_keeps_its_detail(is_max, centre):
    assert worst_error([Pool.whole(SERIES, is_max)], NOISE + centre) < 0.08


@pytest.mark.parametrize("last", ["linear", "softmax"])
@pytest.mark.parametrize("cause", ["a stuck filter", "a loud filter", "far from the padding"])
def test_a_model_that_bytes_would_ruin_is_refused(cause, last):
    random, x = np.random.default_rng(1), NOISE.reshape(len(NOISE), -1)
    first, head = with_head(random, convolution(random, UNPADDED.same(), 4))
    if cause == "a stuck filter":
        first.bias[0], head.weights[:, ::4] = 5000, 0
    elif cause == "a loud filter":
        first.weights[0] *= 5000
        head.weights[:, ::4] /= 5000
    else:
        x = x + 5000
    head.bias, head.activation = head.bias - head.forward(first(x)).mean(axis=0), last
    network = network_of([first, head], -np.inf, np.inf, std=1.0)
    with pytest.raises(UmlpError, match="share 256 steps"):
        quantize(network, x)
    assert quantize(network, x, bits=8).outputs == 3


@pytest.mark.parametrize("task", ["classify", "anomaly"])
def test_no_rows_give_no_classes_and_no_scores(task):
    random, x = np.random.default_rng(1), NOISE.reshape(len(NOISE), -1)
    first = convolution(random, UNPADDED, 2)
    last = dense(random, 36, 60) if task == "anomaly" else dense(random, 36, 2, "softmax")
    network = network_of([first, last], -4, 4, std=1.0)
    network.description = Description(task)
    model = quantize(network, x, x[:, 0] > 0 if task == "classify" else None, bits=8)
    for method in (model.score, model.classify if task == "classify" else network.score):
        assert method(x[:0]).shape == (0,) and method(x[0]).shape == ()


def test_the_mean_of_rare_spikes_is_not_refused():
    random, x = np.random.default_rng(1), np.zeros((100, 800))
    x[np.arange(100), random.integers(800, size=100)] = random.uniform(0, 2, 100)
    assert worst_error([Pool.whole((1, 800, 1))], x) < 0.1  # a mean has 1/128 of a step


def test_a_sum_that_never_fires_is_not_refused():
    never = Add(SERIES, (-50, -50), activation="relu", sources=(0, 0))
    assert worst_error([never], np.abs(NOISE)) == 0


@pytest.mark.parametrize("ending", ["unlike outputs", "faint mean"])
def test_an_import_that_loses_a_channel_keeps_those_ranges(ending, tmp_path):
    random, x = np.random.default_rng(1), np.zeros((100, 800))
    x[np.arange(100), random.integers(1, 799, size=100)] = random.uniform(0, 2, 100)
    first = convolution(random, Sliding((1, 800, 1), (1, 3)), 3)
    first.weights, first.bias = np.abs(first.weights), np.array([-1000.0, 0, 0])
    if ending == "faint mean":
        rest = [Pool.whole(first.sizes.output_shape), dense(random, 3, 2)]
    else:
        last = convolution(random, Sliding(first.sizes.output_shape, (1, 798)), 2, "linear")
        rest = [last.times_outputs(np.array([1, 1000]), np.array([500, 0]))]
    network = network_of([first, *rest], -np.inf, np.inf, std=1.0)
    export(network, path := tmp_path / "model.onnx")
    model = import_model(path, task="regress", layout="as-is").quantize(x).model
    expected = network.predict(x)
    assert model.layers[0].sizes.output_shape[-1] == 2
    assert (np.abs(model.predict(x) - expected).mean(axis=0) < 0.1 * expected.std(axis=0)).all()
