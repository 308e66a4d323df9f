"""Opens an ONNX file's nodes and constants, with local functions and QLinear operators expanded."""

import copy
import importlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...errors import UmlpError
from ...extras import require
from ...model.float_model import Floats
from ..builder import QuantParams, Run
from ..refusals import opening, unsupported

QUANTIZING = {"QuantizeLinear", "DequantizeLinear"}
_ONLY_FATAL = 4
_DOMAINS = ("", "ai.onnx", "ai.onnx.ml")


@dataclass(frozen=True)
class Node:
    kind: str
    name: str
    attributes: dict[str, Any]
    operands: list[Any]
    """Operands are arrays. None stands for a computed tensor, and for one that is left out."""
    scales: list[Any]
    """Each operand that was stored quantized has its scales here; the others' are empty."""
    outputs: list[str]
    opset: int

    def operand(self, index: int) -> Any:
        return self.operands[index] if index < len(self.operands) else None

    def refusal(self, why: str = "") -> UmlpError:
        return unsupported(f"{self}{why}")

    def __str__(self) -> str:
        return f"{self.kind} {self.name!r}"


def kind_of(proto: Any) -> str:
    """Return a node's kind. Another domain may give a known name another meaning."""
    is_alias = proto.domain == "com.microsoft" and proto.op_type in QUANTIZING
    is_standard = proto.domain in _DOMAINS or is_alias
    return str(proto.op_type) if is_standard else f"{proto.domain}.{proto.op_type}"


def _library(module: str) -> Any:
    return require(module, "onnx", "importing ONNX")


def _with_defaults(saved: Any) -> Any:
    """Return a copy whose calls spell out their default attributes, which the inliner drops."""
    model = copy.deepcopy(saved)
    functions = {(item.domain, item.name, item.overload): item for item in model.functions}
    for body in (model.graph, *model.functions):
        for call in body.node:
            if function := functions.get((call.domain, call.op_type, call.overload)):
                given = {item.name for item in call.attribute}
                call.attribute.extend(a for a in function.attribute_proto if a.name not in given)
    return model


class File:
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
            for part in _spelled_out(proto, kind_of(proto), self.onnx.helper)
        ]
        self.outputs = {value.name for value in self.model.graph.output}
        self.constants: dict[str, NDArray[Any]] = {
            tensor.name: self.onnx.numpy_helper.to_array(tensor)
            for tensor in self.model.graph.initializer
        }
        self.inputs = [item for item in self.model.graph.input if item.name not in self.constants]
        self._scales: dict[str, NDArray[Any]] = {}

    @cached_property
    def real_shapes(self) -> dict[str, list[int]]:
        """The shapes of the values in floating point, as far as ONNX can infer them."""
        model = copy.deepcopy(self.model)
        for value in model.graph.input:
            for batch in value.type.tensor_type.shape.dim[:1]:
                batch.dim_value = batch.dim_value or 1
        with suppress(Exception):  # it raises many kinds, and documents none
            model = self.onnx.shape_inference.infer_shapes(model, data_prop=True)
        values = *model.graph.input, *model.graph.value_info, *model.graph.output
        return {
            value.name: [side.dim_value for side in tensor.shape.dim]
            for value in values
            if (tensor := value.type.tensor_type).elem_type == self.onnx.TensorProto.FLOAT
            and tensor.shape.dim
        }

    def node(self, proto: Any) -> Node:
        return Node(
            kind_of(proto),
            proto.name,
            {item.name: self.onnx.helper.get_attribute_value(item) for item in proto.attribute},
            [self.constants.get(name) for name in proto.input],
            [self._scales.get(name, ()) for name in proto.input],
            list(proto.output),
            self.opsets.get("", self.opsets.get("ai.onnx", 1)),
        )

    def dtype(self, code: int | bytes) -> np.dtype[Any]:
        if isinstance(code, bytes):  # its name, before opset 6
            code = self.onnx.TensorProto.DataType.Value(code.decode())
        dtype: np.dtype[Any] = self.onnx.helper.tensor_dtype_to_np_dtype(code)
        return dtype

    def runner(self, integers: Mapping[str, QuantParams | None], outputs: Sequence[str]) -> Run:
        """Start ONNX Runtime, to give the values `outputs`, which may be held as `integers`."""
        runtime = importlib.import_module("onnxruntime")
        # The file runs as it was saved, unless such a value lies inside one of its functions.
        is_visible = self.outputs.union(*(each.output for each in self.saved.graph.node)) >= {
            *outputs
        }
        model = self.saved if is_visible else self.model
        for output in sorted({*outputs} - {value.name for value in model.graph.output}):
            model.graph.output.add(name=output)  # the scores behind an ArgMax
        options = runtime.SessionOptions()
        # Its fused integer kernels overflow on some CPUs.
        options.graph_optimization_level = runtime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.log_severity_level, options.intra_op_num_threads = _ONLY_FATAL, 1
        providers = ["CPUExecutionProvider"]
        session = runtime.InferenceSession(model.SerializeToString(), options, providers)
        name, dtype = self.inputs[0].name, self.dtype(self.inputs[0].type.tensor_type.elem_type)

        def real(output: str, result: Any) -> Floats:
            if isinstance(result, list):  # ZipMap's dictionaries
                (names,) = next(n.attribute for n in model.graph.node if n.op_type == "ZipMap")
                classes = [name.decode() for name in names.strings] or names.ints
                result = [[row[name] for name in classes] for row in result]
            return (integers.get(output) or QuantParams()).dequantize(result)

        def run(values: Floats) -> list[Floats]:
            results = session.run(list(outputs), {name: QuantParams().quantize(values, dtype)})
            return list(map(real, outputs, results))

        return run

    def evaluate(self, proto: Any, stand_ins: dict[str, NDArray[Any]]) -> list[NDArray[Any]]:
        """Compute a node from constants and `stand_ins`, with ONNX's own evaluator."""
        feeds: dict[str, Any] = {
            name: self.constants.get(name) for name in proto.input if name
        } | stand_ins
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
            self._scales[proto.output[0]] = self.constants[proto.input[1]]


class Form(NamedTuple):
    """A form has the places of a QLinear operator's operands. Scale and zero point follow each."""

    kind: str
    terms: tuple[int, ...]
    result: int
    """The result's scale has this place, and its zero point follows."""
    bias: int | None = None
    """The bias is in units of the terms' scales, multiplied together."""


_ONE, _TWO = ((0,), 3), ((0, 3), 6)
_FORMS = {
    "QLinearConv": Form("Conv", *_TWO, bias=8),
    "QLinearMatMul": Form("MatMul", *_TWO),
    "com.microsoft.QLinearConv": Form("Conv", *_TWO, bias=8),
    "com.microsoft.QGemm": Form("Gemm", (0, 3), 7, bias=6),
    **{f"com.microsoft.QLinear{kind}": Form(kind, *_TWO) for kind in ("Add", "Mul")},
    **{
        f"com.microsoft.QLinear{kind}": Form(kind, *_ONE)
        for kind in ("AveragePool", "GlobalAveragePool", "LeakyRelu", "Sigmoid", "Softmax")
    },
}


def _spelled_out(proto: Any, kind: str, helper: Any) -> Iterator[Any]:
    """Yield the nodes that stand for one: for integers, dequantize, compute and quantize."""
    if kind == "com.microsoft.QLinearConcat":  # the result's scale, and then each term
        (result,), given = proto.output, list(proto.input)
        terms = {f"{result}/term{at}": given[at : at + 3] for at in range(2, len(given), 3)}
        yield from (helper.make_node("DequantizeLinear", terms[name], [name]) for name in terms)
        axis = proto.attribute[0].i
        yield helper.make_node("Concat", terms, [f"{result}/real"], proto.name, axis=axis)
        yield helper.make_node("QuantizeLinear", [f"{result}/real", *given[:2]], [result])
        return
    if kind not in _FORMS:
        yield proto
        return
    form, (result,) = _FORMS[kind], proto.output
    given = [*proto.input, "", "", ""]  # operands at the end may be left out
    attributes = {item.name: helper.get_attribute_value(item) for item in proto.attribute}
    attributes.pop("opset", None)

    def node(operator: str, inputs: list[str], suffix: str, **how: Any) -> Any:
        return helper.make_node(operator, inputs, [result + suffix], proto.name, **how)

    # Where weights have a step for each unit, this is the axis of their units.
    axis = 0 if form.kind == "Conv" or attributes.get("transB") else 1
    operands = [
        node("DequantizeLinear", given[at : at + 3], f"/term{at}", axis=axis) for at in form.terms
    ]
    if form.bias and given[form.bias]:
        yield (step := node("Mul", [given[at + 1] for at in form.terms], "/step"))
        operands.append(node("DequantizeLinear", [given[form.bias], *step.output], "/bias", axis=0))
        if form.kind == "Gemm":  # whose alpha scales the bias too
            attributes["beta"] = attributes.get("alpha", 1.0)
    yield from operands
    names = [each.output[0] for each in operands]
    quantization = given[form.result : form.result + 2]
    yield (real := node(form.kind, names, "/real" if quantization[0] else "", **attributes))
    if quantization[0]:
        yield node("QuantizeLinear", [*real.output, *quantization], "")
