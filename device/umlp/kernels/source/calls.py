"""The family that every network needs: taking readings in, running programs, and answering.

The methods here run programs of machine code. ../machine.py links those, and calls them.
"""

from .inputs import take  # noqa: F401
from .intrinsics import (
    WORD,
    Record,
    address_of,
    call,
    fence,
    load_i32,
    load_u8,
    load_word,
    method,
    size_of,
    store_8,
    store_word,
)
from .objects import Sequence, small_int, value_of
from .outputs import choose, compare, deliver, softmax, unscale  # noqa: F401
from .state import DONE, NOT_AUDIO, State

ABSENT = -1  # a shortcut's missing parameter or default. As an object too, it is -1.
_FIRST_FLAG = 1
_NO_PROGRAMS = 1
_RP2_CORE_NUMBER = 0xD0000000  # the CPUID register of an RP2040 or RP2350

# How native code calls MicroPython, from py/nativeglue.h, py/runtime0.h and py/bc.h.
_OBJECT_TO_NATIVE = 3
_NATIVE_TO_OBJECT = 4
_CALL_FUNCTION = 27
_AS_UNSIGNED = 3
_AS_POINTER = 4
_CONTEXT_OF_FUNCTION = 1
_CONSTANTS_OF_CONTEXT = 3


class Step(Record):
    """Its arguments follow. A program's steps end with one that has no code."""

    code: int
    size: int


class Program(Record):
    """A tuple. The rest of it keeps alive what the steps point to."""

    type: int
    length: int
    steps: Sequence


class Shortcut(Record):
    """A tuple."""

    type: int
    length: int
    state: Sequence
    programs: Sequence
    """A list, which may be emptied or changed by whoever has claimed the state."""
    fallback: int
    """The Python method that this stands for, which deals with everything unusual."""
    parameter: int
    """The name of the second argument, if there may be one."""
    default: int
    """The state's answer when there is no second argument, if there may be none."""
    refuse_audio: int
    """Raises the error. The fallback would not meet it again, since the readings are used up."""


class Instance(Record):
    """An instance of a subclass of tuple, from py/objtype.h."""

    type: int
    members_used: int
    members_allocated: int
    members: int
    contents: Shortcut


@method
def shortcut(function: int, count: int, keywords: int, arguments: int) -> int:
    """A whole call such as `net.classify(x)`, with no Python in it."""
    own = Instance(load_word(arguments)).contents
    answer = _second_argument(own, count, keywords, arguments)
    counts = (count - 1) | (keywords << 8)  # as the method takes them, without this shortcut
    if answer != ABSENT:
        state = State(own.state.items)
        claimed = _claim(state)
        if claimed:
            state.sample, state.answer = load_word(arguments, 1), answer
            status = _run_all(own.programs)
            answer = state.answer
            state.sample, state.answer = ABSENT, ABSENT  # or they could never be freed
            _release(state, claimed)
            if status == DONE:
                return answer
            if status == NOT_AUDIO:
                refuse = Instance(load_word(arguments)).contents.refuse_audio
                return call(_of_micropython(function, _CALL_FUNCTION), refuse, 0, 0)
    fallback = Instance(load_word(arguments)).contents.fallback
    call_function = _of_micropython(function, _CALL_FUNCTION)
    return call(call_function, fallback, counts, arguments + WORD)


@method
def run(function: int, count: int, keywords: int, arguments: int) -> int:
    """run(program, on_pause) gives DONE, or the status of the step that failed."""
    step = Step(Program(load_word(arguments)).steps.items)
    while True:
        status, step = _run_from(step)
        if status <= DONE:
            return small_int(status)
        number = address_of(step) + size_of(Step) + WORD  # a pause's spare word
        store_word(number, small_int(status))
        call(_of_micropython(function, _CALL_FUNCTION), load_word(arguments, 1), 1, number)
        step = step_after(step)


@method
def claim(function: int, count: int, keywords: int, arguments: int) -> int:
    """claim(state) gives what `release` takes: 0 if another call is in progress."""
    return small_int(_claim(State(Sequence(load_word(arguments)).items)))


@method
def release(function: int, count: int, keywords: int, arguments: int) -> int:
    """release(state, claimed)"""
    claimed = value_of(load_word(arguments, 1))
    if claimed:
        _release(State(Sequence(load_word(arguments)).items), claimed)
    return ABSENT


@method
def address(function: int, count: int, keywords: int, arguments: int) -> int:
    """address(buffer)"""
    at = call(_of_micropython(function, _OBJECT_TO_NATIVE), load_word(arguments), _AS_POINTER)
    return call(_of_micropython(function, _NATIVE_TO_OBJECT), at, _AS_UNSIGNED)


def _of_micropython(function: int, number: int) -> int:
    """An entry in the table of functions, which is the first constant of a native module."""
    constants = load_word(load_word(function, _CONTEXT_OF_FUNCTION), _CONSTANTS_OF_CONTEXT)
    return load_word(load_word(constants), number)


def _second_argument(own: Shortcut, count: int, keywords: int, arguments: int) -> int:
    # `count` includes self. A keyword's name and value follow the positional arguments.
    if keywords == 0:
        if count == 2:
            return own.default
        if count == 3 and own.parameter != ABSENT:
            return load_word(arguments, 2)
    elif keywords == 1 and count == 2 and load_word(arguments, 2) == own.parameter:
        return load_word(arguments, 3)
    return ABSENT


def _run_all(programs: Sequence) -> int:
    status = _NO_PROGRAMS
    for at in range(programs.items, programs.items + WORD * programs.length, WORD):
        status, _ = _run_from(Step(Program(load_word(at)).steps.items))
        if status != DONE:
            break
    return status


def _run_from(step: Step) -> tuple[int, Step]:
    """The status of the first step that is not DONE, and that step."""
    code = step.code
    while code:
        status = call(code, address_of(step) + size_of(Step))
        if status != DONE:
            return status, step
        step = step_after(step)
        code = step.code
    return DONE, step


def step_after(step: Step) -> Step:
    return Step(address_of(step) + step.size)


# Bytes 1 and 2 of `state.claims` are flags, one for each core. Only an RP2's threads run at the
# same time. Elsewhere, and on one core, nothing but an interrupt can come between these lines, and
# its call is over before they go on.


def _claim(state: State) -> int:
    """The number of the flag that this call has raised, or 0."""
    flags, mine, other = _flags(state), _FIRST_FLAG, _FIRST_FLAG + 1
    if state.has_two_cores != small_int(0) and load_i32(_RP2_CORE_NUMBER):
        mine, other = _FIRST_FLAG + 1, _FIRST_FLAG
    if load_u8(flags, mine):
        return 0
    store_8(flags, 1, mine)
    fence()
    if load_u8(flags, other):
        store_8(flags, 0, mine)
        return 0
    return mine


def _release(state: State, claimed: int) -> None:
    fence()
    store_8(_flags(state), 0, claimed)


def _flags(state: State) -> int:
    """The address of `state.claims`, its last field."""
    return address_of(state) + size_of(State) - WORD
