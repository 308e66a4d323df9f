"""What the machine and viper tiers share: their steps take addresses, and read objects in place."""

import struct
import sys
from array import array

from .layouts import STATE_CLAIMS, STATE_HAS_TWO_CORES, STATE_KNOWN, STATE_WORDS

if False:
    from collections.abc import Callable
    from typing import Any

    from .layouts import Step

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
    state: list[Any] = [0] * STATE_WORDS
    state[STATE_KNOWN], state[STATE_CLAIMS] = KNOWN, claims
    state[STATE_HAS_TWO_CORES] = int(sys.platform == "rp2")
    return array("O", state)


def add_arguments(
    words: "list[int]", step: "Step", kept: "list[Any]", address: "Callable[[Any], int]"
) -> None:
    """Add a word for each of the step's arguments: an int as it is, or a buffer's address.

    An address keeps nothing alive, so the buffer goes in `kept`. The first item there lists the
    buffers that the program owns, which spares keeping each view of them.
    """
    for argument in step[1:]:
        if type(argument) is int:
            words.append(argument)
            continue
        words.append(address(argument))
        for owner in kept[0]:
            if 0 <= words[-1] - address(owner) < len(owner):
                break
        else:
            kept.append(argument)
