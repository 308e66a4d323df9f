"""What each class looks like to the last layer. docs/developers/format.md has the layout."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from umlp.format.sections import (
    COUNT_SIZE,
    FLOOR_SIZE,
    MOST_COUNT,
    RARITY_SHIFT,
    RATIO_FRACTION,
    reciprocal,
)

from ..ops.shared.byte_operation import bytes_of
from ..ops.shared.operation import Requantization
from ..ops.shared.reference import Integers

_BORROWED_SAMPLES = 4  # a class's deviations count the usual ones for this many of its own samples
_LEAST_FLOOR = 2  # what a board's rounding adds to a class that it is taught
_MOST_HALVINGS = 7  # so that even the rarest class is still rehearsed


class Statistics(NamedTuple):
    """Each class's statistics, in the bytes of the tensor that the last layer reads."""

    floor: int
    """What is added to each deviation, so that a steady value cannot decide a score."""
    counts: Integers
    means: Integers
    deviations: Integers
    """The mean absolute deviations, in half bytes."""
    rarities: Integers
    """1 for the commonest class, one more for each halving of a share, and 0 if it is unknown."""

    @classmethod
    def of(cls, samples: Integers, classes: NDArray[np.intp]) -> "Statistics":
        """Measure the samples' statistics. Each class from 0 up must have a sample."""
        counts = np.bincount(classes)
        groups = np.split(samples[np.argsort(classes)], np.cumsum(counts)[:-1])
        means = np.array([group.mean(axis=0) for group in groups])
        totals = np.array([2 * np.abs(group - group.mean(axis=0)).sum(axis=0) for group in groups])
        freedom = counts[:, None] - 1
        usual = totals.sum(axis=0) / max(freedom.sum(), 1)
        deviations = (totals + _BORROWED_SAMPLES * usual) / (freedom + _BORROWED_SAMPLES)
        floor = int(np.clip(round(deviations.mean()), _LEAST_FLOOR, 255))
        capped, unknown = counts.clip(max=MOST_COUNT), np.zeros_like(counts)
        return cls(floor, capped, _rounded(means), _rounded(deviations), unknown)

    def with_shares(self, shares: NDArray[np.float64]) -> "Statistics":
        halvings = np.log2(shares.max() / shares).clip(max=_MOST_HALVINGS)
        return self._replace(rarities=1 + _rounded(halvings))

    @classmethod
    def unpack(cls, stored: bytes, width: int) -> "Statistics":
        rows = np.frombuffer(stored, np.uint8, offset=FLOOR_SIZE).astype(np.int64)
        rows = rows.reshape(-1, COUNT_SIZE + 2 * width)
        means, deviations = np.hsplit(rows[:, COUNT_SIZE:], 2)
        counts, rarities = rows[:, 0] & MOST_COUNT, rows[:, 0] >> RARITY_SHIFT
        return cls(stored[0], counts, means, deviations, rarities)

    def pack(self) -> bytes:
        first_bytes = self.counts | (self.rarities << RARITY_SHIFT)
        rows = np.column_stack([first_bytes, self.means, self.deviations])
        return bytes([self.floor]) + rows.astype(np.uint8).tobytes()

    def scores(self, samples: Integers, classes: NDArray[np.intp]) -> NDArray[np.float64]:
        """Return how far each sample lies from the class given for it."""
        reciprocals = np.array([reciprocal(deviation, self.floor) for deviation in range(256)])
        half_bytes = 2 * np.abs(samples - self.means[classes])
        ratios = (half_bytes * reciprocals[self.deviations[classes]]) >> (16 - RATIO_FRACTION)
        return np.asarray((ratios**2).mean(axis=1) / 4**RATIO_FRACTION)


def stored_size(classes: int, width: int) -> int:
    return FLOOR_SIZE + classes * (COUNT_SIZE + 2 * width)


def as_bytes(values: Integers, requantization: Requantization) -> Integers:
    return bytes_of(values, requantization).astype(np.int64)


def _rounded(numbers: NDArray[np.float64]) -> Integers:
    return np.asarray(np.rint(numbers).clip(0, 255).astype(np.int64))
