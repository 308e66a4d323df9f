"""Reads images as pixels from 0 to 255."""

import math
import re
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from umlp.camera import spans

from ..errors import UmlpError
from ..extras import require
from ..model.description import DataFormat
from .dataset import LARGEST_IMAGE, Array
from .files import check_size
from .labels import refuse
from .shapes import shape_text

if TYPE_CHECKING:
    from PIL.Image import Image

_DEEP = 16  # bits
_FEWEST_LEVELS = 8
_GREY, _RGB = 1, 3  # channels


class _Unreadable(UmlpError):
    """One file has a fault, after which the others are still tried."""


def read_images(
    files: list[Path], resize: tuple[int, int] | None, inputs: int | None, model: DataFormat
) -> tuple[Array, DataFormat, tuple[str, ...]]:
    """Return the pixels, their format, and notes on what reading changed.

    Pixels are grey if that gives a model its `inputs`, or with no model, if no image has colour.
    A 16-bit pixel keeps the top 8 of the `model`'s bits, or with no model, of those in use.
    """
    bits, advice = model.pixel_bits, resize_advice(model, inputs)
    size, method = resize or _imported_size(model), model.resize or "mean"
    x, peaks = _stacked(files, size, method, bits or _DEEP, advice)
    if inputs is None and peaks and (used := max(8, max(peaks.values()).bit_length())) < _DEEP:
        (x, _), bits = _stacked(files, size, method, used, advice), used
    notes = _depth_notes(files, x, peaks, bits or _DEEP, is_training=inputs is None)
    _, height, width, _ = x.shape
    if inputs == width * height or (inputs is None and (x[..., :2] == x[..., 1:]).all()):
        x = to_grey(x)
    shape = width, height, x.shape[3]
    return x, DataFormat(image=shape, resize=method if size else False, pixel_bits=bits), notes


def scaled(pixels: Array, size: tuple[int, int]) -> Array:
    """Stretch an image to a width and height as a board's `Frame` does, by rounded means."""
    rows, columns = spans(len(pixels), size[1]), np.array(spans(pixels.shape[1], size[0]))
    strips = np.array([pixels[top : top + height].sum(0, np.uint32) for top, height in rows])
    sums = np.add.reduceat(strips, columns[:, 0], axis=1, dtype=np.int64)
    counts = np.outer([height for _, height in rows], columns[:, 1])[..., None]
    return np.asarray((sums + counts // 2) // counts, np.uint8)


def _imported_size(model: DataFormat) -> tuple[int, int] | None:
    """Return the width and height of a model that takes images, but was not trained on files."""
    match model.shape:
        case [height, width, *channels] if not model.image and channels in ([], [_GREY], [_RGB]):
            return (width, height) if height > 1 else None
    return None


def resize_advice(model: DataFormat, inputs: int | None) -> str:
    """Return the option that gives images the size of the model, if there is one yet."""
    if inputs is None:
        return "give --resize, such as 28x28"
    if size := model.image[:2] or model.shape[1::-1]:
        return f"give --resize {shape_text(size)}"
    side = math.isqrt(inputs) if math.sqrt(inputs).is_integer() else math.isqrt(inputs // 3)
    is_square = inputs in (side**2, 3 * side**2)
    return f"give --resize {side}x{side}" if is_square else "give --resize WIDTHxHEIGHT"


def _depth_notes(
    files: list[Path], x: Array, peaks: dict[int, int], bits: int, *, is_training: bool
) -> tuple[str, ...]:
    """Tell what became of 16-bit images. Training stops if most lose nearly all their contrast."""
    if not peaks:
        return ()
    divisor, deep = 1 << bits - 8, [*peaks]
    notes = [f"Divided 16-bit pixels by {divisor}, as a board must too."] if divisor > 1 else []
    flat = [at for at in deep if np.ptp(x[at]) < _FEWEST_LEVELS]
    if divisor > 1 and x[0].size > 3 and 2 * len(flat) > len(deep):
        fault = f"{files[flat[0]]} and most other 16-bit images are almost flat in 8 bits"
        if is_training:
            raise UmlpError(f"{fault}: save their pixels as an array, in a .npz file with x and y")
        notes.append(f"{fault}.")
    if bright := [at for at in deep if peaks[at] >> bits]:
        notes.append(
            f"Clipped pixels beyond the training images' {bits} bits in {len(bright):,} of"
            f" {len(files):,} files, such as {files[bright[0]]}."
        )
    return tuple(notes)


def _stacked(
    files: list[Path], size: tuple[int, int] | None, method: bool | str, bits: int, advice: str
) -> tuple[Array, dict[int, int]]:
    """Return the images in RGB, and the highest pixel of each 16-bit one, by its index."""
    peaks = {}
    x: Array = np.empty(0, np.uint8)
    faults = []
    for at, file in enumerate(files):
        try:
            image, peak = open_image(file, bits)
        except _Unreadable as error:
            faults.append(str(error))
            continue
        pixels = _pixels(image, size, method)
        if not len(x):
            first, (height, width, _) = file, pixels.shape
            if pixels.size > LARGEST_IMAGE:
                raise UmlpError(f"{file} is {width}x{height}, too large: {advice}")
            check_size(file.parent, len(files) * pixels.size)
            x = np.empty((len(files), *pixels.shape), np.uint8)
        if pixels.shape != x.shape[1:]:
            raise UmlpError(
                f"{file} is {pixels.shape[1]}x{len(pixels)} but {first} is {width}x{height}:"
                f" {advice}"
            )
        x[at] = pixels
        if peak is not None:
            peaks[at] = peak
    refuse(faults)
    return x, peaks


def open_image(path: Path, bits: int = _DEEP) -> tuple["Image", int | None]:
    """Return an image upright, on white and in RGB, and if it has 16 bits, its highest pixel."""
    pillow = require("PIL.Image", "images", "reading images")
    operations = require("PIL.ImageOps", "images", "reading images")
    try:
        with pillow.open(path) as stored:
            # Pillow gives only the top 8 bits of 16-bit colour.
            peak = (1 << _DEEP) - 1 if re.search(";16[BLN]", str(stored.tile)) else None
            image: Image = operations.exif_transpose(stored)
    except (OSError, SyntaxError, ValueError, pillow.DecompressionBombError) as error:
        raise _Unreadable(f"{path}: not a readable image ({error}): remove it") from error
    if image.mode == "F" or (image.mode == "I" and (np.asarray(image) >> 16).any()):
        raise _Unreadable(f"{path} has 32-bit pixels: save the images as arrays, in a .npz file")
    if image.mode.startswith("I"):  # converting would clip 16 bits, not scale them
        peak = int((deep := np.asarray(image)).max())
        image = pillow.fromarray((deep >> bits - 8).clip(max=255).astype(np.uint8))
    if image.has_transparency_data:
        white = pillow.new("RGBA", image.size, "white")
        image = pillow.alpha_composite(white, image.convert("RGBA"))
    return image.convert("RGB"), peak


def _pixels(image: "Image", size: tuple[int, int] | None, method: bool | str) -> Array:
    from PIL.Image import Resampling

    if size is None or size == image.size:
        return np.asarray(image)
    if method == "mean":
        return scaled(np.asarray(image), size)
    return np.asarray(image.resize(size, Resampling.BOX))


def to_grey(images: Array) -> Array:
    """Return RGB images with one channel."""
    from PIL.Image import fromarray

    return np.array([fromarray(pixels).convert("L") for pixels in images])[..., None]
