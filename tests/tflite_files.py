"""Small TFLite files, made with LiteRT's schema, and what LiteRT makes of them."""

from typing import ClassVar

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType

X = np.random.default_rng(0).uniform(-1, 3, (300, 12)).astype(np.float32)
BUILT_IN = {"experimental_op_resolver_type": OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES}


def litert(path, x, **how):
    """Real numbers in and out, whatever the file's types."""
    interpreter = Interpreter(str(path), **how)
    interpreter.allocate_tensors()
    (source,), (result,) = interpreter.get_input_details(), interpreter.get_output_details()
    step, zero = source["quantization"]
    outputs = []
    if step:
        ends = np.iinfo(source["dtype"])
        x = np.rint(x / step + zero).clip(ends.min, ends.max)
    for row in x.astype(source["dtype"]):
        interpreter.set_tensor(source["index"], row.reshape(source["shape"]))
        interpreter.invoke()
        outputs.append(interpreter.get_tensor(result["index"]).ravel().astype(float))
    step, zero = result["quantization"]
    return (np.array(outputs) - zero) * (step or 1)


def error(model, path, x):
    expected = litert(path, x)
    return np.sqrt(np.mean((model.predict(x) - expected) ** 2)) / np.ptp(expected)


def packed(model):
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
    return bytes(builder.Output())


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

    def stored(self):
        self.graph.outputs = [self.newest]
        return packed(self.model)

    def save(self, folder):
        (folder / "m.tflite").write_bytes(self.stored())
        return folder / "m.tflite"


def options_of(name, fused="NONE", same=False, stride=(1, 1), kernel=(1, 1), **others):
    """The schema's record for an operator."""
    kinds = {"CONV_2D": "Conv2D", "DEPTHWISE_CONV_2D": "DepthwiseConv2D", "MEAN": "Reducer"}
    kinds |= {"MAX_POOL_2D": "Pool2D", "AVERAGE_POOL_2D": "Pool2D", "REDUCE_MAX": "Reducer"}
    record = getattr(schema, kinds.get(name, name.title().replace("_", "")) + "OptionsT", None)
    if record is None:
        return None
    options = record(**others)
    options.fusedActivationFunction = getattr(schema.ActivationFunctionType, fused)
    options.padding = schema.Padding.SAME if same else schema.Padding.VALID
    options.strideH, options.strideW = map(int, stride)
    options.filterHeight, options.filterWidth = map(int, kernel)
    return options


class Network:
    """Any graph. LiteRT runs it in floating point on `x`, to quantize it as a converter would."""

    WEIGHTED: ClassVar = {
        "CONV_2D": 0,
        "DEPTHWISE_CONV_2D": 3,
        "FULLY_CONNECTED": 0,
    }  # the units' axis
    KEEP_RANGE = ("MAX_POOL_2D", "AVERAGE_POOL_2D", "REDUCE_MAX", "PAD", "RESHAPE", "TRANSPOSE")
    KEEP_RANGE += ("STRIDED_SLICE", "MIRROR_PAD", "DEPTH_TO_SPACE", "SPACE_TO_DEPTH")
    KEEP_RANGE += ("RESIZE_BILINEAR", "RESIZE_NEAREST_NEIGHBOR", "CONCATENATION")

    def __init__(self, x):
        self.values, self.steps = [x.astype(np.float32)], []

    @property
    def shape(self):
        return self.values[-1].shape[1:]

    def add(self, name, *operands, source=-1, **settings):
        """An operand is an array, or the number of a tensor. Gives that of its result."""
        operands = [source % len(self.values), *operands]
        step = name, operands, options_of(name, **settings)
        file, sources = self._file("float"), [at for at in operands if isinstance(at, int)]
        tensors = {at: file.tensor(self.values[at][:1], constant=False) for at in sources}
        result = file.tensor(np.zeros(0, np.float32), constant=False)
        file.operator(name, self._operands(file, step, tensors), result, step[2])
        file.graph.inputs, file.newest = list(tensors.values()), result
        interpreter, results = Interpreter(model_content=file.stored(), **BUILT_IN), []
        interpreter.allocate_tensors()
        for row in range(len(self.values[0])):
            for at, tensor in tensors.items():
                interpreter.set_tensor(tensor, self.values[at][row : row + 1])
            interpreter.invoke()
            results.append(interpreter.get_tensor(result))
        self.values.append(np.concatenate(results))
        self.steps.append(step)
        return len(self.steps)

    def save(self, folder, kind):
        """`kind` is float, hybrid, int8 or uint8."""
        file, scales = self._file(kind), [self._scale_and_zero_point(self.values[0])]
        for (name, operands, _), values in zip(self.steps, self.values[1:], strict=True):
            is_share = name in ("SOFTMAX", "LOGISTIC")
            own = (1 / 256, 0) if is_share else self._scale_and_zero_point(values)
            scales.append(scales[operands[0]] if name in self.KEEP_RANGE else own)
        tensors = [
            file.tensor(values[:1].astype(kind), [step], zero - 128 * (kind == "int8"), False)
            if kind.endswith("int8")
            else file.tensor(values[:1], constant=False)
            for values, (step, zero) in zip(self.values, scales, strict=True)
        ]
        for step, result in zip(self.steps, tensors[1:], strict=True):
            operands = self._operands(file, step, tensors, scales[step[1][0]][0])
            file.operator(step[0], operands, result, step[2])
        file.graph.inputs, file.newest = tensors[:1], tensors[-1]
        return file.save(folder)

    @staticmethod
    def _file(kind):
        file = File(kind, flatten=False)
        file.graph.tensors.clear()
        return file

    @staticmethod
    def _scale_and_zero_point(values):
        low, high = min(values.min(), 0), max(values.max(), 1e-3)
        return (high - low) / 255, round(-255 * low / (high - low))

    def _operands(self, file, step, tensors, input_step=None):
        name, (source, *operands), _ = step
        if name not in self.WEIGHTED or file.kind == "float":
            stored = (
                tensors[item] if isinstance(item, int) else self._constant(file, item)
                for item in operands
            )
            return [tensors[source], *stored]
        (weights, bias), axis = operands, self.WEIGHTED[name]
        others = tuple(at for at in range(weights.ndim) if at != axis)
        is_shared = file.kind == "uint8" or name == "FULLY_CONNECTED"
        steps = np.abs(weights).max(None if is_shared else others, keepdims=True) / 127
        zero, dtype = (128, np.uint8) if file.kind == "uint8" else (0, np.int8)
        first = file.tensor((np.rint(weights / steps) + zero).astype(dtype), steps.ravel(), zero)
        file.graph.tensors[first].quantization.quantizedDimension = 0 if is_shared else axis
        if file.kind == "hybrid":
            return [tensors[source], first, self._constant(file, bias)]
        steps = steps.ravel() * input_step
        return [tensors[source], first, file.tensor(np.rint(bias / steps).astype(np.int32), steps)]

    def _constant(self, file, values):
        if values.dtype.kind == "i":
            return file.tensor(values.astype(np.int32))
        if not file.kind.endswith("int8"):
            return file.tensor(values.astype(np.float32))
        step, zero = self._scale_and_zero_point(values)
        zero -= 128 * (file.kind == "int8")
        ends = np.iinfo(file.kind)
        stored = np.rint(values / step + zero).clip(ends.min, ends.max)
        return file.tensor(stored.astype(file.kind), [step], zero)
