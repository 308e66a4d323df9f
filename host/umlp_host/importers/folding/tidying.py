"""Passes that leave fewer operations, or cheaper ones."""

from dataclasses import replace

import numpy as np

from ...model.float_model import Dense, Limits
from ...ops.convolution import Convolution
from ...ops.depthwise import Depthwise
from ...ops.shared.filters import Filters
from ..steps import ELEMENTWISE, Flow, Node, Reorder

_MOST_GROWTH = 2  # in weights, for which a layer's time and rounding are worth saving


def merge_twins(flow: Flow, node: Node) -> bool:
    """Each branch may have its own copy of a step."""
    if not isinstance(node.step, (*ELEMENTWISE, Reorder)):
        return False
    for other in flow.readers(node.source):
        if other is node:
            break
        if type(other.step) is type(node.step) and all(map(np.array_equal, other.step, node.step)):
            flow.replace(node, other)
            return True
    return False


def join_dense(flow: Flow, node: Node) -> bool:
    """Multiply a projection and its neighbour out, unless a narrow middle saves most weights."""
    if not (isinstance(node.step, Dense) and flow.reads_alone(node)):
        return False
    first, second = node.source.step, node.step
    if not (isinstance(first, Dense) and (node.joins or node.source.joins)):
        return False
    apart = first.weights.size + second.weights.size
    together = len(second.weights) * first.weights.shape[1]
    if first.activation != "linear" or first.limits or together > _MOST_GROWTH * apart:
        return False
    weights, bias = second.weights @ first.weights, second.weights @ first.bias + second.bias
    node.step = replace(second, weights=weights, bias=bias, weight_scales=None)
    flow.bypass(node, node.source)
    return True


def simplest_kind(flow: Flow, node: Node) -> bool:
    """A depthwise over one channel is a convolution, and one that sees its whole image is dense."""
    layer = node.step
    if not isinstance(layer, Filters):
        return False
    sliding = layer.sliding
    if isinstance(layer, Depthwise) and sliding.shape[2] == 1:
        node.step = Convolution(**vars(replace(layer, weights=layer.weights[..., None])))
    elif isinstance(layer, Convolution) and sliding.places == (1, 1):
        if sliding.kernel != sliding.shape[:2] or any(sliding.padding):
            return False
        limits = layer.limits and Limits(*(np.resize(end, node.size) for end in layer.limits))
        dense = Dense(
            layer.rows,
            layer.bias,
            layer.activation,
            weight_scales=layer.weight_scales,
            limits=limits,
        )
        if dense.fault():
            return False
        node.step = dense
    return node.step is not layer
