"""Tells how a sample's values lie: as a row, a series or an image, and whether they are pixels."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from operator import mul
from typing import cast

import numpy as np

from ..errors import UmlpError
from ..model.description import Description
from .dataset import Array, Dataset

Shape = tuple[int, int, int]
"""Height, width and channels. A series has one row."""

_MOST_SERIES_CHANNELS = 16
_RGB, _RGBA = 3, 4
FEWEST_PIXELS = 64
"""Fewer values than this are not taken for an image."""


def shaped(data: Dataset, declared: Sequence[int] = ()) -> Dataset:
    """Return the data with a shape in its description. A series also becomes a window."""
    about, inputs = data.description, data.x.shape[1]
    if declared and (about.window or about.format.image):
        raise UmlpError("images, audio and windows have their own shape: leave out --shape")
    if declared and math.prod(declared) != inputs:
        raise UmlpError(
            f"--shape {shape_text(declared)} has {math.prod(declared):,} values,"
            f" and a sample has {inputs:,}"
        )
    if not declared and (about.format.shape or (about.window and not data.sample_shape)):
        return data
    if about.window:
        height, width, channels = 1, about.window, inputs // about.window
    elif len(declared) == 3:
        height, width, channels = declared
    elif about.format.image:
        width, height, channels = about.format.image
    else:
        height, width, channels = _meant(declared or data.sample_shape, inputs)
    about = about.with_format(shape=(height, width, channels))
    # Later tables must be read as this one was, a row for each sample.
    if height == 1 and not (about.format.columns or about.format.image or about.features):
        about = replace(about, window=width)
    return replace(data, description=about)


def shape_of(data: Dataset) -> Shape | None:
    """Return a sample's shape; None if it is a plain row, or has not been `shaped`."""
    about = data.description
    if about.window:
        return 1, about.window, data.x.shape[1] // about.window
    return cast(Shape, about.format.shape) or None


def readings_in(about: Description) -> int:
    """Count how often a sample holds each channel: once for each reading or pixel."""
    return about.window or math.prod(about.format.shape[:-1])


def _meant(shape: Sequence[int], inputs: int) -> Shape:
    """Return what a sample of an array with that shape is."""
    match [side for side in shape if side != 1]:
        case [readings]:
            return 1, readings, 1
        case [rows, columns]:
            if columns <= _MOST_SERIES_CHANNELS and rows > 2 * columns:  # too thin for an image
                return 1, rows, columns
            return rows, columns, 1
        case [height, width, channels] if height == _RGB and channels > _RGBA:
            raise UmlpError(
                f"samples of {shape_text(shape)} seem to have their channels first: save"
                f" x.transpose(0, 2, 3, 1), or give --shape {shape_text(shape)} if they come last"
            )
        case [height, width, channels]:
            return height, width, channels
        case []:
            side = math.isqrt(inputs)
            example = f"{side}x{side}" if side * side == inputs else "ROWSxCOLUMNS"
            raise UmlpError(
                "convolutions need images or windows, and these samples are plain rows."
                " If the rows are consecutive readings, give --window. If each is a whole image or"
                f" series, give --shape {example}, or reshape x. Otherwise leave out --conv"
            )
    raise UmlpError(
        f"a sample is {shape_text(shape)}, and convolutions take height, width and channels:"
        " reshape x, or give --shape"
    )


def same_order(first: Sequence[int], second: Sequence[int]) -> bool:
    """Tell whether one shape is the other with neighbouring sides merged, as 64x3 is 8x8x3."""
    cuts, other_cuts = ({1, *accumulate(shape, mul)} for shape in (first, second))
    return cuts <= other_cuts or other_cuts <= cuts


def shape_text(shape: Sequence[int]) -> str:
    return "x".join(map(str, shape))


def check_order(what: str, shape: Sequence[int], taken: Sequence[int]) -> None:
    if taken and not same_order(shape, taken):
        raise UmlpError(
            f"{what} has {shape_text(shape)} values, but the model takes "
            f"{shape_text(taken)}: transpose the data, "
            "or if the model was imported, import it again with another --layout"
        )


def are_pixels(data: Dataset) -> bool:
    """Tell whether the samples are images: by their files, their shape or their values."""
    if data.description.kind == "pixels":
        return True
    if (shape := shape_of(data)) and shape[0] > 1:
        return data.x.dtype == np.uint8 or are_bytes(data.x) or _count_up_alike(data.x)
    return _count_up_alike(data.x.reshape(len(data) * readings_in(data.description), -1))


def are_bytes(x: Array, least_peak: int = 64) -> bool:
    """Tell whether the values are whole, lie from 0 to 255, and reach at least `least_peak`."""
    some = x[:: 1 + x.size // 2**21]
    return bool(x.min() >= 0 and least_peak <= x.max() <= 255 and not (some % 1).any())


def _count_up_alike(x: Array) -> bool:
    """Tell whether there are many columns that count up from zero on one scale."""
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
