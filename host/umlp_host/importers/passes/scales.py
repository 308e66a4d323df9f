"""These passes get rid of a Scale, such as batch normalization."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...model.float_model import Dense, Limits
from ...ops.add import Add
from ...ops.pool import Pool
from ...ops.shared.filters import Filters
from ...ops.shared.operation import FloatOperation
from ..ir import Clamp, Graph, Input, Node, Scale, by_channel, is_uniform


def merge(graph: Graph, node: Node) -> bool:
    return graph.reads_alone(node) and merge_shared(graph, node)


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
        scale, source = passed, source.source
    source.step, source.rounding = layer, 0.0
    graph.replace(node, node.source)
    return True


def into_reader(graph: Graph, node: Node) -> bool:
    for place, source in enumerate(node.sources):
        is_once = isinstance(source.step, Scale) and node.sources.count(source) == 1
        if is_once and (layer := _with_scaled_inputs(node.step, source.step, place)):
            node.step = layer
            graph.bypass(node, source)
            return True
    return False


def after_pool(graph: Graph, node: Node) -> bool:
    """Move a scale after a pool, where it has fewer values and may meet a layer."""
    if not (graph.reads_alone(node) and isinstance(node.source.step, Scale)):
        return False
    first = node.source
    if (scale := _through(node.step, first.step)) is None:
        return False
    first.step, first.size = node.step, node.size
    node.step = Scale(*(np.resize(part, node.size) for part in scale))
    return True


def _is_movable(graph: Graph, node: Node) -> bool:
    return isinstance(node.step, Scale) and node is not graph.nodes[-1] and graph.reads_alone(node)


def for_channels(scale: Scale, channels: int) -> Scale | None:
    gain, offset = (by_channel(part, channels) for part in scale)
    return None if gain is None or offset is None else Scale(gain, offset)


def _through(step: Any, scale: Scale) -> Scale | None:
    """Return the scale for each channel, if it may as well be on the other side of `step`."""
    if not isinstance(step, Pool) or step.limits or step.activation != "linear" or step.bias:
        return None
    if step.gain != 1 or (step.is_max and (scale.gain < 0).any()):
        return None
    return for_channels(scale, step.sliding.shape[2])


def _with_scaled_outputs(layer: Any, scale: Scale) -> FloatOperation | None:
    if not isinstance(layer, FloatOperation) or layer.activation != "linear":
        return None
    if isinstance(layer, Dense):
        return layer.times_outputs(*(np.resize(part, len(layer.bias)) for part in scale))
    if is_uniform(*scale):
        scale = Scale(scale.gain[:1], scale.offset[:1])
    elif layer.limits or not isinstance(layer, Filters):
        return None
    limits = layer.limits and Limits(*Clamp(*layer.limits).after(scale))
    if isinstance(layer, Filters):
        if (each := for_channels(scale, len(layer.bias))) is None:
            return None
        weights, bias = (layer.weights.T * each.gain).T, layer.bias * each.gain + each.offset
        weight_scales = (
            None if layer.weight_scales is None else layer.weight_scales * np.abs(each.gain)
        )
        return replace(
            layer, weights=weights, bias=bias, weight_scales=weight_scales, limits=limits
        )
    gain, offset = scale.gain.item(), scale.offset.item()
    if isinstance(layer, Add):
        gains = layer.gains[0] * gain, layer.gains[1] * gain
        return replace(layer, gains=gains, bias=layer.bias * gain + offset, limits=limits)
    if isinstance(layer, Pool) and not layer.is_max and gain > 0:
        return replace(
            layer, gain=layer.gain * gain, bias=layer.bias * gain + offset, limits=limits
        )
    return None


def _with_scaled_inputs(layer: Any, scale: Scale, place: int) -> FloatOperation | None:
    """Return the layer with a scale folded into its source number `place`, if it can be."""
    if isinstance(layer, Dense):
        return layer.times_inputs(*scale)
    if isinstance(layer, Filters):
        return _filters_with_scaled_inputs(layer, scale)
    if not is_uniform(*scale):
        return None
    gain, offset = float(scale.gain[0]), float(scale.offset[0])
    if isinstance(layer, Add):
        first, second = layer.gains
        gains = (first, second * gain) if place else (first * gain, second)
        return replace(layer, gains=gains, bias=layer.bias + layer.gains[place] * offset)
    if isinstance(layer, Pool) and not layer.is_max and gain > 0:
        return replace(layer, gain=layer.gain * gain, bias=layer.bias + layer.gain * offset)
    return None


def _filters_with_scaled_inputs(layer: Filters, scale: Scale) -> Filters | None:
    if (each := for_channels(scale, layer.sliding.shape[2])) is None:
        return None
    fill = 0.0
    if any(layer.sliding.padding):  # which is not scaled, and is one value for all the channels
        fills = (layer.fill - each.offset) / each.gain
        if not (np.isfinite(fills).all() and is_uniform(fills)):
            return None
        fill = float(fills[0])
    shifts = (layer.weights * layer.at_each_weight(each.offset)).reshape(len(layer.bias), -1)
    gains = layer.at_each_weight(each.gain)
    weight_scales = layer.weight_scales
    if weight_scales is not None:
        by_filter = np.broadcast_to(gains, layer.weights.shape).reshape(shifts.shape)
        weight_scales = weight_scales * np.abs(by_filter).max(axis=1)
    bias = layer.bias + shifts.sum(axis=1)
    return replace(
        layer, weights=layer.weights * gains, bias=bias, weight_scales=weight_scales, fill=fill
    )
