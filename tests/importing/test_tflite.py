"""Files made with LiteRT's schema, and real ones, against LiteRT."""

import flatbuffers
import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter

from umlp_host import UmlpError, import_model
from umlp_host.data import read_training

X = np.random.default_rng(0).uniform(-1, 3, (300, 12)).astype(np.float32)


def litert(path, x):
    """Real numbers in and out, whatever the file's types."""
    interpreter = Interpreter(str(path))
    interpreter.allocate_tensors()
    (source,), (result,) = interpreter.get_input_details(), interpreter.get_output_details()
    step, zero = source["quantization"]
    outputs = []
    for row in (np.rint(x / step + zero).clip(-128, 127) if step else x).astype(source["dtype"]):
        interpreter.set_tensor(source["index"], row.reshape(source["shape"]))
        interpreter.invoke()
        outputs.append(interpreter.get_tensor(result["index"]).ravel().astype(float))
    step, zero = result["quantization"]
    return (np.array(outputs) - zero) * (step or 1)


def error(model, path, x):
    expected = litert(path, x)
    return np.sqrt(np.mean((model.predict(x) - expected) ** 2)) / np.ptp(expected)


class File:
    """A chain of operators. It follows X in floating point, to quantize as a converter would."""

    def __init__(self, kind, per_channel=False):
        self.kind, self.per_channel, self.random = kind, per_channel, np.random.default_rng(1)
        self.graph = schema.SubGraphT(tensors=[], operators=[])
        self.model = schema.ModelT(3, [], [self.graph], buffers=[schema.BufferT()])
        self.graph.inputs, self.weights = [self.activations(X.reshape(-1, 3, 4))], []
        self.add("RESHAPE", X, [self.tensor(np.array([1, 12], np.int32))])

    def tensor(self, array, steps=None, zero=0, constant=True):
        kind = getattr(schema.TensorType, array.dtype.name.upper())
        tensor = schema.TensorT(list(array.shape), kind, len(self.model.buffers))
        if steps is not None:
            tensor.quantization = schema.QuantizationParametersT(
                scale=list(steps), zeroPoint=[zero] * len(steps)
            )
        self.model.buffers.append(schema.BufferT(list(array.tobytes()) if constant else None))
        self.graph.tensors.append(tensor)
        return len(self.graph.tensors) - 1

    def activations(self, values):
        self.values, self.step, first = values, np.ptp(values) / 255, values[:1]
        if self.kind == "int8":
            zero = int(np.clip(round(-128 - values.min() / self.step), -128, 127))
            self.newest = self.tensor(first.astype(np.int8), [self.step], zero, constant=False)
        else:
            self.newest = self.tensor(first.astype(np.float32), constant=False)
        return self.newest

    def operator(self, name, inputs, output, options=None):
        code = getattr(schema.BuiltinOperator, name)
        self.model.operatorCodes.append(schema.OperatorCodeT(min(code, 127), builtinCode=code))
        kind = getattr(schema.BuiltinOptions, type(options).__name__[:-1], 0)
        index = len(self.graph.operators)
        self.graph.operators.append(schema.OperatorT(index, inputs, [output], kind, options))

    def add(self, name, values, constants=(), options=None):
        self.operator(name, [self.newest, *constants], self.activations(values), options)
        return self

    def dense(self, outputs, fused="NONE"):
        weights = self.random.normal(size=(outputs, self.values.shape[1])).astype(np.float32)
        weights *= self.random.uniform(0.1, 0.4, (outputs, 1))
        bias = self.random.normal(0, 0.2, outputs).astype(np.float32)
        steps = np.atleast_1d(np.abs(weights).max(axis=1 if self.per_channel else None)) / 127
        self.weights.append(np.rint(weights / steps[:, None]).astype(np.int8))
        if self.kind == "float16":
            stored = [self.tensor(weights, constant=False)]
            self.operator("DEQUANTIZE", [self.tensor(weights.astype(np.float16))], stored[0])
        else:
            stored = [
                self.tensor(*([weights] if self.kind == "float" else [self.weights[-1], steps]))
            ]
        if self.kind == "int8":
            steps = steps * self.step
            stored.append(self.tensor(np.rint(bias / steps).astype(np.int32), steps))
        else:
            stored.append(self.tensor(bias))
        z = self.values @ weights.T + bias
        options = schema.FullyConnectedOptionsT(getattr(schema.ActivationFunctionType, fused))
        return self.add("FULLY_CONNECTED", z if fused == "NONE" else z.clip(0), stored, options)

    def save(self, folder):
        self.graph.outputs, builder = [self.newest], flatbuffers.Builder()
        builder.Finish(self.model.Pack(builder), file_identifier=b"TFL3")
        (folder / "m.tflite").write_bytes(builder.Output())
        return folder / "m.tflite"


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
    with pytest.raises(UmlpError, match="cannot import TANH"):
        import_model(File("float").dense(3, "TANH").save(tmp_path))
    with pytest.raises(UmlpError, match="cannot import CONV_2D, GELU"):
        import_model(File("float").add("CONV_2D", X).add("GELU", X).save(tmp_path))
    with pytest.raises(UmlpError, match="SOFTMAX without its options"):
        import_model(File("float").dense(3).add("SOFTMAX", X[:, :3]).save(tmp_path))
    with pytest.raises(UmlpError, match="CAST of quantized"):
        import_model(File("int8").add("CAST", X).save(tmp_path))
    file = File("float")
    skipped = file.newest
    with pytest.raises(UmlpError, match="ADD, where the graph branches"):
        import_model(file.dense(12).add("ADD", X, [skipped]).save(tmp_path))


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


def test_the_convolutional_network_is_refused(shared_data):
    with pytest.raises(UmlpError, match="cannot import CONV_2D, MEAN"):
        import_model(shared_data / "tinymaix" / "mnist_valid_q.tflite")
