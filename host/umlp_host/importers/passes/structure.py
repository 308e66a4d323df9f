"""These passes get rid of a Reorder or a Pad, and leave fewer operations or cheaper ones."""

from dataclasses import replace
from typing import Any

import numpy as np

from umlp.format import MAX_WIDTH

from ...model.float_model import Dense, Limits
from ...ops.convolution import Convolution
from ...ops.depthwise import Depthwise
from ...ops.history import History
from ...ops.pool import Pool
from ...ops.shared.filters import Filters
from ...ops.shared.sliding import Sliding
from ..ir import (
    ELEMENTWISE,
    PER_VALUE,
    WINDOWED,
    Clamp,
    Graph,
    Indices,
    Input,
    Leak,
    Move,
    Node,
    Pad,
    Reorder,
    Scale,
)
from .clamps import reach

_MOST_GROWTH = 2  # in weights, for which a layer's time and rounding are worth saving


def merge_twins(graph: Graph, node: Node) -> bool:
    """Merge the copies of a step that several branches have."""
    if not isinstance(node.step, (*ELEMENTWISE, Reorder)):
        return False
    for other in graph.readers(node.source):
        if other is node:
            break
        pairs: Any = other.step, node.step
        if type(other.step) is type(node.step) and all(map(np.array_equal, *pairs)):
            graph.replace(node, other)
            return True
    return False


def join_dense(graph: Graph, node: Node) -> bool:
    """Multiply a projection and its neighbour out, unless a narrow middle saves most weights."""
    if not (isinstance(node.step, Dense) and (node.joins or node.source.joins)):
        return False
    first, second = node.source.step, node.step
    if not (isinstance(first, Dense) and graph.reads_alone(node)):
        return False
    apart = first.weights.size + second.weights.size
    together = len(second.weights) * first.weights.shape[1]
    if first.activation != "linear" or first.limits or together > _MOST_GROWTH * apart:
        return False
    weights, bias = second.weights @ first.weights, second.weights @ first.bias + second.bias
    node.step = replace(second, weights=weights, bias=bias, weight_scales=None)
    graph.bypass(node, node.source)
    return True


def split_dense(graph: Graph, node: Node) -> None:
    """Share a layer's inputs among layers that a file can hold, and add up what those give."""
    layer, source, parts = node.step, node.source, list[Node]()
    ends = np.array([np.resize(end, source.size) for end in reach(source)])
    for taken in np.array_split(np.arange(source.size), -(-source.size // MAX_WIDTH)):
        weights = layer.weights[:, taken]
        part = Dense(weights, np.zeros(node.size), "linear", weight_scales=layer.weight_scales)
        if np.isfinite(ends).all():  # so that a quantized source still needs no data
            low, high = np.sort(weights * ends[:, None, taken], axis=0).sum(axis=2)
            part = part.limited(low.min(keepdims=True), high.max(keepdims=True))
        parts.append(Node(part, [Node(Move(taken), [source], len(taken))], node.size))
    count = len(parts) * node.size
    joined, at = Node(Move(np.arange(count)), parts, count), graph.nodes.index(node)
    graph.nodes[at:at] = [*(each for part in parts for each in (part.source, part)), joined]
    node.step = replace(layer, weights=np.tile(np.eye(node.size), len(parts)), weight_scales=None)
    node.sources = [joined]


def simplest_kind(graph: Graph, node: Node) -> bool:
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
        # All of a streaming network's are so, and a narrow dense layer would cost each a bit.
        if any(isinstance(each.step, History) for each in node.ancestry()):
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


def order_into_dense(graph: Graph, node: Node) -> bool:
    if not (isinstance(node.step, Dense) and isinstance(node.source.step, Reorder)):
        return False
    columns = np.argsort(node.source.step.order)
    node.step = replace(node.step, weights=node.step.weights[:, columns])
    graph.bypass(node, node.source)
    return True


def order_backwards(graph: Graph, node: Node) -> bool:
    if not (isinstance(node.step, Reorder) and graph.reads_alone(node)):
        return False
    source, order = node.source, node.step.order
    step = source.step
    if isinstance(step, Dense):
        source.step = step.with_rows(order)
    elif isinstance(step, Input) and graph.image_of(node) and interleaves(order):
        earlier = np.arange(node.size) if step.order is None else step.order
        source.step = Input(earlier[order], _moved(step.clamp, order), _moved(step.scale, order))
    elif isinstance(step, ELEMENTWISE):
        source.step = _moved(step, order) if isinstance(step, PER_VALUE) else step
        graph.insert(node.step, before=source)
    else:
        return False
    graph.replace(node, source)
    return True


def interleaves(order: Indices) -> bool:
    """Say whether an order takes one value from each of several planes in turn."""
    plane = int(order[1]) if len(order) > 1 else 1
    planes = np.arange(len(order))
    return (
        plane > 0
        and len(order) % plane == 0
        and np.array_equal(order, planes.reshape(-1, plane).T.ravel())
    )


def _moved(step: Scale | Clamp | Leak, order: Indices) -> Any:
    return type(step)(*(part if part.size == 1 else part[order] for part in step))


def pad_into_window(graph: Graph, node: Node) -> bool:
    if not (isinstance(node.step, WINDOWED) and isinstance(node.source.step, Pad)):
        return False
    step, (padded, fill) = node.step, node.source.step
    top, bottom, left, right = np.add(padded.padding, step.sliding.padding).tolist()
    sliding = step.sliding._replace(shape=padded.shape, padding=(top, bottom, left, right))
    has_own = any(step.sliding.padding)
    if isinstance(step, Pool) and step.is_max:  # whose padding never wins
        step = replace(step, sliding=sliding)
        if step.fault() or fill > reach(node.source.source).low.min():
            return False
    elif has_own and (isinstance(step, Pool) or step.fill != fill):
        return False
    elif isinstance(step, Pool):
        step = _mean_with_padding(step, sliding, fill)
    elif isinstance(step, Filters):
        step = replace(step, sliding=sliding, fill=fill)
    else:
        step = Pad(sliding, fill)
    node.step = step
    graph.bypass(node, node.source)
    return True


def _mean_with_padding(pool: Pool, sliding: Sliding, fill: float) -> Depthwise:
    """A pool leaves padding out of its mean, and a filter counts it."""
    channels = sliding.shape[2]
    return Depthwise(
        np.full((channels, *sliding.kernel), pool.gain / sliding.taps),
        np.full(channels, pool.bias),
        sliding=sliding,
        fill=fill,
        activation=pool.activation,
        limits=pool.limits,
    )
