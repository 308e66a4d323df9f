"""Reads ONNX graphs, following the input through nodes that come in order of use."""

import json
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...errors import UmlpError
from ...model.description import TASKS, DataFormat, Description
from .. import functions
from ..builder import GraphBuilder, QuantParams, Runtime, Tensor
from ..outputs import has_heads, keep_last
from ..refusals import Obstacles
from . import operators, recurrent
from .file import File, Node, kind_of
from .moves import MOVING, RESHAPING, move
from .operators import CASTS, IN_TRAINING, ON_INTEGERS, OPERATORS

METADATA_KEY = "umlp"
_JOINING = {"Add", "Sum", "Sub", "Mul", "Div", "Max", "Min", "Pow"}
_UNCHANGED = {"Identity", "Dropout", "ZipMap", "Normalizer", *CASTS}
_MEASURING = {"Shape", "Size"}
# Those of the operators that the reader handles itself; see `Operator.attributes`.
_ATTRIBUTES = {
    "ArgMax": ("axis", "keepdims"),
    "Cast": ("to", "saturate", "round_mode"),
    "CastLike": ("saturate", "round_mode"),
    "DequantizeLinear": ("axis", "output_dtype"),
    "Dropout": ("ratio", "seed", "is_test"),
    "Identity": (),
    "Normalizer": ("norm",),
    "QuantizeLinear": ("axis", "output_dtype", "saturate", "precision"),
    "Sum": (),
    "ZipMap": ("classlabels_strings", "classlabels_int64s"),
    **recurrent.ATTRIBUTES,
} | {kind: operator.attributes for kind, operator in OPERATORS.items()}
_OFF_AT_ZERO = ("training_mode", "select_last_index", "block_size")
_KNOWN = {*_ATTRIBUTES, *MOVING, *_MEASURING}
_ONLY_ON_CONSTANTS = {
    *("Constant", "ConstantOfShape", "Range", "ReduceProd", "ReduceSum"),
    *("Ceil", "Mod", "Equal", "Greater", "Less", "Not", "Where"),
}


def read(path: Path) -> GraphBuilder:
    file = File(path)
    graph = Reader(file).run()
    graph.from_pytorch = file.saved.producer_name == "pytorch"
    for entry in file.saved.metadata_props:
        if entry.key == METADATA_KEY:
            about = json.loads(entry.value)
            if about.get("has_state"):  # which its batch stands for, and an import would lose
                raise UmlpError("this is the export of a model with state: use its .umlp file")
            graph.task, graph.verbatim = TASKS[TASKS.index(about["task"])], True
            graph.is_own_export = True
            names = (tuple(map(str, about[key])) for key in ("labels", "features"))
            how = DataFormat.from_json(dict(about["reading"]))
            graph.about = Description(
                graph.task, next(names), next(names), int(about["window"]), how
            )
    return graph


def _check_attributes(node: Node) -> None:
    unknown = [
        name
        for name, value in node.attributes.items()
        if name not in (*_ATTRIBUTES.get(node.kind, ()), "consumed_inputs")
        and (value or name not in _OFF_AT_ZERO)
    ]
    if unknown:
        raise node.refusal(f" with {', '.join(unknown)}")


class Held(NamedTuple):
    value: Tensor
    integers: QuantParams | None
    """The source holds the value as these integers, if not as floats."""


class Reader:
    def __init__(self, file: File) -> None:
        self.obstacles = Obstacles()
        if len(file.inputs) != 1:
            self.obstacles.add(f"a model with {len(file.inputs)} inputs")
        self.file, tensor = file, file.inputs[0].type
        sizes = [dim.dim_value for dim in tensor.tensor_type.shape.dim]
        if len(sizes) == 3 and sizes[0] and recurrent.has_time_first(file):
            sizes[1] = sizes[1] or 1  # the batch
        if not sizes or min(sizes[1:], default=1) < 1:
            self.obstacles.add("an input whose size is not fixed: leave only the batch size free")
        self.graph = GraphBuilder([max(size, 1) for size in sizes])
        self.classes: set[str] = set()  # the names of an ArgMax, and of what is made of it
        self.ranked: set[str] = set()  # and of the values that it was taken of
        dtype = file.dtype(tensor.tensor_type.elem_type)
        self.integers: QuantParams | None = None  # how the graph's values are held, if as integers
        if dtype.kind in "iu":
            self.graph.integer_input(dtype)
            self.integers = QuantParams()
        else:
            operators.hold_as_floats(self.graph, dtype, "an input")
        self.held = (
            {file.inputs[0].name: Held(self.graph.value, self.integers)} if all(sizes[1:]) else {}
        )
        self._stand_in(each.name for each in file.inputs[1:])

    def run(self) -> GraphBuilder:
        file = self.file
        for proto in file.protos:
            with self.obstacles.at(kind_of(proto), proto.name):
                self._visit(proto)
                continue
            self._stand_in(proto.output)
        self.obstacles.check()
        names = [value.name for value in file.model.graph.output if value.name not in self.classes]
        names += sorted(self.ranked) if file.outputs & self.classes else []
        known = file.constants | {name: held.value for name, held in self.held.items()}
        self.graph.end_in({name: known[name] for name in names if name in known})
        if file.outputs & self.classes and not has_heads(self.graph):
            keep_last(self.graph)
        integers = {name: held.integers for name, held in self.held.items()}
        start = partial(file.runner, integers)
        self.graph.runtime = Runtime("ONNX Runtime", "onnxruntime", start)
        return self.graph

    def _stand_in(self, names: Iterable[str]) -> None:
        """Go on past an obstacle, with real values of the shapes that it gives, if ONNX knows."""
        for name in names:
            with suppress(UmlpError, KeyError):
                self.held[name] = Held(self.graph.stand_in(self.file.real_shapes[name]), None)

    def _visit(self, proto: Any) -> None:
        file, node = self.file, self.file.node(proto)
        fed = [name for name in proto.input if name and name not in file.constants]
        if node.kind not in _KNOWN and (fed or node.kind not in _ONLY_ON_CONSTANTS):
            if (
                node.kind in _ONLY_ON_CONSTANTS
                and self.obstacles.found
                and not self.held.keys() & fed
            ):
                return  # it may be arithmetic on the shape of an obstacle's result
            raise node.refusal()
        if node.kind in _MEASURING and fed:
            file.fold(proto, {fed[0]: self.held[fed[0]].value.places})
        elif not fed or (node.kind == "CastLike" and node.operands[0] is not None):
            file.fold(proto, dict.fromkeys(fed, np.zeros(0)))
        elif set(fed) <= self.classes:
            self._name_classes(node)
        elif node.kind == "ArrayFeatureExtractor" and set(fed) <= self.ranked:
            return  # skl2onnx shows one of two scores, and both are needed for the class
        elif node.kind == "Gather" and node.operands[0] is not None:
            self.graph.value = self.held[fed[0]].value
            operators.look_up(self.graph, node)
            self.held[node.outputs[0]] = Held(self.graph.value, None)
        elif node.kind in MOVING and node.outputs[0] not in self.held:
            self._move(node, proto, fed)
        elif node.outputs[0] not in self.held:
            _check_attributes(node)
            self.graph.value, self.integers = self.held[fed[0]]
            self._step(node, proto, fed[1:])

    def _step(self, node: Node, proto: Any, others: list[str]) -> None:
        """Record a node, which takes the computed tensors `others` besides the current one."""
        graph, result = self.graph, node.outputs[0]
        if others and (node.kind not in _JOINING or self.integers):
            raise node.refusal(" of two computed tensors")
        if node.kind in recurrent.ATTRIBUTES:
            used = self.file.outputs.union(*(each.input for each in self.file.protos)) - {""}
            for name, value in recurrent.results(graph, node, used).items():
                self.held[name] = Held(value, None)
            return
        if node.kind == "ArgMax" and graph.spans_classes(node.attributes.get("axis", 0)):
            graph.task = "classify"
            self.classes.add(result)
            self.ranked.add(proto.input[0])
            return
        if others:
            self._join(node, others)
        elif self.integers and node.kind in ON_INTEGERS:
            operators.on_integers(graph, node, self.integers, OPERATORS[node.kind])
        elif node.kind in _UNCHANGED and not (self.integers and node.kind in CASTS):
            self._pass(node)
        else:
            result = self._change(node, proto)
        self.held[result] = Held(graph.value, self.integers)

    def _join(self, node: Node, others: list[str]) -> None:
        operator = "Add" if node.kind == "Sum" else node.kind
        for name in others:
            functions.combine(self.graph, operator, self.held[name].value)
        for constant in (operand for operand in node.operands if operand is not None):
            self.graph.arithmetic(operator, constant, constant_first=False)

    def _change(self, node: Node, proto: Any) -> str:
        """Apply a node that changes the values, and return their new name."""
        if self.integers:
            operators.dequantize(self.graph, node, self.file, self.integers)
            self.integers = None
        elif node.kind == "QuantizeLinear":
            self.integers = operators.quantize(self.graph, node, self.file)
        elif joined := self._split_in_two(node, proto):
            return joined
        elif node.kind in OPERATORS:
            OPERATORS[node.kind].apply(self.graph, node)
        else:
            raise node.refusal()
        if node.kind == "LinearClassifier":
            label, scores = node.outputs
            self.classes.add(label)
            self.ranked.add(scores)
            return scores
        return node.outputs[0]

    def _move(self, node: Node, proto: Any, fed: list[str]) -> None:
        integers = self.held[fed[0]].integers
        if integers and np.size(integers.scale) > 1:
            raise node.refusal(" on integers with a step for each channel")
        if integers and node.kind == "Concat":
            kinds = (self.held[name].integers if name in fed else None for name in proto.input)
            if any(kind != integers for kind in kinds):
                raise node.refusal(" of integers that have different scales")
        results = move(self.graph, self.file, proto, {name: self.held[name].value for name in fed})
        for name, result in zip(node.outputs, results, strict=True):
            self.held[name] = Held(result, integers)

    def _pass(self, node: Node) -> None:
        """Check a node that must leave the values alone."""
        graph, given = self.graph, node.attributes
        sums_to_one = graph.activation == "softmax" and not graph.gives_logits
        match node.kind:
            case "Cast" | "CastLike":
                operators.cast(graph, node, self.file)
            case "Dropout" if node.operand(2):
                raise node.refusal(IN_TRAINING)
            case "ZipMap":
                graph.name_classes(given.get("classlabels_strings") or given["classlabels_int64s"])
            case "Normalizer" if given.get("norm") != b"L1" or not sums_to_one:
                raise node.refusal(", which divides values by their own size")

    def _split_in_two(self, node: Node, proto: Any) -> str | None:
        """Record skl2onnx's [1 - p, p] or [-z, z] if `node` starts one, and return its name."""
        graph = self.graph
        if node.kind not in ("Sub", "Mul") or not graph.has_layers or graph.width != 1:
            return None
        (source,) = self.held.keys() & proto.input
        for other in self.file.protos:
            is_join = other.op_type == "Concat" and list(other.input) == [node.outputs[0], source]
            if not is_join or other.attribute[0].i not in (-1, len(graph.shape) - 1):
                continue
            ends = node.kind, graph.activation
            if ends == ("Sub", "sigmoid") and np.all(node.operands[0] == 1):
                graph.split_sigmoid()
            elif ends == ("Mul", "linear") and np.all(node.operands[1] == -1):
                graph.affine([[-1.0], [1.0]])
            else:
                return None
            return str(other.output[0])
        return None

    def _name_classes(self, node: Node) -> None:
        if node.kind in ("ArrayFeatureExtractor", "Gather") and node.operands[0] is not None:
            self.graph.name_classes(node.operands[0].ravel().tolist())
        elif node.kind not in ("Identity", *CASTS, *RESHAPING):
            raise node.refusal(" after ArgMax")
        self.classes.add(node.outputs[0])
