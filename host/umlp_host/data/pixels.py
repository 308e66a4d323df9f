"""Tells pixels from other readings, also in tables and arrays, which do not say what they hold."""

import math

import numpy as np

from .dataset import Array, Dataset
from .shaping import readings_in, shape_of

FEWEST_PIXELS = 64
"""Fewer values than this are not taken for an image."""


def are_pixels(data: Dataset) -> bool:
    """Whether the samples are images: by their files, their shape or their values."""
    if data.description.kind == "pixels":
        return True
    if (shape := shape_of(data)) and shape[0] > 1:
        return data.x.dtype == np.uint8 or are_bytes(data.x) or _count_up_alike(data.x)
    return _count_up_alike(data.x.reshape(len(data) * readings_in(data.description), -1))


def are_bytes(x: Array, least_peak: int = 64) -> bool:
    """Whether the values are whole, lie from 0 to 255, and reach at least `least_peak`."""
    some = x[:: 1 + x.size // 2**21]
    return bool(x.min() >= 0 and least_peak <= x.max() <= 255 and not (some % 1).any())


def _count_up_alike(x: Array) -> bool:
    """Whether there are many columns that count up from zero on one scale."""
    if x.shape[1] < FEWEST_PIXELS:
        return False
    least, most = x.min(axis=0), x.max(axis=0)
    if least.min() != 0 or most.max() == 0:
        return False
    is_square = math.sqrt(x.shape[1]).is_integer()
    if is_square and x.dtype == np.uint8:
        return True
    # An image's border may be faint, but unlike a table's flag it is then nearly always zero.
    faint = most - least < most.max() / 8
    busy = (x[:, faint] != least[faint]).mean(axis=0) > (0.05 if is_square else 0)
    return bool(faint.mean() < 0.75 and not busy.any())
