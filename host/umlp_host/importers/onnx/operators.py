"""What each ONNX operator of arithmetic does to the chain."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...model.description import Activation
from ..chain import GraphBuilder
from ..refusals import unsupported
from .graph import Node

ACTIVATIONS: dict[str, Activation] = {
    "Relu": "relu",
    "LeakyRelu": "leaky_relu",
    "Sigmoid": "sigmoid",
    "Tanh": "tanh",
}
IN_TRAINING = " in training mode: export after model.eval()"


class Operator(NamedTuple):
    apply: Callable[[GraphBuilder, Node], None]
    attributes: tuple[str, ...] = ()
    """Those that are followed, or cannot change a result. Any other is refused."""


def _dense(chain: GraphBuilder, node: Node) -> None:
    first, weights, bias = map(node.operand, range(3))
    given = node.attributes
    if first is not None or weights is None or weights.ndim != 2 or given.get("transA"):
        raise node.refusal(", which is not inputs times weights")
    alpha, beta = given.get("alpha", 1.0), given.get("beta", 1.0)
    weights = alpha * (weights if given.get("transB") else weights.T).astype(float)
    weight_scales = np.multiply(node.steps[1], abs(alpha))
    chain.dense(weights, 0.0 if bias is None else beta * bias.astype(float), weight_scales)


def _activate(chain: GraphBuilder, node: Node) -> None:
    chain.activate(ACTIVATIONS[node.kind], node.attributes.get("alpha", 0.01))


def _prelu(chain: GraphBuilder, node: Node) -> None:
    values, slopes = node.operands
    if values is not None or np.ptp(slopes):
        raise node.refusal(" with several slopes")
    chain.activate("leaky_relu", float(slopes.flat[0]))


def _softmax(chain: GraphBuilder, node: Node) -> None:
    chain.softmax(node.attributes.get("axis", -1), log=node.kind == "LogSoftmax")


def _arithmetic(chain: GraphBuilder, node: Node) -> None:
    first, second = node.operands
    constant = (second if first is None else first).astype(float)
    # Before opset 7, `axis` said where a shorter operand begins.
    after = len(chain.shape) - node.attributes.get("axis", len(chain.shape)) - constant.ndim
    constant = constant.reshape(constant.shape + (1,) * after)
    chain.arithmetic(node.kind, constant, constant_first=first is not None)


def _batch_normalization(chain: GraphBuilder, node: Node) -> None:
    if any(node.outputs[1:]):
        raise node.refusal(IN_TRAINING)
    if node.attributes.get("spatial") == 0 and len(chain.shape) > 2:
        raise unsupported("BatchNormalization with spatial=0")
    if node.operands[0] is not None:
        raise node.refusal(" with computed statistics")
    gamma, beta, mean, variance = (chain.along(1, part) for part in node.operands[1:])
    chain.normalize(mean, variance + node.attributes.get("epsilon", 1e-5), gamma, beta)


def _clip(chain: GraphBuilder, node: Node) -> None:
    values, low, high = map(node.operand, range(3))
    if values is not None:
        raise unsupported("Clip with computed limits")
    chain.clip(  # its limits were attributes before opset 11
        node.attributes.get("min", -np.inf) if low is None else low,
        node.attributes.get("max", np.inf) if high is None else high,
    )


def _limit(chain: GraphBuilder, node: Node) -> None:
    for limit in (operand for operand in node.operands if operand is not None):
        if node.kind == "Max":
            chain.clip(low=limit)
        else:
            chain.clip(high=limit)


OPERATORS = {
    "Gemm": Operator(_dense, ("alpha", "beta", "transA", "transB", "broadcast")),
    "MatMul": Operator(_dense),
    **dict.fromkeys(("Relu", "Sigmoid", "Tanh"), Operator(_activate)),
    "LeakyRelu": Operator(_activate, ("alpha",)),
    "PRelu": Operator(_prelu),
    **dict.fromkeys(("Softmax", "LogSoftmax"), Operator(_softmax, ("axis",))),
    **dict.fromkeys(("Add", "Sub", "Mul", "Div"), Operator(_arithmetic, ("axis", "broadcast"))),
    "Neg": Operator(lambda chain, _: chain.scale(-1)),
    "BatchNormalization": Operator(
        _batch_normalization, ("epsilon", "momentum", "spatial", "is_test")
    ),
    "Clip": Operator(_clip, ("min", "max")),
    **dict.fromkeys(("Max", "Min"), Operator(_limit)),
}
