"""Fits the scaling of inputs and targets, and the range of readings that a board accepts."""

import math
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..data import Dataset
from ..description import Task
from ..network import Floats, Scaling
from .columns import Evidence, fit_input, fit_normal, fit_target

# Room for drift on either side, in training ranges. A classifier's first layer is narrow and
# shares 7 bits over the whole range, and its answer seldom changes far out; the others have 16.
_HEADROOM: dict[Task, float] = {"classify": 0.25, "regress": 2.0, "anomaly": 4.0}
_PIXELS_FROM = 64  # columns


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


def unscaled(width: int) -> Scaling:
    return Scaling(np.zeros(width), np.ones(width))


def raw_inputs(width: int) -> InputScaling:
    limit = np.full(width, np.inf)
    return InputScaling(unscaled(width), unscaled(width), -limit, limit, np.zeros(width, bool))


def fit_inputs(data: Dataset, targets: Floats | None) -> InputScaling:
    """One scaling for pixels, else one a column, or one a channel of a window."""
    window = data.description.window or 1
    readings = data.x.reshape(len(data) * window, -1)
    least, most = readings.min(axis=0), readings.max(axis=0)
    headroom = _HEADROOM[data.description.task]
    constant = np.tile(least == most, window)
    if "image" in data.description.reading or _are_pixels(readings, least, most):
        return _fit_pixels(data.x, float(most.max()) or 255, headroom, constant)
    fit = fit_normal if targets is None else partial(fit_input, targets=Evidence(targets))
    columns = [fit(channel.reshape(-1, window)) for channel in readings.T]
    mean, std, low, high = np.tile(np.transpose(columns), window)
    room = headroom * (high - low)
    scaling = Scaling(mean, std)
    return InputScaling(scaling, scaling, low - room, high + room, constant)


def fit_outputs(x: NDArray[Any], y: Floats) -> Scaling:
    evidence = Evidence(x)
    mean, std, _, _ = np.transpose([fit_target(column, evidence) for column in y.T])
    return Scaling(mean, std)


def _are_pixels(x: NDArray[Any], least: NDArray[Any], most: NDArray[Any]) -> bool:
    """Whether there are many columns that count up from zero on one scale."""
    if x.shape[1] < _PIXELS_FROM or least.min() != 0 or most.max() == 0:
        return False
    is_square = math.sqrt(x.shape[1]).is_integer()
    if is_square and x.dtype == np.uint8:
        return True
    # An image's border may be faint, but unlike a table's flag it is then nearly always zero.
    faint = most - least < most.max() / 8
    busy = (x[:, faint] != least[faint]).mean(axis=0) > (0.05 if is_square else 0)
    return bool(faint.mean() < 0.75 and not busy.any())


def _fit_pixels(
    x: NDArray[Any], peak: float, headroom: float, constant: NDArray[np.bool_]
) -> InputScaling:
    """Zero stays zero, which a board skips; bytes keep the range that it reads directly."""
    sample = x[:: 1 + x.size // 2**21].astype(np.float32)
    is_bytes = 64 <= peak <= 255 and not (sample - sample.round()).any()
    full, high = (255, 255) if is_bytes else (peak, peak * (1 + headroom))
    ones = np.ones(x.shape[1])
    mean = np.where(constant, x[0], sample.mean(axis=0)).astype(np.float64)
    std = float(np.sqrt(sample.var(axis=0).mean())) or full
    stored, centred = Scaling(0 * ones, full * ones), Scaling(mean, std * ones)
    return InputScaling(stored, centred, 0 * ones, high * ones, constant)
