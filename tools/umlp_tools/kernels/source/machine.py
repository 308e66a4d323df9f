"""Goes to the board as umlp.kernels.machine, after a line that numbers each step."""

from array import array

import micropython

from .native import workspace  # noqa: F401


@micropython.viper
def address(block: ptr8) -> uint:
    return uint(block)


def link(work: "array[int]", steps: "list[tuple[object, ...]]") -> "array[int]":
    words = [address(work)]
    for step in steps:
        for word in step:
            words.append(word if type(word) is int else address(word))
    words.append(0)
    return array("I", words)


@micropython.viper
def run(program: object, x: object) -> int:
    """The machine code replaces this body."""
    return 0
