"""Goes to the board as umlp.kernels.machine, after a line that numbers each step."""

from array import array

import micropython

from umlp.kernels.native import spare, workspace  # noqa: F401

if False:
    from collections.abc import Iterable

    from viper import ptr8, uint

    from umlp.kernels import Step


@micropython.viper
def address(block: ptr8) -> uint:
    return uint(block)


def link(work: "array[int]", steps: "Iterable[Step]") -> "array[int]":
    """The workspace's address, then each step's number and other arguments, then a zero."""
    words = array("I")
    words.append(address(work))
    for step in steps:
        for word in step:
            if word is not work:
                words.append(word if type(word) is int else address(word))
    words.append(0)
    return array("I", words)  # with no room to spare


@micropython.viper
def run(program: object, x: object) -> int:
    """The machine code replaces this body."""
    return 0
