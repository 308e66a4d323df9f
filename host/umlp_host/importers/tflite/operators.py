"""Records each TFLite operator in the graph, and works out shape arithmetic in numpy."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ...model.description import Activation
from ...model.float_model import Floats
from ...ops.shared import curve
from ...ops.shared.curve import Curve, X
from .. import functions, windows
from ..builder import GraphBuilder
from ..refusals import refuse_unknown, unsupported
from .file import File, Node
from .moves import MOVING, Array, Function, mirror, resize

_ACTIVATIONS: dict[str, Activation] = {"RELU": "relu", "LOGISTIC": "sigmoid", "TANH": "tanh"}
_CURVES = {
    **{name: Curve(name.title(), X) for name in ("ABS", "COS", "EXP", "LOG", "SIN", "SQRT")},
    "ELU": curve.elu(),
    "HARD_SWISH": curve.HARD_SWISH,
    "RSQRT": Curve("Pow", X, -0.5),
    "SQUARE": X * X,
}
_CLIPS = {"RELU6": (0, 6), "RELU_N1_TO_1": (-1, 1), "RELU_0_TO_1": (0, 1)}


def activate_fused(graph: GraphBuilder, node: Node, file: File) -> None:
    if (fused := file.fused_activation(node)) != "NONE":
        refuse_unknown([fused], ("RELU", *_CLIPS))  # kernels skip any other
        _activate(graph, fused)


def _activate(graph: GraphBuilder, name: str) -> None:
    if name in _CLIPS:
        graph.clip(*_CLIPS[name])
    else:
        graph.activate(_ACTIVATIONS[name])


def _options(node: Node) -> Any:
    if node.options is None:
        raise unsupported(f"{node.kind} without its options")
    return node.options


def _parameters(
    graph: GraphBuilder, node: Node, file: File
) -> tuple[Floats, Floats | float, Floats]:
    """Return a layer's weights, its bias, and the scales of its weights."""
    values, stored_weights, *_ = node.inputs
    if file.is_constant(values):
        raise unsupported(f"{node.kind} with computed weights")
    is_hybrid = file.dtype(values).kind == "f" and stored_weights not in file.converted
    weights, *bias = (file.values(index, signed=is_hybrid) for index in node.inputs[1:])
    # A hybrid layer rounds its inputs afresh on each call.
    graph.rounds = graph.rounds or (is_hybrid and file.dtype(stored_weights).kind != "f")
    return weights, bias[0] if bias else 0.0, file.quantization(stored_weights)[0]


def _fully_connected(graph: GraphBuilder, node: Node, file: File) -> None:
    if node.options and node.options.WeightsFormat():
        raise unsupported("FULLY_CONNECTED with shuffled weights")
    weights, bias, scales = _parameters(graph, node, file)
    if not (node.options and node.options.KeepNumDims()):
        graph.reshape((-1, weights.shape[1]))
    functions.dense(graph, weights, bias, scales)


def _window(node: Node, file: File, kernel: Sequence[int]) -> windows.Window:
    options = _options(node)
    is_same = options.Padding() == file.schema.Padding.SAME
    stride = options.StrideH(), options.StrideW()
    return windows.Window(kernel, stride, "same" if is_same else "valid")


def _convolution(graph: GraphBuilder, node: Node, file: File) -> None:
    weights, bias, scales = _parameters(graph, node, file)
    if node.kind == "DEPTHWISE_CONV_2D":
        weights = weights.swapaxes(0, 3)
    window = _window(node, file, weights.shape[1:3])
    dilation = node.options.DilationHFactor(), node.options.DilationWFactor()
    windows.convolve(graph, window._replace(dilation=dilation), weights, bias, scales)


def _pool(graph: GraphBuilder, node: Node, file: File) -> None:
    kernel = _options(node).FilterHeight(), node.options.FilterWidth()
    windows.pool(graph, _window(node, file, kernel), is_max=node.kind == "MAX_POOL_2D")


def _reduce(graph: GraphBuilder, node: Node, file: File) -> None:
    axes, keeps = file.array(node.inputs[1]).ravel(), bool(node.options and node.options.KeepDims())
    is_max = node.kind == "REDUCE_MAX"
    windows.reduce(graph, axes.tolist(), is_max=is_max, keeps_axes=keeps, channels_first=False)


def _pad(graph: GraphBuilder, node: Node, file: File) -> None:
    _, pairs, *given = node.inputs
    fill = file.values(given[0]).item() if given else 0.0
    windows.pad(graph, file.array(pairs).tolist(), fill, channels_first=False)


def _limit(graph: GraphBuilder, node: Node, file: File) -> None:
    limit = file.values(next(filter(file.is_constant, node.inputs)))
    if node.kind == "MAXIMUM":
        graph.clip(low=limit)
    else:
        graph.clip(high=limit)


def _arithmetic(graph: GraphBuilder, node: Node, file: File) -> None:
    first, second = node.inputs
    constant_first = file.is_constant(first)
    constant = file.values(first if constant_first else second)
    graph.arithmetic(node.kind.title(), constant, constant_first)


def _gelu(graph: GraphBuilder, node: Node, file: File) -> None:
    graph.apply(curve.gelu(bool(node.options and node.options.Approximate())))


def _softmax(graph: GraphBuilder, node: Node, file: File) -> None:
    graph.scale(_options(node).Beta())
    functions.softmax(graph)


def _cast(graph: GraphBuilder, node: Node, file: File) -> None:
    if file.is_quantized(node.inputs[0]):  # it gives the integers, not what they stand for
        raise unsupported("CAST of quantized values")
    if file.dtype(node.result).kind != "f":
        raise unsupported("CAST to integers")


def _product(options: Any, values: Array, axes: Array) -> Any:
    return values.prod(tuple(axes.ravel()), keepdims=bool(options and options.KeepDims()))


def _weighed(_: Any, values: Array, weights: Array, bias: Any = 0) -> Any:
    return values @ weights.T + bias


OPERATORS: dict[str, Callable[[GraphBuilder, Node, File], None]] = {
    "FULLY_CONNECTED": _fully_connected,
    **dict.fromkeys(("CONV_2D", "DEPTHWISE_CONV_2D"), _convolution),
    **dict.fromkeys(("MAX_POOL_2D", "AVERAGE_POOL_2D"), _pool),
    **dict.fromkeys(("MEAN", "REDUCE_MAX"), _reduce),
    **dict.fromkeys(("PAD", "PADV2"), _pad),
    "MIRROR_PAD": mirror,
    **dict.fromkeys(("RESIZE_BILINEAR", "RESIZE_NEAREST_NEIGHBOR"), resize),
    **dict.fromkeys(("MAXIMUM", "MINIMUM"), _limit),
    **dict.fromkeys(("ADD", "SUB", "MUL", "DIV", "POW"), _arithmetic),
    **dict.fromkeys((*_ACTIVATIONS, *_CLIPS), lambda graph, node, _: _activate(graph, node.kind)),
    "LEAKY_RELU": lambda graph, node, _: graph.activate("leaky_relu", _options(node).Alpha()),
    "PRELU": lambda graph, node, file: graph.leak(file.values(node.inputs[1])),
    "GELU": _gelu,
    "NEG": lambda graph, *_: graph.scale(-1),
    **dict.fromkeys(_CURVES, lambda graph, node, _: graph.apply(_CURVES[node.kind])),
    "SOFTMAX": _softmax,
    "LOG_SOFTMAX": lambda graph, *_: functions.softmax(graph, log=True),
    "CAST": _cast,
    # All that these do shows in the type and the range of their result.
    **dict.fromkeys(("QUANTIZE", "DEQUANTIZE"), lambda *_: None),
}

JOINING = {name: name[:3].title() for name in ("ADD", "SUB", "MUL", "DIV", "MAXIMUM", "MINIMUM")}
"""These may take two computed tensors. Each has its name in ONNX."""

ARITHMETIC: dict[str, Function] = {
    **MOVING,
    "REDUCE_PROD": _product,
    "CAST": lambda _, values: values,
    "QUANTIZE": lambda _, values: values,
    "FILL": lambda _, shape, value: np.full(shape, value),
    "FULLY_CONNECTED": _weighed,
    "ADD": lambda _, a, b: a + b,
    "SUB": lambda _, a, b: a - b,
    "MUL": lambda _, a, b: a * b,
    "DIV": lambda _, a, b: a / b,
    "FLOOR_DIV": lambda _, a, b: a // b,
    "FLOOR_MOD": lambda _, a, b: a % b,
    "MAXIMUM": lambda _, a, b: np.maximum(a, b),
    "MINIMUM": lambda _, a, b: np.minimum(a, b),
}
"""These apply to constants and shapes. A result is then cast to its tensor's type."""
