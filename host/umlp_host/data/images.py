"""Reads images, each labelled by the folder that it lies in."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from umlp.model.layout import MAX_WIDTH

from ..errors import UmlpError
from ..extras import require
from .arrays import Part
from .dataset import Array
from .labels import natural_order
from .options import Remembered
from .sources import check_size

if TYPE_CHECKING:
    from PIL.Image import Image

SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".gif", ".pgm", ".ppm", ".tif", ".tiff", ".webp")


def has_images(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() in SUFFIXES


def read_images(
    paths: list[Path], resize: tuple[int, int] | None, inputs: int | None
) -> tuple[Part, Remembered, tuple[str, ...]]:
    """Rows of pixels, what to remember of them, and notes.

    Pixels are grey if that gives a model its `inputs`, or with no model, if no image has colour.
    """
    files, others = _find(paths)
    first = _pixels(files[0], resize)
    height, width, _ = first.shape
    if width * height > MAX_WIDTH:
        raise UmlpError(f"{files[0]} is {width}x{height}, too large: give --resize, such as 28x28")
    check_size(paths[0], len(files) * first.size)
    x = np.empty((len(files), *first.shape), np.uint8)
    for at, file in enumerate(files):
        pixels = _pixels(file, resize)
        if pixels.shape != first.shape:
            raise UmlpError(
                f"{file} is {pixels.shape[1]}x{len(pixels)} but {files[0]} is {width}x{height}:"
                " give --resize WIDTHxHEIGHT"
            )
        x[at] = pixels
    if inputs == width * height or (inputs is None and (x[..., :2] == x[..., 1:]).all()):
        x = np.array([_grey(pixels) for pixels in x])[..., None]
    labels = np.array([Path(os.path.abspath(file)).parent.name for file in files], object)
    remembered = Remembered(image=[width, height, x.shape[3]])
    if resize:
        remembered["resize"] = True
    notes = tuple(f"Left out {len(others)} non-image files, such as {o}." for o in others[:1])
    return Part(paths[0], x, labels), remembered, notes


def _find(paths: list[Path]) -> tuple[list[Path], list[Path]]:
    """(images, other files), by name, without hidden ones."""
    found = []
    for path in paths:
        inside = [] if path.is_dir() else [path]
        for folder, folders, names in os.walk(path, followlinks=True):
            folders[:] = [name for name in folders if not name.startswith(".")]
            inside += [Path(folder, name) for name in names if not name.startswith(".")]
        found += sorted(inside, key=lambda file: natural_order(str(file)))
    files = [file for file in found if has_images(file)]
    if not files:
        raise UmlpError(f"{paths[0]} holds no images: name any tables, as {paths[0] / '*.csv'}")
    return files, [file for file in found if not has_images(file)]


def _pixels(path: Path, size: tuple[int, int] | None) -> Array:
    """Upright, on white where it is transparent, in RGB."""
    pillow = require("PIL.Image", "images", "reading images")
    operations = require("PIL.ImageOps", "images", "reading images")
    try:
        with pillow.open(path) as stored:
            image: Image = operations.exif_transpose(stored)
    except (OSError, SyntaxError, ValueError, pillow.DecompressionBombError) as error:
        raise UmlpError(f"{path}: not a readable image ({error}): remove it") from error
    if image.mode == "F" or (image.mode == "I" and (np.asarray(image) >> 16).any()):
        raise UmlpError(f"{path} has 32-bit pixels: save the images as arrays, in a .npz file")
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
