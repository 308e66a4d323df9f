"""ONNX graphs."""

import json
import math
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..description import TASKS, Activation, Description
from ..errors import UmlpError
from ..extras import require
from .chain import Chain, refuse_unknown, unsupported

METADATA_KEY = "umlp"
ACTIVATIONS: dict[str, Activation] = {
    "Relu": "relu",
    "LeakyRelu": "leaky_relu",
    "Sigmoid": "sigmoid",
    "Tanh": "tanh",
}

_UNCHANGED = {"Identity", "Dropout", "Cast", "CastLike", "DequantizeLinear", "ZipMap"}
_RESHAPING = {"Flatten", "Reshape", "Squeeze", "Unsqueeze", "Transpose"}
_SCALING = {"Add", "Sub", "Mul", "Div", "Neg", "Scaler", "BatchNormalization"}
_CLIPPING = {"Clip", "Max", "Min"}
_LOOK_UP = {"ArrayFeatureExtractor", "Gather"}
_KNOWN = {
    *(*ACTIVATIONS, *_UNCHANGED, *_RESHAPING, *_SCALING, *_CLIPPING, *_LOOK_UP),
    *("Gemm", "MatMul", "PRelu", "Softmax", "LogSoftmax", "QuantizeLinear", "ArgMax", "Shape"),
    # Only on constants, such as the shape that a Reshape is given.
    *("Constant", "Concat", "Slice", "Sqrt", "Reciprocal", "ReduceProd", "Expand"),
}


def read(path: Path) -> Chain:
    onnx = require("onnx", "onnx", "importing ONNX")
    model = onnx.load(path, format="protobuf")
    refuse_unknown((node.op_type for node in model.graph.node), _KNOWN)
    chain = _Walk(onnx, model).run()
    for entry in model.metadata_props:
        if entry.key == METADATA_KEY:
            about = json.loads(entry.value)
            chain.task, chain.verbatim = TASKS[TASKS.index(about["task"])], True
            names = (tuple(map(str, about[key])) for key in ("labels", "features"))
            chain.about = Description(
                chain.task, next(names), next(names), int(about["window"]), dict(about["reading"])
            )
    return chain


class _Walk:
    """Follows the input through the nodes, which ONNX keeps in order of use."""

    def __init__(self, onnx: Any, model: Any) -> None:
        self.onnx, self.graph = onnx, model.graph
        self.opsets = {entry.domain: entry.version for entry in model.opset_import}
        self.constants: dict[str, NDArray[Any]] = {
            tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in self.graph.initializer
        }
        self.grids: dict[str, NDArray[Any]] = {}
        inputs = [value for value in self.graph.input if value.name not in self.constants]
        if len(inputs) != 1:
            raise unsupported(f"a model with {len(inputs)} inputs")
        sizes = [dim.dim_value for dim in inputs[0].type.tensor_type.shape.dim]
        if not sizes or min(sizes[1:], default=1) < 1:
            raise UmlpError("the input's size is not fixed: export with only the batch size free")
        self.chain = Chain([max(sizes[0], 1), *sizes[1:]])
        self.shapes = {inputs[0].name: self.chain.shape}
        self.newest = {inputs[0].name}  # the names of the values at the end of the chain
        self.classes: set[str] = set()  # and of what has been made of their ArgMax

    def run(self) -> Chain:
        for node in self.graph.node:
            fed = [name for name in node.input if name and name not in self.constants]
            result = node.output[0]
            if node.op_type == "Shape" and fed:
                self._constant(node, {fed[0]: np.broadcast_to(0, self.shapes[fed[0]])})
            elif not fed or (node.op_type == "CastLike" and node.input[0] in self.constants):
                self._constant(node, dict.fromkeys(fed, np.zeros(0)))
            elif set(fed) <= self.classes:
                self._name_classes(node)
            elif result not in self.newest:
                if len(fed) > 1 or fed[0] not in self.newest:
                    raise unsupported(f"{node.op_type} {node.name!r}, where the graph branches")
                self._step(node, self._attributes(node))
                self.shapes[result] = self.chain.shape
        if not {value.name for value in self.graph.output} & (self.newest | self.classes):
            raise unsupported("a graph that goes on past its outputs")
        return self.chain

    def _attributes(self, node: Any) -> dict[str, Any]:
        return {item.name: self.onnx.helper.get_attribute_value(item) for item in node.attribute}

    def _evaluate(self, node: Any, stand_ins: dict[str, NDArray[Any]]) -> NDArray[Any]:
        reference = require("onnx.reference", "onnx", "importing ONNX")
        feeds = {name: self.constants.get(name) for name in node.input if name} | stand_ins
        helper = self.onnx.helper
        ends = (map(helper.make_empty_tensor_value_info, names) for names in (feeds, node.output))
        graph = helper.make_graph([node], "constant", *map(list, ends))
        # The evaluator lacks the older, equivalent, versions of the two quantizing operators.
        opsets = {"": 21} if node.op_type.endswith("uantizeLinear") else self.opsets
        return np.asarray(reference.ReferenceEvaluator(graph, opsets).run(None, feeds)[0])

    def _constant(self, node: Any, stand_ins: dict[str, NDArray[Any]]) -> None:
        self.constants[node.output[0]] = self._evaluate(node, stand_ins)
        if node.op_type == "DequantizeLinear":
            self.grids[node.output[0]] = self.constants[node.input[1]]

    def _operands(self, node: Any) -> list[Any]:
        """None stands for the chain's own values, and for an operand that is left out."""
        return [self.constants.get(name) for name in node.input]

    def _step(self, node: Any, attributes: dict[str, Any]) -> None:
        kind, chain, operands = node.op_type, self.chain, self._operands(node)
        if kind == "ArgMax" and chain.shape[attributes.get("axis", 0)] == chain.width:
            chain.task = "classify"
            self.classes.add(node.output[0])
            return
        if kind in _UNCHANGED or kind in _RESHAPING:
            self._pass(node, attributes)
            self.newest.add(node.output[0])
            return
        self.newest = {node.output[0]}
        if kind in ("Gemm", "MatMul"):
            self._dense(node, attributes)
        elif kind in ACTIVATIONS:
            chain.activate(ACTIVATIONS[kind], attributes.get("alpha", 0.01))
        elif kind == "PRelu" and np.ptp(operands[1]) == 0:
            chain.activate("leaky_relu", float(operands[1].flat[0]))
        elif kind in ("Softmax", "LogSoftmax"):
            chain.softmax(attributes.get("axis", -1))
        elif kind == "Sub" and (joined := self._with_complement(node)):
            chain.split_sigmoid()
            self.newest, self.shapes[joined] = {joined}, chain.shape
        elif kind in _SCALING:
            self._scale(kind, operands, attributes)
        elif kind in _CLIPPING:
            self._clip(kind, operands, attributes)
        elif kind == "QuantizeLinear":
            zero_point = operands[2] if len(operands) > 2 else np.uint8(0)
            chain.quantized(operands[1].item(), zero_point.item(), zero_point.dtype)
        else:
            raise unsupported(f"{kind} {node.name!r}")

    def _pass(self, node: Any, attributes: dict[str, Any]) -> None:
        """A node that must leave the values and their order alone."""
        kind, chain, types = node.op_type, self.chain, self.onnx.TensorProto
        floats = (types.FLOAT, types.DOUBLE, types.FLOAT16, types.BFLOAT16)
        if kind == "Cast" and attributes["to"] not in floats:
            raise unsupported("Cast to whole numbers")
        if kind == "ZipMap":
            self._label(attributes.get("classlabels_strings") or attributes["classlabels_int64s"])
        if kind in _RESHAPING:
            order = np.arange(math.prod(chain.shape))
            moved = self._evaluate(node, {node.input[0]: order.reshape(chain.shape)})
            if (moved.ravel() != order).any():
                raise unsupported(f"{kind} {node.name!r}, which reorders values")
            chain.reshape(moved.shape)

    def _dense(self, node: Any, attributes: dict[str, Any]) -> None:
        first, weights, bias = [*self._operands(node), None][:3]
        if first is not None or weights is None or weights.ndim != 2 or attributes.get("transA"):
            raise unsupported(f"{node.op_type} {node.name!r}, which is not inputs times weights")
        alpha, beta = attributes.get("alpha", 1.0), attributes.get("beta", 1.0)
        weights = alpha * (weights if attributes.get("transB") else weights.T).astype(float)
        grid = np.multiply(self.grids.get(node.input[1], ()), abs(alpha))
        self.chain.dense(weights, 0.0 if bias is None else beta * bias.astype(float), grid)

    def _scale(self, kind: str, operands: list[Any], attributes: dict[str, Any]) -> None:
        chain = self.chain
        given = [operand.astype(float) for operand in operands if operand is not None]
        if kind == "BatchNormalization":
            gamma, beta, mean, variance = (chain.along(1, part) for part in given)
            chain.normalize(mean, variance + attributes.get("epsilon", 1e-5), gamma, beta)
        elif kind == "Scaler":
            chain.scale(offset=np.negative(attributes.get("offset", 0.0)))
            chain.scale(attributes.get("scale", 1.0))
        elif kind == "Neg":
            chain.scale(-1)
        else:
            # Before opset 7, `axis` said where a shorter operand begins.
            after = len(chain.shape) - attributes.get("axis", len(chain.shape)) - given[0].ndim
            constant = given[0].reshape(given[0].shape + (1,) * after)
            chain.arithmetic(kind, constant, constant_first=operands[0] is not None)

    def _clip(self, kind: str, operands: list[Any], attributes: dict[str, Any]) -> None:
        if kind == "Clip":  # its limits were attributes before opset 11
            low, high = [*operands[1:], None, None][:2]
            self.chain.clip(
                attributes.get("min", -np.inf) if low is None else low,
                attributes.get("max", np.inf) if high is None else high,
            )
        else:
            (limit,) = (operand for operand in operands if operand is not None)
            self.chain.clip(low=limit) if kind == "Max" else self.chain.clip(high=limit)

    def _with_complement(self, node: Any) -> str | None:
        """The name of [1 - p, p], if `node` starts it, as it does for skl2onnx's two classes."""
        chain, pair = self.chain, [node.output[0], node.input[1]]
        one_sigmoid = chain.layers and chain.width == 1 and chain.layers[-1].activation == "sigmoid"
        if not one_sigmoid or np.any(self.constants.get(node.input[0]) != 1):
            return None
        joins = (other for other in self.graph.node if other.op_type == "Concat")
        return next((other.output[0] for other in joins if list(other.input) == pair), None)

    def _name_classes(self, node: Any) -> None:
        if node.op_type in _LOOK_UP:
            self._label(self.constants[node.input[0]].ravel().tolist())
        elif node.op_type not in _UNCHANGED | _RESHAPING:
            raise unsupported(f"{node.op_type} {node.name!r} after ArgMax")
        self.classes.add(node.output[0])

    def _label(self, names: list[Any]) -> None:
        labels = tuple(name.decode() if isinstance(name, bytes) else str(name) for name in names)
        self.chain.about = replace(self.chain.about, labels=labels)
