"""Fits the scaling of inputs and targets, and the range of readings that a board accepts."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..data import Dataset, spread
from ..data.pixels import are_bytes, are_pixels
from ..data.shaping import readings_in, shape_of
from ..model.description import Task
from ..model.float_model import Floats, Scaling

# Room for drift on either side, in training ranges. A classifier's first layer is narrow and
# shares 7 bits over the whole range, and its answer seldom changes far out; the others have 16.
_HEADROOM: dict[Task, float] = {"classify": 0.25, "regress": 2.0, "anomaly": 4.0}
_WIDEST_RANGE = 100  # in scaled units; a network learns badly from larger inputs
# A convolution reads bytes in any task, and all its channels share their 256 steps.
_HEADROOM_IN_BYTES, _WIDEST_IN_BYTES = 0.1, 16
_LARGEST_FLOAT = float(np.finfo(np.float32).max)


@dataclass
class InputScaling:
    stored: Scaling
    """What the model carries."""
    centred: Scaling
    """What training uses. For pixels the difference is folded into the first layer afterwards."""
    low: Floats
    high: Floats
    constant: NDArray[np.bool_]
    """The inputs that never changed, of which nothing can be learned."""
    background: float = 0.0
    """What a convolution pads with, in centred units."""
    step: float = 0.0
    """What a board rounds the inputs to, in centred units, if that is coarse enough to matter."""

    def scaled(self, x: NDArray[Any]) -> Floats:
        """Return raw rows as the stored model's first operation sees them."""
        low, high = self.low.astype(np.float32), self.high.astype(np.float32)
        return scale_in_place(x.astype(np.float32).clip(low, high), self.stored)


def scale_in_place(x: Floats, scaling: Scaling) -> Floats:
    x -= scaling.mean.astype(np.float32)
    x /= scaling.std.astype(np.float32)
    return x


def unscaled(width: int) -> Scaling:
    return Scaling(np.zeros(width), np.ones(width))


def raw_inputs(width: int) -> InputScaling:
    limit = np.full(width, np.inf)
    return InputScaling(unscaled(width), unscaled(width), -limit, limit, np.zeros(width, bool))


class _Column(NamedTuple):
    mean: float
    std: float
    low: float
    high: float


def fit_inputs(
    training: Dataset, whole: Dataset, *, saturate: bool, convolved: bool = False
) -> InputScaling:
    """One scaling for pixels, else one a column, or one a channel of a window or an image.

    The range covers every reading of `whole`; with `saturate`, only the usual ones.
    """
    window, x = readings_in(training.description), training.x
    headroom = _HEADROOM_IN_BYTES if convolved else _HEADROOM[training.description.task]
    is_pixels = are_pixels(whole)
    if is_pixels and convolved and (shape := shape_of(training)):
        return _fit_image(x.reshape(-1, *shape), whole.x, headroom)
    readings = _readings(training)
    constant = np.tile(readings.min(axis=0) == readings.max(axis=0), window)
    if is_pixels:
        return _fit_pixels(x, whole.x, headroom, constant)
    mean, std, low, high = np.transpose([_usual(channel) for channel in readings.T])
    if not saturate:
        if training.y is None:  # common far readings, badly rebuilt, would lift the threshold
            are_common = ((readings < low) | (readings > high)).mean(axis=0) > spread.RARE
            std = np.where(are_common, np.maximum(std, readings.std(axis=0, dtype=float)), std)
        low = np.minimum(low, _readings(whole).min(axis=0))
        high = np.maximum(high, _readings(whole).max(axis=0))
        std = np.maximum(std, (high - low) / (_WIDEST_IN_BYTES if convolved else _WIDEST_RANGE))
    room = headroom * (high - low)
    scaling = Scaling(np.tile(mean, window), np.tile(std, window))
    ends = np.tile([low - room, high + room], window).clip(-_LARGEST_FLOAT, _LARGEST_FLOAT)
    step = float(np.ptp((ends - scaling.mean) / scaling.std)) / 255 if convolved else 0.0
    return InputScaling(scaling, scaling, ends[0], ends[1], constant, step=step)


def fit_outputs(y: Floats) -> Scaling:
    """By each column's usual values, so that Huber's loss limits the pull of the others."""
    mean, std, _, _ = np.transpose([_usual(column) for column in y.T])
    return Scaling(mean, std)


def _readings(data: Dataset) -> NDArray[Any]:
    """A row for each sample, or for each of its readings or pixels."""
    return data.x.reshape(len(data) * readings_in(data.description), -1)


def _usual(column: NDArray[Any]) -> _Column:
    """The figures of the values that are not far out."""
    values = column.astype(np.float64)
    bottom, top = spread.middle(values)
    if bottom == top:
        std = (abs(top) or 1) / 100  # so that any real change counts as an anomaly
        return _Column(top, std, top - 3 * std, top + 3 * std)
    low, high = spread.widened((bottom, top), spread.USUAL)
    usual = values[(values >= low) & (values <= high)]
    # Rounded as the samples are, so that a large offset cancels exactly.
    mean = float(np.float32(usual.mean()))
    return _Column(mean, max(usual.std(), (top - bottom) / 8), usual.min(), usual.max())


def _fit_pixels(
    x: NDArray[Any], whole: NDArray[Any], headroom: float, constant: NDArray[np.bool_]
) -> InputScaling:
    """Zero stays zero, which a board skips; bytes keep the range that it reads directly."""
    sample, peak = _some(x), float(whole.max()) or 255
    full, high = (255, 255) if are_bytes(whole) else (peak, peak * (1 + headroom))
    ones = np.ones(x.shape[1])
    mean = np.where(constant, x[0], sample.mean(axis=0)).astype(np.float64)
    std = float(np.sqrt(sample.var(axis=0).mean())) or full
    stored, centred = Scaling(0 * ones, full * ones), Scaling(mean, std * ones)
    return InputScaling(stored, centred, 0 * ones, high * ones, constant)


def _fit_image(images: NDArray[Any], whole: NDArray[Any], headroom: float) -> InputScaling:
    """As `_fit_pixels`, with one mean for all, as a filter must see the same in every place.

    Padding continues the usual edge, so that a black background stays zeros.
    """
    sample, peak, ones = _some(images), float(whole.max()), np.ones(images[0].size)
    is_bytes = whole.dtype == np.uint8 or are_bytes(whole)
    full, high = (255, 255) if is_bytes else (peak, peak * (1 + headroom))
    mean, std = float(sample.mean()), float(sample.std()) or full
    edges = np.concatenate([sample[:, [0, -1]], sample[:, :, [0, -1]]], axis=None)
    background = (float(np.quantile(edges, 0.5, method="lower")) - mean) / std
    stored, centred = Scaling(0 * ones, full * ones), Scaling(mean * ones, std * ones)
    return InputScaling(stored, centred, 0 * ones, high * ones, ones == 0, background)


def _some(x: NDArray[Any]) -> Floats:
    return x[:: 1 + x.size // 2**21].astype(np.float32)
