"""Real MicroPython for tests and benchmarks. docs/development.md shows how to use it."""

import pytest

from .board import Board
from .devices import DEVICES, EMULATED, DeviceError, open_device
from .machines import CHECKOUT, MAX_HEAP, Unavailable
from .repl import Crash

__all__ = [
    "CHECKOUT",
    "DEVICES",
    "EMULATED",
    "MAX_HEAP",
    "Board",
    "Crash",
    "DeviceError",
    "Unavailable",
    "on",
    "open_device",
]


def on(*names):
    """Marks a test to get these devices, rather than all, from the `device` fixture."""
    return pytest.mark.parametrize("device", names, indirect=True)
