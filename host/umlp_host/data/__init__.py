"""Reads users' tables, arrays, images and audio as samples. Start at `reading.py`."""

from .dataset import Dataset, from_arrays
from .holdout import split
from .reading import read_for, read_training

__all__ = ["Dataset", "from_arrays", "read_for", "read_training", "split"]
