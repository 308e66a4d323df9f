"""Folds a source's small steps into umlp's operations, without changing what they compute."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...model.float_model import Dense, Limits
from ...ops.add import Add
from ...ops.depthwise import Depthwise
from ...ops.shared.filters import Filters
from ...ops.shared.operation import FloatOperation
from ...ops.shared.sliding import Sliding
from ...quantization.calibrate import extent
from ..ir import Activate, Clamp, Graph, Image, Input, Node, Pad, Reorder, Scale, is_uniform
from ..refusals import unsupported
from . import clamps, moves, recurrent, scales, structure
from .clamps import reach
from .scales import for_channels
from .structure import with_rows

# Each is tried on every node, and says whether it changed the graph. Earlier ones go first.
_PASSES = (
    structure.merge_twins,
    scales.merge,
    scales.drop_idle,
    clamps.merge,
    structure.order_into_dense,
    moves.merge,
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
_HALF_A_STEP = 0.49 / 255  # of a range
_MOST_PIXEL_VALUES = 256  # for a dense layer in place of an image's step, which has their square


def fold(graph: Graph) -> None:
    """Leave only the input and operations, but for a last Scale: that can be the outputs'."""
    while True:
        is_changed = any(sum(each(graph, node) for node in graph) for each in _PASSES)
        if not is_changed and not any(_make_layer(graph, node) for node in graph):
            return


def _make_layer(graph: Graph, node: Node) -> bool:
    step = node.step
    if isinstance(step, Filters):
        return _make_room(graph, node)
    if isinstance(step, Input | FloatOperation):
        return False
    if isinstance(step, Scale) and node is graph.nodes[-1]:
        return False
    image = graph.image_of(node.source)
    if isinstance(step, Reorder) and isinstance(node.source.step, Input):
        raise unsupported("inputs that are read both as they are and transposed")
    if isinstance(step, Pad):
        node.step = _limited(_filters(step.sliding, Scale(), step.fill), node)
    elif isinstance(step, Scale) and image and (each := for_channels(step, image[2])):
        node.step = _limited(_filters(Sliding(image, (1, 1)), each), node)
    elif image and _suits_bytes(step):
        identity = graph.insert(Scale(), before=node)
        identity.step = _limited(_filters(Sliding(image, (1, 1)), Scale()), identity)
    elif image and isinstance(step, Activate) and step.activation == "leaky_relu":
        _leak(graph, node, image)
    else:
        _dense(graph, node, image)
    return True


def _make_room(graph: Graph, node: Node) -> bool:
    """Bytes end at their clamps, so padding that lies beyond those needs bytes of its own."""
    layer, (low, high) = node.step, extent(np.concatenate(reach(node.source)))
    slack = (high - low) * _HALF_A_STEP if np.isfinite(high - low) else 0
    is_held = low - slack <= layer.fill <= high + slack or isinstance(node.source.step, Input)
    if is_held or not any(layer.sliding.padding):
        return False
    identity = _filters(Sliding(layer.sliding.shape, (1, 1)), Scale())
    if np.isfinite(high - low):
        ends = np.array([[min(low, layer.fill)], [max(high, layer.fill)]])
        identity = replace(identity, limits=Limits(*ends))
    graph.insert(identity, before=node)
    return True


def _suits_bytes(step: Any) -> bool:
    if isinstance(step, Clamp):
        return is_uniform(*step)
    return isinstance(step, Activate) and step.activation in Depthwise.activations


def _filters(sliding: Sliding, scale: Scale, fill: float = 0.0) -> Depthwise:
    gain, offset = (np.resize(part, sliding.shape[2]) for part in scale)
    return Depthwise(gain[:, None, None], offset, sliding=sliding, fill=fill)


def _leak(graph: Graph, node: Node, image: Image) -> None:
    """A leaky ReLU is a blend of its input and the ReLU of that."""
    source, slope = node.source, node.step.slope
    positive = graph.insert(Activate("relu"), before=node)
    node.step, node.sources = Add(image, (slope, 1 - slope)), [source, positive]


def _dense(graph: Graph, node: Node, image: Image | None) -> None:
    step = node.step
    if image and image[:2] != (1, 1) and node.size > _MOST_PIXEL_VALUES:
        raise unsupported(f"{_name(step)} on an image of over {_MOST_PIXEL_VALUES} values")
    layer = Dense(np.eye(node.size), np.zeros(node.size), "linear")
    if isinstance(step, Reorder):
        layer = with_rows(layer, step.order)
    elif isinstance(step, Scale):
        layer = layer.times_inputs(*step)
    else:
        node = graph.insert(Scale(), before=node)
    node.step = _limited(layer, node) if image else layer


def _name(step: Any) -> str:
    if isinstance(step, Activate):
        return step.activation
    return "a transpose" if isinstance(step, Reorder) else "a constant for each pixel"


def _limited(layer: FloatOperation, node: Node) -> FloatOperation:
    """Return the layer for `node`, with the limits that its values keep to in the source."""
    low, high = reach(node)
    if not np.isfinite([low.min(), high.max()]).all():
        return layer
    count = node.size if isinstance(layer, Dense) else 1
    return replace(layer, limits=Limits(np.full(count, low.min()), np.full(count, high.max())))
