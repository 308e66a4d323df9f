"""Reads users' tables, arrays, images and audio as samples. Start at `reading.py`."""

from .dataset import Dataset, from_arrays
from .forecasts import from_log
from .holdout import split
from .reading import read_for, read_training

__all__ = ["Dataset", "from_arrays", "from_log", "read_for", "read_training", "split"]
