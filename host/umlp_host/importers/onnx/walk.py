"""Follows an ONNX graph's input through its nodes, which it keeps in order of use."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ...errors import UmlpError
from ..chain import GraphBuilder
from ..recording import Value
from ..refusals import following, refuse_unknown, unsupported
from ..runtimes import Integers, OnnxRuntime
from . import classical, operators, sliding, types
from .graph import Graph, Node, kind_of

_OPERATORS = operators.OPERATORS | classical.OPERATORS | sliding.OPERATORS
_JOINING = {"Add": 1.0, "Sum": 1.0, "Sub": -1.0}  # with the gain of each term after the first
_UNCHANGED = {"Identity", "Dropout", "ZipMap", "Normalizer", *types.CASTS}
_RESHAPING = {"Flatten", "Reshape", "Squeeze", "Unsqueeze", "Transpose"}
_MOVING = {*_RESHAPING, "Expand", "Slice", "Gather"}
_MEASURING = {"Shape", "Size"}
# Those of the operators that the walk handles itself; see `Operator.attributes`.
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
} | {kind: operator.attributes for kind, operator in _OPERATORS.items()}
_OFF_AT_ZERO = ("training_mode", "select_last_index", "block_size")
_KNOWN = {*_ATTRIBUTES, *_MOVING, *_MEASURING, "Concat"}
_ONLY_ON_CONSTANTS = {
    *("Constant", "ConstantOfShape", "Range", "Split", "Tile", "ReduceProd", "ReduceSum"),
    *("Abs", "Ceil", "Floor", "Mod", "Pow", "Reciprocal", "Sqrt"),
    *("Equal", "Greater", "Less", "Not", "Where"),
}


def _kinds_on_values(graph: Graph) -> Iterator[str]:
    """Every node's kind, but for arithmetic on constants and shapes."""
    varying = {value.name for value in graph.inputs}
    for proto in graph.protos:
        kind = kind_of(proto)
        used = proto.input[:1] if kind == "CastLike" else proto.input
        varies = kind not in _MEASURING and not varying.isdisjoint(used)
        if varies:
            varying.update(proto.output)
        if varies or kind not in _ONLY_ON_CONSTANTS:
            yield kind


def _check_attributes(node: Node) -> None:
    for name, value in node.attributes.items():
        is_idle = name == "consumed_inputs" or (name in _OFF_AT_ZERO and not value)
        if name not in _ATTRIBUTES.get(node.kind, ()) and not is_idle:
            raise node.refusal(f" with {name}")


class Held(NamedTuple):
    value: Value
    integers: Integers | None
    """How the source holds it, if not as floats."""


class Walk:
    def __init__(self, graph: Graph) -> None:
        refuse_unknown(_kinds_on_values(graph), _KNOWN)
        if len(graph.inputs) != 1:
            raise unsupported(f"a model with {len(graph.inputs)} inputs")
        self.graph, self.input, tensor = graph, graph.inputs[0].name, graph.inputs[0].type
        sizes = [dim.dim_value for dim in tensor.tensor_type.shape.dim]
        if not sizes or min(sizes[1:], default=1) < 1:
            raise UmlpError("the input's size is not fixed: export with only the batch size free")
        self.chain = GraphBuilder([max(sizes[0], 1), *sizes[1:]])
        self.classes: set[str] = set()  # the names of an ArgMax, and of what is made of it
        self.ranked: set[str] = set()  # and of the values that it was taken of
        self.dtype = graph.dtype(tensor.tensor_type.elem_type)
        self.integers: Integers | None = None  # how the chain's values are held, if as integers
        if self.dtype.kind in "iu":
            self.chain.integer_input(self.dtype)
            self.integers = Integers(1.0, 0.0)
        else:
            types.hold_as_floats(self.chain, self.dtype, "an input")
        self.held = {self.input: Held(self.chain.value, self.integers)}

    def run(self) -> GraphBuilder:
        graph = self.graph
        for proto in graph.protos:
            with following(f"{kind_of(proto)} {proto.name!r}"):
                self._visit(proto)
        results = graph.outputs & self.held.keys()
        if graph.outputs & self.classes:
            results |= self.ranked
        if not results:
            raise unsupported("an output that does not depend on the input")
        # A reshape makes no step, so of equals the graph's own output comes first.
        names = sorted(results, key=lambda name: (name not in graph.outputs, name))
        result = self.chain.last_of({name: self.held[name].value for name in names})
        model, integers = graph.model_that_gives(result), self.held[result].integers
        self.chain.runtime = OnnxRuntime(model, self.input, self.dtype, result, integers)
        return self.chain

    def _visit(self, proto: Any) -> None:
        graph, node = self.graph, self.graph.node(proto)
        fed = [name for name in proto.input if name and name not in graph.constants]
        if node.kind in _MEASURING and fed:
            graph.fold(proto, {fed[0]: self.held[fed[0]].value.places})
        elif not fed or (node.kind == "CastLike" and node.operands[0] is not None):
            graph.fold(proto, dict.fromkeys(fed, np.zeros(0)))
        elif set(fed) <= self.classes:
            self._name_classes(node)
        elif node.kind == "ArrayFeatureExtractor" and set(fed) <= self.ranked:
            return  # skl2onnx shows one of two scores, and both are needed for the class
        elif node.outputs[0] not in self.held:
            self.chain.value, self.integers = self.held[fed[0]]
            self._step(node, proto, fed[1:])

    def _step(self, node: Node, proto: Any, others: list[str]) -> None:
        """`others` name the computed tensors that it takes besides the chain's own."""
        chain, result = self.chain, node.outputs[0]
        if others and (node.kind not in _JOINING or self.integers):
            raise node.refusal(" of two computed tensors")
        if node.kind not in _MOVING:  # which ONNX's own evaluator runs
            _check_attributes(node)
        if node.kind == "ArgMax" and chain.spans_classes(node.attributes.get("axis", 0)):
            chain.task = "classify"
            self.classes.add(result)
            self.ranked.add(proto.input[0])
            return
        if others:
            self._join(node, others)
        elif node.kind in _MOVING:
            self._move(node, proto)
        elif self.integers and node.kind in types.ON_INTEGERS:
            types.on_integers(chain, node, self.integers, _OPERATORS[node.kind])
        elif node.kind in _UNCHANGED and not (self.integers and node.kind in types.CASTS):
            self._pass(node)
        else:
            result = self._change(node, proto)
        self.held[result] = Held(chain.value, self.integers)

    def _join(self, node: Node, others: list[str]) -> None:
        for name in others:
            self.chain.add(self.held[name].value, _JOINING[node.kind])
        for constant in (operand for operand in node.operands if operand is not None):
            self.chain.scale(offset=constant)

    def _change(self, node: Node, proto: Any) -> str:
        """Apply a node that changes the values, and return their new name."""
        if self.integers:
            types.dequantize(self.chain, node, self.graph, self.integers)
            self.integers = None
        elif node.kind == "QuantizeLinear":
            self.integers = types.quantize(self.chain, node, self.graph)
        elif joined := self._split_in_two(node, proto):
            return joined
        elif node.kind in _OPERATORS:
            _OPERATORS[node.kind].apply(self.chain, node)
        else:
            raise node.refusal()
        if node.kind == "LinearClassifier":
            label, scores = node.outputs
            self.classes.add(label)
            self.ranked.add(scores)
            return scores
        return node.outputs[0]

    def _move(self, node: Node, proto: Any) -> None:
        if node.operands[0] is not None:
            raise node.refusal(" of a constant, by the network's values")
        if self.integers and np.size(self.integers.step) > 1:
            raise node.refusal(" on integers with a step for each channel")
        evaluate, source = self.graph.evaluate, proto.input[0]
        self.chain.rearrange(lambda values: evaluate(proto, {source: values})[0], str(node))

    def _pass(self, node: Node) -> None:
        """A node that must leave the values alone."""
        chain, given = self.chain, node.attributes
        match node.kind:
            case "Cast" | "CastLike":
                types.cast(chain, node, self.graph)
            case "Dropout" if node.operand(2):
                raise node.refusal(operators.IN_TRAINING)
            case "ZipMap":
                chain.name_classes(given.get("classlabels_strings") or given["classlabels_int64s"])
            case "Normalizer" if given.get("norm") != b"L1" or not chain.gives_probabilities:
                raise node.refusal(", which divides values by their own size")

    def _split_in_two(self, node: Node, proto: Any) -> str | None:
        """skl2onnx joins [1 - p, p] or [-z, z] for two classes. If `node` starts one, its name."""
        chain = self.chain
        if node.kind not in ("Sub", "Mul") or not chain.has_layers or chain.width != 1:
            return None
        (source,) = self.held.keys() & proto.input
        for other in self.graph.protos:
            is_join = other.op_type == "Concat" and list(other.input) == [node.outputs[0], source]
            if not is_join or other.attribute[0].i not in (-1, len(chain.shape) - 1):
                continue
            ends = node.kind, chain.activation
            if ends == ("Sub", "sigmoid") and np.all(node.operands[0] == 1):
                chain.split_sigmoid()
            elif ends == ("Mul", "linear") and np.all(node.operands[1] == -1):
                chain.split_score()
            else:
                return None
            return str(other.output[0])
        return None

    def _name_classes(self, node: Node) -> None:
        if node.kind in ("ArrayFeatureExtractor", "Gather") and node.operands[0] is not None:
            self.chain.name_classes(node.operands[0].ravel().tolist())
        elif node.kind not in ("Identity", *types.CASTS, *_RESHAPING):
            raise node.refusal(" after ArgMax")
        self.classes.add(node.outputs[0])
