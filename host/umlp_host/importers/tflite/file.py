"""Opens the operators and tensors of a TFLite file, which may lie in a C array."""

import importlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...errors import UmlpError
from ...extras import require
from ...model.float_model import Floats
from ..builder import QuantParams, Run
from ..refusals import opening, refuse_unknown, unsupported

_TYPES = {"FLOAT16", "FLOAT32", "FLOAT64", "INT8", "UINT8", "INT16", "INT32", "INT64"}
# Strings are matched too, since one may hold a brace or the start of a comment.
_NOT_CODE = re.compile(rb'//[^\r\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|\\(?=\r?\n)', re.DOTALL)
_INTEGER = re.compile(
    rb"(?:\([\w\s]+\))?\s*(-?(?:0x[\da-f]+|0b[01]+|(?P<octal>0[0-7]*)|[1-9]\d*))[ul]*",
    re.IGNORECASE,
)
_HEADER_BYTES = 8
_BUILTIN_CODE = 10  # the slot of that field in an OperatorCode


def is_tflite(stored: bytes) -> bool:
    return stored[4:8] == b"TFL3"


def _name(enumeration: type, code: int) -> str:
    names = (name for name, value in vars(enumeration).items() if value == code)
    return next(names, f"{enumeration.__name__} {code}")


@dataclass(frozen=True)
class Node:
    """A node is one use of an operator. Tensors are known by their indices."""

    kind: str
    inputs: list[int]
    results: list[int]
    options: Any
    """The options are the schema's own record, or None."""
    operands: list[int]
    """These are the inputs at their places, with -1 for each that is left out."""
    intermediates: list[int]
    """These give the scales of the values within an integer LSTM."""

    @property
    def result(self) -> int:
        return self.results[0] if self.results else -1  # a variable's has none


class File:
    def __init__(self, stored: bytes) -> None:
        self.schema, self.stored = require("tflite", "tflite", "importing TFLite"), stored
        if not is_tflite(stored):
            raise UmlpError("not a TFLite file")
        with opening("a TFLite"):
            self.model = self.schema.Model.GetRootAs(stored)
            self.open_subgraph(0)
            for index in range(self.graph.TensorsLength()):  # a file that is cut short fails here
                self.model.Buffers(self.graph.Tensors(index).Buffer()).DataAsNumpy()

    def open_subgraph(self, number: int) -> None:
        self.graph = self.model.Subgraphs(number)
        self.nodes = [self._node(index) for index in range(self.graph.OperatorsLength())]
        self.converted: dict[int, int] = {}
        """This gives a constant's stored form, by the tensor that it becomes."""
        self.computed: dict[int, NDArray[Any]] = {}
        """These constants come of shape arithmetic."""

    def check_one_graph(self) -> None:
        """Refuse a file with several signatures. A graph that only sets variables is none."""
        calls = (node.options for node in self.nodes if node.kind == "CALL_ONCE")
        if self.model.SubgraphsLength() != 1 + len({call.InitSubgraphIndex() for call in calls}):
            raise unsupported(f"a model with {self.model.SubgraphsLength()} subgraphs")

    def has_fixed_size(self, index: int) -> bool:
        tensor = self._tensor(index)
        return all(tensor.ShapeSignature(at) >= 0 for at in range(1, tensor.ShapeSignatureLength()))

    def name(self, index: int) -> str:
        """Return the first of the layers' names that a converter joined, to name a tensor."""
        stored = self._tensor(index).Name() if index >= 0 else None
        return str(stored or b"", "utf-8", "replace").split(";")[0]

    def runner(self, outputs: Sequence[int]) -> Run:
        """Start LiteRT, to give those tensors."""
        runtime = importlib.import_module("ai_edge_litert.interpreter")
        kernels = runtime.OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
        lite = runtime.Interpreter(model_content=self.stored, experimental_op_resolver_type=kernels)
        lite.allocate_tensors()
        source = int(self.graph.Inputs(0))
        taken, dtype = self.params(source), self.dtype(source)
        given = {output: self.params(output) for output in outputs}

        def run(values: Floats) -> list[Floats]:
            lite.reset_all_variables()  # only an LSTM's, which would start from its last sample
            lite.set_tensor(source, taken.quantize(values, dtype))
            lite.invoke()
            return [params.dequantize(lite.get_tensor(at)) for at, params in given.items()]

        return run

    def params(self, index: int) -> QuantParams:
        """Return what the integers of a computed tensor stand for."""
        scales, zero_points = self.quantization(index)
        if not self.is_quantized(index):
            return QuantParams()
        if len(scales) > 1:
            raise unsupported("values between layers with a step for each channel")
        return QuantParams(scales.item(), zero_points.item())

    def fused_activation(self, node: Node) -> str:
        if not hasattr(node.options, "FusedActivationFunction"):
            return "NONE"
        return _name(self.schema.ActivationFunctionType, node.options.FusedActivationFunction())

    def is_constant(self, index: int) -> bool:
        return index in self.computed or bool(self._bytes(index)) or 0 in self.shape(index)

    def _node(self, index: int) -> Node:
        operator = self.graph.Operators(index)
        given = list(map(operator.Inputs, range(operator.InputsLength())))
        inputs = [tensor for tensor in given if tensor >= 0]  # -1 is an operand left out
        results = list(map(operator.Outputs, range(operator.OutputsLength())))
        within = list(map(operator.Intermediates, range(operator.IntermediatesLength())))
        return Node(self._kind(operator), inputs, results, self._options(operator), given, within)

    def is_quantized(self, index: int) -> bool:
        return self.dtype(index).kind != "f" and len(self.quantization(index)[0]) > 0

    def is_whole(self, index: int) -> bool:
        """Say whether a tensor holds integers that stand for themselves."""
        return self.dtype(index).kind != "f" and not self.is_quantized(index)

    def _kind(self, operator: Any) -> str:
        code = self.model.OperatorCodes(operator.OpcodeIndex())
        # A writer may fill in either field, and the schema's BuiltinCode() skips a low new one.
        flags = importlib.import_module("flatbuffers.number_types").Int32Flags
        number = max(code._tab.GetSlot(_BUILTIN_CODE, 0, flags), code.DeprecatedBuiltinCode())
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
        """Return a constant's contents; empty for any other tensor."""
        buffer = self.model.Buffers(self._tensor(index).Buffer())
        if buffer.DataLength():
            return bytes(buffer.DataAsNumpy())
        return self.stored[buffer.Offset() : buffer.Offset() + buffer.Size()]

    def quantization(self, index: int) -> tuple[Floats, NDArray[np.int64]]:
        """Return the scales and zero points: none, one, or one a channel."""
        given = self._tensor(index).Quantization()
        if given and given.DetailsType():
            raise unsupported("blockwise or custom quantization")
        if not given or not given.ScaleLength():
            return np.empty(0), np.empty(0, np.int64)
        scales = given.ScaleAsNumpy().astype(float)
        return scales, np.resize(given.ZeroPointAsNumpy(), len(scales))

    def array(self, index: int) -> NDArray[Any]:
        """Return a constant, as it is stored."""
        if index in self.computed:
            return self.computed[index]
        if self._tensor(index).Sparsity():
            raise unsupported("sparse weights")
        return np.frombuffer(self._bytes(index), self.dtype(index)).reshape(self.shape(index))

    def values(self, index: int, *, signed: bool = False) -> Floats:
        """Return the real numbers that a constant stands for."""
        values = self.array(index)
        if signed and values.dtype == np.uint8:  # early hybrid files mislabel their int8
            values = values.view(np.int8)
        scales, zero_points = self.quantization(index)
        if not len(scales) or values.dtype.kind == "f":
            return values.astype(float)
        along = [1] * values.ndim
        if len(scales) > 1:  # old converters leave a bias the dimension of its weights
            axis = self._tensor(index).Quantization().QuantizedDimension()
            along[axis if values.ndim > 1 else 0] = -1
        real: Floats = (values - zero_points.reshape(along)) * scales.reshape(along)
        return real


def model_in_c(source: bytes) -> bytes:
    # Only ASCII matters, and without its zeros the UTF-16 of PowerShell's `>` is that too.
    code = _NOT_CODE.sub(b" ", source.replace(b"\0", b""))
    arrays = [part for part in re.finditer(rb"\{([^{}]*)(\}?)", code) if _is_model(part[1])]
    if not arrays:
        raise UmlpError(
            "no C array here holds a TFLite model: "
            "give the file that has its bytes, as in  model[] = {0x1c, 0x00, ...}"
        )
    if len(arrays) > 1:
        raise UmlpError(f"{len(arrays)} arrays hold TFLite models: put one in a file of its own")
    body, closing = arrays[0].groups()
    if not closing:
        raise UmlpError("the model's array has no closing brace: the file is cut short")
    return bytes(map(_byte, body.rstrip().removesuffix(b",").split(b",")))


def _is_model(body: bytes) -> bool:
    try:
        return is_tflite(bytes(map(_byte, body.split(b",", _HEADER_BYTES)[:_HEADER_BYTES])))
    except UmlpError:  # an array of something else, or a function
        return False


def _byte(item: bytes) -> int:
    if match := _INTEGER.fullmatch(item.strip()):
        value = int(match[1], 8 if match["octal"] else 0)
        if -128 <= value <= 255:  # a char may be signed
            return value & 0xFF
    shown = " ".join(item.decode("ascii", "replace").split())[:40]
    raise UmlpError(f"the model's array holds {shown!r}, which is not a byte")
