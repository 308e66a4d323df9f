"""What the machine and viper tiers share: their steps take addresses, and read objects in place."""

import struct
import sys
from array import array

if False:
    from collections.abc import Callable, Sequence
    from typing import Any

WORD = struct.calcsize("P")

_HAS_DOUBLES = 1 + 1 / (1 << 29) > 1
# source/state.py names the items.
KNOWN = (
    bytes,
    bytearray,
    array,
    memoryview,
    list,
    tuple,
    None if _HAS_DOUBLES else float,
    float if _HAS_DOUBLES else None,
    struct.calcsize("Pd") - 8,
    None,
    False,
    True,
    int(float(0xFFFFFF)) & 3,  # what comes back of a float's last two ones
)


def state_with(claims: object) -> "Any":
    """An array of objects, so that a step can find where they are."""
    sample = answer = None
    clipped = learned = 0
    has_two_cores = int(sys.platform == "rp2")
    return array("O", [sample, answer, clipped, learned, KNOWN, has_two_cores, claims])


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
