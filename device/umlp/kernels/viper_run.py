"""Links and runs programs of viper steps."""

import micropython
from micropython import const

if False:
    from collections.abc import Iterable

    from viper import ptr8, uint

    from . import Program, Step, Values

_SKIP = const(-2)


@micropython.viper
def address(block: ptr8) -> uint:
    return uint(block)


def link(work: "Values", steps: "Iterable[Step]") -> "Program":
    """Swap each buffer for its address, and pad the steps to one length for quick unpacking."""
    linked = []
    for step in steps:
        words = tuple(word if type(word) is int else address(word) for word in step[1:])
        linked.append((step[0], len(words)) + words + (0,) * (6 - len(words)))
    return work, linked


@micropython.viper
def run(program: object, x: object) -> int:
    work, steps = program  # type: ignore[misc]
    work[0] = x  # type: ignore[has-type]
    result = skipping = 0
    for step in steps:  # type: ignore[has-type]
        if skipping:
            skipping -= 1
            continue
        function, length, a, b, c, d, e, f = step
        count = int(length)
        # A call with *arguments would allocate.
        if count == 6:
            result = int(function(a, b, c, d, e, f))
        elif count == 5:
            result = int(function(a, b, c, d, e))
        elif count == 4:
            result = int(function(a, b, c, d))
        elif count == 3:
            result = int(function(a, b, c))
        else:
            result = int(function(a, b))
        if result == _SKIP:
            skipping = 2
        elif result < 0:
            break
    return result
