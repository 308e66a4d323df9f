"""Data augmentation for images: shifts and flips, drawn anew in each epoch."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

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
        images = x.reshape(-1, *self.shape)
        images = _shifted(images, random) if "shifts" in self.transforms else images.copy()
        for transform, axis in FLIPPED_AXES.items():
            if transform in self.transforms:
                chosen = random.random(len(x)) < 0.5
                images[chosen] = np.flip(images[chosen], axis)
        return images.reshape(x.shape)


def image_shape(data: Dataset, settings: Settings) -> Shape | None:
    """Return the shape of the samples, if they are images to classify."""
    about = data.description
    is_array = bool(about.format.image or about.format.shape or data.sample_shape)
    shape = shape_of(shaped(data)) if is_array else None
    is_image = shape and shape[0] > 1 and about.task == "classify" and not settings.front
    return shape if is_image else None


def _shifted(images: Array, random: np.random.Generator) -> Array:
    """Transform each image by up to a tenth of its sides. Its edges fill what that uncovers."""
    count, *shape = images.shape
    down, across = (max(side // 10, 1) for side in shape[:2])
    margins = (0, 0), (down, down), (across, across), (0, 0)
    views = sliding_window_view(np.pad(images, margins, "edge"), tuple(shape), (1, 2, 3))
    tops, lefts = (random.integers(places, size=count) for places in views.shape[1:3])
    return np.asarray(views[np.arange(count), tops, lefts, 0])
