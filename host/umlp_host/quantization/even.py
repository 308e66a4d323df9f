"""Evens out the channels that share a tensor's 256 steps, and keeps the network's function."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..batches import batches
from ..model import graph
from ..model.float_model import FloatModel, Floats, Scaling
from ..ops.pool import Pool
from ..ops.shared.filters import Filters
from ..ops.shared.operation import FloatOperation, carrying

_LEAST_SHARE = 1 / 4  # of the 256 steps, that an input's channel may be left with
_MOST_GAIN = 4  # a channel that was quiet on the samples may not always be
_ROOM = 1.25  # for a channel's range, which the samples show less well than a tensor's


def with_even_inputs(model: FloatModel) -> FloatModel:
    """Rescale the input's channels, so that none is too faint for the bytes that all share."""
    first = model.layers[0]
    if not isinstance(first, Filters) or graph.readers(model.layers, 0) != [0]:
        return model
    if first.weight_scales is not None:  # its integers are settled
        return model
    ends = model.scale([model.low, model.high]).reshape(-1, first.sliding.shape[2])
    low, high = ends.min(axis=0), ends.max(axis=0)
    if (high - low).min() >= _LEAST_SHARE * np.ptp(ends):
        return model
    gain, offset = high - low, low
    if any(first.sliding.padding):  # which is one byte for every channel
        gain = np.maximum(high - first.fill, first.fill - low)
        offset = np.full_like(low, first.fill)
    layers = [replace(first.times_channels(gain, offset), fill=0.0), *model.layers[1:]]
    mean, std = model.inputs.mean, model.inputs.std
    gain, offset = np.resize(np.where(gain > 0, gain, 1), len(mean)), np.resize(offset, len(mean))
    return replace(model, layers=layers, inputs=Scaling(mean + offset * std, std * gain))


def with_even_channels(model: FloatModel, x: NDArray[Any]) -> FloatModel:
    """Centre and magnify each filter's results on the raw rows `x`, if its readers can undo it."""
    layers = list(model.layers)
    for index, (low, mean, high) in _statistics(model, x).items():
        layer = layers[index]
        # A ReLU6's channels then saturate sooner, but beyond all that the rows gave them.
        if not isinstance(layer, Filters) or (layer.limits and layer.limits.low.any()):
            continue
        can_move = layer.activation == "linear" and not layer.limits
        for centre in (mean, 0 * mean) if can_move else (0 * mean,):
            reach = np.maximum(high - centre, centre - low) + 1e-30
            gain = (reach.max() / (reach * _ROOM)).clip(1, _MOST_GAIN)
            if changed := _undoing(layers, index + 1, 1 / gain, centre):
                changed[index] = layer.times_outputs(gain, -centre * gain)
                layers = [changed.get(at, each) for at, each in enumerate(layers)]
                break
    return replace(model, layers=layers)


def _statistics(model: FloatModel, x: NDArray[Any]) -> dict[int, tuple[Floats, Floats, Floats]]:
    """Return each channel's lowest, mean and highest value, for the layers that have filters."""
    found: dict[int, list[Floats]] = {}

    def measure(index: int, layer: FloatOperation, sources: list[Floats]) -> Floats:
        values = layer(*sources)
        if isinstance(layer, Filters):
            pixels = values.reshape(-1, len(layer.bias))
            figures = pixels.min(0), pixels.mean(0), pixels.max(0)
            found.setdefault(index, []).append(np.array(figures))
        return values

    with carrying():
        for rows in batches(x, graph.widest(model.layers), 1 << 22):
            graph.run(model.layers, model.scale(rows), measure)
    parts = {index: np.swapaxes(each, 0, 1) for index, each in found.items()}
    return {at: (low.min(0), mean.mean(0), high.max(0)) for at, (low, mean, high) in parts.items()}


def _undoing(
    layers: list[FloatOperation], tensor: int, gain: Floats, offset: Floats
) -> dict[int, FloatOperation]:
    """Return a tensor's readers for `x * gain + offset` in its place, or none if any cannot be."""
    changed: dict[int, FloatOperation] = {}
    for index in graph.readers(layers, tensor):
        reader = layers[index]
        is_plain = (reader.activation, reader.limits) == ("linear", None)
        if isinstance(reader, Pool) and is_plain and (reader.gain, reader.bias) == (1, 0):
            further = _undoing(layers, index + 1, gain, offset)
        else:
            each = (np.resize(part, reader.sizes.inputs) for part in (gain, offset))
            scaled = len(reader.sizes.input_shapes) == 1 and reader.scaled_before(0, *each)
            further = {index: scaled} if scaled else {}
        if not further:
            return {}
        changed |= further
    return changed
