"""What each class looks like to the last layer. umlp.model.statistics has the layout."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from umlp.model.statistics import (
    COUNT_SIZE,
    FLOOR_SIZE,
    MOST_COUNT,
    RATIO_FRACTION,
    reciprocal,
)

from .operation import Narrowing
from .reference import Integers

_BORROWED_SAMPLES = 4  # a class's deviations count the usual ones for this many of its own samples
_LEAST_FLOOR = 2  # what a board's rounding adds to a class that it is taught


class Statistics(NamedTuple):
    """In the bytes of the tensor that the last layer reads, with a row for each class."""

    floor: int
    """Added to each deviation, so that a value which seldom varies cannot decide a score."""
    counts: Integers
    means: Integers
    deviations: Integers
    """Mean absolute ones, in half bytes."""

    @classmethod
    def of(cls, samples: Integers, classes: NDArray[np.intp]) -> "Statistics":
        """Each class from 0 up must have a sample."""
        counts = np.bincount(classes)
        groups = np.split(samples[np.argsort(classes)], np.cumsum(counts)[:-1])
        means = np.array([group.mean(axis=0) for group in groups])
        totals = np.array([2 * np.abs(group - group.mean(axis=0)).sum(axis=0) for group in groups])
        freedom = counts[:, None] - 1
        usual = totals.sum(axis=0) / max(freedom.sum(), 1)
        deviations = (totals + _BORROWED_SAMPLES * usual) / (freedom + _BORROWED_SAMPLES)
        floor = int(np.clip(round(deviations.mean()), _LEAST_FLOOR, 255))
        return cls(floor, counts.clip(max=MOST_COUNT), _rounded(means), _rounded(deviations))

    @classmethod
    def unpack(cls, stored: bytes, width: int) -> "Statistics":
        rows = np.frombuffer(stored, np.uint8, offset=FLOOR_SIZE).astype(np.int64)
        rows = rows.reshape(-1, COUNT_SIZE + 2 * width)
        return cls(stored[0], rows[:, 0], *np.hsplit(rows[:, COUNT_SIZE:], 2))

    def pack(self) -> bytes:
        rows = np.column_stack([self.counts, self.means, self.deviations])
        return bytes([self.floor]) + rows.astype(np.uint8).tobytes()

    def scores(self, samples: Integers, classes: NDArray[np.intp]) -> NDArray[np.float64]:
        """How far each sample lies from the class given for it."""
        reciprocals = np.array([reciprocal(deviation, self.floor) for deviation in range(256)])
        half_bytes = 2 * np.abs(samples - self.means[classes])
        ratios = (half_bytes * reciprocals[self.deviations[classes]]) >> (16 - RATIO_FRACTION)
        return np.asarray((ratios**2).mean(axis=1) / 4**RATIO_FRACTION)


def stored_size(classes: int, width: int) -> int:
    return FLOOR_SIZE + classes * (COUNT_SIZE + 2 * width)


def as_bytes(values: Integers, narrowing: Narrowing) -> Integers:
    return np.asarray(((values * narrowing.multiplier + narrowing.offset) >> 15).clip(0, 255))


def _rounded(numbers: NDArray[np.float64]) -> Integers:
    return np.asarray(np.rint(numbers).clip(0, 255).astype(np.int64))
