"""Statistics over time of each band of a log-mel spectrogram: a row of bands for each statistic."""

from dataclasses import dataclass

import numpy as np

from umlp.kernels.source.summary import DROPPED_BITS, LEAST_VARIANCE

from . import mel
from .shared.bands import LOG_FRACTION, logarithm, rounded_mean
from .shared.operation import Floats, Request
from .shared.reference import Integers

STATISTICS = ("mean", "log deviation", "rise", "mean change")
"""Rise is from a band's mean to its peak, and a change is from one frame to the next."""

_HALF_STEP = 1 << (DROPPED_BITS - 1)


@dataclass
class Float(mel.Float):
    kind = "summary"

    @property
    def output_rows(self) -> int:
        return len(STATISTICS)

    def rows_of(self, logs: Floats) -> Floats:
        mean, least = logs.mean(axis=1), LEAST_VARIANCE * 4.0 ** (DROPPED_BITS - LOG_FRACTION)
        deviation = np.log(logs.var(axis=1) + least) / 2
        change = np.abs(np.diff(logs, axis=1)).sum(axis=1) / max(self.frames - 1, 1)
        return np.stack([mean, deviation, logs.max(axis=1) - mean, change], axis=1)

    def quantized(self, request: Request) -> "Integer":
        return Integer(**vars(super().quantized(request)))


@dataclass
class Integer(mel.Integer):
    kind = "summary"
    floats = Float

    def rows_of(self, logs: Integers) -> Integers:
        levels, frames = logs >> DROPPED_BITS, logs.shape[1]
        mean = rounded_mean(levels << DROPPED_BITS, axis=1)
        centres = (mean[:, None] + _HALF_STEP) >> DROPPED_BITS
        squares = (np.square(levels - centres) + LEAST_VARIANCE).sum(axis=1)
        deviation = (logarithm(squares) - logarithm(np.array(frames), 2 * DROPPED_BITS)) >> 1
        rise = (levels.max(axis=1) << DROPPED_BITS) - mean
        changes = np.abs(np.diff(levels, axis=1)) if frames > 1 else 0 * levels
        change = rounded_mean(changes << DROPPED_BITS, axis=1)
        return np.stack([mean + _HALF_STEP, deviation, rise, change], axis=1).clip(max=32767)
