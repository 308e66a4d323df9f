"""Builds the device library for one board, with machine code compiled from the viper kernels."""

from .library import library
from .target import Target

__all__ = ["Target", "library"]
