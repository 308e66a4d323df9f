"""What each TFLite operator does to the chain."""

from collections.abc import Callable
from typing import Any

from ...description import Activation
from ..chain import Chain
from ..refusals import refuse_unknown, unsupported
from .file import File, Node

_ACTIVATIONS: dict[str, Activation] = {"RELU": "relu", "LOGISTIC": "sigmoid", "TANH": "tanh"}
_CLIPS = {"RELU6": (0, 6), "RELU_N1_TO_1": (-1, 1), "RELU_0_TO_1": (0, 1)}


def apply(chain: Chain, node: Node, file: File) -> None:
    OPERATORS[node.kind](chain, node, file)
    if (fused := file.fused_activation(node)) != "NONE":
        refuse_unknown([fused], ("RELU", *_CLIPS))  # kernels skip any other
        _activate(chain, fused)


def _activate(chain: Chain, name: str) -> None:
    if name in _CLIPS:
        chain.clip(*_CLIPS[name])
    else:
        chain.activate(_ACTIVATIONS[name])


def _options(node: Node) -> Any:
    if node.options is None:
        raise unsupported(f"{node.kind} without its options")
    return node.options


def _fully_connected(chain: Chain, node: Node, file: File) -> None:
    values, stored_weights, *_ = node.inputs
    if file.is_constant(values) or (node.options and node.options.WeightsFormat()):
        raise unsupported("FULLY_CONNECTED with computed or shuffled weights")
    is_hybrid = file.dtype(values).kind == "f" and stored_weights not in file.converted
    weights, *bias = (file.values(index, signed=is_hybrid) for index in node.inputs[1:])
    # A hybrid layer rounds its inputs afresh on each call.
    chain.rounds = chain.rounds or (is_hybrid and file.dtype(stored_weights).kind != "f")
    if not (node.options and node.options.KeepNumDims()):
        chain.reshape((-1, weights.shape[1]))
    chain.dense(weights, bias[0] if bias else 0.0, file.quantization(stored_weights)[0])


def _arithmetic(chain: Chain, node: Node, file: File) -> None:
    first, second = node.inputs
    constant_first = file.is_constant(first)
    constant = file.values(first if constant_first else second)
    chain.arithmetic(node.kind.title(), constant, constant_first)


def _softmax(chain: Chain, node: Node, file: File) -> None:
    chain.scale(_options(node).Beta())
    chain.softmax()


def _cast(chain: Chain, node: Node, file: File) -> None:
    if file.is_quantized(node.inputs[0]):  # it gives the integers, not what they stand for
        raise unsupported("CAST of quantized values")
    if file.dtype(node.result).kind != "f":
        raise unsupported("CAST to integers")


OPERATORS: dict[str, Callable[[Chain, Node, File], None]] = {
    "FULLY_CONNECTED": _fully_connected,
    **dict.fromkeys(("ADD", "SUB", "MUL", "DIV"), _arithmetic),
    **dict.fromkeys((*_ACTIVATIONS, *_CLIPS), lambda chain, node, _: _activate(chain, node.kind)),
    "LEAKY_RELU": lambda chain, node, _: chain.activate("leaky_relu", _options(node).Alpha()),
    "SOFTMAX": _softmax,
    "LOG_SOFTMAX": lambda chain, *_: chain.softmax(log=True),
    "CAST": _cast,
    # All that these do shows in the type and the range of their result.
    **dict.fromkeys(("QUANTIZE", "DEQUANTIZE"), lambda *_: None),
}
