"""Adds a reading to a window's sample. Floats are handled as bits, so that none is allocated."""

from .intrinsics import (
    WORD,
    Record,
    below,
    i32,
    load_i16,
    load_i32,
    load_u8,
    load_u16,
    load_word,
    step,
    store_32,
)
from .objects import (
    BYTE,
    NOT_A_SEQUENCE,
    OBJECTS,
    SHORT,
    SINGLE,
    array_items,
    is_a,
    is_packed,
    is_small_int,
    locate,
    single_bits,
    unpacked,
    value_of,
)
from .state import BAD_ANSWER, BAD_SAMPLE, DONE, Known, State

_NOT_FINITE = 255  # the power of an infinity or a NaN


class Progress(Record):
    filled: i32
    """Values in the sample so far."""
    waiting: i32
    """Readings to ignore before the next sample."""


class Add(Record):
    state: State
    progress: Progress
    channels: int
    size: int
    kept: int
    """The values of one sample that begin the next."""
    pause: int
    level: int
    """The bits of the trigger's level, or 0."""
    watched: int
    watched_count: int


@step
def add(job: Add) -> int:
    """The state's sample is the reading. Its answer is the window's sample, and then a bool."""
    state, progress = job.state, job.progress
    kind, size, reading = locate(state.sample, job.channels, state.known)
    if kind == NOT_A_SEQUENCE:
        return BAD_SAMPLE
    sample = array_items(state.answer, SINGLE, 4, job.size, state.known)
    if sample == 0:
        return BAD_ANSWER
    if progress.filled == job.size:
        keep_last(job, sample)
    if not take_reading(job, sample, reading, kind, size):
        return BAD_SAMPLE
    state.answer = state.known.true if progress.filled == job.size else state.known.false
    return DONE


def keep_last(job: Add, sample: int) -> None:
    """Begin the next sample."""
    move(sample, sample + 4 * (job.size - job.kept), job.kept)
    job.progress.filled, job.progress.waiting = job.kept, job.pause


def take_reading(job: Add, sample: int, reading: int, kind: int, size: int) -> bool:
    progress = job.progress
    if progress.waiting:
        progress.waiting -= 1
        return True
    start = sample + 4 * progress.filled
    for at in range(start, start + 4 * job.channels, 4):
        if not _store(at, reading, kind, job.state.known):
            return False
        reading += size
    if progress.filled or job.level == 0 or _reaches(job, sample):
        progress.filled += job.channels
    return True


def move(target: int, source: int, count: int) -> None:
    for at in range(target, target + 4 * count, 4):
        store_32(at, load_i32(source))
        source += 4


def _store(at: int, item: int, kind: int, known: Known) -> bool:
    """False for what would need rounding, which is left to Python."""
    if kind == OBJECTS:
        item = load_word(item)
        if is_packed(item):
            bits = unpacked(item, known)
            store_32(at, bits)
            return _power(bits) != _NOT_FINITE  # as it is for a string, None or a bool
        if not is_small_int(item):
            if not is_a(item, known.single_type):
                return False
            item, kind = item + WORD, SINGLE
    if kind == SINGLE:
        store_32(at, load_i32(item))
        return True
    if kind == SHORT:
        number = load_i16(item)
    elif kind == OBJECTS:
        number = value_of(item)
    elif kind == BYTE:
        number = load_u8(item)
    else:
        return False
    if not below(abs(number), 1 << 24):
        return False
    store_32(at, single_bits(number, 0))
    return True


def _reaches(job: Add, reading: int) -> bool:
    """Whether the watched magnitudes add up to the level, in 32nds of the level's last bit."""
    rest = _mantissa(job.level) << 5
    for at in range(job.watched, job.watched + 2 * job.watched_count, 2):
        bits = load_i32(reading, load_u16(at))
        smaller_by = _power(job.level) - _power(bits)
        if smaller_by < 0:
            return True
        if smaller_by < 29:
            rest -= (_mantissa(bits) << 5) >> smaller_by
        if rest <= 0:
            return True
    return False


def _mantissa(bits: int) -> int:
    return (bits & 0x7FFFFF) | 0x800000


def _power(bits: int) -> int:
    return (bits >> 23) & 255
