"""How an ONNX graph holds its values: as floats, or as integers that stand for them."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..chain import GraphBuilder
from ..refusals import unsupported
from ..runtimes import Integers
from .graph import Graph, Node
from .operators import Operator

CASTS = {"Cast", "CastLike"}
ON_INTEGERS = {"MaxPool", "Pad"}


def hold_as_floats(chain: GraphBuilder, dtype: np.dtype[Any], what: str) -> None:
    if dtype.name not in ("float16", "bfloat16", "float32", "float64"):
        raise unsupported(f"{what} of type {dtype.name}")
    chain.rounds = chain.rounds or dtype.itemsize == 2


def cast(chain: GraphBuilder, node: Node, graph: Graph) -> None:
    dtype = graph.dtype(node.attributes["to"]) if node.kind == "Cast" else node.operands[1].dtype
    hold_as_floats(chain, dtype, "a Cast to values")


def quantize(chain: GraphBuilder, node: Node, graph: Graph) -> Integers:
    held, zero_point = _integers(chain, node), node.operand(2)
    if zero_point is None:
        dtype = graph.dtype(node.attributes.get("output_dtype") or graph.onnx.TensorProto.UINT8)
    else:
        dtype = zero_point.dtype
    chain.quantized(*held, dtype)
    return held


def dequantize(chain: GraphBuilder, node: Node, graph: Graph, held: Integers) -> None:
    """Integers may be read with another step than they were written with."""
    if node.kind == "DequantizeLinear":
        read = _integers(chain, node)
    elif node.kind in CASTS:
        cast(chain, node, graph)
        read = Integers(1.0, 0.0)
    else:
        raise node.refusal(" on integers")
    gain, offset = read.step / held.step, (held.zero_point - read.zero_point) * read.step
    if np.any(gain != 1) or np.any(offset):
        chain.scale(gain, offset)


def on_integers(chain: GraphBuilder, node: Node, held: Integers, operator: Operator) -> None:
    """An operator that only picks among integers does the same to what they stand for."""
    if np.size(held.step) > 1:
        raise node.refusal(" on integers with a step for each channel")
    if node.kind == "Pad":
        values, sizes, fill, axes = map(node.operand, range(4))
        real = held.real(np.zeros(()) if fill is None else fill)
        node = replace(node, operands=[values, sizes, real, axes])
    operator.apply(chain, node)


def _integers(chain: GraphBuilder, node: Node) -> Integers:
    values, step, zero_point = map(node.operand, range(3))
    if values is not None or step is None:
        raise node.refusal(" with a computed scale")
    parts = (step, 0 if zero_point is None else zero_point)
    return Integers(*(chain.along(node.attributes.get("axis", 1), part) for part in parts))
