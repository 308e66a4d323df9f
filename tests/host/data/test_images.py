"""How the reader scales images."""

import numpy as np
import pytest
from PIL import Image

from umlp_host.data import read_for, read_training
from umlp_host.data.images import scaled


def noise(width, height, seed=0):
    return np.random.default_rng(seed).integers(0, 256, (height, width, 3), np.uint8)


def test_a_pixel_is_the_rounded_mean_of_those_that_it_covers():
    row = np.array([0, 1, 1, 10, 21], np.uint8).reshape(1, 5, 1)
    assert scaled(row, (2, 1)).ravel().tolist() == [1, 16]  # 2/3 and 15.5
    assert scaled(row[:, 3:], (5, 2))[..., 0].tolist() == [[10, 10, 21, 21, 21]] * 2


@pytest.mark.parametrize("size", [(1, 1), (7, 5), (33, 45), (101, 75), (203, 11), (303, 225)])
def test_scaling_is_pillows_box_filter_but_for_rounding(size):
    pixels = noise(101, 75)
    box = np.asarray(Image.fromarray(pixels).resize(size, Image.Resampling.BOX))
    assert np.abs(scaled(pixels, size).astype(int) - box).max() <= 1


def test_a_stored_model_keeps_its_scaling(tmp_path):
    for seed, name in enumerate("ab"):
        (tmp_path / name).mkdir()
        (image := Image.fromarray(noise(40, 30, seed))).save(last := tmp_path / name / "1.png")
    new = read_training(tmp_path, resize=(12, 12)).description
    old = new.with_format(resize=True)
    box = np.asarray(image.resize((12, 12), Image.Resampling.BOX)).ravel()
    means = scaled(np.asarray(image), (12, 12)).ravel()
    assert not np.array_equal(box, means)
    assert np.array_equal(read_for(old, 432, last, labelled=False).x[0], box)
    assert np.array_equal(read_for(new, 432, last, labelled=False).x[0], means)
