"""Reads images."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ..errors import UmlpError
from ..extras import require
from ..model.description import DataFormat
from .dataset import LARGEST_IMAGE, Array
from .labels import refuse
from .sources import check_size

if TYPE_CHECKING:
    from PIL.Image import Image


class _Unreadable(UmlpError):
    """A fault of one file, after which the others are still tried."""


def read_images(
    files: list[Path], resize: tuple[int, int] | None, inputs: int | None
) -> tuple[Array, DataFormat]:
    """Pixels, and what to remember of them.

    Pixels are grey if that gives a model its `inputs`, or with no model, if no image has colour.
    """
    x: Array = np.empty(0, np.uint8)
    faults = []
    for at, file in enumerate(files):
        try:
            pixels = _pixels(file, resize)
        except _Unreadable as error:
            faults.append(str(error))
            continue
        if not len(x):
            first, (height, width, _) = file, pixels.shape
            if pixels.size > LARGEST_IMAGE:
                raise UmlpError(
                    f"{file} is {width}x{height}, too large: give --resize, such as 28x28"
                )
            check_size(file.parent, len(files) * pixels.size)
            x = np.empty((len(files), *pixels.shape), np.uint8)
        if pixels.shape != x.shape[1:]:
            raise UmlpError(
                f"{file} is {pixels.shape[1]}x{len(pixels)} but {first} is {width}x{height}:"
                " give --resize WIDTHxHEIGHT"
            )
        x[at] = pixels
    refuse(faults)
    if inputs == width * height or (inputs is None and (x[..., :2] == x[..., 1:]).all()):
        x = np.array([_grey(pixels) for pixels in x])[..., None]
    return x, DataFormat(image=(width, height, x.shape[3]), resize=bool(resize))


def _pixels(path: Path, size: tuple[int, int] | None) -> Array:
    """Upright, on white where it is transparent, in RGB."""
    pillow = require("PIL.Image", "images", "reading images")
    operations = require("PIL.ImageOps", "images", "reading images")
    try:
        with pillow.open(path) as stored:
            image: Image = operations.exif_transpose(stored)
    except (OSError, SyntaxError, ValueError, pillow.DecompressionBombError) as error:
        raise _Unreadable(f"{path}: not a readable image ({error}): remove it") from error
    if image.mode == "F" or (image.mode == "I" and (np.asarray(image) >> 16).any()):
        raise _Unreadable(f"{path} has 32-bit pixels: save the images as arrays, in a .npz file")
    if image.mode.startswith("I"):  # converting would clip 16 bits, not scale them
        image = pillow.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.has_transparency_data:
        white = pillow.new("RGBA", image.size, "white")
        image = pillow.alpha_composite(white, image.convert("RGBA"))
    image = image.convert("RGB")
    return np.asarray(image.resize(size, pillow.Resampling.BOX) if size else image)


def _grey(pixels: Array) -> Array:
    from PIL.Image import fromarray

    return np.asarray(fromarray(pixels).convert("L"))
