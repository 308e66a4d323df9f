"""Shifts and flips of training images, and the trial that chooses them."""

import numpy as np
import pytest

from umlp_host.data import from_arrays
from umlp_host.data.shapes import shaped
from umlp_host.model import graph
from umlp_host.training import Settings, fit
from umlp_host.training.architecture import blank_convolutions
from umlp_host.training.pipeline import checked
from umlp_host.training.transforms import ImageAugmenter

FLIPS = "left-right flips", "up-down flips"


def test_each_image_gets_its_own_flips_and_keeps_its_colours():
    image = np.arange(18, dtype=np.uint8).reshape(2, 3, 3)
    x = np.tile(image.ravel(), (40, 1))
    moved = ImageAugmenter((2, 3, 3), FLIPS).transformed(x, np.random.default_rng(0))
    ways = image, image[::-1], image[:, ::-1], image[::-1, ::-1]
    assert {row.tobytes() for row in moved} == {way.tobytes() for way in ways}
    assert (x == image.ravel()).all()


def chosen_transforms(patterns, places, **settings):
    """Each class is a pattern, at those places in some noise."""
    random, y = np.random.default_rng(0), np.arange(len(places)) % len(patterns)
    x = random.integers(100, size=(len(y), 10, 10), dtype=np.uint8)
    for image, label, (row, column) in zip(x, y, places, strict=True):
        image[row : row + 3, column : column + 3] += np.uint8(150) * patterns[label]
    settings = Settings(conv=[8, 8], pooling="local", epochs=60, **settings)
    return fit(from_arrays(x, y), settings).settings.transforms


def test_scattered_images_are_shifted_and_flipped_only_where_that_keeps_their_class():
    up = np.array([[0, 1, 0], [1, 0, 1], [1, 0, 1]], np.uint8)
    places = np.random.default_rng(1).integers(1, 7, (200, 2))
    assert chosen_transforms([up, up[::-1]], places) == ("shifts", "left-right flips")
    assert chosen_transforms([up, up[::-1]], places, augment=False) == ()
    # So few teach nothing, and then no flip seems to harm.
    assert "up-down flips" not in chosen_transforms([up, up[::-1]], places[:60])


def test_images_stay_still_if_the_place_is_the_class():
    assert chosen_transforms(np.ones((2, 3, 3), np.uint8), [(1, 1), (2, 2)] * 40) == ()


@pytest.mark.parametrize(
    ("count", "shape", "first", "last"),
    [
        (500, (32, 32, 3), (16, 16, 16), (4, 4, 32)),
        (500, (96, 96, 3), (16, 16, 16), (4, 4, 32)),
        (2001, (32, 32, 3), (32, 32, 16), (8, 8, 32)),
        (500, (28, 28, 1), (28, 28, 16), (7, 7, 32)),
    ],
)
def test_few_photos_get_a_coarser_network(count, shape, first, last):
    data = shaped(from_arrays(np.zeros((count, *shape), np.uint8), np.arange(count) % 2))
    shapes = graph.shapes(blank_convolutions(*checked(data, Settings(conv=[16, 32]))))
    assert (shapes[1], shapes[-1]) == (first, last)
