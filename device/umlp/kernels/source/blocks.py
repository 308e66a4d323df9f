"""Adds a block of readings to a window that keeps them as they are."""

from .intrinsics import load_i16, step, store_32
from .objects import ANY_LENGTH, NOT_A_SEQUENCE, SHORT, SINGLE, array_items, open_block, single_bits
from .state import BAD_ANSWER, BAD_BLOCK, BAD_SAMPLE, DONE, NEEDS_FLOATS
from .window import Gather, keep_last, move, take_reading


class Extend(Gather):
    """Its `work` is a buffer of its own, so that the sample before stays whole."""

    count: int


@step
def extend(job: Extend) -> int:
    """Take readings until they or a sample end. The state is as for `add`."""
    state, gatherer = job.state, job.gatherer
    kind, size, items, length = open_block(state.sample, job.count, gatherer, state.known)
    is_block = job.count == ANY_LENGTH
    at = gatherer.at if is_block else 0
    if kind == NOT_A_SEQUENCE or not _is_multiple(length, gatherer.channels):
        return BAD_BLOCK if is_block else BAD_SAMPLE
    sample = array_items(state.answer, SINGLE, 4, gatherer.size, state.known)
    if sample == 0:
        return BAD_ANSWER
    if gatherer.filled == gatherer.size:
        keep_last(gatherer, job.work)
    if gatherer.waiting == 0 and (gatherer.filled or gatherer.level == 0):
        count = max(min(length - at, gatherer.size - gatherer.filled), 0)
        if _take_run(job.work + 4 * gatherer.filled, items + size * at, size, count, kind):
            gatherer.filled += count
            at += count
    while at < length and gatherer.filled != gatherer.size:
        if not take_reading(job, items + size * at, kind, size):
            gatherer.at = at
            return NEEDS_FLOATS if is_block else BAD_SAMPLE
        at += gatherer.channels
    gatherer.at, gatherer.left = at, max(length - at, 0)
    state.answer = state.known.false
    if gatherer.filled == gatherer.size:
        move(sample, job.work, gatherer.size)
        state.answer = state.known.true
    return DONE


def _take_run(target: int, item: int, size: int, count: int, kind: int) -> bool:
    """Take the usual kinds quickly, when no reading is to be ignored."""
    if kind == SINGLE:
        move(target, item, count)
    elif kind == SHORT:
        for at in range(target, target + 4 * count, 4):
            store_32(at, single_bits(load_i16(item), 0))
            item += size
    return kind == SINGLE or kind == SHORT


def _is_multiple(number: int, factor: int) -> bool:
    multiple = factor
    while multiple < number:
        multiple <<= 1
    while multiple >= factor:
        if number >= multiple:
            number -= multiple
        multiple >>= 1
    return number == 0
