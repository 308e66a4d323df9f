"""Files made with LiteRT's schema, and real ones, against LiteRT."""

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema

from tflite_files import File, X, error, litert
from umlp_host import UmlpError, import_model
from umlp_host.data import read_training


@pytest.mark.parametrize("per_channel", [False, True])
@pytest.mark.parametrize("kind", ["float", "float16", "hybrid", "int8"])
def test_every_kind_of_weight(tmp_path, kind, per_channel):
    file = File(kind, per_channel).dense(16, "RELU").dense(8, "RELU").dense(3)
    imported = import_model(path := file.save(tmp_path), task="regress")
    result = imported.quantize(None if kind == "int8" else X)
    assert result.compared_with == "LiteRT's own outputs"
    assert error(result.model, path, X) < 0.01
    if kind in ("hybrid", "int8"):
        for layer, weights in zip(
            imported.quantize(X, bits=8).model.layers, file.weights, strict=True
        ):
            np.testing.assert_array_equal(layer.weights, weights)


@pytest.mark.parametrize("bits", [8, 16])
def test_it_saturates_where_the_source_does(tmp_path, bits):
    file = File("int8").dense(16, "RELU")
    file.graph.tensors[-1].quantization.scale[0] /= 3
    file.step, file.values = file.step / 3, file.values.clip(max=file.values.max() / 3)
    path = file.dense(3).save(tmp_path)
    assert error(import_model(path, task="regress").quantize(bits=bits).model, path, X) < 0.01


@pytest.mark.parametrize("seed", range(12))
def test_generated_graphs(tmp_path, seed):
    """Integer ranges are cut short, as they are where a converter has dropped a Clip."""
    random = np.random.default_rng(seed)
    file = File(["int8", "float"][seed % 3 // 2], per_channel=bool(seed % 2))
    file.random = random
    for _ in range(random.integers(1, 4)):
        file.dense(random.integers(2, 12), random.choice(["NONE", "RELU", "RELU6", "RELU_N1_TO_1"]))
        if file.kind == "int8":
            share = random.uniform(0.3, 1)
            file.graph.tensors[-1].quantization.scale[0] *= share
            file.step, file.values = file.step * share, file.values * share
    path = file.save(tmp_path)
    result = import_model(path, task="regress").quantize(X)
    assert result.compared_with == "LiteRT's own outputs"
    assert result.added_layers == 0
    assert error(result.model, path, X) < 0.012


def test_an_output_keeps_its_top(tmp_path):
    file = File("int8").dense(3, "RELU")
    file.graph.tensors[-1].quantization.scale[0] = 1 / 255
    model = import_model(path := file.save(tmp_path), task="regress").quantize(X).model
    assert model.predict(X).max() == pytest.approx(1, abs=0.001)
    assert error(model, path, X) < 0.01


def test_a_constant_may_have_its_steps_along_any_axis(tmp_path):
    file = File("float").dense(3)
    stored = file.tensor(np.array([[10, 20, 30]], np.int8), [0.1, 0.2, 0.3])
    file.graph.tensors[stored].quantization.quantizedDimension = 1
    real = file.tensor(np.zeros((1, 3), np.float32), constant=False)
    file.operator("DEQUANTIZE", [stored], real)
    path = file.add("ADD", file.values, [real]).save(tmp_path)
    assert error(import_model(path, task="regress").model, path, X) < 1e-5


def test_early_hybrid_weights_are_signed(tmp_path):
    file = File("hybrid").dense(3)
    file.graph.tensors[-3].type = schema.TensorType.UINT8
    path = file.save(tmp_path)
    assert error(import_model(path, task="regress").model, path, X) < 0.01


def test_separate_activations_and_scaling(tmp_path):
    file = File("float")
    for name in ("SUB", "DIV", "LEAKY_RELU", "MUL", "ADD", "TANH", "LOGISTIC", "RELU", "SOFTMAX"):
        file.dense(5)
        options = {
            "LEAKY_RELU": schema.LeakyReluOptionsT(0.3),
            "SOFTMAX": schema.SoftmaxOptionsT(2.0),
            "ADD": schema.AddOptionsT(schema.ActivationFunctionType.RELU),
        }
        constant = file.tensor(file.random.uniform(0.5, 2, 5).astype(np.float32))
        file.add(name, file.values, [constant] * (len(name) == 3), options.get(name))
    path = file.save(tmp_path)
    np.testing.assert_allclose(import_model(path).model.predict(X), litert(path, X), atol=1e-5)


def test_anything_else_is_refused_by_name(tmp_path):
    with pytest.raises(UmlpError, match="FULLY_CONNECTED: TANH"):
        import_model(File("float").dense(3, "TANH").save(tmp_path))
    with pytest.raises(UmlpError, match=r"(?s)SVDF.*TOPK_V2"):
        import_model(File("float").add("SVDF", X).add("TOPK_V2", X).save(tmp_path))
    with pytest.raises(UmlpError, match="SOFTMAX without its options"):
        import_model(File("float").dense(3).add("SOFTMAX", X[:, :3]).save(tmp_path))
    with pytest.raises(UmlpError, match="CAST of quantized"):
        import_model(File("int8").add("CAST", X).save(tmp_path))
    file = File("float")
    skipped = file.newest
    with pytest.raises(UmlpError, match="Div of two different tensors"):
        import_model(file.dense(12).add("DIV", X, [skipped]).save(tmp_path))


@pytest.mark.parametrize(("name", "limits"), [("float", (0, 2 * np.pi)), ("int8", None)])
def test_hello_world(shared_data, name, limits):
    path = shared_data / "hello_world" / f"hello_world_{name}.tflite"
    model = import_model(path, task="regress", input_range=limits).quantize().model
    assert error(model, path, np.linspace(0, 6.2, 300)[:, None]) < 0.015


def test_the_mlperf_autoencoder(shared_data):
    path, random = shared_data / "ad01" / "ad01_int8.tflite", np.random.default_rng(0)
    choice = import_model(path, task="regress").quantize()
    assert set(choice.bits) == {8}
    for x in (random.uniform(-84, 14, (50, 640)), random.normal(-30, 5, (50, 640))):
        assert error(choice.model, path, x) < 0.015


def test_gestures_from_raw_readings(shared_data):
    path, limits = shared_data / "gestures" / "gesture_model.tflite", np.repeat([4, 2000], 3)
    logs = [shared_data / "gestures" / name for name in ("punch.csv", "flex.csv")]
    x = read_training(logs, label_from_file=True, window=119).x
    imported = import_model(path, window=119, input_mean=-limits, input_std=2 * limits)
    expected = litert(path, x / np.tile(2 * limits, 119) + 0.5).argmax(axis=1)
    np.testing.assert_array_equal(imported.quantize(x[::2]).model.classify(x), expected)
