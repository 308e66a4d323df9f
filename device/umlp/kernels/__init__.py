"""Picks the fastest kernel that this board has. plain.py describes the interface."""

import sys

if False:
    from typing import Any

    Block = bytearray | memoryview
    Values = Any  # an array or a view of one; a native kernel also takes its address
    Step = tuple[Any, ...]
    Program = Any

DECLINED = -1


def _fastest() -> "Any":
    # Architecture 0 runs no native code, and 9, the ESP8266, has no room for it.
    if getattr(sys.implementation, "_mpy", 0) >> 10 & 15 not in (0, 9):
        # Before 1.25, a board's own viper compiler may overwrite registers that are in use.
        for name in ("machine", "viper")[: 1 + (sys.implementation.version >= (1, 25))]:
            try:
                return __import__(name, globals(), None, ("run",), 1)
            except (ImportError, SyntaxError):  # not installed, or no viper compiler
                pass
    return __import__("plain", globals(), None, ("run",), 1)


kernel = _fastest()
