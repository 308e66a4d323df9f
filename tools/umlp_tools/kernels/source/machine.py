"""Goes to the board as umlp.kernels.machine, after a line that numbers each step."""

from array import array

import micropython

from .native import workspace  # noqa: F401


@micropython.viper
def address(block: ptr8) -> uint:
    return uint(block)


def link(work: "array[int]", steps: "list[tuple[object, ...]]") -> "array[int]":
    """The workspace's address, then each step's number and other arguments, then a zero."""
    count = sum(word is not work for step in steps for word in step)
    program = array("I", bytes(4 * count + 8))
    program[0] = address(work)
    at = 1
    for step in steps:
        for word in step:
            if word is not work:
                program[at] = word if type(word) is int else address(word)
                at += 1
    return program


@micropython.viper
def run(program: object, x: object) -> int:
    """The machine code replaces this body."""
    return 0
