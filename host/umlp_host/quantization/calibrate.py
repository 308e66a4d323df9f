"""The ranges that values take, judged from sample rows."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..data.shapes import FEWEST_PIXELS, are_bytes
from ..model import graph
from ..model.float_model import FloatModel, Floats
from ..ops.pool import Pool
from ..ops.shared.operation import FloatOperation, Requantization

Range = tuple[float, float]

_MOST_VALUES = 1 << 23
_MOST_PRODUCTS = 1 << 31
_STRETCHES = 8
_INPUT_HEADROOM = 0.25  # of the calibrated range, on each side
_BRIGHT = 128  # bytes that reach this lose at most a bit to the range 0..255


def rows_to_run(model: FloatModel, count: int, most: int) -> NDArray[np.intp]:
    """Return a `sample` to run `model` on again and again: a smaller one for a large model."""
    affordable = _MOST_PRODUCTS // max(sum(layer.sizes.multiply_adds for layer in model.layers), 1)
    rows = sample(count, graph.widest(model.layers), min(max(affordable, 2000), most))
    if graph.has_state(model.layers):  # as many, in a few stretches of consecutive steps
        steps = np.arange(len(rows))
        return steps + steps * _STRETCHES // len(rows) * (count - len(rows)) // (_STRETCHES - 1)
    return rows


def sample(count: int, width: int, most: int = 4096) -> NDArray[np.intp]:
    """Return the indices of as many rows as are worth the time, the same on every call."""
    wanted = min(count, most, _MOST_VALUES // width)
    return np.sort(np.random.default_rng(0).choice(count, wanted, replace=False))


def calibration_rows(model: FloatModel, x: NDArray[Any], most: int) -> NDArray[np.intp]:
    """Return `rows_to_run`, and the rows with an input's lowest or highest value, however rare."""
    rows = rows_to_run(model, len(x), most)
    if graph.has_state(model.layers):
        return rows
    if len(rows) == len(x) or x.dtype == np.uint8:  # no byte lies far from the others
        return rows
    return np.union1d(rows, [x.argmin(axis=0), x.argmax(axis=0)])


def extent(values: NDArray[Any]) -> Range:
    """Return the lowest and highest value."""
    return float(values.min()), float(values.max())


def with_fills(layers: Sequence[FloatOperation], tensor: int, low: float, high: float) -> Range:
    """Widen a tensor's range to hold what it is padded with. A max pool keeps its bytes."""
    for index in graph.readers(layers, tensor):
        layer = layers[index]
        ends = [low, high, *layer.fills]
        if layer.keeps_scale:
            ends += with_fills(layers, index + 1, low, high)
        elif isinstance(layer, Pool) and layer.is_max:
            pooled = with_fills(layers, index + 1, *(end * layer.gain + layer.bias for end in ends))
            ends += [(end - layer.bias) / layer.gain for end in pooled]
        low, high = min(ends), max(ends)
    return low, high


def uncertainty(rows: int) -> float:
    """Return how far new values may lie beyond those of so few rows, as a share of the range."""
    return min(2 / math.sqrt(rows), 1)


def fraction_for(peak: float) -> int:
    """Return the most fraction bits with which 16 bits hold `peak`."""
    return min(15 - math.frexp(peak * 32768 / 32767 or 1)[1], 32)


def requantization(low: float, high: float, bits: int) -> Requantization:
    """Return what rounds low..high to unsigned numbers of 7 or 8 bits, with zero on a step."""
    one, most = 1 << (23 - bits), (128 << bits) - 1
    multiplier = int(np.clip((2**bits - 1) * one // max(high - low, 1), 1, 32767))
    zero_point = int(np.clip(round(-low * multiplier / one), -most, most))
    return Requantization(multiplier, zero_point * one + one // 2)


def input_limits(model: FloatModel, x: NDArray[Any]) -> tuple[Floats, Floats]:
    """Return where each raw input saturates: at the model's limits, or beyond the data's."""
    low, high = model.low.astype(float), model.high.astype(float)
    if not (np.isfinite(low).all() and np.isfinite(high).all()):
        seen_low, seen_high = _limits_of(model, x)
        low, high = (
            np.where(np.isfinite(low), low, np.minimum(seen_low, high)),
            np.where(np.isfinite(high), high, np.maximum(seen_high, low)),
        )
    if np.abs([low, high - 255]).max() < 0.51:  # bytes, but for a quantized source's rounding
        return np.zeros_like(low), np.full_like(high, 255)
    return low, high


def _limits_of(model: FloatModel, x: NDArray[Any]) -> tuple[Floats, Floats]:
    inputs, window = x.shape[1], model.description.window or model.layers[0].sizes.readings
    if graph.is_read_as_bytes(model.layers, 0):
        return _limits_of_image(model, x)
    readings = x.reshape(len(x) * window, -1)
    low, high = readings.min(axis=0).astype(float), readings.max(axis=0).astype(float)
    first = graph.input_absorber(model.layers)
    sensitivity = (first.sensitivity() if first else 1.0) / model.inputs.std
    sensitivity = sensitivity.reshape(window, -1).max(axis=0)  # of a raw unit, on the first layer
    # One range for all saves maps and covers pixels that were never lit, if it adds little noise.
    is_image = len(low) >= FEWEST_PIXELS
    noise = np.linalg.norm(sensitivity * (high - low))
    shared_noise = np.linalg.norm(sensitivity * (high.max() - low.min()))
    if shared_noise <= noise * (8 if is_image else 2):
        low, high, sensitivity = low.min(keepdims=True), high.max(keepdims=True), sensitivity[:1]
        if is_image and are_bytes(x, _BRIGHT):
            return np.zeros(inputs), np.full(inputs, 255.0)
    headroom = max(_INPUT_HEADROOM, uncertainty(len(x) * window))
    margin = np.where(high > low, (high - low) * headroom, _still_margin(low, high, sensitivity))
    return np.resize(np.where(low == 0, 0, low - margin), inputs), np.resize(high + margin, inputs)


def _limits_of_image(model: FloatModel, x: NDArray[Any]) -> tuple[Floats, Floats]:
    """Return one range for each channel, since a filter may find its pattern anywhere."""
    inputs, (height, _, channels) = x.shape[1], graph.shapes(model.layers)[0]
    low = x.min(axis=0).reshape(-1, channels).min(axis=0).astype(float)
    high = x.max(axis=0).reshape(-1, channels).max(axis=0).astype(float)
    peak = high.max() if height > 1 else high.min()  # a series' channels each have their own unit
    if peak >= _BRIGHT and are_bytes(x):
        return np.zeros(inputs), np.full(inputs, 255.0)
    margin = (high - low) * max(_INPUT_HEADROOM, uncertainty(x.size // channels))
    return np.resize(np.where(low == 0, 0, low - margin), inputs), np.resize(high + margin, inputs)


def _still_margin(low: Floats, high: Floats, sensitivity: Floats) -> Floats:
    """Return the margin of an input that never varied, which must not drown those that did."""
    spans = high - low
    margin = np.where(low == 0, spans.max() or 1.0, np.abs(low))
    if (strongest := (sensitivity * spans).max()) > 0:
        margin = margin / np.maximum(margin * sensitivity / strongest, 1)
    return np.where(margin > np.abs(low) / 4096, margin, 0)
