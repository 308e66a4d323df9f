"""Builds the device library: for one board, and as the source that `mip` installs."""

from .library import library
from .target import Target

__all__ = ["Target", "library"]
