"""The same layer for inputs in other units."""

from dataclasses import replace
from typing import TypeVar

import numpy as np

from ..model import graph
from ..model.float_model import FloatModel, Scaling
from ..ops.shared.filters import Filters
from ..ops.shared.operation import Foldable

_Layer = TypeVar("_Layer", bound=Foldable)

_LEAST_SHARE = 1 / 4  # of the 256 steps, that a channel may be left with


def rescaled(layer: _Layer, before: Scaling, after: Scaling) -> _Layer:
    """`layer`, made for inputs scaled as `before`, for inputs scaled as `after`."""
    return layer.times_inputs(after.std / before.std, (after.mean - before.mean) / before.std)


def with_even_channels(model: FloatModel) -> FloatModel:
    """The same function, with no channel of the input too faint for the bytes that all share."""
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
