"""Convolutional Keras files, against the same networks in ONNX Runtime."""

import numpy as np
import pytest

import onnx_graphs
from keras_files import layer, model, save_archive, save_h5
from onnx_graphs import node, run
from umlp_host import import_model

RANDOM = np.random.default_rng(0)
IMAGES, SERIES = RANDOM.normal(size=(30, 9, 8, 3)), RANDOM.normal(size=(30, 20, 3))
SAME = {"auto_pad": "SAME_UPPER"}


def normal(*shape):
    return RANDOM.normal(0, 0.4, shape).astype(np.float32)


def conv(kernel, bias=None, source=".", **how):
    """ONNX's, from a kernel as Keras holds it. A depthwise one ends in channels and repeats."""
    if how.pop("depthwise", False):
        how["group"], kernel = kernel.shape[-2], kernel.reshape(*kernel.shape[:-2], 1, -1)
    weights = np.moveaxis(kernel, (-1, -2), (0, 1))
    return node("Conv", source, weights, *([] if bias is None else [bias]), **how)


def window(strides=1, padding="valid", **others):
    return {"strides": strides, "padding": padding, **others}


def image_network(order):
    first, each, apart = normal(3, 2, 3, 4), normal(3, 3, 4, 2), normal(2, 2, 8, 1)
    point, grouped, bias, dense = normal(1, 1, 8, 8), normal(2, 2, 4, 6), normal(8), normal(54, 5)
    moments = *normal(3, 4), normal(4) ** 2
    how, plain = {"data_format": order}, {"use_bias": False, "data_format": order}
    axis = 1 if order == "channels_first" else -1
    layers = [
        layer("ZeroPadding2D", "pad", padding=[[0, 1], [2, 0]], **how),
        layer("Conv2D", "first", first, **window([2, 1], "same"), **plain),
        layer("BatchNormalization", "bn", *moments, axis=axis, epsilon=0.1, scale=1, center=1),
        layer("ReLU", "six", max_value=1.5),
        layer("DepthwiseConv2D", "each", each, bias, **window(1, "same"), activation="relu", **how),
        layer("SeparableConv2D", "two", apart, point, bias, **window(1, "same"), **how),
        layer("Add", "sum", reads=["each", "two"]),
        layer("MaxPooling2D", "max", pool_size=[2, 2], **window([1, 2], "same"), **how),
        layer("Conv2D", "wide", grouped, **window(dilation_rate=[2, 2], groups=2), **plain),
        layer("AveragePooling2D", "mean", pool_size=[3, 3], **window(1, "same"), **how),
        layer("Flatten", "flat", **how),
        layer("Dense", "last", dense, use_bias=False, activation="softmax"),
    ]
    steps = [
        node("Pad", ".", np.array([0, 0, 0, 2, 0, 0, 1, 0])),
        conv(first, strides=[2, 1], **SAME),
        node("BatchNormalization", ".", *moments, epsilon=0.1),
        node("Clip", ".", np.array(0, np.float32), np.array(1.5, np.float32)),
        *(conv(each, bias, depthwise=True, **SAME), node("Relu")),
        *(conv(apart, depthwise=True, **SAME), conv(point, bias), node("Add", 5, ".")),
        node("MaxPool", kernel_shape=[2, 2], strides=[1, 2], **SAME),
        conv(grouped, dilations=[2, 2], group=2),
        node("AveragePool", kernel_shape=[3, 3], **SAME),
        *(node("Transpose", perm=[0, 2, 3, 1]), node("Flatten")),
        *(node("MatMul", ".", dense), node("Softmax")),
    ]
    return layers, steps


def series_network(order):
    first, each, bias, dense = normal(3, 3, 4), normal(5, 4, 1), normal(4), normal(4, 5)
    how = {"data_format": order}
    layers = [
        layer("Conv1D", "first", first, bias, **window([1], "causal", dilation_rate=[2]), **how),
        layer("MaxPooling1D", "max", pool_size=[2], **window(None), **how),
        layer("ZeroPadding1D", "pad", padding=[1, 3], **how),
        layer("DepthwiseConv1D", "each", each, bias, **window(), **how),
        layer("Average", "both", reads=["max", "each"]),
        layer("GlobalMaxPooling1D", "all", **how),
        layer("Dense", "last", dense, use_bias=False, activation="softmax"),
    ]
    steps = [
        conv(first, bias, dilations=[2], pads=[4, 0]),
        node("MaxPool", kernel_shape=[2], strides=[2]),
        *(conv(each, bias, depthwise=True, pads=[1, 3]), node("Add", 1, ".")),
        *(node("Mul", ".", np.array(0.5, np.float32)), node("GlobalMaxPool"), node("Flatten")),
        *(node("MatMul", ".", dense), node("Softmax")),
    ]
    return layers, steps


@pytest.mark.parametrize("order", ["channels_last", "channels_first"])
@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize(("network", "x"), [(image_network, IMAGES), (series_network, SERIES)])
def test_a_functional_model(tmp_path, network, x, version, order):
    (layers, steps), planes = network(order), np.moveaxis(x, -1, 1).astype(np.float32)
    shape = (planes if order == "channels_first" else x).shape[1:]
    first = layer("InputLayer", "input", batch_shape=[None, *shape])
    config = model("Functional", "m", first, *layers, version=version)
    if version == 2:
        path = save_h5(tmp_path / "m.h5", config)
    else:
        path = save_archive(tmp_path / "m.keras", config, "layers/", 1)
    (expected,) = run(onnx_graphs.save(tmp_path, steps, ("n", *planes.shape[1:])), planes)
    imported, rows = import_model(path), x.reshape(len(x), -1)
    assert ("interleaved" in imported.inputs.phrase) == (order == "channels_first")
    np.testing.assert_allclose(imported.model.predict(rows), expected, atol=1e-5)
    np.testing.assert_allclose(imported.quantize(x).model.predict(rows), expected, atol=0.05)


def test_a_plus_sign_as_keras_2_saves_it(tmp_path):
    kernel = normal(1, 3, 3)
    plus = layer("TFOpLambda", "plus", function="__operators__.add")
    config = model(
        "Functional",
        "m",
        layer("InputLayer", "input", batch_input_shape=[None, 20, 3]),
        layer("Conv1D", "conv", kernel, **window(), use_bias=False),
        plus | {"inbound_nodes": [["conv", 0, 0, {"y": ["input", 0, 0], "name": None}]]},
    )
    imported = import_model(save_h5(tmp_path / "m.h5", config), task="regress")
    found = imported.model.predict(SERIES.reshape(30, -1)).reshape(SERIES.shape)
    np.testing.assert_allclose(found, SERIES + SERIES @ kernel[0])
