"""The nodes and constants in an ONNX file, with its local functions written out."""

import copy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...errors import UmlpError
from ...extras import require
from ..refusals import opening, unsupported
from . import qlinear

QUANTIZING = {"QuantizeLinear", "DequantizeLinear"}
_DOMAINS = ("", "ai.onnx", "ai.onnx.ml")


@dataclass(frozen=True)
class Node:
    kind: str
    name: str
    attributes: dict[str, Any]
    operands: list[Any]
    """Arrays. None stands for the chain's own values, and for an operand that is left out."""
    steps: list[Any]
    """Of each operand that was stored quantized; otherwise empty."""
    outputs: list[str]

    def operand(self, index: int) -> Any:
        return self.operands[index] if index < len(self.operands) else None

    def refusal(self, why: str = "") -> UmlpError:
        return unsupported(f"{self}{why}")

    def __str__(self) -> str:
        return f"{self.kind} {self.name!r}"


def kind_of(proto: Any) -> str:
    """Another domain may give a known name another meaning."""
    is_alias = proto.domain == "com.microsoft" and proto.op_type in QUANTIZING
    is_standard = proto.domain in _DOMAINS or is_alias
    return str(proto.op_type) if is_standard else f"{proto.domain}.{proto.op_type}"


def _library(module: str) -> Any:
    return require(module, "onnx", "importing ONNX")


def _with_defaults(saved: Any) -> Any:
    """A copy whose calls spell out their functions' default attributes, which the inliner drops."""
    model = copy.deepcopy(saved)
    functions = {(item.domain, item.name, item.overload): item for item in model.functions}
    for body in (model.graph, *model.functions):
        for call in body.node:
            if function := functions.get((call.domain, call.op_type, call.overload)):
                given = {item.name for item in call.attribute}
                call.attribute.extend(a for a in function.attribute_proto if a.name not in given)
    return model


class Graph:
    def __init__(self, path: Path) -> None:
        self.onnx = _library("onnx")
        with opening("an ONNX"):
            self.saved = self.model = self.onnx.load(path, "protobuf", load_external_data=False)
        if not self.saved.graph.node:
            raise UmlpError("it holds no ONNX graph")
        try:
            self.onnx.load_external_data_for_model(self.saved, str(path.parent))
        except (OSError, ValueError, self.onnx.checker.ValidationError) as error:
            raise UmlpError(f"its weights are in a file that must be beside it: {error}") from error
        if self.saved.functions:
            self.model = _library("onnx.inliner").inline_local_functions(_with_defaults(self.saved))
        self.opsets = {entry.domain: entry.version for entry in self.model.opset_import}
        self.protos = [
            part
            for proto in self.model.graph.node
            for part in qlinear.spelled_out(proto, kind_of(proto), self.onnx.helper)
        ]
        self.outputs = {value.name for value in self.model.graph.output}
        self.constants: dict[str, NDArray[Any]] = {
            tensor.name: self.onnx.numpy_helper.to_array(tensor)
            for tensor in self.model.graph.initializer
        }
        self.inputs = [item for item in self.model.graph.input if item.name not in self.constants]
        self._steps: dict[str, NDArray[Any]] = {}

    def node(self, proto: Any) -> Node:
        return Node(
            kind_of(proto),
            proto.name,
            {item.name: self.onnx.helper.get_attribute_value(item) for item in proto.attribute},
            [self.constants.get(name) for name in proto.input],
            [self._steps.get(name, ()) for name in proto.input],
            list(proto.output),
        )

    def dtype(self, code: int | bytes) -> np.dtype[Any]:
        if isinstance(code, bytes):  # its name, before opset 6
            code = self.onnx.TensorProto.DataType.Value(code.decode())
        dtype: np.dtype[Any] = self.onnx.helper.tensor_dtype_to_np_dtype(code)
        return dtype

    def model_that_gives(self, name: str) -> Any:
        """The file as it was saved, unless the value `name` lies inside one of its functions."""
        is_visible = any(name in proto.output for proto in self.saved.graph.node)
        return self.saved if is_visible else self.model

    def evaluate(self, proto: Any, stand_ins: dict[str, NDArray[Any]]) -> list[NDArray[Any]]:
        """A node's results, from constants and `stand_ins`, by ONNX's own evaluator."""
        feeds = {name: self.constants.get(name) for name in proto.input if name} | stand_ins
        helper = self.onnx.helper
        if proto.op_type == "Reshape" and len(proto.input) == 1:  # as before opset 5
            values, shape = feeds[proto.input[0]], self.node(proto).attributes["shape"]
            return [values.reshape([size or values.shape[at] for at, size in enumerate(shape)])]
        ends = (map(helper.make_empty_tensor_value_info, names) for names in (feeds, proto.output))
        graph = helper.make_graph([proto], "constant", *map(list, ends))
        opsets = self.opsets
        # The evaluator lacks the older, equivalent, versions of the two quantizing operators.
        if proto.op_type in QUANTIZING:
            graph.node[0].domain, opsets = "", {"": max(opsets.get("", 0), 21)}
        evaluator = _library("onnx.reference").ReferenceEvaluator(graph, opsets)
        return [np.asarray(result) for result in evaluator.run(None, feeds)]

    def fold(self, proto: Any, stand_ins: dict[str, NDArray[Any]]) -> None:
        """Make constants of a node's results."""
        self.constants.update(zip(proto.output, self.evaluate(proto, stand_ins), strict=True))
        if proto.op_type == "DequantizeLinear":
            self._steps[proto.output[0]] = self.constants[proto.input[1]]
