"""These passes get rid of a Clamp or an Activate."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...model.float_model import Limits
from ...ops.pool import Pool
from ...ops.shared.channels import is_uniform, over_pixels
from ...ops.shared.operation import FloatOperation
from ..ir import FILLED, Activate, Clamp, Graph, Input, Move, Node, Pad, Reorder, Scale
from ..refusals import unsupported

_RELU = Clamp(low=np.zeros(1))
_SAME_END = 1e-6  # two ends that differ by this share of themselves differ by single precision


def merge(graph: Graph, node: Node) -> bool:
    if not (isinstance(node.step, Clamp) and graph.reads_alone(node)):
        return False
    if not isinstance(first := node.source.step, Clamp):
        return False
    node.step, node.rounding = first.then(node.step), _rounding(node)
    graph.bypass(node, node.source)
    return True


def into_input(graph: Graph, node: Node) -> bool:
    clamp = _as_clamp(node.step)
    if not (clamp and graph.reads_alone(node) and isinstance(first := node.source.step, Input)):
        return False
    node.source.step = first._replace(clamp=first.clamp.then(clamp.before(first.scale)))
    graph.replace(node, node.source)
    return True


def into_source(graph: Graph, node: Node) -> bool:
    if not (isinstance(node.step, Clamp) and graph.reads_alone(node)):
        return False
    source = node.source
    if not (layer := _limited(source.step, reach(source).then(node.step))) or not layer.limits:
        return False
    if layer.activation == "softmax":
        raise unsupported("limits on the results of softmax")
    low, high = layer.limits
    if layer.computes_bytes and not low.any():
        layer = replace(layer, activation="relu", limits=layer.limits if high < np.inf else None)
    source.step, source.rounding = layer, _rounding(node)
    graph.replace(node, source)
    return True


def activation_into_source(graph: Graph, node: Node) -> bool:
    if not (isinstance(node.step, Activate) and isinstance(node.source.step, FloatOperation)):
        return False
    source, activation = node.source, node.step.activation
    if activation != "linear":
        is_free = source.step.activation == "linear" and graph.reads_alone(node)
        is_free = is_free and (activation != "softmax" or graph.is_result(node))
        if not (layer := is_free and replace(source.step, limits=None).activated(*node.step)):
            return False
        limits = source.step.limits
        if limits and activation != "softmax":  # it never falls, so it can saturate afterwards
            limits = Limits(*map(layer.activate, limits))
        source.step = replace(layer, limits=limits)
        source.rounding = source.rounding if activation == "relu" else 0.0
    graph.replace(node, source)
    return True


def drop_idle(graph: Graph, node: Node) -> bool:
    """Drop a clamp that does nothing, as a quantized source has after each reshape."""
    if (clamp := _as_clamp(node.step)) is None:
        return False
    low, high = reach(node.source)
    holds_low = (clamp.low <= low) | np.isclose(clamp.low, low, _SAME_END, 0)
    holds_high = (clamp.high >= high) | np.isclose(clamp.high, high, _SAME_END, 0)
    if is_idle := bool(holds_low.all() and holds_high.all()):
        graph.replace(node, node.source)
    return is_idle


def before_scale(graph: Graph, node: Node) -> bool:
    """Move a clamp before a scale, where the layer or input before both can take it in."""
    if not (isinstance(node.step, Clamp) and graph.reads_alone(node)):
        return False
    first = node.source
    if not (isinstance(first.step, Scale) and first.step.gain.all() and graph.reads_alone(first)):
        return False
    clamp, earlier = node.step.before(first.step), first.source.step
    if not (isinstance(earlier, Input) or _limited(earlier, clamp)):
        return False
    first.step, node.step, node.rounding = clamp, first.step, 0.0
    return True


def before_window(graph: Graph, node: Node) -> bool:
    """Move a clamp before a max pool or padding, which gives the same values."""
    clamp = _as_clamp(node.step)
    if not (clamp and is_uniform(*clamp) and graph.reads_alone(node)):
        return False
    window, clamp = node.source, Clamp(clamp.low[:1], clamp.high[:1])
    if isinstance(window.step, Pad):
        window.step = window.step._replace(fill=np.clip(window.step.fill, *clamp).item())
    elif not _is_max_pool(window.step):
        return False
    graph.insert(clamp if isinstance(node.step, Clamp) else node.step, before=window)
    graph.replace(node, window)
    return True


def reach(node: Node) -> Clamp:
    """Return the bounds that clamps and activations have put on a node's values."""
    step = node.step
    if isinstance(step, Input):
        return step.clamp.after(step.scale)
    if isinstance(step, Scale):
        return reach(node.source).after(step)
    if clamp := _as_clamp(step):
        return reach(node.source).then(clamp)
    if isinstance(step, Pad | Reorder | Move):
        is_filled = isinstance(step, Pad) or FILLED in step.order
        ends = [end for source in node.sources for end in reach(source)]
        held = np.hstack([*ends, step.fill] if is_filled else ends)  # type: ignore[union-attr]
        return Clamp(held.min(keepdims=True), held.max(keepdims=True))
    if not isinstance(step, FloatOperation) or step.activation == "softmax":
        return Clamp()
    if step.limited(*Clamp()):
        return Clamp(*(step.limits or map(step.activate, Clamp())))
    found = {source: over_pixels(Limits(*reach(source)), 1) for source in set(node.sources)}
    return Clamp(*over_pixels(step.reach(*map(found.__getitem__, node.sources)), 1))


def _as_clamp(step: Any) -> Clamp | None:
    if isinstance(step, Activate) and step.activation == "relu":
        return _RELU
    return step if isinstance(step, Clamp) else None


def _is_max_pool(step: Any) -> bool:
    return isinstance(step, Pool) and step.is_max


def _limited(step: Any, clamp: Clamp) -> FloatOperation | None:
    return step.limited(*clamp) if isinstance(step, FloatOperation) else None


def _rounding(node: Node) -> float:
    """Return the rounding step of a clamp and its source together, or 0 if they differ."""
    first, second = node.source.rounding, node.rounding
    return second if first in (0, second) else 0.0
