"""Convolutional TFLite files of every type, against LiteRT."""

import numpy as np
import pytest

from tflite_files import BUILT_IN, Network, litert
from umlp_host import UmlpError, import_model
from umlp_host.quantization import maps

RANDOM = np.random.default_rng(0)
IMAGES = RANDOM.uniform(-1, 1, (40, 9, 8, 3)) + RANDOM.normal(size=(40, 1, 1, 3))


def convolve(network, random, count=4, kernel=(3, 3), source=-1, **settings):
    weights = random.normal(size=(count, *kernel, network.values[source].shape[-1]))
    weights /= np.sqrt(weights[0].size)
    return network.add("CONV_2D", weights, random.normal(0, 0.3, count), source=source, **settings)


def finish(network, random):
    network.add("RESHAPE", np.array([1, -1]))
    weights = random.normal(size=(5, *network.shape)) / np.sqrt(network.shape[0])
    network.add("FULLY_CONNECTED", weights, random.normal(0, 0.1, 5))
    return network


def grow(network, random):
    *sides, channels = network.shape
    window = {"same": random.random() < 0.6, "stride": random.choice([1, 1, 2], 2)}
    kernel = random.integers(1, np.minimum(sides, 3) + 1)
    fused = random.choice(["NONE", "RELU", "RELU6", "RELU_N1_TO_1"])
    match random.integers(9):
        case 0:
            convolve(network, random, random.integers(1, 7), kernel, fused=fused, **window)
        case 1:
            convolve(network, random, same=True, dilationHFactor=2, dilationWFactor=3)
        case 2:
            each = int(random.integers(1, 3))
            weights = random.normal(size=(1, *kernel, channels * each)) / np.sqrt(kernel.prod())
            bias, window["depthMultiplier"] = random.normal(0, 0.3, channels * each), each
            network.add("DEPTHWISE_CONV_2D", weights, bias, fused=fused, **window)
        case 3 | 4 as which:
            name = "MAX_POOL_2D" if which == 3 else "AVERAGE_POOL_2D"
            network.add(name, kernel=kernel, fused=fused, **window)
        case 5:
            network.add("PAD", np.array([[0, 0], *random.integers(3, size=(2, 2)), [0, 0]]))
        case 6:
            start = len(network.steps)
            convolve(network, random, channels, same=True)
            network.add(random.choice(["ADD", "SUB"]), start, fused=fused)
        case 7:
            network.add("MUL", random.choice([-1.2, 0.8, 1.5], channels))
            network.add("ADD", random.normal(0, 0.3, channels), fused=fused)
        case 8:
            network.add(random.choice(["RELU", "RELU6"]))


def generated(seed):
    random = np.random.default_rng(seed)
    network = Network(IMAGES)
    convolve(network, random, same=True)
    for _ in range(random.integers(1, 6)):
        grow(network, random)
    if random.random() < 0.4:
        name, axes = random.choice(["MEAN", "REDUCE_MAX"]), [[1, 2], [1], [-2]][seed % 3]
        network.add(name, np.array(axes), keepDims=bool(seed % 2))
    return finish(network, random)


def error(model, path, x=IMAGES):
    expected = litert(path, x, **BUILT_IN)
    found = model.predict(x.reshape(len(x), -1))
    return np.sqrt(np.mean((found - expected) ** 2)) / np.ptp(expected)


@pytest.mark.parametrize("seed", range(16))
def test_generated_graphs(tmp_path, seed):
    network = generated(seed)
    path = network.save(tmp_path, "float")
    assert error(import_model(path, task="regress").model, path) < 1e-5
    kind = ["int8", "uint8", "int8", "hybrid"][seed % 4]
    path = network.save(tmp_path, kind)
    result = import_model(path, task="regress").quantize(IMAGES if kind == "hybrid" else None)
    assert result.compared_with == "LiteRT's own outputs"
    assert error(result.model, path) < 0.02


def test_an_int8_source_keeps_its_integers_and_takes_pixels_as_they_are(tmp_path):
    pixels = RANDOM.integers(256, size=IMAGES.shape)
    network = Network(pixels / 255)
    convolve(network, RANDOM, same=True, fused="RELU")
    weights = network.steps[0][1][1]
    path = network.save(tmp_path, "int8")
    model = import_model(path, task="regress", input_std=255).quantize().model
    steps = np.abs(weights).max(axis=(1, 2, 3), keepdims=True) / 127
    np.testing.assert_array_equal(model.layers[0].weights, np.rint(weights / steps))
    assert model.input_maps == maps.BYTE_MAP
    expected = litert(path, pixels / 255, **BUILT_IN)
    is_same = np.isclose(model.predict(pixels.reshape(40, -1)), expected, atol=expected.max() / 1e3)
    assert is_same.mean() > 0.99


@pytest.mark.parametrize("shape", [(1, 1, 24, 3), (1, 24, 1, 3)])
def test_a_series_becomes_an_image_with_one_row(tmp_path, shape):
    series = RANDOM.normal(size=(40, 24, 3))
    network, kernel = Network(series), np.minimum(shape[1:3], 5)
    network.add("RESHAPE", np.array(shape))
    convolve(network, RANDOM, kernel=kernel, same=True, stride=np.minimum(kernel, 2))
    # Keras pools a series as a column, whichever way it convolves it.
    network.add("RESHAPE", np.array([1, 12, 1, 4]))
    network.add("MAX_POOL_2D", kernel=(2, 1), stride=(2, 1))
    path = finish(network, RANDOM).save(tmp_path, "float")
    model = import_model(path, task="regress").model
    assert [layer.sizes.input_shapes[0] for layer in model.layers] == [
        (1, 24, 3),
        (1, 12, 4),
        (24,),
    ]
    assert error(model, path, series) < 1e-5


def test_a_float_source_needs_data(tmp_path):
    imported = import_model(
        generated(0).save(tmp_path, "float"), task="regress", input_range=(0, 1)
    )
    with pytest.raises(UmlpError, match="give --calibrate"):
        imported.quantize()
