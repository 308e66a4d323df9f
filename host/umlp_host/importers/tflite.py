"""TensorFlow Lite (LiteRT) files: float, hybrid and integer."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..description import Activation
from ..errors import UmlpError
from ..extras import require
from ..network import Floats
from .chain import Chain, refuse_unknown, unsupported
from .runtimes import LiteRT

_ACTIVATIONS: dict[str, Activation] = {
    "NONE": "linear",
    "RELU": "relu",
    "LOGISTIC": "sigmoid",
    "TANH": "tanh",
}
_CLIPS = {"RELU6": (0, 6), "RELU_N1_TO_1": (-1, 1), "RELU_0_TO_1": (0, 1)}
_OPTIONS = {
    "FULLY_CONNECTED": "FullyConnectedOptions",
    "ADD": "AddOptions",
    "SUB": "SubOptions",
    "MUL": "MulOptions",
    "DIV": "DivOptions",
    "SOFTMAX": "SoftmaxOptions",
    "LEAKY_RELU": "LeakyReluOptions",
}
_CONVERTING = {"QUANTIZE", "DEQUANTIZE", "CAST"}
_RESHAPING = {"RESHAPE", "SQUEEZE", "EXPAND_DIMS"}
_SIZING = {"SHAPE", "STRIDED_SLICE", "PACK"}  # they work out a RESHAPE for any batch size
_KNOWN = {*_ACTIVATIONS, *_CLIPS, *_OPTIONS, *_CONVERTING, *_RESHAPING, *_SIZING, "LOG_SOFTMAX"}
_TYPES = {"FLOAT16", "FLOAT32", "FLOAT64", "INT8", "UINT8", "INT16", "INT32", "INT64"}


def read(path: Path) -> Chain:
    schema = require("tflite", "tflite", "importing TFLite")
    stored = path.read_bytes()
    if stored[4:8] != b"TFL3":
        raise UmlpError("not a TFLite file")
    return _Walk(schema, stored).run()


def _name(enumeration: type, code: int) -> str:
    names = (name for name, value in vars(enumeration).items() if value == code)
    return next(names, f"{enumeration.__name__} {code}")


class _Walk:
    """Follows the input through the operators, which the file keeps in order of use."""

    def __init__(self, schema: Any, stored: bytes) -> None:
        self.schema, self.stored = schema, stored
        self.model = schema.Model.GetRootAs(stored)
        self.graph = self.model.Subgraphs(0)
        self.operators = list(map(self.graph.Operators, range(self.graph.OperatorsLength())))
        refuse_unknown(map(self._kind, self.operators), _KNOWN)
        if self.graph.InputsLength() != 1:
            raise unsupported(f"a model with {self.graph.InputsLength()} inputs")
        if self.model.SubgraphsLength() != 1:
            raise unsupported(f"a model with {self.model.SubgraphsLength()} subgraphs")
        self.converted: dict[int, int] = {}  # a constant's stored form, by the tensor it becomes
        self.newest = self.graph.Inputs(0)
        self.chain = Chain(self._shape(self.newest))
        source = self._tensor(self.newest)
        if any(source.ShapeSignature(axis) < 0 for axis in range(1, source.ShapeSignatureLength())):
            raise UmlpError("the input's size is not fixed: convert with only the batch size free")
        if self._is_whole(self.newest):
            self.chain.integer_input(self._type(self.newest))

    def run(self) -> Chain:
        self._reach(self.newest)
        for operator in self.operators:
            kind, result = self._kind(operator), operator.Outputs(0)
            inputs = [index for index in operator.InputsAsNumpy().tolist() if index >= 0]
            fed = [index for index in inputs if not self._bytes(index)]
            if kind in _SIZING and self._type(result) == np.int32:
                continue
            if kind in _CONVERTING and not fed:
                if self._type(result).kind != "f" or self._casts_quantized(kind, inputs[0]):
                    raise unsupported(f"{kind} of a constant")
                self.converted[result] = inputs[0]
            elif (inputs[:1] if kind in _RESHAPING else fed) == [self.newest]:
                self._step(kind, self._options(kind, operator), inputs, result)
                self._reach(result)
            else:
                raise unsupported(f"{kind}, where the graph branches")
        if self.newest not in self.graph.OutputsAsNumpy():
            raise unsupported("a graph that goes on past its outputs")
        self.chain.runtime = LiteRT(self.stored, self.newest)
        return self.chain

    def _step(self, kind: str, options: Any, inputs: list[int], result: int) -> None:
        chain = self.chain
        if self._is_whole(self.newest) and kind not in (*_RESHAPING, "CAST"):
            raise unsupported(f"{kind} on integers")
        if self._casts_quantized(kind, self.newest):
            raise unsupported("CAST of quantized values")
        if kind in ("SOFTMAX", "LEAKY_RELU") and options is None:
            raise unsupported(f"{kind} without its options")
        if kind == "FULLY_CONNECTED":
            if inputs[0] != self.newest or (options and options.WeightsFormat()):
                raise unsupported("FULLY_CONNECTED with computed or shuffled weights")
            is_hybrid = self._type(inputs[0]).kind == "f" and inputs[1] not in self.converted
            weights, *bias = (self._values(index, signed=is_hybrid) for index in inputs[1:])
            # A hybrid layer rounds its inputs afresh on each call.
            chain.rounds = chain.rounds or (is_hybrid and self._type(inputs[1]).kind != "f")
            chain.reshape((-1, weights.shape[1]))
            chain.dense(weights, bias[0] if bias else 0.0, self._quantization(inputs[1])[0])
        elif kind in ("ADD", "SUB", "MUL", "DIV"):
            constant_first = inputs[1] == self.newest
            chain.arithmetic(kind.title(), self._values(inputs[not constant_first]), constant_first)
        elif kind in ("SOFTMAX", "LOG_SOFTMAX"):
            chain.scale(options.Beta() if options else 1.0)
            chain.softmax(log=kind == "LOG_SOFTMAX")
        elif kind == "LEAKY_RELU":
            chain.activate("leaky_relu", options.Alpha())
        elif kind in _ACTIVATIONS or kind in _CLIPS:
            self._activate(kind)
        elif kind in _SIZING or (kind == "CAST" and self._type(result).kind != "f"):
            raise unsupported(kind)
        if hasattr(options, "FusedActivationFunction"):
            fused = _name(self.schema.ActivationFunctionType, options.FusedActivationFunction())
            refuse_unknown([fused], ("NONE", "RELU", *_CLIPS))  # kernels skip any other
            self._activate(fused)

    def _activate(self, name: str) -> None:
        if name in _CLIPS:
            self.chain.clip(*_CLIPS[name])
        else:
            self.chain.activate(_ACTIVATIONS[name])

    def _reach(self, index: int) -> None:
        self.newest = index
        self.chain.reshape(self._shape(index))
        if self._is_quantized(index):
            steps, zero_points = self._quantization(index)
            if len(steps) > 1:
                raise unsupported("values between layers with a step for each channel")
            self.chain.quantized(steps.item(), zero_points.item(), self._type(index))
        elif self._type(index) == np.float16:
            self.chain.rounds = True

    def _is_quantized(self, index: int) -> bool:
        return self._type(index).kind != "f" and len(self._quantization(index)[0]) > 0

    def _is_whole(self, index: int) -> bool:
        """Integers that stand for themselves."""
        return self._type(index).kind != "f" and not self._is_quantized(index)

    def _casts_quantized(self, kind: str, index: int) -> bool:
        """CAST gives the integers, not what they stand for."""
        return kind == "CAST" and self._is_quantized(index)

    def _kind(self, operator: Any) -> str:
        code = self.model.OperatorCodes(operator.OpcodeIndex())
        number = max(code.BuiltinCode(), code.DeprecatedBuiltinCode())
        name = _name(self.schema.BuiltinOperator, number)
        return f"the custom operator {code.CustomCode().decode()}" if name == "CUSTOM" else name

    def _options(self, kind: str, operator: Any) -> Any:
        table = operator.BuiltinOptions()
        stored_as = _name(self.schema.BuiltinOptions, operator.BuiltinOptionsType())
        if table is None or _OPTIONS.get(kind) != stored_as:
            return None
        options = getattr(self.schema, _OPTIONS[kind])()
        options.Init(table.Bytes, table.Pos)
        return options

    def _tensor(self, index: int) -> Any:
        return self.graph.Tensors(self.converted.get(index, index))

    def _shape(self, index: int) -> list[int]:
        tensor = self._tensor(index)
        return [tensor.Shape(axis) for axis in range(tensor.ShapeLength())]

    def _type(self, index: int) -> np.dtype[Any]:
        name = _name(self.schema.TensorType, self._tensor(index).Type())
        refuse_unknown([name], _TYPES)
        return np.dtype(name.lower())

    def _bytes(self, index: int) -> bytes:
        """A constant's contents; empty for any other tensor."""
        buffer = self.model.Buffers(self._tensor(index).Buffer())
        if buffer.DataLength():
            return bytes(buffer.DataAsNumpy())
        return self.stored[buffer.Offset() : buffer.Offset() + buffer.Size()]

    def _quantization(self, index: int) -> tuple[Floats, NDArray[np.int64]]:
        """The steps and zero points: none, one, or one a channel."""
        given = self._tensor(index).Quantization()
        if given and given.DetailsType():
            raise unsupported("blockwise or custom quantization")
        if not given or not given.ScaleLength():
            return np.empty(0), np.empty(0, np.int64)
        steps = given.ScaleAsNumpy().astype(float)
        return steps, np.resize(given.ZeroPointAsNumpy(), len(steps))

    def _values(self, index: int, *, signed: bool = False) -> Floats:
        if self._tensor(index).Sparsity():
            raise unsupported("sparse weights")
        values = np.frombuffer(self._bytes(index), self._type(index)).reshape(self._shape(index))
        if signed and values.dtype == np.uint8:  # early hybrid files mislabel their int8
            values = values.view(np.int8)
        steps, zero_points = self._quantization(index)
        if not len(steps) or values.dtype.kind == "f":
            return values.astype(float)
        along = [1] * values.ndim
        if len(steps) > 1:  # old converters leave a bias the dimension of its weights
            axis = self._tensor(index).Quantization().QuantizedDimension()
            along[axis if values.ndim > 1 else 0] = -1
        real: Floats = (values - zero_points.reshape(along)) * steps.reshape(along)
        return real
