"""The viper tier. The other modules here are generated from ../source by `make kernels`."""

# Viper needs `object` where mypy would need `Any`.
# mypy: disable-error-code="index, attr-defined"

from array import array

import micropython
from micropython import const

from .. import interpreter as running
from ..layouts import NOT_AUDIO
from ..native import WORD, add_arguments, state_with
from .addresses import GENERATED_FOR, address

if False:
    from collections.abc import Iterable, Sequence
    from typing import Any

    from ..layouts import Step

folder = "umlp.kernels.viper."

# Viper would look up an imported name at every use. A test compares these with the records.
_SAMPLE = const(0)
_ANSWER = const(1)
_CLAIMS = const(6)

# The parts of a shortcut.
_STATE = const(0)
_PROGRAMS = const(1)
_METHOD = const(2)
_DEFAULT = const(4)
_REFUSE_AUDIO = const(5)

if WORD != GENERATED_FOR:
    raise ImportError("these kernels are for another size of word")


def new_state() -> "Any":
    return state_with(running.allocate_lock())


def link_steps(steps: "Iterable[Step]", owners: "Sequence[Any]") -> "tuple[Any, ...]":
    """Each step as its function and the address of its arguments."""
    words: list[int] = []
    starts, kept = [], [owners]
    for step in steps:
        starts.append((step[0], WORD * len(words)))
        add_arguments(words, step, kept, address)
    packed = array("L", words)
    return [(function, address(packed) + at) for function, at in starts], packed, kept


@micropython.viper
def _answered(parts: object, sample: object, answer: object) -> object:
    """The answer, or `parts` if the call is one for the Python method."""
    state = parts[_STATE]
    lock = state[_CLAIMS]
    if not lock.acquire(0):
        return parts
    status = 1  # with no programs, there is no answer
    try:  # on the unix port, Ctrl-C can strike anywhere
        state[_SAMPLE] = sample
        state[_ANSWER] = answer
        for program in parts[_PROGRAMS]:
            for step, arguments in program[0]:
                status = int(step(arguments))
                if status:
                    break
            if status:
                break
        answer = state[_ANSWER]
    finally:
        state[_SAMPLE] = None
        state[_ANSWER] = None
        lock.release()
    if not status:
        return answer
    if status == int(NOT_AUDIO):
        parts[_REFUSE_AUDIO]()
    return parts


def shortcut_for(name: str, parts: "Any") -> "Any":
    """What ../source/calls.py does in machine code, as near as viper can.

    Viper takes no keywords or defaults, so a Python function stands in front.
    Each closes over `parts` alone, since a call with more would allocate.
    """

    def of_one(x: object) -> object:
        answer = _answered(parts, x, parts[_DEFAULT])
        return parts[_METHOD](x) if answer is parts else answer

    def predict(x: object, out: object = None) -> object:
        answer = parts if out is None else _answered(parts, x, out)
        return parts[_METHOD](x, out) if answer is parts else answer

    def step(x: object, y: object = None) -> object:
        answer = _answered(parts, x, y)
        return parts[_METHOD](x, y) if answer is parts else answer

    def add(reading: object) -> object:
        return of_one(reading)

    by_name = {"classify": of_one, "forward": of_one, "predict": predict, "step": step, "add": add}
    return by_name.get(name, parts[_METHOD])
