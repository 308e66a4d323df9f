"""The machine-code tier. `umlp flash` compiles its modules from source/ for the board's CPU."""

from array import array

from . import calls as running  # type: ignore[attr-defined]  # the compiler makes it
from .native import WORD, add_arguments, state_with

if False:
    from collections.abc import Iterable, Sequence
    from typing import Any

    from .layouts import Step


folder = "umlp.kernels."

address = running.address


class _Shortcut(tuple):  # type: ignore[type-arg]
    call = running.shortcut


def shortcut_for(name: str, parts: "Any") -> "Any":
    return _Shortcut(parts).call


def new_state() -> "Any":
    return state_with(0)


def link_steps(steps: "Iterable[Step]", owners: "Sequence[Any]") -> "tuple[Any, ...]":
    """Each step as its code's address, its size and its arguments. A zero ends them."""
    words, start, kept = [], array("I", [0]), [owners]
    for step in steps:
        code, offset = step[0]  # its module keeps the code alive
        code(start)
        words.append(start[0] + offset)
        words.append(WORD * (len(step) + 1))
        add_arguments(words, step, kept, address)
    words.append(0)
    return tuple([array("I", words)] + kept)
