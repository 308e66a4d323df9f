"""Curves, PReLU, products, and dense layers and softmax at each place, against the runtimes."""

import math

import numpy as np
import pytest
from scipy import special

import keras_files
from onnx_graphs import node, run, save
from tflite_files import BUILT_IN, Network, litert
from umlp_host import UmlpError, export, import_model

RANDOM = np.random.default_rng(0)
PIXELS = np.float32(RANDOM.uniform(-1, 1, (60, 6, 5, 3)) + RANDOM.normal(size=(60, 1, 1, 3)))
PLANES, ROWS = np.moveaxis(PIXELS, -1, 1).copy(), PIXELS.reshape(60, -1)


def normal(*shape, size=0.5):
    return np.float32(RANDOM.normal(0, size, shape))


def single(value):
    return np.array(value, np.float32)


def constant(operator, value, source="."):
    return node(operator, source, single(value))


def conv(inputs, outputs, source="."):
    return node("Conv", source, normal(outputs, inputs, 1, 1), normal(outputs))


def error(found, expected):
    return np.sqrt(np.mean((found - expected) ** 2)) / np.ptp(expected)


def kinds_of(model):
    return " ".join(layer.kind for layer in model.layers)


def checked(path, expected, kinds, most=0.015):
    """Import a float file, and return the integer model."""
    imported, expected = import_model(path, task="regress"), expected.reshape(60, -1)
    assert kinds_of(imported.model) == kinds
    assert error(imported.model.predict(ROWS), expected) < 1e-5
    model = imported.quantize(PIXELS if imported.inputs.channels else ROWS).model
    assert error(model.predict(ROWS), expected) < most
    return model


CURVES = {  # each reads node 0
    **{name: [node(name)] for name in ("Elu", "Gelu", "HardSwish", "Mish", "Selu", "Softplus")},
    "celu": [node("Celu", alpha=2.0)],
    "approximate gelu": [node("Gelu", approximate="tanh")],
    "swish": [node("Sigmoid"), node("Mul", 0, ".")],
    "hard swish": [
        *(constant("Add", 3), node("Clip", ".", single(0), single(6))),
        *(node("Mul", ".", 0), constant("Div", 6)),
    ],
    "gelu by erf": [
        *(constant("Div", math.sqrt(2)), node("Erf"), constant("Add", 1)),
        *(node("Mul", 0, "."), constant("Mul", 0.5)),
    ],
    "gelu by tanh": [
        *(constant("Pow", 3), constant("Mul", 0.044715), node("Add", 0, ".")),
        *(constant("Mul", 0.79788), node("Tanh"), constant("Add", 1), node("Mul", ".", 0)),
    ],
    "logistic": [node("Neg"), node("Exp"), constant("Add", 1), node("Div", single(1), ".")],
    "higher of two": [constant("Mul", 0.3), node("Max", ".", 0)],
}


@pytest.mark.parametrize("name", CURVES)
def test_a_function_of_one_value_is_one_table_on_an_image(tmp_path, name):
    path = save(tmp_path, [conv(3, 4), *CURVES[name], conv(4, 1)], ("n", 3, 6, 5), opset=20)
    model = checked(path, run(path, PLANES)[0], "convolution lookup convolution")
    assert model.layers[1].bits == 8


@pytest.mark.parametrize("name", CURVES)
def test_and_between_dense_layers_it_keeps_16_bits(tmp_path, name):
    first, last = (node("Gemm", ".", normal(*shape, size=0.2)) for shape in ((90, 8), (8, 2)))
    path = save(tmp_path, [first, *CURVES[name], last], ("n", 90), opset=20)
    checked(path, run(path, ROWS)[0], "dense lookup dense", most=0.002)


SQUEEZE = [node("GlobalAveragePool"), conv(4, 4), node("HardSigmoid")]
ROW_MEANS = node("ReduceMean", axes=[3])
TO_LAST, TO_FIRST = node("Transpose", perm=[0, 2, 3, 1]), node("Transpose", perm=[0, 3, 1, 2])


@pytest.mark.parametrize("batch", ["n", 60])
@pytest.mark.parametrize(
    ("steps", "kinds"),
    [
        ([node("PRelu", ".", normal(4, 1, 1, size=1))], "rescale"),
        ([node("LeakyRelu", alpha=0.7)], "rescale"),
        ([constant("Mul", [[[-0.5]], [[0.2]], [[1]], [[2]]]), node("Max", 0, ".")], "rescale"),
        ([node("Relu"), node("Add", ".", normal(4, 6, 5)), node("Tanh")], "rescale lookup"),
        ([node("HardSigmoid")], ""),
        ([conv(4, 4), node("Sigmoid"), node("Mul", 0, ".")], "convolution lookup product"),
        ([*SQUEEZE, node("Mul", ".", 0)], "pool dense product"),
        ([*SQUEEZE, node("Sub", ".", 0)], "pool dense product"),
        ([conv(4, 1), node("Mul", 0, ".")], "convolution product"),
        ([ROW_MEANS, node("Mul", 0, ".")], "pool product"),
        ([node("Softmax", axis=1)], "softmax"),
        ([node("Softmax", axis=3)], "gather softmax gather"),
        ([TO_LAST, node("MatMul", ".", normal(4, 4)), TO_FIRST], "convolution"),
        ([node("MatMul", ".", normal(5, 5))], "gather convolution gather"),
    ],
)
def test_onnx_steps_between_convolutions(tmp_path, steps, kinds, batch):
    path = save(tmp_path, [conv(3, 4), *steps, conv(4, 1)], (batch, 3, 6, 5), opset=17)
    checked(path, run(path, PLANES)[0], " ".join(f"convolution {kinds} convolution".split()))


@pytest.mark.parametrize("opset", [11, 13])
def test_softmax_at_each_place_is_a_regression_and_follows_the_opset(tmp_path, opset):
    steps = [conv(3, 4), TO_LAST, node("Softmax", axis=2)]
    path = save(tmp_path, steps, ("n", 3, 6, 5), opset=opset)
    result = import_model(path).quantize(PIXELS)
    assert result.model.description.task == "regress"
    assert result.comparisons[0].deviation < 0.01


def test_softmax_of_one_class_is_one(tmp_path):
    steps = [conv(3, 4), conv(4, 1), node("Softmax", axis=1), node("Concat", 0, ".", axis=1)]
    path = save(tmp_path, steps, ("n", 3, 6, 5), opset=17)
    model = import_model(path, task="regress").quantize(PIXELS).model
    expected = np.moveaxis(run(path, PLANES)[0], 1, -1).reshape(60, -1)
    assert error(model.predict(ROWS), expected) < 0.01


def test_softmax_between_dense_layers(tmp_path):
    first, last = (node("Gemm", ".", normal(*shape, size=0.2)) for shape in ((90, 8), (8, 2)))
    path = save(tmp_path, [first, node("Softmax"), last], ("n", 90))
    checked(path, run(path, ROWS)[0], "dense softmax dense", most=0.002)


def test_an_export_with_tables_and_products_imports_again(tmp_path):
    steps = [conv(3, 4), node("HardSwish"), *SQUEEZE, node("Mul", ".", 1), node("Softmax", axis=1)]
    model = import_model(save(tmp_path, steps, ("n", 3, 6, 5), opset=17)).quantize(PIXELS).model
    export(model, tmp_path / "back.onnx")
    again = import_model(tmp_path / "back.onnx").quantize().model
    assert kinds_of(again) == kinds_of(model) == "convolution lookup pool dense product softmax"
    assert error(again.predict(ROWS), model.predict(ROWS)) < 0.01


def test_channels_are_evened_out_where_bytes_would_drown_them(tmp_path):
    sizes = single([30, 1, 1, 1])  # and each varies little beside its offset
    first = node("Conv", ".", normal(4, 3, 1, 1, size=0.02), sizes)
    last = node("Gemm", ".", single(normal(4, 2) / sizes[:, None]))
    steps = [first, node("GlobalAveragePool"), node("Flatten"), last]
    path = save(tmp_path, steps, ("n", 3, 6, 5))
    checked(path, run(path, PLANES)[0], "convolution pool dense")


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ([conv(4, 4), node("Div", 0, ".")], "Div 'node2' of two different tensors"),
        ([node("LogSoftmax", axis=1)], "log-softmax at each place"),
        ([ROW_MEANS, node("ReduceMean", 0, axes=[2]), node("Mul", 1, ".")], "repeats both"),
    ],
)
def test_what_stays_refused(tmp_path, steps, message):
    with pytest.raises(UmlpError, match=message):
        import_model(save(tmp_path, [conv(3, 4), *steps], ("n", 3, 6, 5), opset=17), task="regress")


def prelu_as_a_maximum(network):
    network.KEEP_RANGE += "MUL", "MAXIMUM"  # as a converter has them
    network.add("MUL", single([-0.3, 0, 0.4, 1.2]))
    network.add("MAXIMUM", 1)


def squeeze_and_excite(network):
    network.add("MEAN", np.array([1, 2]), keepDims=True)
    network.add("CONV_2D", normal(4, 1, 1, 4), normal(4), fused="RELU6")
    network.add("MUL", 1)


@pytest.mark.parametrize("form", ["float", "int8"])
@pytest.mark.parametrize(
    ("more", "kinds"),
    [
        *(
            (lambda net, name=name: net.add(name), "lookup")
            for name in ("HARD_SWISH", "ELU", "GELU")
        ),
        (lambda net: (net.add("LOGISTIC"), net.add("MUL", 1)), "lookup"),
        (lambda net: net.add("PRELU", normal(1, 1, 4)), "rescale"),
        (prelu_as_a_maximum, "rescale"),
        (squeeze_and_excite, "pool dense product"),
        (lambda net: net.add("SOFTMAX", beta=1.5), "softmax"),
        (
            lambda net: net.add("FULLY_CONNECTED", normal(3, 4), normal(3), keepNumDims=True),
            "convolution",
        ),
    ],
)
def test_tflite(tmp_path, more, kinds, form):
    network = Network(PIXELS)
    network.add("CONV_2D", normal(4, 2, 2, 3), normal(4))
    more(network)
    path = network.save(tmp_path, form)
    result = import_model(path, task="regress").quantize(ROWS if form == "float" else None)
    assert kinds_of(result.model) == f"convolution {kinds}"
    assert result.compared_with == "LiteRT's own outputs"
    expected = litert(path, PIXELS, **BUILT_IN).reshape(60, -1)
    assert error(result.model.predict(ROWS), expected) < 0.015


@pytest.mark.parametrize("form", ["float", "int8"])
def test_a_dense_layer_of_too_many_inputs_is_split(tmp_path, form):
    network = Network(PIXELS)
    network.add("CONV_2D", normal(600, 1, 1, 3), normal(600), fused="RELU")
    network.add("FULLY_CONNECTED", normal(2, 18_000, size=0.01), normal(2))
    path = network.save(tmp_path, form)
    model = import_model(path, task="regress").quantize(ROWS if form == "float" else None).model
    assert kinds_of(model) == "convolution gather dense gather dense gather dense"
    assert error(model.predict(ROWS), litert(path, PIXELS, **BUILT_IN)) < 0.015


def test_a_curve_between_int8_dense_layers_works_on_their_bytes(tmp_path):
    network = Network(ROWS)
    network.add("FULLY_CONNECTED", normal(8, 90), normal(8))
    network.add("HARD_SWISH")
    network.add("FULLY_CONNECTED", normal(2, 8), normal(2))
    path = network.save(tmp_path, "int8")
    model = import_model(path, task="regress").quantize().model
    assert (kinds_of(model), model.layers[1].bits) == ("dense lookup dense", 8)
    assert error(model.predict(ROWS), litert(path, ROWS, **BUILT_IN)) < 0.015


KERNEL, BIAS, SLOPES = normal(3, 4), normal(4), normal(1, 1, 4)
Z = PIXELS @ KERNEL + BIAS
ELU = np.where(Z > 0, Z, np.expm1(Z))


def keras_file(folder, *layers, version="3.4", **settings):
    first = keras_files.layer("InputLayer", "x", batch_shape=[None, 6, 5, 3])
    dense = keras_files.layer("Dense", "z", KERNEL, BIAS, **settings)
    config = keras_files.model("Functional", "m", first, dense, *layers)
    return keras_files.save_h5(folder / "m.h5", config, version=version)


@pytest.mark.parametrize(
    ("activation", "version", "expected"),
    [
        ("swish", "2.9", Z * special.expit(Z)),
        ("gelu", "3.4", Z * special.ndtr(Z)),
        ("elu", "3.4", ELU),
        ("selu", "3.4", 1.05070098 * np.where(Z > 0, 1, 1.67326324) * ELU),
        ("hard_silu", "3.4", Z * np.clip(Z + 3, 0, 6) / 6),
        ("hard_sigmoid", "2.9", np.clip(0.2 * Z + 0.5, 0, 1)),
        ("hard_sigmoid", "3.4", np.clip(Z / 6 + 0.5, 0, 1)),
        ("softmax", "3.4", special.softmax(Z, axis=-1)),
    ],
)
def test_keras_activations_after_a_dense_layer_at_each_place(
    tmp_path, activation, version, expected
):
    more = {"hard_sigmoid": "", "softmax": " softmax"}.get(activation, " lookup")
    path = keras_file(tmp_path, activation=activation, version=version)
    checked(path, expected, "convolution" + more)


def test_a_hard_sigmoid_of_an_unknown_keras_is_refused(tmp_path):
    with pytest.raises(UmlpError, match="hard_sigmoid of Keras unknown"):
        import_model(keras_file(tmp_path, activation="hard_sigmoid", version=""), task="regress")


def test_keras_layers(tmp_path):
    layer = keras_files.layer
    prelu = layer("PReLU", "p", SLOPES, shared_axes=[1, 2])
    checked(keras_file(tmp_path, prelu), np.where(Z > 0, Z, Z * SLOPES), "convolution rescale")
    mean = layer("GlobalAveragePooling2D", "g", keepdims=True)
    gated = keras_file(tmp_path, mean, layer("Multiply", "y", reads=["z", "g"]))
    checked(gated, Z * Z.mean(axis=(1, 2), keepdims=True), "convolution pool product")
    plus_three = layer("TFOpLambda", "a", function="__operators__.add")
    plus_three["inbound_nodes"] = [["z", 0, 0, {"y": 3.0, "name": None}]]
    spelled = plus_three, layer("ReLU", "r", max_value=6), layer("Multiply", "y", reads=["z", "r"])
    checked(keras_file(tmp_path, *spelled), Z * np.clip(Z + 3, 0, 6), "convolution lookup")
