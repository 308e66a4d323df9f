"""What the machine and viper tiers share: their steps take addresses, and read objects in place."""

import struct
import sys
from array import array

if False:
    from collections.abc import Callable, Sequence
    from typing import Any

WORD = struct.calcsize("P")

_FLOATS = (None, float) if 1 + 1 / (1 << 29) > 1 else (float, None)
_DOUBLE_OFFSET = struct.calcsize("Pd") - 8
# source/state.py names the items.
KNOWN = (bytes, bytearray, array, memoryview, list, tuple) + _FLOATS + (_DOUBLE_OFFSET, None, False, True)


def state_with(claims: object) -> "Any":
    """An array of objects, so that a step can find where they are."""
    return array("O", [None, None, 0, 0, KNOWN, int(sys.platform == "rp2"), claims])


def word_of(
    argument: "Any", kept: "list[Any]", owners: "Sequence[Any]", address: "Callable[[Any], int]"
) -> int:
    """An int as it is, or a buffer's address.

    An address keeps nothing alive, so the buffer goes in `kept`. The `owners` are in there from the
    start, which spares keeping each view of them.
    """
    if type(argument) is int:
        return argument
    at = address(argument)
    if not any(0 <= at - address(owner) < len(owner) for owner in owners):
        kept.append(argument)
    return at
