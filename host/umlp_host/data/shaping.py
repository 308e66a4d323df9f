"""How a sample's values lie as an image or a series, which is what convolutions slide over."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from ..errors import UmlpError
from ..model.description import Description
from .dataset import Dataset
from .shapes import shape_text

Shape = tuple[int, int, int]
"""Height, width and channels. A series has one row."""

_MOST_SERIES_CHANNELS = 16
_RGB, _RGBA = 3, 4


def shaped(data: Dataset, declared: Sequence[int] = ()) -> Dataset:
    """With a shape in its description. A series in an array also becomes a window."""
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
    """None if it is a plain row, or has not been `shaped`."""
    about = data.description
    if about.window:
        return 1, about.window, data.x.shape[1] // about.window
    return cast(Shape, about.format.shape) or None


def readings_in(about: Description) -> int:
    """How many times a sample holds each channel: once for each reading or pixel."""
    return about.window or math.prod(about.format.shape[:-1])


def _meant(shape: Sequence[int], inputs: int) -> Shape:
    """What a sample of an array with that shape is."""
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
