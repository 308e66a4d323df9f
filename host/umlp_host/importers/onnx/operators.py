"""Records each ONNX operator in the graph. Their channels come first."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ...model.description import Activation
from ...model.float_model import Floats
from ...ops.shared.curve import Curve, X
from .. import functions, moves, windows
from ..builder import GraphBuilder, QuantParams
from ..ir import Apply
from ..refusals import unsupported
from . import curves
from .file import File, Node
from .moves import RESIZE_ATTRIBUTES, resize

ACTIVATIONS: dict[str, Activation] = {
    "Relu": "relu",
    "LeakyRelu": "leaky_relu",
    "Sigmoid": "sigmoid",
    "Tanh": "tanh",
}
IN_TRAINING = " in training mode: export after model.eval()"
_PADDINGS: dict[bytes, windows.Padding] = {
    b"VALID": "valid",
    b"SAME_UPPER": "same",
    b"SAME_LOWER": "same_lower",
}
CASTS = {"Cast", "CastLike"}
ON_INTEGERS = {"MaxPool", "Pad", "Resize"}


class Operator(NamedTuple):
    apply: Callable[[GraphBuilder, Node], None]
    attributes: tuple[str, ...] = ()
    """These attributes are followed, or cannot change a result. Any other is refused."""


def _dense(graph: GraphBuilder, node: Node) -> None:
    first, weights, bias = map(node.operand, range(3))
    given = node.attributes
    if first is not None or weights is None or weights.ndim != 2 or given.get("transA"):
        raise node.refusal(", which is not inputs times weights")
    alpha, beta = given.get("alpha", 1.0), given.get("beta", 1.0)
    weights = alpha * (weights if given.get("transB") else weights.T).astype(float)
    weight_scales = np.multiply(node.scales[1], abs(alpha))
    functions.dense(
        graph, weights, 0.0 if bias is None else beta * bias.astype(float), weight_scales
    )


def _activate(graph: GraphBuilder, node: Node) -> None:
    graph.activate(ACTIVATIONS[node.kind], node.attributes.get("alpha", 0.01))


def _prelu(graph: GraphBuilder, node: Node) -> None:
    values, slopes = node.operands
    if values is not None:
        raise node.refusal(" with computed slopes")
    # Before opset 7, a plain row of slopes ran along the channels.
    graph.leak(graph.along(1, slopes) if node.opset < 7 and slopes.ndim == 1 else slopes)


def _curve(graph: GraphBuilder, node: Node) -> None:
    given = {name: node.attributes[name] for name in curves.ATTRIBUTES if name in node.attributes}
    graph.apply(curves.CURVES[node.kind](**given))


def _hard_sigmoid(graph: GraphBuilder, node: Node) -> None:
    """As a scale and a clamp, it costs the layer before it nothing."""
    graph.scale(node.attributes.get("alpha", 0.2), node.attributes.get("beta", 0.5))
    graph.clip(0, 1)


def _softmax(graph: GraphBuilder, node: Node) -> None:
    shape, axis = graph.shape, node.attributes.get("axis", -1 if node.opset >= 13 else 1)
    if node.opset < 13:  # it took all the axes from that one on
        graph.reshape((*shape[:axis], -1))
    functions.softmax(graph, axis if node.opset >= 13 else -1, log=node.kind == "LogSoftmax")
    graph.reshape(shape)


def _arithmetic(graph: GraphBuilder, node: Node) -> None:
    first, second = node.operands
    constant = (second if first is None else first).astype(float)
    # Before opset 7, `axis` said where a shorter operand begins.
    after = len(graph.shape) - node.attributes.get("axis", len(graph.shape)) - constant.ndim
    constant = constant.reshape(constant.shape + (1,) * after)
    graph.arithmetic(node.kind, constant, constant_first=first is not None)


def _batch_normalization(graph: GraphBuilder, node: Node) -> None:
    if any(node.outputs[1:]):
        raise node.refusal(IN_TRAINING)
    if node.attributes.get("spatial") == 0 and len(graph.shape) > 2:
        raise unsupported("BatchNormalization with spatial=0")
    if node.operands[0] is not None:
        raise node.refusal(" with computed statistics")
    gamma, beta, mean, variance = (graph.along(1, part) for part in node.operands[1:])
    graph.normalize(mean, variance + node.attributes.get("epsilon", 1e-5), gamma, beta)


def _clip(graph: GraphBuilder, node: Node) -> None:
    values, low, high = map(node.operand, range(3))
    if values is not None:
        raise unsupported("Clip with computed limits")
    graph.clip(  # its limits were attributes before opset 11
        node.attributes.get("min", -np.inf) if low is None else low,
        node.attributes.get("max", np.inf) if high is None else high,
    )


def _limit(graph: GraphBuilder, node: Node) -> None:
    for limit in (operand for operand in node.operands if operand is not None):
        if node.kind == "Max":
            graph.clip(low=limit)
        else:
            graph.clip(high=limit)


def _window(node: Node, kernel: tuple[int, ...]) -> windows.Window:
    given = node.attributes
    pairs = np.reshape(given.get("pads", [0, 0] * len(kernel)), (2, -1)).T.tolist()
    padding = _PADDINGS.get(given.get("auto_pad", b"NOTSET"), pairs)
    stride, dilation = given.get("strides", ()), given.get("dilations", ())
    return windows.Window(kernel, stride, padding, dilation, not given.get("channels_last"))


def _convolution(graph: GraphBuilder, node: Node) -> None:
    values, weights, bias = map(node.operand, range(3))
    if values is not None:
        raise node.refusal(" with computed weights")
    window, filters = _window(node, weights.shape[2:]), np.moveaxis(weights, 1, -1).astype(float)
    windows.convolve(graph, window, filters, 0.0 if bias is None else bias, node.scales[1])


def _pool(graph: GraphBuilder, node: Node) -> None:
    given = node.attributes
    windows.pool(
        graph,
        _window(node, given["kernel_shape"]),
        is_max=node.kind == "MaxPool",
        rounds_up=bool(given.get("ceil_mode")) and given.get("auto_pad") not in _PADDINGS,
        counts_padding=bool(given.get("count_include_pad")),
    )


def _global_pool(graph: GraphBuilder, node: Node) -> None:
    sides = graph.shape[1:-1] if node.attributes.get("channels_last") else graph.shape[2:]
    windows.pool(graph, _window(node, sides), is_max=node.kind == "GlobalMaxPool")


def _reduce(graph: GraphBuilder, node: Node) -> None:
    given = node.attributes  # its axes were among these before opset 18
    axes = list(given.get("axes", ()) if node.operand(1) is None else node.operand(1))
    if not axes and not given.get("noop_with_empty_axes"):
        axes = list(range(len(graph.shape)))
    is_max, keeps = node.kind == "ReduceMax", bool(given.get("keepdims", 1))
    windows.reduce(graph, axes, is_max=is_max, keeps_axes=keeps, channels_first=True)


def _pad(graph: GraphBuilder, node: Node) -> None:
    given = node.attributes  # its sizes and its value were among these before opset 11
    values, sizes, fill, axes = map(node.operand, range(4))
    if values is not None:
        raise node.refusal(" with computed sizes")
    pairs = np.zeros((len(graph.shape), 2), int)
    sizes = (given.get("pads") or given["paddings"]) if sizes is None else sizes
    pairs[slice(None) if axes is None else axes] = np.reshape(sizes, (2, -1)).T
    fill = given.get("value", 0.0) if fill is None or not fill.size else fill.item()
    if (mode := given.get("mode", b"constant").decode()) == "constant":
        windows.pad(graph, pairs.tolist(), fill, channels_first=True)
    else:
        moves.pad(graph, pairs.tolist(), mode)


def _scaler(graph: GraphBuilder, node: Node) -> None:
    graph.scale(offset=np.negative(node.attributes.get("offset", 0.0)))
    graph.scale(node.attributes.get("scale", 1.0))


def _imputer(graph: GraphBuilder, node: Node) -> None:
    """Skip an imputer: it changes no number, and a model takes nothing else."""
    if not math.isnan(replaced := node.attributes.get("replaced_value_float", 0.0)):
        raise node.refusal(f", which replaces {replaced:g}")


def _columns(graph: GraphBuilder, node: Node) -> None:
    values, indices = node.operands
    if values is not None or graph.activation != "linear":
        raise node.refusal()
    columns = np.arange(graph.shape[-1])
    graph.affine(np.equal.outer(columns[indices.ravel()], columns))


def _coefficients(graph: GraphBuilder, node: Node) -> tuple[Floats, Floats]:
    weights = np.reshape(node.attributes["coefficients"], (-1, graph.shape[-1]))
    return weights, np.zeros(len(weights)) + node.attributes.get("intercepts", 0.0)


def _transform(node: Node) -> str:
    return str(node.attributes.get("post_transform", b"NONE"), "ascii")


def _regressor(graph: GraphBuilder, node: Node) -> None:
    if _transform(node) != "NONE":
        raise node.refusal(f" with post_transform {_transform(node)}")
    graph.affine(*_coefficients(graph, node))
    graph.task = "regress"


def _classifier(graph: GraphBuilder, node: Node) -> None:
    (weights, bias), transform = _coefficients(graph, node), _transform(node)
    names = node.attributes.get("classlabels_strings") or node.attributes["classlabels_ints"]
    if len(weights) != len(names):
        raise node.refusal(" without a score for each class")
    graph.name_classes(names)
    graph.task = "classify"
    are_opposites = len(names) == 2 and not weights.sum(axis=0).any() and not bias.sum()
    if transform == "LOGISTIC" and are_opposites:
        weights, bias, transform = weights / 2, bias / 2, "SOFTMAX"  # the same two probabilities
    graph.affine(weights, bias)
    if transform == "SOFTMAX":
        graph.softmax()
    elif transform == "LOGISTIC":
        graph.activate("sigmoid")
    elif transform != "NONE":
        raise node.refusal(f" with post_transform {transform}")


def hold_as_floats(graph: GraphBuilder, dtype: np.dtype[Any], what: str) -> None:
    if dtype.name not in ("float16", "bfloat16", "float32", "float64"):
        raise unsupported(f"{what} of type {dtype.name}")
    graph.rounds = graph.rounds or dtype.itemsize == 2


def cast(graph: GraphBuilder, node: Node, file: File) -> None:
    dtype = file.dtype(node.attributes["to"]) if node.kind == "Cast" else node.operands[1].dtype
    if not (dtype == np.int64 and _is_index(graph)):
        hold_as_floats(graph, dtype, "a Cast to values")


def look_up(graph: GraphBuilder, node: Node) -> None:
    """Record a Gather from a table by the network's values, as umlp's own export has."""
    if not _is_index(graph) or node.operands[0].ndim != 1:
        raise node.refusal(" of a constant, by the network's values")
    graph.apply(Curve("Gather", node.operands[0].astype(float), X))


def _is_index(graph: GraphBuilder) -> bool:
    step = graph.value.node.step
    return isinstance(step, Apply) and step.curve.operator == "Floor"


def quantize(graph: GraphBuilder, node: Node, file: File) -> QuantParams:
    held, zero_point = _integers(graph, node), node.operand(2)
    if zero_point is None:
        dtype = file.dtype(node.attributes.get("output_dtype") or file.onnx.TensorProto.UINT8)
    else:
        dtype = zero_point.dtype
    graph.quantized(held, dtype)
    return held


def dequantize(graph: GraphBuilder, node: Node, file: File, held: QuantParams) -> None:
    """Read integers back, perhaps with another scale than they were written with."""
    if node.kind == "DequantizeLinear":
        read = _integers(graph, node)
    elif node.kind in CASTS:
        cast(graph, node, file)
        read = QuantParams()
    else:
        raise node.refusal(" on integers")
    gain, offset = read.scale / held.scale, (held.zero_point - read.zero_point) * read.scale
    if np.any(gain != 1) or np.any(offset):
        graph.scale(gain, offset)


def on_integers(graph: GraphBuilder, node: Node, held: QuantParams, operator: Operator) -> None:
    """An operator that only picks among integers does the same to what they stand for."""
    if np.size(held.scale) > 1:
        raise node.refusal(" on integers with a step for each channel")
    if node.kind == "Pad":
        values, sizes, fill, axes = map(node.operand, range(4))
        real = held.dequantize(np.zeros(()) if fill is None else fill)
        node = replace(node, operands=[values, sizes, real, axes])
    operator.apply(graph, node)


def _integers(graph: GraphBuilder, node: Node) -> QuantParams:
    values, step, zero_point = map(node.operand, range(3))
    if values is not None or step is None:
        raise node.refusal(" with a computed scale")
    parts = (step, 0 if zero_point is None else zero_point)
    return QuantParams(*(graph.along(node.attributes.get("axis", 1), part) for part in parts))


_WINDOW = ("auto_pad", "dilations", "kernel_shape", "pads", "strides", "channels_last")
_LINEAR = ("coefficients", "intercepts", "post_transform")
OPERATORS = {
    "Gemm": Operator(_dense, ("alpha", "beta", "transA", "transB", "broadcast")),
    "MatMul": Operator(_dense),
    **dict.fromkeys(("Relu", "Sigmoid", "Tanh"), Operator(_activate)),
    "LeakyRelu": Operator(_activate, ("alpha",)),
    "PRelu": Operator(_prelu),
    "HardSigmoid": Operator(_hard_sigmoid, ("alpha", "beta")),
    **dict.fromkeys(curves.CURVES, Operator(_curve, curves.ATTRIBUTES)),
    **dict.fromkeys(("Softmax", "LogSoftmax"), Operator(_softmax, ("axis",))),
    **dict.fromkeys(
        ("Add", "Sub", "Mul", "Div", "Pow"), Operator(_arithmetic, ("axis", "broadcast"))
    ),
    "Neg": Operator(lambda graph, _: graph.scale(-1)),
    "BatchNormalization": Operator(
        _batch_normalization, ("epsilon", "momentum", "spatial", "is_test")
    ),
    "Clip": Operator(_clip, ("min", "max")),
    **dict.fromkeys(("Max", "Min"), Operator(_limit)),
    "Conv": Operator(_convolution, (*_WINDOW, "group")),
    "MaxPool": Operator(_pool, (*_WINDOW, "ceil_mode", "storage_order")),
    "AveragePool": Operator(_pool, (*_WINDOW, "ceil_mode", "count_include_pad")),
    **dict.fromkeys(
        ("GlobalAveragePool", "GlobalMaxPool"), Operator(_global_pool, ("channels_last",))
    ),
    **dict.fromkeys(
        ("ReduceMean", "ReduceMax"), Operator(_reduce, ("axes", "keepdims", "noop_with_empty_axes"))
    ),
    "Pad": Operator(_pad, ("mode", "pads", "paddings", "value")),
    **dict.fromkeys(("Resize", "Upsample"), Operator(resize, RESIZE_ATTRIBUTES)),
    # These are of ai.onnx.ml, which skl2onnx writes.
    "Scaler": Operator(_scaler, ("offset", "scale")),
    "Imputer": Operator(_imputer, ("imputed_value_floats", "replaced_value_float")),
    "ArrayFeatureExtractor": Operator(_columns),
    "LinearRegressor": Operator(_regressor, (*_LINEAR, "targets")),
    "LinearClassifier": Operator(
        _classifier, (*_LINEAR, "classlabels_strings", "classlabels_ints", "multi_class")
    ),
}
