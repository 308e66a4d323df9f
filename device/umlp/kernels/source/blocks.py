"""Adds a block of readings to a window that keeps them as they are."""

from .cursor import ANY_LENGTH, BAD_BLOCK, NEEDS_FLOATS, Cursor, open_block
from .intrinsics import Record, address_of, step
from .objects import NOT_A_SEQUENCE, SINGLE, array_items
from .state import BAD_ANSWER, BAD_SAMPLE, DONE, State
from .window import Add, Progress, keep_last, move, take_reading


class Extend(Record):
    """It begins as an `Add`."""

    state: State
    progress: Progress
    channels: int
    size: int
    kept: int
    pause: int
    level: int
    watched: int
    watched_count: int
    cursor: Cursor
    work: int
    """Where a sample is gathered, so that the one before stays whole."""
    count: int


@step
def extend(job: Extend) -> int:
    """Take readings until they or a sample end. The state is as for `add`."""
    state, cursor, progress = job.state, job.cursor, job.progress
    kind, size, items, length = open_block(state.sample, job.count, cursor.bits, state.known)
    is_block = job.count == ANY_LENGTH
    at = cursor.at if is_block else 0
    if kind == NOT_A_SEQUENCE or not _is_multiple(length, job.channels):
        return BAD_BLOCK if is_block else BAD_SAMPLE
    sample = array_items(state.answer, SINGLE, 4, job.size, state.known)
    if sample == 0:
        return BAD_ANSWER
    if progress.filled == job.size:
        keep_last(Add(address_of(job)), job.work)
    while at < length and progress.filled != job.size:
        if not take_reading(Add(address_of(job)), job.work, items + size * at, kind, size):
            cursor.at = at
            return NEEDS_FLOATS if is_block else BAD_SAMPLE
        at += job.channels
    cursor.at, cursor.left = at, max(length - at, 0)
    state.answer = state.known.false
    if progress.filled == job.size:
        move(sample, job.work, job.size)
        state.answer = state.known.true
    return DONE


def _is_multiple(number: int, factor: int) -> bool:
    multiple = factor
    while multiple < number:
        multiple <<= 1
    while multiple >= factor:
        if number >= multiple:
            number -= multiple
        multiple >>= 1
    return number == 0
