"""Small TFLite files, made with LiteRT's schema, and what LiteRT makes of them."""

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter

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

    def __init__(self, kind, per_channel=False, shape=(3, 4), flatten=True):
        self.kind, self.per_channel, self.random = kind, per_channel, np.random.default_rng(1)
        self.graph = schema.SubGraphT(tensors=[], operators=[])
        self.model = schema.ModelT(3, [], [self.graph], buffers=[schema.BufferT()])
        self.graph.inputs, self.weights = [self.activations(X.reshape(-1, *shape))], []
        if flatten:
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
