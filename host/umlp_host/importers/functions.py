"""Records arithmetic on two computed tensors, and layers that work at each place of an image."""

import math
from itertools import permutations

import numpy as np
from numpy.typing import ArrayLike

from ..model.float_model import Floats
from ..ops.convolution import Convolution
from ..ops.product import Product, Spread, Terms
from ..ops.shared.curve import Curve
from ..ops.shared.sliding import Sliding
from ..ops.softmax import Softmax
from .builder import GraphBuilder, Tensor, counting, row_scales, scattered
from .ir import Image, Move, Node, Scale
from .passes.curves import as_curves
from .refusals import unsupported

_TERMS = {"Mul": Terms(), "Add": Terms(0, 1, 1), "Sub": Terms(0, 1, -1)}


def combine(graph: GraphBuilder, operator: str, other: Tensor) -> None:
    """Apply ONNX's Add, Sub, Mul, Div, Max, Min or Pow to the current tensor and another."""
    node, places = graph.value
    if np.array_equal(places, other.places):  # exporters spell out swish and the like
        own = dict(as_curves(node))
        for root, curve in as_curves(other.node):
            if root in own:
                graph.value = Tensor(root, places)
                return graph.apply(Curve(operator, own[root], curve))
        for first, second in permutations([node, other.node]) if operator == "Max" else ():
            if (gains := _gains(first, second)) is not None:  # PReLU, as max(x, slope * x)
                gains = np.resize(gains, first.size)[places]
                graph.value = Tensor(first, places)
                graph.leak(gains.clip(max=1) / gains.clip(1))
                return graph.scale(gains.clip(1))
    if operator not in _TERMS:
        raise unsupported(f"{operator} of two different tensors")
    if operator != "Mul" and places.size == other.places.size:
        return graph.add(other, _TERMS[operator].second)
    return _product(graph, other, _TERMS[operator])


def _gains(node: Node, multiple: Node) -> Floats | None:
    """Return the constants that `node` is multiplied by, if that gives `multiple`."""
    if multiple.rounding and np.array_equal(multiple.step, node.step):  # one range for both
        multiple = multiple.source
    step = multiple.step
    is_multiple = isinstance(step, Scale) and multiple.source is node and not step.offset.any()
    return step.gain if is_multiple else None


def _product(graph: GraphBuilder, second: Tensor, terms: Terms) -> None:
    first, shape = graph.value, np.broadcast_shapes(graph.shape, second.places.shape)
    # The larger leads, or else an image, whose order cannot change.
    if (second.places.size, bool(second.node.image)) > (first.places.size, bool(first.node.image)):
        first, second, terms = second, first, Terms(terms.both, terms.second, terms.first)
    if first.places.size != math.prod(shape):
        raise unsupported("arithmetic that repeats both of its inputs")
    met = scattered(np.broadcast_to(second.places, shape), first.places)
    repeats = met.size // second.places.size
    run = int(np.flatnonzero(met == met[0])[1]) if repeats > 1 else 1
    runs = np.resize(met, (-(-met.size // (repeats * run)), repeats, run))
    if runs.size != met.size or (runs != runs[:, :1]).any():
        raise unsupported("arithmetic that repeats a tensor along axes that are not neighbours")
    graph.value = Tensor(second.node, runs[:, 0].ravel())
    graph.put_in_order()
    step = Product((), Spread(repeats, run), terms)
    node = graph.record(step, [first.node, graph.value.node], met.size)
    graph.value = Tensor(node, first.places.reshape(shape))


def dense(
    graph: GraphBuilder, weights: ArrayLike, bias: ArrayLike = 0.0, scales: ArrayLike = ()
) -> None:
    """Record a dense layer along the last axis. At several places, that is a 1x1 convolution."""
    matrix, rows = np.array(weights, float), math.prod(graph.shape[:-1])
    samples = graph.samples or (1 if rows % graph.input_shape[0] else graph.input_shape[0])
    outputs, inputs = matrix.shape
    if rows == samples or inputs != graph.shape[-1]:
        return graph.dense(matrix, bias, scales)
    image = _as_channels(graph, samples, is_shaped=True)
    pixels, steps = graph.value.places[..., :1] // inputs, row_scales(scales, outputs)
    filters, biases = matrix[:, None, None], np.zeros(outputs) + np.ravel(bias)
    layer = Convolution(filters, biases, weight_scales=steps, sliding=Sliding(image, (1, 1)))
    graph.value = Tensor(graph.value.node, counting([rows * inputs]))
    graph.layer(layer, samples, [rows * outputs])
    graph.value = Tensor(graph.value.node, pixels * outputs + np.arange(outputs))
    return None


def softmax(graph: GraphBuilder, axis: int = -1, *, log: bool = False) -> None:
    """Record a softmax of all of a sample's values, or else one at each place."""
    if graph.spans_classes(axis) or not graph.has_layers:
        return graph.softmax(axis, log=log)
    if log:
        raise unsupported("log-softmax at each place")
    if axis % len(graph.shape) == 0 and (graph.samples > 1 or graph.shape[axis] == 1):
        raise unsupported("softmax over a batch")
    if graph.shape[axis] == 1:  # a detector of one class has this
        return graph.scale(0.0, 1.0)
    graph.value = graph.value._replace(places=np.moveaxis(graph.value.places, axis, -1))
    classes = _as_channels(graph, graph.samples, is_shaped=False)[2]
    source, places = graph.value
    node = graph.record(Softmax((), classes), [source], source.size)
    graph.value = Tensor(node, np.moveaxis(places, -1, axis))
    return None


def _as_channels(graph: GraphBuilder, samples: int, *, is_shaped: bool) -> Image:
    """Lay the last axis's values side by side, in an image of as many channels if `is_shaped`."""
    (node, places), channels = graph.value, graph.shape[-1]
    is_together = np.array_equal(
        places, places[..., :1] // channels * channels + np.arange(channels)
    )
    image = (1, places.size // samples // channels, channels)
    if places.ndim == 4 and len(places) == samples and (graph.value.is_in_order or not is_together):
        image = places.shape[1:]
    if is_together and node.image and node.image[2] == channels:
        return node.image
    if node.image and (is_shaped or not is_together):
        copy = graph.record(Move(places.ravel(), image=image), [node], node.size)
        graph.value = Tensor(copy, counting(places.shape))
    elif not is_together:
        graph.put_in_order()
    return image
