"""Makes a layer for a step that no neighbour can take in."""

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
from ..refusals import unsupported
from ..steps import Activate, Clamp, Flow, Image, Input, Node, Pad, Reorder, Scale, is_uniform
from .clamps import reach
from .orders import with_rows
from .scales import for_channels

_HALF_A_STEP = 0.49 / 255  # of a range
_MOST_PIXEL_VALUES = 256  # for a dense layer in place of an image's step, which has their square


def make_layer(flow: Flow, node: Node) -> bool:
    step = node.step
    if isinstance(step, Filters):
        return _make_room(flow, node)
    if isinstance(step, Input | FloatOperation):
        return False
    if isinstance(step, Scale) and node is flow.nodes[-1]:
        return False
    image = flow.image_of(node.source)
    if isinstance(step, Reorder) and isinstance(node.source.step, Input):
        raise unsupported("inputs that are read both as they are and transposed")
    if isinstance(step, Pad):
        node.step = _limited(_filters(step.sliding, Scale(), step.fill), node)
    elif isinstance(step, Scale) and image and (each := for_channels(step, image[2])):
        node.step = _limited(_filters(Sliding(image, (1, 1)), each), node)
    elif image and _suits_bytes(step):
        identity = flow.insert(Scale(), before=node)
        identity.step = _limited(_filters(Sliding(image, (1, 1)), Scale()), identity)
    elif image and isinstance(step, Activate) and step.activation == "leaky_relu":
        _leak(flow, node, image)
    else:
        _dense(flow, node, image)
    return True


def _make_room(flow: Flow, node: Node) -> bool:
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
    flow.insert(identity, before=node)
    return True


def _suits_bytes(step: Any) -> bool:
    if isinstance(step, Clamp):
        return is_uniform(*step)
    return isinstance(step, Activate) and step.activation in Depthwise.activations


def _filters(sliding: Sliding, scale: Scale, fill: float = 0.0) -> Depthwise:
    gain, offset = (np.resize(part, sliding.shape[2]) for part in scale)
    return Depthwise(gain[:, None, None], offset, sliding=sliding, fill=fill)


def _leak(flow: Flow, node: Node, image: Image) -> None:
    """A leaky ReLU is a blend of its input and the ReLU of that."""
    source, slope = node.source, node.step.slope
    positive = flow.insert(Activate("relu"), before=node)
    node.step, node.sources = Add(image, (slope, 1 - slope)), [source, positive]


def _dense(flow: Flow, node: Node, image: Image | None) -> None:
    step = node.step
    if image and image[:2] != (1, 1) and node.size > _MOST_PIXEL_VALUES:
        raise unsupported(f"{_name(step)} on an image of over {_MOST_PIXEL_VALUES} values")
    layer = Dense(np.eye(node.size), np.zeros(node.size), "linear")
    if isinstance(step, Reorder):
        layer = with_rows(layer, step.order)
    elif isinstance(step, Scale):
        layer = layer.times_inputs(*step)
    else:
        node = flow.insert(Scale(), before=node)
    node.step = _limited(layer, node) if image else layer


def _name(step: Any) -> str:
    if isinstance(step, Activate):
        return step.activation
    return "a transpose" if isinstance(step, Reorder) else "a constant for each pixel"


def _limited(layer: FloatOperation, node: Node) -> FloatOperation:
    """The layer for `node`, with the limits that its values keep to: a quantized source's range."""
    low, high = reach(node)
    if not np.isfinite([low.min(), high.max()]).all():
        return layer
    count = node.size if isinstance(layer, Dense) else 1
    return replace(layer, limits=Limits(np.full(count, low.min()), np.full(count, high.max())))
