"""Folds a source's small steps into umlp's operations, without changing what they compute."""

from typing import Any

import numpy as np

from umlp.format import MAX_WIDTH

from ...model.float_model import Dense
from ...ops.depthwise import Depthwise
from ...ops.lookup import Lookup
from ...ops.rescale import Rescale
from ...ops.shared.channels import is_uniform
from ...ops.shared.curve import Curve, X
from ...ops.shared.filters import Filters
from ...ops.shared.operation import FloatOperation
from ...ops.softmax import Softmax
from ...quantization.calibrate import extent
from ..ir import (
    ELEMENTWISE,
    Activate,
    Apply,
    Clamp,
    Graph,
    Image,
    Input,
    Leak,
    Move,
    Node,
    Pad,
    Reorder,
    Scale,
)
from ..refusals import unsupported
from . import clamps, curves, moves, recurrent, scales, structure
from .clamps import reach

# Each is tried on every node, and says whether it changed the graph. Earlier ones go first.
_PASSES = (
    structure.merge_twins,
    scales.merge,
    scales.drop_idle,
    clamps.merge,
    structure.order_into_dense,
    moves.merge,
    moves.drop_idle,
    recurrent.give_last,
    moves.crop_into_filters,
    structure.order_backwards,
    scales.into_input,
    clamps.into_input,
    scales.into_source,
    clamps.into_source,
    clamps.activation_into_source,
    clamps.drop_idle,
    clamps.before_scale,
    clamps.before_window,
    curves.merge,
    scales.into_reader,
    scales.merge_shared,
    scales.after_pool,
    structure.pad_into_window,
    structure.join_dense,
    structure.simplest_kind,
    moves.order_into_shared_input,
    moves.clamp_first,
    moves.make_gather,
)
_ENDINGS = "softmax", "sigmoid", "linear"  # the last stands for a classifier's, yet to be added
_HALF_A_STEP = 0.49 / 255  # of a range
_SLIGHT = 1e-4  # of a range: three steps of 16 bits
_MOST_PIXEL_VALUES = 256  # for a dense layer in place of an image's step, which has their square


def fold(graph: Graph) -> None:
    """Leave only the input and operations, but for a last Scale: that can be the outputs'."""
    while True:
        is_changed = any(map(graph.rewrite, _PASSES))
        # A scale may yet fold into the layer that a later step becomes.
        nodes = sorted(graph.nodes, key=lambda node: not _bends(node.step))
        if not is_changed and not any(_make_layer(graph, node) for node in nodes):
            return


def _bends(step: Any) -> bool:
    return isinstance(step, Leak) or (
        isinstance(step, Activate) and step.activation == "leaky_relu"
    )


def _make_layer(graph: Graph, node: Node) -> bool:
    step = node.step
    if isinstance(step, Filters):
        return _make_room(graph, node)
    if isinstance(step, Dense) and step.sizes.inputs > MAX_WIDTH > 2 * node.size:
        structure.split_dense(graph, node)
        return True
    if isinstance(step, Input | FloatOperation):
        return False
    if isinstance(step, Scale) and node is graph.nodes[-1]:
        return False
    image = graph.image_of(node.source)
    if isinstance(step, Pad):
        ones = np.ones((step.sliding.shape[2], 1, 1))
        padding = Depthwise(ones, 0 * ones.ravel(), sliding=step.sliding, fill=step.fill)
        node.step = _limited(padding, node)
    elif isinstance(step, Clamp) and _hardly_clamps(node):
        graph.replace(node, node.source)
    elif _suits_dense(graph, node):
        _dense(graph, node, image)
    elif isinstance(step, Reorder):
        node.step = Move(step.order)
    else:
        _elementwise(graph, node, image)
    return True


def _make_room(graph: Graph, node: Node) -> bool:
    """Bytes end at their clamps, so padding that lies beyond those needs bytes of its own."""
    layer, (low, high) = node.step, extent(np.concatenate(reach(node.source)))
    slack = (high - low) * _HALF_A_STEP if np.isfinite(high - low) else 0
    is_held = low - slack <= layer.fill <= high + slack or isinstance(node.source.step, Input)
    if is_held or not layer.fills:
        return False
    identity = Rescale(shape=layer.sliding.shape, bits=8)
    ends = np.array([[min(low, layer.fill)], [max(high, layer.fill)]])
    graph.insert(identity.limited(*ends) if np.isfinite(high - low) else identity, before=node)
    return True


def _hardly_clamps(node: Node) -> bool:
    """A quantized source's range ends a step short of what a tanh or a softmax can give."""
    (low, high), clamp = reach(node.source), node.step
    slack = np.maximum(node.rounding, (high - low) * _SLIGHT) * 1.01
    is_near = (clamp.low <= low + slack) & (clamp.high >= high - slack)
    return bool(np.isfinite(slack).all() and is_near.all())


def _suits_dense(graph: Graph, node: Node) -> bool:
    """Dense layers alone run on any firmware, and only they can end in a softmax of the classes."""
    step = node.step
    if isinstance(step, Activate):
        if step.activation == "softmax":
            return graph.is_result(node)
        if not Dense(np.eye(1), np.zeros(1), "linear").activated(*step):
            return False
    elif not isinstance(step, Scale | Clamp | Reorder):
        return False
    plain = Input, Dense, Scale, Clamp, Activate, Reorder
    if all(isinstance(each.step, plain) for each in graph.nodes):
        return True
    rest = [each.step for each in graph.nodes[graph.nodes.index(node) :]]
    is_ending = all(isinstance(each, ELEMENTWISE) for each in rest) and not _has_pixels(node.image)
    return is_ending and isinstance(rest[-1], Activate) and rest[-1].activation in _ENDINGS


def _has_pixels(image: Image | None) -> bool:
    return image is not None and image[:2] != (1, 1)


def _is_bytes(node: Node) -> bool:
    """Say whether a node's values are bytes, here or in a quantized source."""
    is_coarse = np.ptp(np.concatenate(reach(node))) < 256 * node.rounding
    return bool(is_coarse or (isinstance(node.step, FloatOperation) and node.step.computes_bytes))


def _elementwise(graph: Graph, node: Node, image: Image | None) -> None:
    step, is_bytes = node.step, _has_pixels(image) or _is_bytes(node.source)
    form: dict[str, Any] = {"shape": image or (node.size,), "bits": 8 if is_bytes else 16}
    match step:
        case Apply(curve):
            node.step = Lookup(curve=curve, **form)
        case Activate("softmax"):
            node.step = Softmax((), node.size)
        case Activate("sigmoid" | "tanh"):
            node.step = Apply(Curve(step.activation.title(), X))
        case Activate("leaky_relu", slope):
            node.step = Leak(np.array([slope]))
        case Leak(slopes):
            node.step = Rescale(below=slopes, **form).scaled_after(*Scale())
        case Scale():
            node.step = _limited(Rescale(**form).scaled_after(*step), node)
        case Clamp() if not is_uniform(*step):
            _dense(graph, node, image)
        case _:  # the passes then move it into this
            identity = graph.insert(Scale(), before=node)
            identity.step = _limited(Rescale(**form), identity)


def _dense(graph: Graph, node: Node, image: Image | None) -> None:
    step = node.step
    if _has_pixels(image) and node.size > _MOST_PIXEL_VALUES:
        raise unsupported(f"{_name(step)} on an image of over {_MOST_PIXEL_VALUES} values")
    layer = Dense(np.eye(node.size), np.zeros(node.size), "linear")
    if isinstance(step, Reorder):
        layer = layer.with_rows(step.order)
    elif isinstance(step, Scale):
        layer = layer.times_inputs(*step)
    else:
        node = graph.insert(Scale(), before=node)
    node.step = _limited(layer, node) if image else layer


def _name(step: Any) -> str:
    return str(step.activation) if isinstance(step, Activate) else "a limit for each channel"


def _limited(layer: FloatOperation, node: Node) -> FloatOperation:
    """Return the layer for `node`, with the limits that its values keep to in the source."""
    ends = np.array([extent(np.concatenate(reach(node)))]).T
    return (layer.limited(*ends) or layer) if np.isfinite(ends).all() else layer
