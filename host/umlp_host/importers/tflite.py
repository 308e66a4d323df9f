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

_ACTIVATIONS: dict[str, Activation] = {
    "NONE": "linear",
    "RELU": "relu",
    "LOGISTIC": "sigmoid",
    "TANH": "tanh",
}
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
_KNOWN = {*_ACTIVATIONS, *_OPTIONS, *_CONVERTING, *_RESHAPING, *_SIZING, "LOG_SOFTMAX"}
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
        self.converted: dict[int, int] = {}  # a constant's stored form, by the tensor it becomes
        self.newest = self.graph.Inputs(0)
        self.chain = Chain(self._shape(self.newest))

    def run(self) -> Chain:
        self._reach(self.newest)
        for operator in self.operators:
            kind, result = self._kind(operator), operator.Outputs(0)
            inputs = [index for index in operator.InputsAsNumpy().tolist() if index >= 0]
            fed = [index for index in inputs if not self._bytes(index)]
            if kind in _SIZING and self._type(result) == np.int32:
                continue
            if kind in _CONVERTING and not fed:
                self.converted[result] = inputs[0]
            elif (inputs[:1] if kind in _RESHAPING else fed) == [self.newest]:
                self._step(kind, self._options(kind, operator), inputs, result)
                self._reach(result)
            else:
                raise unsupported(f"{kind}, where the graph branches")
        if self.newest not in self.graph.OutputsAsNumpy():
            raise unsupported("a graph that goes on past its outputs")
        return self.chain

    def _step(self, kind: str, options: Any, inputs: list[int], result: int) -> None:
        chain = self.chain
        if kind == "FULLY_CONNECTED":
            if inputs[0] != self.newest or (options and options.WeightsFormat()):
                raise unsupported("FULLY_CONNECTED with computed or shuffled weights")
            is_hybrid = self._type(inputs[0]).kind == "f" and inputs[1] not in self.converted
            weights, *bias = (self._values(index, signed=is_hybrid) for index in inputs[1:])
            chain.reshape((-1, weights.shape[1]))
            chain.dense(weights, bias[0] if bias else 0.0, self._quantization(inputs[1])[0])
        elif kind in ("ADD", "SUB", "MUL", "DIV"):
            constant_first = inputs[1] == self.newest
            chain.arithmetic(kind.title(), self._values(inputs[not constant_first]), constant_first)
        elif kind in ("SOFTMAX", "LOG_SOFTMAX"):
            chain.scale(options.Beta() if options else 1.0)
            chain.softmax()
        elif kind == "LEAKY_RELU":
            chain.activate("leaky_relu", options.Alpha())
        elif kind in _ACTIVATIONS:
            chain.activate(_ACTIVATIONS[kind])
        elif kind in _SIZING or (kind == "CAST" and self._type(result).kind != "f"):
            raise unsupported(kind)
        if hasattr(options, "FusedActivationFunction"):
            fused = _name(self.schema.ActivationFunctionType, options.FusedActivationFunction())
            refuse_unknown([fused], _ACTIVATIONS)
            chain.activate(_ACTIVATIONS[fused])

    def _reach(self, index: int) -> None:
        self.newest = index
        self.chain.reshape(self._shape(index))
        steps, zero_points = self._quantization(index)
        if len(steps) and self._type(index).kind != "f":
            self.chain.quantized(steps.item(), zero_points.item(), self._type(index))

    def _kind(self, operator: Any) -> str:
        code = self.model.OperatorCodes(operator.OpcodeIndex())
        number = max(code.BuiltinCode(), code.DeprecatedBuiltinCode())
        return (code.CustomCode() or b"").decode() or _name(self.schema.BuiltinOperator, number)

    def _options(self, kind: str, operator: Any) -> Any:
        table = operator.BuiltinOptions()
        if kind not in _OPTIONS or table is None:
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
        real: Floats = ((values.T - zero_points) * steps).T  # channels are the first dimension
        return real
