"""These passes get rid of a Scale, such as batch normalization."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...ops.pool import Pool
from ...ops.shared.channels import by_channel
from ...ops.shared.operation import FloatOperation
from ..ir import Clamp, Graph, Input, Node, Scale


def merge(graph: Graph, node: Node) -> bool:
    return isinstance(node.step, Scale) and graph.reads_alone(node) and merge_shared(graph, node)


def merge_shared(graph: Graph, node: Node) -> bool:
    """Merge two scales, even where the first stays for another branch."""
    if not (isinstance(node.step, Scale) and isinstance(node.source.step, Scale)):
        return False
    node.step = node.source.step.then(node.step)
    graph.bypass(node, node.source)
    return True


def drop_idle(graph: Graph, node: Node) -> bool:
    if is_idle := isinstance(node.step, Scale) and node.step.is_idle:
        graph.replace(node, node.source)
    return is_idle


def into_input(graph: Graph, node: Node) -> bool:
    if not (_is_movable(graph, node) and isinstance(first := node.source.step, Input)):
        return False
    if not (node.step.gain > 0).all():
        return False
    node.source.step = first._replace(scale=first.scale.then(node.step))
    graph.replace(node, node.source)
    return True


def into_source(graph: Graph, node: Node) -> bool:
    """Fold a scale into the linear layer before it, through any pools between them."""
    if not _is_movable(graph, node):
        return False
    scale, source = node.step, node.source
    while (layer := _with_scaled_outputs(source.step, scale)) is None:
        passed = _through(source.step, scale)
        if passed is None or not graph.reads_alone(source):
            return False
        source = source.source
        scale = Scale(*(np.resize(part, source.size) for part in passed))
    source.step, source.rounding = layer, 0.0
    graph.replace(node, node.source)
    return True


def into_reader(graph: Graph, node: Node) -> bool:
    if not isinstance(node.step, FloatOperation):
        return False
    for place, source in enumerate(node.sources):
        is_once = isinstance(source.step, Scale) and node.sources.count(source) == 1
        if is_once and (layer := node.step.scaled_before(place, *source.step)):
            node.step = layer
            graph.bypass(node, source)
            return True
    return False


def after_pool(graph: Graph, node: Node) -> bool:
    """Move a scale after a pool, where it has fewer values and may meet a layer."""
    is_pair = isinstance(node.step, Pool) and isinstance(node.source.step, Scale)
    if not (is_pair and graph.reads_alone(node)):
        return False
    first = node.source
    if (scale := _through(node.step, first.step)) is None:
        return False
    first.step, first.size = node.step, node.size
    node.step = Scale(*(np.resize(part, node.size) for part in scale))
    return True


def _is_movable(graph: Graph, node: Node) -> bool:
    return isinstance(node.step, Scale) and node is not graph.nodes[-1] and graph.reads_alone(node)


def _for_channels(scale: Scale, channels: int) -> Scale | None:
    gain, offset = (by_channel(part, channels) for part in scale)
    return None if gain is None or offset is None else Scale(gain, offset)


def _through(step: Any, scale: Scale) -> Scale | None:
    """Return the scale for each channel, if it may as well be on the other side of `step`."""
    if not isinstance(step, Pool) or step.limits or step.activation != "linear" or step.bias:
        return None
    if step.gain != 1 or (step.is_max and (scale.gain < 0).any()):
        return None
    return _for_channels(scale, step.sliding.shape[2])


def _with_scaled_outputs(layer: Any, scale: Scale) -> FloatOperation | None:
    if not isinstance(layer, FloatOperation) or layer.activation != "linear":
        return None
    scaled = replace(layer, limits=None).scaled_after(*scale)
    return scaled and scaled.limited(*Clamp(*layer.limits).after(scale)) if layer.limits else scaled
