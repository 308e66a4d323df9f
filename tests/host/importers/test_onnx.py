"""Graphs as PyTorch, tf2onnx and skl2onnx write them, against ONNX Runtime."""

import numpy as np
import onnx
import pytest
from onnx import TensorProto, numpy_helper
from onnxruntime import quantization
from skl2onnx import to_onnx
from sklearn.datasets import load_breast_cancer, load_diabetes, load_wine
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from onnx_graphs import node, run, save
from umlp_host import UmlpError, import_model

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(200, 12)).astype(np.float32)
STEP = np.array(0.001, np.float32)


def normal(*shape):
    return np.array(RANDOM.normal(0, 0.5, shape), np.float32)


def linear(inputs, outputs):
    return node("Gemm", ".", normal(outputs, inputs), normal(outputs), transB=1)


def batch_norm(width):
    parts = normal(width), normal(width), normal(width), abs(normal(width)) + 0.1
    return node("BatchNormalization", ".", *parts, epsilon=0.01)


GRAPHS = {
    "torch": (
        ("batch", 3, 4),
        [
            *(batch_norm(3), node("Flatten"), linear(12, 8), batch_norm(8), node("Relu")),
            *(node("Dropout"), batch_norm(8), linear(8, 5), node("LeakyRelu", alpha=0.2)),
            *(linear(5, 3), node("Softmax", axis=1)),
        ],
    ),
    "view": (
        ("batch", 3, 4),
        [
            node("Shape"),
            node("Gather", ".", np.array([0])),
            node("Concat", ".", np.array([-1]), axis=0),
            node("Reshape", "x", "."),
            node("Transpose", normal(6, 12)),
            node("MatMul", 3, "."),
            node("PRelu", ".", np.array([0.25], np.float32)),
            node("Gemm", ".", normal(6, 2), normal(1, 2), alpha=0.5, beta=2.0),
        ],
    ),
    "tf2onnx": (
        ("batch", 12),
        [
            *(node("Sub", ".", normal(1, 12)), node("Div", ".", abs(normal(12)) + 1)),
            *(node("MatMul", ".", normal(12, 7)), node("Add", normal(7), "."), node("Tanh")),
            *(node("Mul", ".", normal(7)), node("MatMul", ".", normal(7, 2)), node("Identity")),
            *(node("Sigmoid"), node("Mul", ".", np.array([30, 2], np.float32))),
        ],
    ),
    "scaling between activations": (
        ("batch", 12),
        [
            *(linear(12, 4), node("Max", ".", np.zeros(1, np.float32)), batch_norm(4)),
            *(node("Tanh"), node("Sub", normal(4), ".")),
        ],
    ),
}


@pytest.mark.parametrize("opset", [9, 13, 21])
@pytest.mark.parametrize("name", GRAPHS)
def test_a_graph_gives_what_onnx_runtime_gives(tmp_path, name, opset):
    shape, steps = GRAPHS[name]
    path = save(tmp_path, steps, shape, opset)
    imported, expected = import_model(path, task="regress"), run(path, X)[0]
    np.testing.assert_allclose(imported.model.predict(X), expected, atol=1e-4)
    model = imported.quantize(X).model
    np.testing.assert_allclose(model.predict(X), expected, atol=np.ptp(expected) / 200)


def test_broadcasting_before_opset_7(tmp_path):
    offsets, weights = normal(2), normal(12, 2)
    add = node("Add", ".", offsets, broadcast=1, axis=1)
    path = save(tmp_path, [add, node("Flatten"), node("MatMul", ".", weights)], (1, 2, 3, 2), 6)
    predicted = import_model(path, task="regress").model.predict(X)
    np.testing.assert_allclose(predicted, (X + offsets.repeat(6)) @ weights, atol=1e-5)


@pytest.mark.parametrize("zipmap", [True, False])
@pytest.mark.parametrize(
    ("load", "scaler"), [(load_wine, StandardScaler), (load_breast_cancer, MinMaxScaler)]
)
def test_skl2onnx_classifiers_bring_their_labels(tmp_path, load, scaler, zipmap):
    data, path = load(), tmp_path / "m.onnx"
    x, names = data.data.astype(np.float32), data.target_names[data.target]
    network = MLPClassifier((12,), learning_rate_init=0.02, max_iter=30, random_state=0)
    pipeline = make_pipeline(scaler(), network).fit(x, names)
    onnx.save(to_onnx(pipeline, x[:1], options={"zipmap": zipmap}), path)
    imported = import_model(path)
    np.testing.assert_allclose(imported.model.predict(x), pipeline.predict_proba(x), atol=1e-4)
    result = imported.quantize(x)
    assert result.compared_with == "ONNX Runtime's own outputs"
    model = result.model
    assert np.mean(np.array(model.description.labels)[model.classify(x)] == run(path, x)[0]) >= 0.99


def test_a_skl2onnx_regressor(tmp_path):
    x, y = load_diabetes(return_X_y=True)
    x, path = x.astype(np.float32), tmp_path / "m.onnx"
    network = MLPRegressor(
        hidden_layer_sizes=8, learning_rate_init=0.2, max_iter=30, random_state=0
    )
    onnx.save(to_onnx(network.fit(x, y), x[:1]), path)
    model = import_model(path, task="regress").quantize(x).model
    np.testing.assert_allclose(model.predict(x), run(path, x)[0], atol=0.2)


@pytest.mark.parametrize("per_channel", [False, True])
def test_a_quantized_graph_needs_no_data(tmp_path, per_channel):
    class Reader:
        batches = iter([{"x": X}])

        def get_next(self):
            return next(self.batches, None)

    source, path = save(tmp_path, [linear(12, 9), node("Relu"), linear(9, 3)]), tmp_path / "q.onnx"
    quantization.quantize_static(source, path, Reader(), per_channel=per_channel)
    model, expected = import_model(path, task="regress").quantize(bits=8).model, run(path, X)[0]
    assert np.sqrt(np.mean((model.predict(X) - expected) ** 2)) < 0.01 * np.ptp(expected)
    stored = [numpy_helper.to_array(tensor) for tensor in onnx.load(path).graph.initializer]
    assert any(np.array_equal(model.layers[0].weights, weights) for weights in stored)


@pytest.mark.parametrize("last", [[], [node("LogSoftmax")]])
def test_logits_become_probabilities(tmp_path, last):
    path = save(tmp_path, [linear(12, 3), *last])
    powers = np.exp(run(path, X)[0])
    predicted = import_model(path, task="classify").model.predict(X)
    np.testing.assert_allclose(predicted, powers / powers.sum(axis=1, keepdims=True), atol=1e-5)


def test_an_autoencoders_score_is_in_the_scaled_units_of_its_first_layer(tmp_path):
    gain = abs(normal(12)) + 0.5
    steps = [node("Mul", ".", gain), linear(12, 4), node("Relu"), linear(4, 12)]
    path, raw = save(tmp_path, steps), X * 50 + 7
    imported = import_model(path, task="anomaly", input_mean=7, input_std=50)
    expected = np.square((run(path, X)[0] - X) * gain).mean(axis=1)
    np.testing.assert_allclose(
        imported.quantize(raw, bits=16).model.score(raw), expected, rtol=0.01
    )
    with pytest.raises(UmlpError, match="threshold comes from normal data"):
        imported.quantize()


@pytest.mark.parametrize(
    ("shape", "steps", "message"),
    [
        ((1, 12), [linear(12, 2), node("Min", ".", normal(1)), node("Softmax")], "one side"),
        ((1, 12), [linear(12, 2), node("Relu", domain="mine")], "mine.Relu"),
        ((1, 12), [linear(12, 2), node("Relu", novelty=1)], "Relu 'node1' with novelty"),
        ((1, 12), [linear(12, 2), node("ArgMax", axis=1, select_last_index=1)], "select_last"),
        ((1, 12), [node("BatchNormalization", ".", training_mode=1)], "training_mode"),
        ((1, 12), [node("Dropout", ".", normal(), np.array(True))], "training mode"),
        ((1, 12), [node("CastLike", ".", np.array(1))], "type int64"),
        ((1, 12), [node("QuantizeLinear", ".", normal(1, 3), block_size=4)], "block_size"),
        ((1, 12), [node("QuantizeLinear", ".", STEP, output_dtype=17)], "float8"),
        ((1, 12), [node("QuantizeLinear", ".", STEP), node("Relu")], "on integers"),
        ((1, 12), [linear(12, 2), node("LogSoftmax"), node("Neg")], "after log-softmax"),
        ((1, 12), [linear(12, 2), node("Softmax"), node("QuantizeLinear", ".", STEP)], "softmax"),
        ((2, 12), [linear(12, 2), node("Softmax", axis=0)], "softmax over"),
        (
            (2, 12),
            [node("Add", ".", normal(2, 1)), linear(12, 2), node("Sigmoid")],
            "samples of a batch",
        ),
        ((1, 12), [linear(12, 2), node("Softmax", axis=0)], "softmax over"),
        ((1, 12), [linear(12, 2), node("Cast", to=TensorProto.INT32)], "Cast"),
        ((1, 12), [linear(12, 2), node("Div", normal(2), ".")], "division"),
        ((1, "any"), [linear(12, 2)], "size is not fixed"),
        ((1, 12), [node("Identity")], "no dense layer"),
        ((1, 12), [linear(12, 2)], "give --task"),
    ],
)
def test_anything_else_is_refused_by_name(tmp_path, shape, steps, message):
    with pytest.raises(UmlpError, match=message):
        import_model(save(tmp_path, steps, shape))
