"""Data augmentation for images: shifts and flips, drawn anew in each epoch."""

from typing import NamedTuple

import numpy as np

from ..data import Dataset
from ..data.dataset import Array
from ..data.shapes import Shape, shape_of, shaped
from ..errors import UmlpError
from .settings import Settings, Transform

FLIPPED_AXES: dict[Transform, int] = {"left-right flips": 2, "up-down flips": 1}


class ImageAugmenter(NamedTuple):
    shape: Shape
    transforms: tuple[Transform, ...]

    @classmethod
    def of(cls, data: Dataset, settings: Settings) -> "ImageAugmenter | None":
        """Return the augmenter of the training images, unless they stay as they are."""
        if not (settings.augment or settings.transforms) or settings.augments_clips(data):
            return None
        if (shape := image_shape(data, settings)) is None:
            raise UmlpError(
                "only images to classify, and audio clips with mel or spectrum features, can be"
                " augmented: leave out --augment"
            )
        return cls(shape, settings.transforms or ("shifts",))

    def transformed(self, x: Array, random: np.random.Generator) -> Array:
        """Return a copy of the rows, each shifted and flipped at random."""
        count, (height, width, channels) = len(x), self.shape
        # For each image, the row and the column that each of its new ones comes from.
        sources = [np.tile(np.arange(side), (count, 1)) for side in (height, width)]
        if "shifts" in self.transforms:
            sources = [_shifted(places, random) for places in sources]
        for transform, axis in FLIPPED_AXES.items():
            if transform in self.transforms:
                places, chosen = sources[axis - 1], random.random(count) < 0.5
                places[chosen] = places[chosen, ::-1]
        rows, columns = sources
        rows += height * np.arange(count)[:, None]
        pixels = width * rows[:, :, None] + columns[:, None, :]
        return x.reshape(-1, channels).take(pixels, axis=0).reshape(x.shape)


def image_shape(data: Dataset, settings: Settings) -> Shape | None:
    """Return the shape of the samples, if they are images to classify."""
    about = data.description
    try:
        shape = shape_of(shaped(data))
    except UmlpError:  # plain rows, or arrays that only dense layers can take
        return None
    is_image = shape and shape[0] > 1 and about.task == "classify" and not settings.front
    return shape if is_image else None


def _shifted(places: Array, random: np.random.Generator) -> Array:
    """Shift each image's places by up to a tenth of its side. Its edge fills what that uncovers."""
    count, side = places.shape
    most = max(side // 10, 1)
    return np.clip(places + random.integers(-most, most + 1, (count, 1)), 0, side - 1)
