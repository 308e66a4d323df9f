"""The viper tier. The other modules here are generated from ../source by `make kernels`."""

from array import array

from ...modules import module
from ..locks import allocate_lock
from ..native import WORD, state_with, word_of
from ..quick import shortcut_for  # noqa: F401
from .addresses import GENERATED_FOR, address

if False:
    from collections.abc import Iterable, Sequence
    from typing import Any

    from ..state import Step

folder = "kernels.viper."

running = module("kernels.stepping")

if WORD != GENERATED_FOR:
    raise ImportError("these kernels are for another size of word")


def new_state() -> "Any":
    return state_with(allocate_lock())


def link_steps(steps: "Iterable[Step]", owners: "Sequence[Any]") -> "tuple[Any, ...]":
    """Each step as its function and the address of its arguments."""
    words, starts, kept = array("L"), [], [owners]
    for step in steps:
        starts.append((step[0], WORD * len(words)))
        for argument in step[1:]:
            words.append(word_of(argument, kept, owners, address))
    return [(function, address(words) + at) for function, at in starts], words, kept
