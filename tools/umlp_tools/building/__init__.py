"""Builds the device library: for one board, and as the source that `mip` installs."""

from .library import library, without_extras
from .target import Target

__all__ = ["Target", "library", "without_extras"]
