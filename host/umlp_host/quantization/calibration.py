"""The ranges that values take, judged from sample rows."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..network import FloatModel, Floats

Range = tuple[float, float]

_MOST_VALUES = 1 << 23
_INPUT_HEADROOM = 0.25  # of the calibrated range, on each side
_WILD = 32  # times the spread of 98% of an input's readings


def widest(model: FloatModel) -> int:
    return int(max(max(layer.weights.shape) for layer in model.layers))


def sample(count: int, width: int, most: int = 4096) -> NDArray[np.intp]:
    """The indices of as many rows as are worth the time, the same on every call."""
    wanted = min(count, most, _MOST_VALUES // width)
    return np.sort(np.random.default_rng(0).choice(count, wanted, replace=False))


def extent(values: NDArray[Any], stray: float) -> Range:
    """The lowest and highest value, at most `stray` times the usual spread beyond the usual."""
    lows, highs = values.min(axis=1).astype(float), values.max(axis=1).astype(float)
    low, high = np.quantile(lows, 0.01, method="higher"), np.quantile(highs, 0.99, method="lower")
    reach = (high - low) * stray if high > low else np.inf
    return float(max(lows.min(), low - reach)), float(min(highs.max(), high + reach))


def fraction_for(peak: float) -> int:
    """The most fraction bits with which 16 bits hold `peak`."""
    return min(15 - math.frexp(peak * 32768 / 32767 or 1)[1], 32)


def input_limits(model: FloatModel, x: NDArray[Any]) -> tuple[Floats, Floats]:
    """Where each raw input saturates: the model's own limits, or else the data's with headroom."""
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
    inputs = x.shape[1]
    columns = x.reshape(-1, inputs // (model.description.window or 1))
    low, high = _column_extents(columns)
    full = (high - low) * 2 >= high.max() - low.min()
    pixels = len(low) >= 64 and np.ptp(model.inputs.std) == 0 and full.mean() >= 0.25
    if pixels or full.all():  # then one map will do, and it covers pixels that were never lit
        low, high = low.min(keepdims=True), high.max(keepdims=True)
        if low[0] >= 0 and 128 <= high[0] <= 255 and (x % 1 == 0).all():
            return np.zeros(inputs), np.full(inputs, 255.0)
    # An input that never varied may yet do so, probably as the others do.
    spans = high - low
    usual = np.median(spans[spans > 0]) if spans.any() else 1.0
    margin = np.where(spans > 0, spans * _INPUT_HEADROOM, np.where(low == 0, usual, abs(low)))
    low = np.where(low == 0, 0, low - margin)
    return np.resize(low, inputs), np.resize(high + margin, inputs)


def _column_extents(columns: NDArray[Any]) -> tuple[Floats, Floats]:
    low, high = columns.min(axis=0).astype(float), columns.max(axis=0).astype(float)
    some = np.sort(columns[sample(*columns.shape)].astype(float), axis=0)
    tail = -(-len(some) // 100) if len(some) > 20 else 0
    usual_low, usual_high = some[tail], some[-1 - tail]
    # A column that is mostly still has its signal in the tail, so nothing in it is wild.
    spread = np.where(usual_high > usual_low, usual_high - usual_low, np.inf)
    return (
        np.where(low < usual_low - spread * _WILD, usual_low - spread, low),
        np.where(high > usual_high + spread * _WILD, usual_high + spread, high),
    )
