"""The operators and tensors in a TFLite file."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...errors import UmlpError
from ...extras import require
from ...model.float_model import Floats
from ..refusals import opening, refuse_unknown, unsupported

_TYPES = {"FLOAT16", "FLOAT32", "FLOAT64", "INT8", "UINT8", "INT16", "INT32", "INT64"}


def is_tflite(stored: bytes) -> bool:
    return stored[4:8] == b"TFL3"


def _name(enumeration: type, code: int) -> str:
    names = (name for name, value in vars(enumeration).items() if value == code)
    return next(names, f"{enumeration.__name__} {code}")


@dataclass(frozen=True)
class Node:
    """One use of an operator. Tensors are known by their indices."""

    kind: str
    inputs: list[int]
    result: int
    options: Any
    """The schema's own record, or None."""


class File:
    def __init__(self, stored: bytes) -> None:
        self.schema, self.stored = require("tflite", "tflite", "importing TFLite"), stored
        if not is_tflite(stored):
            raise UmlpError("not a TFLite file")
        with opening("a TFLite"):
            self.model = self.schema.Model.GetRootAs(stored)
            self.graph = self.model.Subgraphs(0)
            self.nodes = [self._node(index) for index in range(self.graph.OperatorsLength())]
            for index in range(self.graph.TensorsLength()):  # a file that is cut short fails here
                self.model.Buffers(self.graph.Tensors(index).Buffer()).DataAsNumpy()
        self.converted: dict[int, int] = {}
        """A constant's stored form, by the tensor that it becomes."""
        self.computed: dict[int, NDArray[Any]] = {}
        """The constants that come of shape arithmetic."""

    def only_input(self) -> int:
        if self.graph.InputsLength() != 1:
            raise unsupported(f"a model with {self.graph.InputsLength()} inputs")
        if self.model.SubgraphsLength() != 1:
            raise unsupported(f"a model with {self.model.SubgraphsLength()} subgraphs")
        source = self._tensor(self.graph.Inputs(0))
        if any(source.ShapeSignature(axis) < 0 for axis in range(1, source.ShapeSignatureLength())):
            raise UmlpError("the input's size is not fixed: convert with only the batch size free")
        return int(self.graph.Inputs(0))

    def fused_activation(self, node: Node) -> str:
        if not hasattr(node.options, "FusedActivationFunction"):
            return "NONE"
        return _name(self.schema.ActivationFunctionType, node.options.FusedActivationFunction())

    def is_constant(self, index: int) -> bool:
        return index in self.computed or bool(self._bytes(index)) or 0 in self.shape(index)

    def _node(self, index: int) -> Node:
        operator = self.graph.Operators(index)
        given = map(operator.Inputs, range(operator.InputsLength()))
        inputs = [tensor for tensor in given if tensor >= 0]  # -1 is an operand left out
        result = operator.Outputs(0) if operator.OutputsLength() else -1  # a variable's has none
        return Node(self._kind(operator), inputs, result, self._options(operator))

    def is_quantized(self, index: int) -> bool:
        return self.dtype(index).kind != "f" and len(self.quantization(index)[0]) > 0

    def is_whole(self, index: int) -> bool:
        """Integers that stand for themselves."""
        return self.dtype(index).kind != "f" and not self.is_quantized(index)

    def _kind(self, operator: Any) -> str:
        code = self.model.OperatorCodes(operator.OpcodeIndex())
        number = max(code.BuiltinCode(), code.DeprecatedBuiltinCode())
        name = _name(self.schema.BuiltinOperator, number)
        return f"the custom operator {code.CustomCode().decode()}" if name == "CUSTOM" else name

    def _options(self, operator: Any) -> Any:
        table = operator.BuiltinOptions()
        if table is None or not operator.BuiltinOptionsType():
            return None
        name = _name(self.schema.BuiltinOptions, operator.BuiltinOptionsType())
        if not hasattr(self.schema, name):  # newer than the schema, as its operator must be
            return None
        options = getattr(self.schema, name)()
        options.Init(table.Bytes, table.Pos)
        return options

    def _tensor(self, index: int) -> Any:
        return self.graph.Tensors(self.converted.get(index, index))

    def shape(self, index: int) -> list[int]:
        tensor = self._tensor(index)
        return [tensor.Shape(axis) for axis in range(tensor.ShapeLength())]

    def dtype(self, index: int) -> np.dtype[Any]:
        name = _name(self.schema.TensorType, self._tensor(index).Type())
        refuse_unknown([name], _TYPES)
        return np.dtype(name.lower())

    def _bytes(self, index: int) -> bytes:
        """A constant's contents; empty for any other tensor."""
        buffer = self.model.Buffers(self._tensor(index).Buffer())
        if buffer.DataLength():
            return bytes(buffer.DataAsNumpy())
        return self.stored[buffer.Offset() : buffer.Offset() + buffer.Size()]

    def quantization(self, index: int) -> tuple[Floats, NDArray[np.int64]]:
        """The steps and zero points: none, one, or one a channel."""
        given = self._tensor(index).Quantization()
        if given and given.DetailsType():
            raise unsupported("blockwise or custom quantization")
        if not given or not given.ScaleLength():
            return np.empty(0), np.empty(0, np.int64)
        steps = given.ScaleAsNumpy().astype(float)
        return steps, np.resize(given.ZeroPointAsNumpy(), len(steps))

    def array(self, index: int) -> NDArray[Any]:
        """A constant, as it is stored."""
        if index in self.computed:
            return self.computed[index]
        if self._tensor(index).Sparsity():
            raise unsupported("sparse weights")
        return np.frombuffer(self._bytes(index), self.dtype(index)).reshape(self.shape(index))

    def values(self, index: int, *, signed: bool = False) -> Floats:
        """The real numbers that a constant stands for."""
        values = self.array(index)
        if signed and values.dtype == np.uint8:  # early hybrid files mislabel their int8
            values = values.view(np.int8)
        steps, zero_points = self.quantization(index)
        if not len(steps) or values.dtype.kind == "f":
            return values.astype(float)
        along = [1] * values.ndim
        if len(steps) > 1:  # old converters leave a bias the dimension of its weights
            axis = self._tensor(index).Quantization().QuantizedDimension()
            along[axis if values.ndim > 1 else 0] = -1
        real: Floats = (values - zero_points.reshape(along)) * steps.reshape(along)
        return real
