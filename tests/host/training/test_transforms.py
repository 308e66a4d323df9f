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
CONVOLVED, DENSE = {"conv": [8, 8], "pooling": "local"}, {"hidden": [64], "weight_decay": 0.1}


def test_each_image_gets_its_own_flips_and_keeps_its_colours():
    image = np.arange(18, dtype=np.uint8).reshape(2, 3, 3)
    x = np.tile(image.ravel(), (40, 1))
    moved = ImageAugmenter((2, 3, 3), FLIPS).transformed(x, np.random.default_rng(0))
    ways = image, image[::-1], image[:, ::-1], image[::-1, ::-1]
    assert {row.tobytes() for row in moved} == {way.tobytes() for way in ways}
    assert (x == image.ravel()).all()


def test_shifts_reach_a_tenth_of_each_side_and_repeat_the_edge():
    image = np.arange(200, dtype=np.uint8).reshape(10, 20)
    x = np.tile(image.ravel(), (200, 1))
    moved = ImageAugmenter((10, 20, 1), ("shifts",)).transformed(x, np.random.default_rng(0))
    padded = np.pad(image, ((1, 1), (2, 2)), "edge")
    ways = [padded[top : top + 10, left : left + 20] for top in range(3) for left in range(5)]
    assert {row.tobytes() for row in moved} == {way.tobytes() for way in ways}


def chosen_transforms(patterns, places, **settings):
    """Each class is a pattern, at those places in some noise."""
    random, y = np.random.default_rng(0), np.arange(len(places)) % len(patterns)
    x = random.integers(100, size=(len(y), 10, 10), dtype=np.uint8)
    for image, label, (row, column) in zip(x, y, places, strict=True):
        image[row : row + 3, column : column + 3] += np.uint8(150) * patterns[label]
    return fit(from_arrays(x, y), Settings(epochs=60, **settings)).settings.transforms


@pytest.mark.parametrize(("network", "enough", "few"), [(CONVOLVED, 200, 60), (DENSE, 600, 200)])
def test_scattered_images_are_flipped_only_where_that_keeps_their_class(network, enough, few):
    up = np.array([[0, 1, 0], [1, 0, 1], [1, 0, 1]], np.uint8)
    places = np.random.default_rng(1).integers(1, 7, (enough, 2))
    assert chosen_transforms([up, up[::-1]], places, **network) == ("shifts", "left-right flips")
    assert chosen_transforms([up, up[::-1]], places, augment=False, **network) == ()
    # So few teach nothing, and then no flip seems to harm.
    assert "up-down flips" not in chosen_transforms([up, up[::-1]], places[:few], **network)


@pytest.mark.parametrize("network", [CONVOLVED, DENSE])
def test_images_stay_still_if_the_place_is_the_class(network):
    assert chosen_transforms(np.ones((2, 3, 3), np.uint8), [(1, 1), (2, 2)] * 40, **network) == ()


@pytest.mark.parametrize("shape", [(3, 8, 8), (2, 2, 2, 2), (1, 1)])
def test_a_dense_network_takes_arrays_that_convolutions_refuse(shape):
    x = np.random.default_rng(0).random((40, *shape))
    run = fit(from_arrays(x, np.arange(40) % 2), Settings(epochs=1, **DENSE))
    assert run.settings.transforms == ()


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
