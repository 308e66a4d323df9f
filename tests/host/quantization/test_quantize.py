"""The quantizer against the float network that it was given."""

import os
from itertools import pairwise

import numpy as np
import pytest

from boards import on
from umlp.format import sections
from umlp_host import Dense, FloatModel, Model, UmlpError, dequantize, quantize
from umlp_host.data import from_arrays
from umlp_host.model.description import Description
from umlp_host.model.float_model import Scaling
from umlp_host.ops.shared import reference
from umlp_host.quantization import choose

CASES = int(os.environ.get("UMLP_QUANTIZER_CASES", 150))
HIDDEN = ("linear", "relu", "leaky_relu", "sigmoid", "tanh")


def network(sizes, hidden="relu", last="linear", task="regress", seed=0, limits=None, **about):
    random = np.random.default_rng(seed)
    layers = [
        Dense(random.normal(size=(b, a)) * (2 / a) ** 0.5, random.normal(size=b) / 4, hidden)
        for a, b in pairwise(sizes)
    ]
    layers[-1].activation = last
    inputs, outputs = (Scaling(np.zeros(n), np.ones(n)) for n in (sizes[0], sizes[-1]))
    low, high = (np.full(sizes[0], end, float) for end in limits or (-np.inf, np.inf))
    return FloatModel(layers, Description(task, **about), inputs, outputs, low, high)


def rows(inputs, count=400, seed=1):
    return np.random.default_rng(seed).uniform(-2, 2, (count, inputs)).astype(np.float32)


def error(integer, original, x):
    """RMS, as a share of each output's range; the worst output's."""
    expected = original.predict(x)
    rms = np.sqrt(np.square(integer.predict(x) - expected).mean(axis=0))
    return (rms / np.ptp(expected, axis=0)).max()


def assert_nothing_wraps(model):
    for layer in Model.from_bytes(model.to_bytes()).layers:
        shape = layer.shape
        assert layer.multipliers.min() >= 0 and layer.multipliers.max() < 2**15
        assert np.abs(layer.biases).max() < 2**30
        if shape.bits < 16:
            for side in (layer.weights.clip(0), -layer.weights.clip(max=0)):
                assert int(side.sum(axis=1).max()) * 127 << shape.sum_shift < 2**31
    for layer in model.layers:
        limit = 1 << layer.shape.bits - 1
        assert layer.weights.min() >= -limit and layer.weights.max() < limit


@pytest.mark.parametrize("hidden", HIDDEN)
@pytest.mark.parametrize(("bits", "bound"), [(4, 0.06), (8, 0.015), (16, 0.001)])
def test_it_follows_the_float_network_on_unseen_rows(hidden, bits, bound):
    original = network([20, 24, 12, 3], hidden)
    assert error(quantize(original, rows(20), bits=bits), original, rows(20, seed=2)) < bound


def awkward(seed):
    """Any size of input, weight and output, with dead rows and overwhelming biases."""
    random = np.random.default_rng(seed)
    sizes = random.choice([1, 2, 3, 5, 16, 33, 130], random.integers(2, 5)).tolist()
    model = network(sizes, random.choice(HIDDEN), seed=seed)
    model.inputs.std = 10.0 ** random.uniform(-6, 6, sizes[0])
    model.inputs.mean = model.inputs.std * random.choice([0, 2, 100], sizes[0])
    model.outputs.std = 10.0 ** random.uniform(-6, 6, sizes[-1])
    for layer, after in pairwise(model.layers):
        if layer.activation in HIDDEN[:3]:
            gain = 10.0 ** random.uniform(-4, 4)
            layer.weights, layer.bias = layer.weights * gain, layer.bias * gain
            after.weights = after.weights / gain
        if len(layer.bias) > 2:
            layer.weights[0] = 0
            layer.bias[1] = {"linear": 0, "leaky_relu": -300 * abs(layer.bias[1])}.get(
                layer.activation, -1e12
            )
    return model, (rows(sizes[0], 100) * model.inputs.std + model.inputs.mean).astype(np.float32)


@pytest.mark.parametrize("bits", [4, 8, 16])
def test_awkward_networks_stay_safe_and_close(bits):
    for seed in range(CASES):
        original, x = awkward(seed)
        model = quantize(original, x, bits=bits)
        assert_nothing_wraps(model)
        expected = original.predict(x) / original.outputs.std
        rms = np.sqrt(np.square(model.predict(x) / original.outputs.std - expected).mean())
        assert rms < {4: 0.5, 8: 0.06, 16: 0.002}[bits] * max(np.abs(expected).max(), 1), seed


@pytest.mark.parametrize("bits", [4, 8, 16])
def test_the_widest_row_of_equal_weights_is_safe(bits):
    original = network([16384, 2], limits=(0, 1))
    original.layers[0].weights[:] = [[1], [-1]]
    x = np.repeat([[0.0], [0.5], [1.0]], 16384, axis=1)
    model = quantize(original, x, bits=bits)
    assert_nothing_wraps(model)
    assert error(model, original, x) < 0.01


@pytest.mark.parametrize("bits", [8, 16])
@pytest.mark.parametrize("gain", [1e-30, 1e3, 1e12])
@pytest.mark.parametrize(("last", "outputs"), [("softmax", 3), ("sigmoid", 1)])
def test_logits_of_any_size_keep_their_probabilities(bits, gain, last, outputs):
    original, x = network([6, outputs], last=last, task="classify"), rows(6)
    original.layers[0].weights *= gain
    model = quantize(original, x, bits=bits)
    assert_nothing_wraps(model)
    assert np.mean(np.abs(model.predict(x) - original.predict(x)) < 0.02) > 0.97


def test_bytes_take_the_fast_path():
    x = np.random.default_rng(0).integers(0, 256, (200, 64), np.uint8)
    original = network([64, 16, 4], last="softmax", task="classify")
    original.inputs = Scaling(x.mean(axis=0), x.std(axis=0))
    model = quantize(original, x, bits=8)
    first = model.layers[0].shape
    assert model.input_maps == sections.input_map(0, 255, 0, 32640)
    assert (first.multiplier, first.offset) == (256, 0)
    assert min(layer.shape.sum_shift for layer in model.layers) >= 8
    assert model.output_maps == sections.output_map(0, 2**-15)
    assert model.layers[-1].shape.fraction <= 9
    assert error(model, original, x) < 0.01


def test_a_few_images_do_not_limit_the_pixels_that_they_leave_dark():
    x = np.zeros((10, 100), np.uint8)
    x[:, 40:50] = np.random.default_rng(0).integers(0, 256, (10, 10))
    low, high = quantize(network([100, 4]), x, bits=8).input_range
    assert (set(low), set(high)) == ({0}, {255})


@pytest.mark.parametrize("bits", [8, 16])
def test_zeros_stay_zeros(bits):
    model = quantize(network([4, 8, 2], limits=(0, 3)), np.abs(rows(4)), bits=bits)
    assert not reference.scale_inputs(np.zeros(4), model.input_maps).any()
    assert [layer.narrow(np.array([0])) for layer in model.layers] == [0, 0]


def test_a_window_has_one_map_a_channel():
    original, sizes = network([30, 2], window=10), np.tile([1, 100, 10_000], 10)
    original.inputs.std *= sizes
    assert len(quantize(original, rows(30) * sizes).input_maps) == 3 * 12


def test_a_wide_layer_sees_the_models_own_scaled_inputs():
    original, x = network([3, 4, 1]), rows(3) * [1, 50, 0.01] + 7
    original.inputs = Scaling(x.mean(axis=0), x.std(axis=0))
    model = quantize(original, x)
    scaled = reference.scale_inputs(x, model.input_maps) / 2**model.input_fraction
    np.testing.assert_allclose(scaled, original.scale(x), atol=1e-3)


def test_a_regression_has_room_to_drift():
    original, x = network([3, 8, 1]), rows(3)
    room = 32767 / 2 ** quantize(original, x).layers[-1].shape.fraction
    assert 12 <= room / np.abs(original.predict(x)).max() <= 24


def test_outputs_of_unlike_size_and_offset_keep_their_resolution():
    original, x = network([3, 8, 3]), rows(3)
    original.layers[-1].weights *= [[1e-3], [1], [1e4]]
    original.layers[-1].bias = np.array([0, 5000, 0.0])
    assert error(quantize(original, x), original, x) < 0.001


@pytest.mark.parametrize("bits", [None, 8, 16])
def test_a_wild_reading_that_would_spoil_the_others_is_named(bits):
    x = rows(5)
    x[7, 2] = 1e9
    with pytest.raises(UmlpError, match="calibration rows 8 "):
        quantize(network([5, 16, 2]), x, bits=bits)


def test_a_far_reading_is_covered_by_raising_the_precision():
    original, x = network([5, 16, 3], last="softmax", task="classify"), rows(5)
    x[7, 2] = 300
    model = quantize(original, x)
    assert model.layers[0].shape.bits == 16 and not model.clipped(x).any()
    assert np.mean(model.classify(x) == original.classify(x)) > 0.99


def test_one_large_row_among_very_many_is_calibrated_on():
    original, x = network([2, 16, 1]), rows(2, 100_000)
    x[77] = 60
    np.testing.assert_allclose(quantize(original, x).predict(x), original.predict(x), atol=0.1)


def test_rounding_may_not_lose_a_rare_class():
    original = network([1, 2], last="softmax", task="classify", limits=(0, 1))
    original.layers[0] = Dense(np.array([[0], [3000.0]]), np.array([0, -2994.0]), "softmax")
    x = np.concatenate([np.linspace(0, 0.9, 945), np.full(50, 0.997), np.full(5, 0.999)])[:, None]
    assert quantize(original, x, bits=8).classify(x).sum() == 0
    assert quantize(original, x, original.classify(x)).classify(x).sum() == 5


def test_rare_large_readings_are_followed():
    original, x = network([2, 16, 1]), rows(2, 2000)
    x[:5] *= 12
    np.testing.assert_allclose(quantize(original, x).predict(x), original.predict(x), atol=0.05)


@pytest.mark.parametrize("bits", [8, 16])
def test_a_constant_input_is_a_bias(bits):
    original, x = network([3, 8, 1], limits=(-2, 2)), rows(3)
    x[:, 0] = original.low[0] = original.high[0] = original.inputs.mean[0] = 2.0**31
    assert error(quantize(original, x, bits=bits), original, x) < 0.01


@pytest.mark.parametrize("value", [0, 5])
@pytest.mark.parametrize("inputs", [4, 64])
def test_an_input_normalized_by_no_variance_drowns_nothing(inputs, value):
    original, x = network([inputs, 8, 1]), rows(inputs)
    x[:, 0] = original.inputs.mean[0] = value
    original.inputs.std[0] = 1e-7
    assert error(quantize(original, x, bits=8), original, x) < 0.015


@on("unix", "m0", "m4")
def test_a_board_gives_the_hosts_integers_for_awkward_networks(device):
    files, expected = {}, []
    for seed in range(18):
        original, x = awkward(seed)
        model = quantize(original, x, bits=(4, 8, 16)[seed % 3])
        samples = np.array([x[0], x.max(axis=0) * 9, x.min(axis=0) * 9])
        files |= {f"{seed}.umlp": model.to_bytes(), f"{seed}.x": samples.tobytes()}
        expected += model.forward(samples).tolist()
    device.install("compiled").put(files)
    code = """
        import umlp
        from array import array
        for seed in range(18):
            net = umlp.load("%d.umlp" % seed)
            with open("%d.x" % seed, "rb") as file:
                for _ in range(3):
                    print(list(net.forward(array("f", file.read(4 * net.inputs)))))
    """
    assert device.values(code) == expected


@pytest.mark.parametrize("bits", [4, 8])
def test_weights_with_scales_keep_their_integers(bits):
    original, random = network([9, 7, 3], limits=(-2, 2)), np.random.default_rng(0)
    wanted = []
    for layer in original.layers:
        wanted.append(random.integers(-(2 ** (bits - 1)), 2 ** (bits - 1), layer.weights.shape))
        layer.weight_scales = random.uniform(0.001, 0.02, len(layer.bias))
        layer.weights = wanted[-1] * layer.weight_scales[:, None]
    original.inputs.std = random.uniform(1, 2, 9)
    model = quantize(original, rows(9), bits=bits)
    for layer, integers in zip(model.layers, wanted, strict=True):
        np.testing.assert_array_equal(layer.weights, integers)
    assert error(model, original, rows(9)) < 0.015


def test_four_bits_gain_from_correlated_inputs():
    x = rows(4, 2000) @ np.random.default_rng(3).normal(size=(4, 64)).astype(np.float32)
    original, nearest = network([64, 8]), network([64, 8])
    layer = nearest.layers[0]
    step = np.abs(layer.weights).max(axis=1, keepdims=True) / 7
    layer.weights = np.rint(layer.weights / step) * step
    assert error(quantize(original, x, bits=4), original, x) < error(nearest, original, x) / 2


@pytest.mark.parametrize("hidden", HIDDEN)
@pytest.mark.parametrize(("bits", "bound"), [(4, 0.015), (8, 0.015), (16, 0.001)])
def test_dequantizing_gives_the_same_function(hidden, bits, bound):
    original, x = network([6, 12, 2], hidden), rows(6) * 30 + 100
    original.inputs = Scaling(np.full(6, 100), np.full(6, 30))
    original.outputs = Scaling(np.array([5, -300]), np.array([0.1, 20]))
    model = quantize(original, x, bits=bits)
    assert error(model, dequantize(model), x) < bound


@pytest.mark.parametrize("last", ["linear", "tanh"])
def test_an_anomaly_score_is_the_scaled_squared_error(last):
    original, x = network([6, 3, 6], last=last, task="anomaly"), rows(6, 1000) * 20 + 5
    original.inputs = original.outputs = Scaling(np.full(6, 5), np.full(6, 41))
    held_out = from_arrays(x[500:], task="anomaly")
    model = quantize(original, x[:500], bits=16, held_out=held_out)
    expected = np.square((original.predict(x) - x) / 41).mean(axis=1)
    np.testing.assert_allclose(model.score(x), expected, rtol=0.01)
    assert np.count_nonzero(model.score(held_out.x) > model.threshold) == 2


def fine_classifier():
    """The class turns on a difference between inputs that 7 bits cannot see."""
    original = network([2, 40, 60, 2], last="softmax", task="classify", labels=("down", "up"))
    for layer, gain in zip(original.layers, (500, 1, 1), strict=True):
        layer.weights[:], layer.bias[:] = 0, 0
        layer.weights[:2, :2] = np.array([[1, -1], [-1, 1]]) * gain
    x = rows(1) + rows(2, seed=5) / 200
    return original, x, original.predict(x).argmax(axis=1)


@pytest.mark.parametrize("truth", ["indices", "names", "held out", "none"])
def test_only_the_layer_that_needs_it_is_widened(truth):
    original, x, y = fine_classifier()
    given = {
        "indices": {"y": y},
        "names": {"y": np.array(["down", "up"])[y]},
        "held out": {"held_out": from_arrays(x, y)},
    }
    choice = choose(original, x, **given.get(truth, {}))
    assert choice.bits[:2] == (16, 8)
    assert ("change the class" if truth == "none" else "points of accuracy") in choice.reason
    assert np.mean(choice.model.classify(x) == y) >= 0.99


def test_default_widths():
    x = np.sign(rows(8))
    classifier = network([8, 16, 3], last="softmax", task="classify")
    assert choose(classifier, x, classifier.predict(x).argmax(axis=1)).bits == (8, 8)
    assert choose(network([8, 16, 3]), x).bits == (16, 16)
    assert choose(classifier, x, bits=[4, 16]).bits == (4, 16)


def test_an_autoencoder_is_widened_when_its_error_would_grow():
    original = network([4, 4], task="anomaly")
    original.layers[0] = Dense(np.eye(4), np.full(4, 0.003), "linear")
    choice = choose(original, rows(4))
    assert choice.bits == (16,) and "to the error" in choice.reason


def spoil(model, **changes):
    vars(model.layers[0]).update(changes)
    return model


@pytest.mark.parametrize(
    ("model", "arguments", "message"),
    [
        (spoil(network([2, 2, 1]), activation="leaky_relu", slope=0.5), {}, "slope of 0.5"),
        (spoil(network([2, 2, 1]), activation="softmax"), {}, "only the last layer"),
        (spoil(network([2, 1]), bias=np.array([np.nan])), {}, "NaN or infinite"),
        (spoil(network([2, 2, 1]), weights=np.full((2, 2), 1e30)), {}, "too large"),
        (network([2] * 34), {}, "1 to 32 layers"),
        (network([2, 16385, 1]), {}, "1 to 16384"),
        (network([2, 3], task="anomaly"), {}, "as many outputs as inputs"),
        (network([2, 2], last="tanh", task="anomaly"), {}, "within -1..1"),
        (network([2, 3], labels=("a",)), {}, "needs 3 labels"),
        (network([3, 1]), {}, "rows of 3 numbers"),
        (network([2, 1]), {"bits": 12}, "4, 8 or 16"),
        (network([2, 1]), {"bits": [8, 8]}, "each of 1 layers"),
        (network([2, 1]), {"x": [[1, np.nan]]}, "NaN"),
        (network([2, 1]), {"y": [1, 2]}, "400 rows but 2 labels"),
    ],
)
def test_what_cannot_be_held_is_refused(model, arguments, message):
    with pytest.raises(UmlpError, match=message):
        quantize(model, **{"x": rows(2)} | arguments)


@pytest.mark.parametrize("outputs", [1, 3])
def test_output_scaling_has_no_say_in_the_class(outputs):
    original, x = network([4, 8, outputs], task="classify"), rows(4)
    original.layers[-1].bias -= np.median(original.predict(x), axis=0)
    unscaled = original.classify(x)
    original.outputs.mean[-1] = 0.5
    assert np.array_equal(original.classify(x), unscaled)
    assert np.mean(quantize(original, x, bits=16).classify(x) == unscaled) > 0.99


def test_a_last_layer_may_be_replaced_by_one_of_another_size():
    original, x = network([4, 8, 2], last="softmax", task="classify"), rows(4)
    first, last = original.layers
    last.bias -= np.median(last.forward(first(x)), axis=0)
    y = original.classify(x)
    original.layers = [first, Dense(np.diff(last.weights, axis=0), np.diff(last.bias), "sigmoid")]
    assert np.mean(quantize(original, x, y).classify(x) == y) > 0.98
    original.outputs.std[1] = 2
    with pytest.raises(UmlpError, match="scales 2 columns where a layer has 1"):
        quantize(original, x)
