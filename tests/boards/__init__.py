"""Real MicroPython for tests and benchmarks. docs/developers/development.md shows how to use it."""

import pytest

from .board import Board
from .devices import DEVICES, EACH_KERNEL, EMULATED, DeviceError, open_device
from .flash import NANO_33_BLE, NO_FILESYSTEM, PYBOARD
from .machines import CHECKOUT, MAX_HEAP, PACKED, Unavailable
from .pico import Pico
from .repl import Crash

__all__ = [
    "CHECKOUT",
    "DEVICES",
    "EACH_KERNEL",
    "EMULATED",
    "MAX_HEAP",
    "NANO_33_BLE",
    "NO_FILESYSTEM",
    "PACKED",
    "PYBOARD",
    "Board",
    "Crash",
    "DeviceError",
    "Pico",
    "Unavailable",
    "on",
    "open_device",
]


def on(*names):
    """Marks a test to get these devices, rather than all, from the `device` fixture."""
    return pytest.mark.parametrize("device", names, indirect=True)
