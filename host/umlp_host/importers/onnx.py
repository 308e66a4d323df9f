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
from .runtimes import Integers, OnnxRuntime

METADATA_KEY = "umlp"
ACTIVATIONS: dict[str, Activation] = {
    "Relu": "relu",
    "LeakyRelu": "leaky_relu",
    "Sigmoid": "sigmoid",
    "Tanh": "tanh",
}

_UNCHANGED = {"Identity", "Dropout", "Cast", "CastLike", "ZipMap"}
_QUANTIZING = {"QuantizeLinear", "DequantizeLinear"}
_RESHAPING = {"Flatten", "Reshape", "Squeeze", "Unsqueeze", "Transpose"}
_SCALING = {"Add", "Sub", "Mul", "Div", "Neg", "Scaler", "BatchNormalization"}
_CLIPPING = {"Clip", "Max", "Min"}
_LOOK_UP = {"ArrayFeatureExtractor", "Gather"}
_KNOWN = {
    *(*ACTIVATIONS, *_UNCHANGED, *_RESHAPING, *_SCALING, *_CLIPPING, *_LOOK_UP, *_QUANTIZING),
    *("Gemm", "MatMul", "PRelu", "Softmax", "LogSoftmax", "ArgMax", "Shape"),
    # Only on constants, such as the shape that a Reshape is given.
    *("Constant", "Concat", "Slice", "Sqrt", "Reciprocal", "ReduceProd", "Expand"),
}
_DOMAINS = ("", "ai.onnx", "ai.onnx.ml")
# The attributes that are followed, or cannot change a result. Any other is refused.
_ATTRIBUTES = {
    **dict.fromkeys(("Add", "Sub", "Mul", "Div"), ("axis", "broadcast")),
    **dict.fromkeys(("Softmax", "LogSoftmax"), ("axis",)),
    "ArgMax": ("axis", "keepdims"),
    "BatchNormalization": ("epsilon", "momentum", "spatial", "is_test"),
    "Cast": ("to", "saturate", "round_mode"),
    "CastLike": ("saturate", "round_mode"),
    "Clip": ("min", "max"),
    "DequantizeLinear": ("axis", "output_dtype"),
    "Dropout": ("ratio", "seed", "is_test"),
    "Gemm": ("alpha", "beta", "transA", "transB", "broadcast"),
    "LeakyRelu": ("alpha",),
    "QuantizeLinear": ("axis", "output_dtype", "saturate", "precision"),
    "Scaler": ("offset", "scale"),
    "ZipMap": ("classlabels_strings", "classlabels_int64s"),
}
_OFF_AT_ZERO = ("training_mode", "select_last_index", "block_size")


def read(path: Path) -> Chain:
    onnx = require("onnx", "onnx", "importing ONNX")
    model = onnx.load(path, format="protobuf")
    refuse_unknown(map(_kind, model.graph.node), _KNOWN)
    chain = _Walk(onnx, model).run()
    chain.from_pytorch = model.producer_name == "pytorch"
    for entry in model.metadata_props:
        if entry.key == METADATA_KEY:
            about = json.loads(entry.value)
            chain.task, chain.verbatim = TASKS[TASKS.index(about["task"])], True
            names = (tuple(map(str, about[key])) for key in ("labels", "features"))
            chain.about = Description(
                chain.task, next(names), next(names), int(about["window"]), dict(about["reading"])
            )
    return chain


def _kind(node: Any) -> str:
    """Another domain may give a known name another meaning."""
    is_alias = node.domain == "com.microsoft" and node.op_type in _QUANTIZING
    return (
        str(node.op_type)
        if node.domain in _DOMAINS or is_alias
        else f"{node.domain}.{node.op_type}"
    )


class _Walk:
    """Follows the input through the nodes, which ONNX keeps in order of use."""

    def __init__(self, onnx: Any, model: Any) -> None:
        self.onnx, self.model, self.graph = onnx, model, model.graph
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
        self.ranked: set[str] = set()  # the values that it was taken of
        self.input = inputs[0].name
        self.dtype = self._dtype(inputs[0].type.tensor_type.elem_type)
        # How the newest values are held, while they are integers.
        self.integers: Integers | None = None
        if self.dtype.kind in "iu":
            self.chain.integer_input(self.dtype)
            self.integers = Integers(1.0, 0.0)
        else:
            self._to_floats(self.dtype, "an input")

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
                self.chain.reshape(self.shapes[fed[0]])
                self._step(node, self._attributes(node))
                self.shapes[result] = self.chain.shape
        outputs = {value.name for value in self.graph.output}
        gives_class = outputs & self.classes and self.ranked <= self.newest
        if not (outputs & self.newest or gives_class):
            raise unsupported("a graph that goes on past its outputs")
        result = min(outputs & self.newest or self.newest)
        self.chain.runtime = OnnxRuntime(self.model, self.input, self.dtype, result, self.integers)
        return self.chain

    def _attributes(self, node: Any) -> dict[str, Any]:
        given = {item.name: self.onnx.helper.get_attribute_value(item) for item in node.attribute}
        if node.op_type not in _RESHAPING:  # which ONNX's own evaluator runs
            for name, value in given.items():
                is_idle = name == "consumed_inputs" or (name in _OFF_AT_ZERO and not value)
                if name not in _ATTRIBUTES.get(node.op_type, ()) and not is_idle:
                    raise unsupported(f"{node.op_type} {node.name!r} with {name}")
        return given

    def _dtype(self, code: int) -> np.dtype[Any]:
        dtype: np.dtype[Any] = self.onnx.helper.tensor_dtype_to_np_dtype(code)
        return dtype

    def _to_floats(self, dtype: np.dtype[Any], what: str) -> None:
        if dtype.name not in ("float16", "bfloat16", "float32", "float64"):
            raise unsupported(f"{what} of type {dtype.name}")
        self.chain.rounds = self.chain.rounds or dtype.itemsize == 2

    def _evaluate(self, node: Any, stand_ins: dict[str, NDArray[Any]]) -> NDArray[Any]:
        reference = require("onnx.reference", "onnx", "importing ONNX")
        feeds = {name: self.constants.get(name) for name in node.input if name} | stand_ins
        helper = self.onnx.helper
        ends = (map(helper.make_empty_tensor_value_info, names) for names in (feeds, node.output))
        graph = helper.make_graph([node], "constant", *map(list, ends))
        # The evaluator lacks the older, equivalent, versions of the two quantizing operators.
        opsets = self.opsets
        if node.op_type in _QUANTIZING:
            graph.node[0].domain, opsets = "", {"": max(opsets.get("", 0), 21)}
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
        if kind == "ArgMax" and chain.spans_classes(attributes.get("axis", 0)):
            chain.task = "classify"
            self.classes.add(node.output[0])
            self.ranked.add(node.input[0])
            return
        converts = kind in ("Cast", "CastLike", "DequantizeLinear") and self.integers
        if (kind in _UNCHANGED or kind in _RESHAPING) and not converts:
            self._pass(node, attributes)
            self.newest.add(node.output[0])
            return
        self.newest = {node.output[0]}
        if self.integers:
            self._dequantize(node, attributes, self.integers)
        elif kind in ("Gemm", "MatMul"):
            self._dense(node, attributes)
        elif kind in ACTIVATIONS:
            chain.activate(ACTIVATIONS[kind], attributes.get("alpha", 0.01))
        elif kind == "PRelu" and operands[0] is None and np.ptp(operands[1]) == 0:
            chain.activate("leaky_relu", float(operands[1].flat[0]))
        elif kind in ("Softmax", "LogSoftmax"):
            chain.softmax(attributes.get("axis", -1), log=kind == "LogSoftmax")
        elif kind == "Sub" and (joined := self._with_complement(node)):
            chain.split_sigmoid()
            self.newest, self.shapes[joined] = {joined}, chain.shape
        elif kind == "BatchNormalization" and any(node.output[1:]):
            raise unsupported(f"{kind} {node.name!r} in training mode: export after model.eval()")
        elif kind in _SCALING:
            self._scale(kind, operands, attributes)
        elif kind in _CLIPPING:
            self._clip(kind, operands, attributes)
        elif kind == "QuantizeLinear":
            self.integers = self._integers(node, attributes)
            chain.quantized(*self.integers, self._quantized_type(node, attributes))
        else:
            raise unsupported(f"{kind} {node.name!r}")

    def _integers(self, node: Any, attributes: dict[str, Any]) -> Integers:
        values, step, zero_point = [*self._operands(node), None][:3]
        if values is not None or step is None:
            raise unsupported(f"{node.op_type} {node.name!r} with a computed scale")
        parts = (step, 0 if zero_point is None else zero_point)
        return Integers(*(self.chain.along(attributes.get("axis", 1), part) for part in parts))

    def _quantized_type(self, node: Any, attributes: dict[str, Any]) -> np.dtype[Any]:
        zero_point = [*self._operands(node), None][2]
        if zero_point is not None:
            return np.asarray(zero_point).dtype
        return self._dtype(attributes.get("output_dtype") or self.onnx.TensorProto.UINT8)

    def _dequantize(self, node: Any, attributes: dict[str, Any], held: Integers) -> None:
        """Integers may be read with another step than they were written with."""
        if node.op_type == "DequantizeLinear":
            read = self._integers(node, attributes)
        elif node.op_type in ("Cast", "CastLike"):
            self._pass(node, attributes)
            read = Integers(1.0, 0.0)
        else:
            raise unsupported(f"{node.op_type} {node.name!r} on integers")
        gain, offset = read.step / held.step, (held.zero_point - read.zero_point) * read.step
        if np.any(gain != 1) or np.any(offset):
            self.chain.scale(gain, offset)
        self.integers = None

    def _pass(self, node: Any, attributes: dict[str, Any]) -> None:
        """A node that must leave the values and their order alone."""
        kind, chain, operands = node.op_type, self.chain, self._operands(node)
        if kind == "Cast":
            self._to_floats(self._dtype(attributes["to"]), "a Cast to values")
        if kind == "CastLike":
            self._to_floats(operands[1].dtype, "a Cast to values")
        if kind == "Dropout" and len(operands) > 2 and operands[2]:
            raise unsupported(f"{kind} {node.name!r} in training mode: export after model.eval()")
        if kind == "ZipMap":
            self._label(attributes.get("classlabels_strings") or attributes["classlabels_int64s"])
        if kind in _RESHAPING:
            if self.integers and np.size(self.integers.step) > 1:
                raise unsupported(f"{kind} {node.name!r} on integers with a step for each channel")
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
            if attributes.get("spatial") == 0 and len(chain.shape) > 2:
                raise unsupported("BatchNormalization with spatial=0")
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
            if operands[0] is not None:
                raise unsupported("Clip with computed limits")
            low, high = [*operands[1:], None, None][:2]
            self.chain.clip(
                attributes.get("min", -np.inf) if low is None else low,
                attributes.get("max", np.inf) if high is None else high,
            )
        else:
            for limit in (operand for operand in operands if operand is not None):
                self.chain.clip(low=limit) if kind == "Max" else self.chain.clip(high=limit)

    def _with_complement(self, node: Any) -> str | None:
        """The name of [1 - p, p], if `node` starts it, as it does for skl2onnx's two classes."""
        chain, pair = self.chain, [node.output[0], node.input[1]]
        one_sigmoid = chain.layers and chain.width == 1 and chain.layers[-1].activation == "sigmoid"
        if not one_sigmoid or np.any(self.constants.get(node.input[0]) != 1):
            return None
        joins = (
            other
            for other in self.graph.node
            if other.op_type == "Concat" and other.attribute[0].i in (-1, len(chain.shape) - 1)
        )
        return next((other.output[0] for other in joins if list(other.input) == pair), None)

    def _name_classes(self, node: Any) -> None:
        if node.op_type in _LOOK_UP and node.input[0] in self.constants:
            self._label(self.constants[node.input[0]].ravel().tolist())
        elif node.op_type not in _UNCHANGED | _RESHAPING:
            raise unsupported(f"{node.op_type} {node.name!r} after ArgMax")
        self.classes.add(node.output[0])

    def _label(self, names: list[Any]) -> None:
        labels = tuple(name.decode() if isinstance(name, bytes) else str(name) for name in names)
        self.chain.about = replace(self.chain.about, labels=labels)
