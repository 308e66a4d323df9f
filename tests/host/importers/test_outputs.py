"""A source's outputs are all kept, in its order, and each is as precise as if it were alone."""

from dataclasses import replace

import numpy as np
import onnx
import pytest

import keras_files
from onnx_graphs import node, run, save
from random_graphs import with_heads
from tflite_files import Network, packed, schema
from umlp_host import Model, UmlpError, export, import_model, quantize

RANDOM = np.random.default_rng(0)
X = np.float32(RANDOM.uniform(-1, 1, (200, 12)))
ANCHORS = np.float32(RANDOM.uniform(0, 300, (1, 5, 4)))


def weights(*shape, size=1.0):
    return np.float32(size * RANDOM.normal(size=shape) / np.sqrt(shape[0]))


def with_outputs(folder, steps, outputs, **options):
    saved = onnx.load(path := save(folder, steps, **options))
    saved.graph.ClearField("output")
    saved.graph.output.extend(onnx.helper.make_empty_tensor_value_info(str(at)) for at in outputs)
    onnx.save(saved, path)
    return path


def errors(model, x, expected):
    """Each output's RMS error, as a share of its own range."""
    found = np.split(model.predict(x), np.cumsum([np.prod(each) for each in model.shapes])[:-1], 1)
    pairs = zip(found, expected, strict=True)
    return [np.sqrt(np.square(a - b.reshape(len(b), -1)).mean()) / np.ptp(b) for a, b in pairs]


TRUNK = [node("MatMul", "x", weights(12, 16)), node("Relu")]
HEADS = [
    *TRUNK,
    node("MatMul", 1, weights(16, 3)),
    node("Softmax"),
    node("MatMul", 1, weights(16, 8, size=500)),
    node("Reshape", ".", np.array([-1, 2, 4])),
    node("Identity", ANCHORS),
]


def test_boxes_probabilities_and_a_constant_keep_their_order_and_shapes(tmp_path):
    path = with_outputs(tmp_path, HEADS, [5, 6, 3])
    result = import_model(path).quantize(X)
    model = Model.from_bytes(result.model.to_bytes())
    assert result.compared_with == "ONNX Runtime's own outputs"
    assert (model.description.task, model.shapes) == ("regress", [(2, 4), (5, 4), (3,)])
    assert max(errors(model, X, run(path, X))) < 0.001


def test_heads_cannot_be_a_classifier(tmp_path):
    with pytest.raises(UmlpError, match="2 outputs gives them all: use --task regress"):
        import_model(with_outputs(tmp_path, HEADS, [5, 3]), task="classify")


def test_stages_of_a_classifier_are_outputs_only_on_request(tmp_path):
    path = with_outputs(tmp_path, HEADS, [3, 1, 2])
    assert import_model(path).quantize(X).model.shapes == [(3,)]
    model = import_model(path, task="regress").quantize(X).model
    assert model.shapes == [(3,), (16,), (3,)]
    assert max(errors(model, X, run(path, X))) < 0.001


def test_images_come_interleaved_and_may_be_larger_than_any_side(tmp_path):
    steps = [node("Conv", "x", weights(count, 1, 1, 1)) for count in (40, 30)]
    path = with_outputs(tmp_path, steps, [1, 0], shape=("batch", 1, 30, 36))
    x = np.float32(RANDOM.uniform(-1, 1, (8, 30 * 36)))
    model = Model.from_bytes(import_model(path).quantize(x).model.to_bytes())
    assert (model.outputs, model.shapes) == (75_600, [(30, 36, 30), (30, 36, 40)])
    assert max(errors(model, x, [np.moveaxis(each, 1, -1) for each in run(path, x)])) < 0.005


@pytest.mark.parametrize("kind", ["float", "int8"])
def test_tflite(tmp_path, kind):
    network = Network(X.reshape(-1, 2, 2, 3))
    trunk = network.add("CONV_2D", weights(6, 1, 1, 3), weights(6), fused="RELU")
    network.add("CONV_2D", weights(4, 1, 1, 6, size=90), weights(4))
    network.add("FULLY_CONNECTED", weights(3, 24), weights(3), source=trunk)
    network.add("SOFTMAX", beta=1.0)
    path = network.save(tmp_path, kind)
    file = schema.ModelT.InitFromPackedBuf(path.read_bytes())
    file.subgraphs[0].outputs = [4, 2]
    path.write_bytes(packed(file))
    result = import_model(path).quantize(X.reshape(-1, 2, 2, 3))
    assert result.compared_with == "LiteRT's own outputs"
    assert result.model.shapes == [(3,), (2, 2, 4)]
    assert max(errors(result.model, X, [network.values[4], network.values[2]])) < 0.015


def test_keras(tmp_path):
    layer, kernels = keras_files.layer, [weights(12, 2), weights(12, 5, size=100)]
    heads = [
        layer("Dense", name, kernel, use_bias=False, activation="linear", reads=["input"])
        for name, kernel in zip("ab", kernels, strict=True)
    ]
    first = layer("InputLayer", "input", batch_input_shape=[None, 12])
    config = keras_files.model("Functional", "m", first, *heads)
    config["config"]["output_layers"] = [["b", 0, 0], ["a", 0, 0]]
    model = import_model(keras_files.save_h5(tmp_path / "m.h5", config)).quantize(X).model
    assert max(errors(model, X, [X @ kernel for kernel in kernels[::-1]])) < 0.001


def test_an_export_has_them_apart_and_comes_back(tmp_path):
    network, model, x = with_heads()
    export(model, path := tmp_path / "m.onnx")
    assert max(errors(model, x, np.split(network.predict(x), [45, 48], axis=1))) < 0.005
    assert max(errors(model, x, expected := run(path, np.float32(x)))) < 0.005
    assert max(errors(import_model(path).quantize(x).model, x, expected)) < 0.005


def test_a_network_that_no_file_can_hold_is_refused():
    network, _, x = with_heads()
    with pytest.raises(UmlpError, match="has the task regress"):
        quantize(replace(network, description=replace(network.description, task="classify")), x)
    network.outputs.std[0] = 2
    with pytest.raises(UmlpError, match="one scaling for all its values"):
        quantize(network, x)
