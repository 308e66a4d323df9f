"""Builds the device library: for one board, and as the packages that `mip` installs."""

from .library import Library, library
from .target import Target

__all__ = ["Library", "Target", "library"]
