"""Adds a reading to a window's sample. Floats are handled as bits, so that none is allocated."""

from .audio import AUDIO_FRACTION, swing
from .inputs import other_integer
from .intrinsics import (
    WORD,
    Record,
    address_of,
    below,
    i32,
    load_i16,
    load_i32,
    load_word,
    part,
    size_of,
    step,
    store_32,
)
from .objects import (
    DOUBLE,
    NOT_A_SEQUENCE,
    OBJECTS,
    SHORT,
    SINGLE,
    Cursor,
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


class Gatherer(Cursor):
    """../../window_setup.py makes one. The channels that a trigger watches follow it."""

    channels: i32
    size: i32
    kept: i32
    """The values of one sample that begin the next."""
    pause: i32
    level: i32
    """The trigger's level, or 0: in fixed point for audio, and otherwise as a float's bits."""
    is_audio: i32
    watched: i32
    """How many channels it watches."""
    # What follows changes.
    filled: i32
    """Values in the sample so far."""
    waiting: i32
    """Readings to ignore before the next sample."""
    bias: i32
    """Audio's, as `swing` follows it."""


class Gather(Record):
    state: State
    gatherer: Gatherer
    work: int
    """Where the readings gather. `add` puts the window's own sample here, anew in each call."""


@step
def add(job: Gather) -> int:
    """Take the state's sample as a reading. Its answer is the window's sample, and then a bool."""
    state, gatherer = job.state, job.gatherer
    kind, size, reading = locate(state.sample, gatherer.channels, state.known)
    if kind == NOT_A_SEQUENCE:
        return BAD_SAMPLE
    sample = array_items(state.answer, SINGLE, 4, gatherer.size, state.known)
    if sample == 0:
        return BAD_ANSWER
    job.work = sample
    if gatherer.filled == gatherer.size:
        keep_last(gatherer, sample)
    if not take_reading(job, reading, kind, size):
        return BAD_SAMPLE
    state.answer = state.known.true if gatherer.filled == gatherer.size else state.known.false
    return DONE


def keep_last(gatherer: Gatherer, sample: int) -> None:
    """Begin the next sample."""
    move(sample, sample + 4 * (gatherer.size - gatherer.kept), gatherer.kept)
    gatherer.filled, gatherer.waiting = gatherer.kept, gatherer.pause


def take_reading(job: Gather, reading: int, kind: int, size: int) -> bool:
    gatherer = job.gatherer
    if gatherer.waiting:
        gatherer.waiting -= 1
        return True
    start = job.work + 4 * gatherer.filled
    for at in range(start, start + 4 * gatherer.channels, 4):
        if not _store(at, reading, kind, job.state.known):
            return False
        reading += size
    if gatherer.filled or gatherer.level == 0:
        gatherer.filled += gatherer.channels
    else:
        _keep_if_triggered(job)
    return True


@part
def _keep_if_triggered(job: Gather) -> None:
    if _reaches(job.gatherer, job.work):
        job.gatherer.filled = job.gatherer.channels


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
    power = 0
    if kind == SHORT:
        number = load_i16(item)
    elif kind == OBJECTS:
        number = value_of(item)
    elif kind == DOUBLE:
        return False
    else:
        number, power = other_integer(item, kind)
    if not below(abs(number), 1 << 24):
        return False
    store_32(at, single_bits(number, power))
    return True


def _reaches(gatherer: Gatherer, reading: int) -> bool:
    """Whether the watched magnitudes add up to the level, in 32nds of the level's last bit."""
    if gatherer.is_audio:
        return _swings(gatherer, load_i32(reading))
    rest, watched = _mantissa(gatherer.level) << 5, address_of(gatherer) + size_of(Gatherer)
    for at in range(watched, watched + 4 * gatherer.watched, 4):
        bits = load_i32(reading, load_i32(at))
        smaller_by = _power(gatherer.level) - _power(bits)
        if smaller_by < 0:
            return True
        if smaller_by < 29:
            rest -= (_mantissa(bits) << 5) >> smaller_by
        if rest <= 0:
            return True
    return False


def _swings(gatherer: Gatherer, bits: int) -> bool:
    """Whether a reading of sound lies as far from its bias as the level."""
    size = _mantissa(bits) >> min(max(150 - AUDIO_FRACTION - _power(bits), 0), 31)
    distance, gatherer.bias = swing(-size if bits < 0 else size, gatherer.bias)
    return distance >= gatherer.level


def _mantissa(bits: int) -> int:
    return (bits & 0x7FFFFF) | 0x800000


def _power(bits: int) -> int:
    return (bits >> 23) & 255
