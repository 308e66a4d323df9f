"""Removes the channels of a convolutional network that are constant or unread, for any input."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...model import graph
from ...model.float_model import Dense, FloatModel, Floats, Limits
from ...ops.add import Add
from ...ops.convolution import Convolution
from ...ops.depthwise import Depthwise
from ...ops.pool import Pool
from ...ops.shared.filters import Filters
from ...ops.shared.operation import FloatOperation, Weighted

Mask = NDArray[np.bool_]

_UNBOUNDED = 1e100  # in place of infinity, which a weight of zero would turn into NaN


class Bounds(NamedTuple):
    """Bounds are each channel's lowest and highest possible value."""

    low: Floats
    high: Floats


class Removed(NamedTuple):
    channels: int = 0
    """The channels are counted over all the tensors."""
    weights: int = 0


def pruned(model: FloatModel, roundings: Sequence[float] = ()) -> tuple[FloatModel, Removed]:
    """Prune a model. A quantized source rounds each layer's values to its entry of `roundings`.

    A channel is then constant if it is so after rounding.
    """
    layers = list(model.layers)
    shapes = graph.shapes(layers)
    inputs = _over_pixels(Bounds(*model.scale([model.low, model.high])), shapes[0][-1])
    while True:
        layers = _without_constants(layers, inputs, roundings or [0.0] * len(layers))
        needed = _needed(layers)
        if all(mask.all() for mask in needed):
            break
        wires = zip(layers, graph.wiring(layers), needed[1:], strict=True)
        layers = [_narrowed(layer, needed[sources[0]], kept) for layer, sources, kept in wires]
    pairs = zip(shapes, graph.shapes(layers), strict=True)
    channels = sum(before[-1] - after[-1] for before, after in pairs)
    before, after = (sum(a.sizes.weights for a in each) for each in (model.layers, layers))
    return replace(model, layers=layers), Removed(channels, before - after)


def _by_channel(layer: Weighted, channels: int) -> Floats:
    """Return a dense layer's or a convolution's weights, shaped (rows, places, channels)."""
    return layer.weights.reshape(len(layer.weights), -1, channels)


def _over_pixels(bounds: Bounds, channels: int) -> Bounds:
    """Return each channel's bounds, from those of any number of pixels."""
    low, high = (end.reshape(-1, channels) for end in bounds)
    return Bounds(low.min(axis=0), high.max(axis=0))


def _without_constants(
    layers: Sequence[FloatOperation], inputs: Bounds, roundings: Sequence[float]
) -> list[FloatOperation]:
    """Return the layers, with each constant channel in the biases of those that weigh it."""
    bounds, result = [inputs], []
    wires = zip(layers, graph.wiring(layers), graph.shapes(layers)[1:], roundings, strict=True)
    for layer, sources, shape, step in wires:
        given = [Bounds(*np.clip(bounds[at], -_UNBOUNDED, _UNBOUNDED)) for at in sources]
        if isinstance(layer, Filters) and any(layer.sliding.padding):
            given = [Bounds(given[0].low.clip(max=layer.fill), given[0].high.clip(min=layer.fill))]
        if isinstance(layer, Dense | Convolution):
            low, high = given[0]
            weights, is_constant = _by_channel(layer, len(low)), low == high
            bias = layer.bias + weights.sum(axis=1) @ np.where(is_constant, low, 0)
            weights = np.where(is_constant, 0, weights).reshape(layer.weights.shape)
            layer = replace(layer, weights=weights, bias=bias)
        ends = _over_pixels(_bounds(layer, given), shape[-1])
        bounds.append(Bounds(*(np.rint(end / step) * step if step else end for end in ends)))
        result.append(layer)
    return result


def _bounds(layer: FloatOperation, given: Sequence[Bounds]) -> Bounds:
    low, high = given[0]
    if isinstance(layer, Weighted):
        if isinstance(layer, Depthwise):
            weights, low, high = layer.weights, *map(layer.at_each_weight, (low, high))
        else:
            weights = _by_channel(layer, len(low))
        terms = weights * low, weights * high
        sums = [extreme(*terms).sum(axis=(1, 2)) for extreme in (np.minimum, np.maximum)]
        ends = np.array(sums) + layer.bias
    elif isinstance(layer, Add):
        addends = [np.multiply(*pair) for pair in zip(given, layer.gains, strict=True)]
        ends = np.sort(addends, axis=1).sum(axis=0) + layer.bias
    else:
        assert isinstance(layer, Pool)
        ends = np.array(given[0]) * layer.gain + layer.bias
    ends = np.where(np.abs(ends) > np.sqrt(_UNBOUNDED), np.copysign(np.inf, ends), ends)
    return Bounds(*layer.activate(ends)) if layer.activation != "softmax" else Bounds(*ends)


def _needed(layers: Sequence[FloatOperation]) -> list[Mask]:
    """Return a mask for each tensor, of the channels that must stay."""
    needed = [np.zeros(shape[-1], bool) for shape in graph.shapes(layers)]
    needed[0][:] = needed[-1][:] = True
    wires = list(zip(layers, graph.wiring(layers), needed[1:], strict=True))
    for mask, layer in zip(needed[1:], layers, strict=True):
        # A dense layer's values may be an image to its readers.
        mask |= isinstance(layer, Dense) and len(layer.bias) != len(mask)
    count = 0
    while count < (count := sum(mask.sum() for mask in needed)):
        for layer, sources, outputs in reversed(wires):
            outputs[0] |= not outputs.any()
            for inputs in (needed[source] for source in sources):
                if isinstance(layer, Dense | Convolution):
                    rows = _by_channel(layer, len(inputs))[np.resize(outputs, len(layer.bias))]
                    inputs |= rows.any(axis=(0, 1))
                else:  # it works on each channel alone, so both ends keep the same ones
                    inputs |= outputs.reshape(len(inputs), -1).any(axis=1)
                    outputs |= inputs.repeat(len(outputs) // len(inputs))
    return needed


def _narrowed(layer: FloatOperation, inputs: Mask, outputs: Mask) -> FloatOperation:
    """Return the layer, with only those channels."""
    channels = int(inputs.sum())
    if isinstance(layer, Filters | Pool):
        shape = *layer.sliding.shape[:2], channels
        layer = replace(layer, sliding=layer.sliding._replace(shape=shape))
    if isinstance(layer, Add):
        return replace(layer, shape=(*layer.shape[:-1], channels))
    if not isinstance(layer, Weighted):
        return layer
    rows = np.resize(outputs, len(layer.bias))
    weights, limits = layer.weights[rows], layer.limits
    if not isinstance(layer, Depthwise):
        weights = weights[..., np.resize(inputs, weights.shape[-1])]
    if limits and isinstance(layer, Dense):
        limits = Limits(limits.low[rows], limits.high[rows])
    weight_scales = None if layer.weight_scales is None else layer.weight_scales[rows]
    return replace(
        layer, weights=weights, bias=layer.bias[rows], weight_scales=weight_scales, limits=limits
    )
