"""What each TFLite operator does to the chain."""

from collections.abc import Callable, Sequence
from typing import Any

from ...model.description import Activation
from ...model.float_model import Floats
from .. import windows
from ..chain import GraphBuilder
from ..refusals import refuse_unknown, unsupported
from .file import File, Node

_ACTIVATIONS: dict[str, Activation] = {"RELU": "relu", "LOGISTIC": "sigmoid", "TANH": "tanh"}
_CLIPS = {"RELU6": (0, 6), "RELU_N1_TO_1": (-1, 1), "RELU_0_TO_1": (0, 1)}


def activate_fused(chain: GraphBuilder, node: Node, file: File) -> None:
    if (fused := file.fused_activation(node)) != "NONE":
        refuse_unknown([fused], ("RELU", *_CLIPS))  # kernels skip any other
        _activate(chain, fused)


def _activate(chain: GraphBuilder, name: str) -> None:
    if name in _CLIPS:
        chain.clip(*_CLIPS[name])
    else:
        chain.activate(_ACTIVATIONS[name])


def _options(node: Node) -> Any:
    if node.options is None:
        raise unsupported(f"{node.kind} without its options")
    return node.options


def _parameters(
    chain: GraphBuilder, node: Node, file: File
) -> tuple[Floats, Floats | float, Floats]:
    """A layer's weights, its bias, and the steps of its weights."""
    values, stored_weights, *_ = node.inputs
    if file.is_constant(values):
        raise unsupported(f"{node.kind} with computed weights")
    is_hybrid = file.dtype(values).kind == "f" and stored_weights not in file.converted
    weights, *bias = (file.values(index, signed=is_hybrid) for index in node.inputs[1:])
    # A hybrid layer rounds its inputs afresh on each call.
    chain.rounds = chain.rounds or (is_hybrid and file.dtype(stored_weights).kind != "f")
    return weights, bias[0] if bias else 0.0, file.quantization(stored_weights)[0]


def _fully_connected(chain: GraphBuilder, node: Node, file: File) -> None:
    if node.options and node.options.WeightsFormat():
        raise unsupported("FULLY_CONNECTED with shuffled weights")
    weights, bias, steps = _parameters(chain, node, file)
    if not (node.options and node.options.KeepNumDims()):
        chain.reshape((-1, weights.shape[1]))
    chain.dense(weights, bias, steps)


def _window(node: Node, file: File, kernel: Sequence[int]) -> windows.Window:
    options = _options(node)
    is_same = options.Padding() == file.schema.Padding.SAME
    stride = options.StrideH(), options.StrideW()
    return windows.Window(kernel, stride, "same" if is_same else "valid")


def _convolution(chain: GraphBuilder, node: Node, file: File) -> None:
    weights, bias, steps = _parameters(chain, node, file)
    if node.kind == "DEPTHWISE_CONV_2D":
        weights = weights.swapaxes(0, 3)
    window = _window(node, file, weights.shape[1:3])
    dilation = node.options.DilationHFactor(), node.options.DilationWFactor()
    windows.convolve(chain, window._replace(dilation=dilation), weights, bias, steps)


def _pool(chain: GraphBuilder, node: Node, file: File) -> None:
    kernel = _options(node).FilterHeight(), node.options.FilterWidth()
    windows.pool(chain, _window(node, file, kernel), is_max=node.kind == "MAX_POOL_2D")


def _reduce(chain: GraphBuilder, node: Node, file: File) -> None:
    axes, keeps = file.array(node.inputs[1]).ravel(), bool(node.options and node.options.KeepDims())
    is_max = node.kind == "REDUCE_MAX"
    windows.reduce(chain, axes.tolist(), is_max=is_max, keeps_axes=keeps, channels_first=False)


def _pad(chain: GraphBuilder, node: Node, file: File) -> None:
    _, pairs, *given = node.inputs
    fill = file.values(given[0]).item() if given else 0.0
    windows.pad(chain, file.array(pairs).tolist(), fill, channels_first=False)


def _limit(chain: GraphBuilder, node: Node, file: File) -> None:
    limit = file.values(next(filter(file.is_constant, node.inputs)))
    if node.kind == "MAXIMUM":
        chain.clip(low=limit)
    else:
        chain.clip(high=limit)


def _arithmetic(chain: GraphBuilder, node: Node, file: File) -> None:
    first, second = node.inputs
    constant_first = file.is_constant(first)
    constant = file.values(first if constant_first else second)
    chain.arithmetic(node.kind.title(), constant, constant_first)


def _softmax(chain: GraphBuilder, node: Node, file: File) -> None:
    chain.scale(_options(node).Beta())
    chain.softmax()


def _cast(chain: GraphBuilder, node: Node, file: File) -> None:
    if file.is_quantized(node.inputs[0]):  # it gives the integers, not what they stand for
        raise unsupported("CAST of quantized values")
    if file.dtype(node.result).kind != "f":
        raise unsupported("CAST to integers")


OPERATORS: dict[str, Callable[[GraphBuilder, Node, File], None]] = {
    "FULLY_CONNECTED": _fully_connected,
    **dict.fromkeys(("CONV_2D", "DEPTHWISE_CONV_2D"), _convolution),
    **dict.fromkeys(("MAX_POOL_2D", "AVERAGE_POOL_2D"), _pool),
    **dict.fromkeys(("MEAN", "REDUCE_MAX"), _reduce),
    **dict.fromkeys(("PAD", "PADV2"), _pad),
    **dict.fromkeys(("MAXIMUM", "MINIMUM"), _limit),
    **dict.fromkeys(("ADD", "SUB", "MUL", "DIV"), _arithmetic),
    **dict.fromkeys((*_ACTIVATIONS, *_CLIPS), lambda chain, node, _: _activate(chain, node.kind)),
    "LEAKY_RELU": lambda chain, node, _: chain.activate("leaky_relu", _options(node).Alpha()),
    "SOFTMAX": _softmax,
    "LOG_SOFTMAX": lambda chain, *_: chain.softmax(log=True),
    "CAST": _cast,
    # All that these do shows in the type and the range of their result.
    **dict.fromkeys(("QUANTIZE", "DEQUANTIZE"), lambda *_: None),
}

JOINING = {"ADD": 1.0, "SUB": -1.0}
"""Those that may take two computed tensors, with the gain of the second."""
