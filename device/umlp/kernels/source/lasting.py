"""The steps for operation state, which lasts from one call to the next."""

from .intrinsics import Record, load_u8, step, store_8
from .objects import array_items
from .state import BAD_ANSWER, DONE, State


class Fill(Record):
    target: int
    size: int
    pattern: int
    pattern_size: int


@step
def fill(job: Fill) -> int:
    """Repeat a pattern of bytes."""
    index = 0
    for at in range(job.target, job.target + job.size):
        store_8(at, load_u8(job.pattern, index))
        index += 1
        if index == job.pattern_size:
            index = 0
    return DONE


class Expect(Record):
    state: State
    typecode: int
    item_size: int
    count: int


@step
def expect(job: Expect) -> int:
    """Refuse an array that cannot take the answer, before the state moves on."""
    state = job.state
    if array_items(state.answer, job.typecode, job.item_size, job.count, state.known) == 0:
        return BAD_ANSWER
    return DONE
