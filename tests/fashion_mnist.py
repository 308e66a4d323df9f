"""Fashion-MNIST, by Zalando Research, from Debian's dataset-fashion-mnist package."""

import gzip
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from boards import Unavailable

DIRECTORY = Path("/usr/share/datasets/fashion-mnist")


class Fashion(NamedTuple):
    """Read-only uint8 arrays: rows of 784 pixels, and class indices."""

    x: np.ndarray
    y: np.ndarray
    test_x: np.ndarray
    test_y: np.ndarray


@cache
def load():
    if not DIRECTORY.is_dir():
        raise Unavailable("Fashion-MNIST is not installed: run `make boards`")
    return Fashion(*_part("train"), *_part("t10k"))


def _part(name):
    images = gzip.decompress((DIRECTORY / f"{name}-images-idx3-ubyte.gz").read_bytes())
    labels = gzip.decompress((DIRECTORY / f"{name}-labels-idx1-ubyte.gz").read_bytes())
    return (
        np.frombuffer(images, np.uint8, offset=16).reshape(-1, 784),
        np.frombuffer(labels, np.uint8, offset=8),
    )
