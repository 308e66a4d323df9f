"""A log-mel spectrogram, a frame at a time: of a caller's whole clip, or of a live signal.

Readings go straight from the caller's buffer to the frame, so no clip is ever held.
"""

from .bands import POINT, Analysis, analyse
from .cursor import ANY_LENGTH, BAD_BLOCK, NEEDS_FLOATS, Cursor, open_block
from .inputs import any_item
from .intrinsics import (
    Record,
    address_of,
    below,
    i16,
    i32,
    load_i16,
    load_i32,
    load_u16,
    size_of,
    step,
    store_16,
    store_32,
    u16,
    unrolled,
)
from .objects import NOT_A_SEQUENCE, SHORT, array_items, small_int
from .state import BAD_SAMPLE, DONE, Known, State

_LOWEST = -32767


class Listener(Record):
    """../../ops/mel.py makes one. It begins as a `Cursor`, and goes on as an `Analysis`."""

    at: i32
    left: i32
    bits: i32
    frame: i32
    points: i32
    bands: i32
    floor: i32
    offset: i32
    hop: i32
    samples: i32
    """In a clip."""
    count: i32
    """A clip's features."""
    signed_count: i32
    """A window's sample has the features, and then a signature of how they were made."""
    signature: i32
    is_plain: i32
    """Whether the input map leaves 16-bit samples as they are."""
    base: i32
    gain_and_exponent: i32
    span: u16
    first: i16
    # What follows changes.
    remaining: i32
    """Readings until the clip is whole."""
    filled: i32
    """Readings in the frame. Below zero, those that come between two frames."""
    written: i32
    """Features so far. Below zero, those of frames that lie wholly in no clip."""
    waiting: i32
    """Readings to ignore before the next clip."""
    level: i32
    """What a reading must reach to begin the clip, in the map's fixed point; 0 once it has."""
    clipped: i32


class Begin(Record):
    state: State
    spare: int
    """As in a `pause`."""
    listener: Listener
    features: int
    pause: int
    """1 for a long clip, and otherwise DONE."""


@step
def begin(job: Begin) -> int:
    """Take a window's features as they are, or get ready for a clip.

    The pause leaves a long clip to Python, which serves callbacks after every few frames.
    """
    state, listener = job.state, job.listener
    listener.remaining, listener.filled, listener.written, listener.clipped = 0, 0, 0, 0
    given = array_items(state.sample, SHORT, 2, listener.signed_count, state.known)
    if given != 0:
        low, high = load_i16(given, listener.count), load_i16(given, listener.count + 1)
        if low + (high << 15) == listener.signature:
            move_features(job.features, given, listener.count)
            state.clipped = small_int(0)
            return DONE
    listener.remaining, listener.at = listener.samples, 0
    return job.pause


class Listen(Record):
    state: State
    listener: Listener
    scratch: int
    """The points, which end with the frame's readings, and then room for two frames' overlap."""
    count: int
    tables: int
    features: int


@step
def listen(job: Listen) -> int:
    """Take readings until they, a frame or the clip end."""
    state, listener = job.state, job.listener
    if listener.remaining == 0:
        return DONE
    kind, size, items, length = open_block(state.sample, job.count, listener.bits, state.known)
    if kind == NOT_A_SEQUENCE:
        return BAD_BLOCK if job.count == ANY_LENGTH else BAD_SAMPLE
    at = 0 if job.count == 1 else min(listener.at, length)
    ignored = min(listener.waiting, length - at)
    listener.waiting -= ignored
    at += ignored
    listener.at = at
    frame, first = _readings(listener, job.scratch), items + size * at
    count = min(length - at, listener.remaining, listener.frame - listener.filled)
    if kind == SHORT and listener.is_plain and listener.level == 0:
        _copy(listener, first, size, count, frame)
    elif not _scale(listener, first, size, count, frame, kind, state.known):
        return NEEDS_FLOATS if job.count == ANY_LENGTH else BAD_SAMPLE
    at += count
    listener.at, listener.left = at, length - at
    state.clipped = small_int(listener.clipped)
    if listener.filled == listener.frame:
        _finish_frame(job)
    return DONE


def _copy(listener: Listener, item: int, size: int, count: int, frame: int) -> None:
    """The input map changes only -32768, by one step, and that is not counted as saturation."""
    between = min(max(-listener.filled, 0), count)
    item += size * between
    at, left = frame + 2 * (listener.filled + between), count - between
    for at_once in unrolled((4, 1)):
        while left >= at_once:
            for index in unrolled(at_once):
                value = load_i16(item)
                item += size
                store_16(at, value - ((value - _LOWEST) >> 31), index)
            at += 2 * at_once
            left -= at_once
    listener.filled += count
    listener.remaining -= count


def _scale(
    listener: Listener, item: int, size: int, count: int, frame: int, kind: int, known: Known
) -> bool:
    """Put readings through the input map, as `take` does. If one is no number, none counts."""
    filled, level, clipped = listener.filled, listener.level, listener.clipped
    base, span, first, end = listener.base, listener.span, listener.first, item + size * count
    gain, exponent = listener.gain_and_exponent >> 8, (listener.gain_and_exponent & 255) - 128
    while item != end:
        reading, is_read = any_item(item, kind, exponent, known)
        if not is_read:
            break
        item += size
        if abs(reading) >= level:
            distance = reading - base
            if below(span, distance):
                if distance != -1:  # as -32768 is, which a microphone can give
                    clipped += 1
                distance = 0 if distance < 0 else span
            store_16(frame, first + ((distance * gain) >> 15), max(filled, 0))
            filled += 1
            level = 0
    if item == end:
        listener.remaining -= filled - listener.filled
        listener.filled, listener.level, listener.clipped = filled, level, clipped
    return item == end


def _finish_frame(job: Listen) -> None:
    """Add the whole frame's bands to the features, and move on by a hop."""
    listener = job.listener
    readings, overlap = _readings(listener, job.scratch), listener.frame - listener.hop
    aside = readings + 2 * listener.frame
    _move_readings(aside, readings + 2 * listener.hop, overlap)
    how, row = Analysis(address_of(listener) + size_of(Cursor)), job.features + 2 * listener.written
    if below(listener.written, listener.count):
        analyse(how, job.tables, job.scratch, readings, 2, 0, _store, row)
    _move_readings(readings, aside, overlap)
    listener.written += listener.bands
    listener.filled = overlap


def _readings(listener: Listener, scratch: int) -> int:
    return scratch + POINT * listener.points - 2 * listener.frame


def _store(at: int, band: int) -> int:
    store_16(at, band)
    return at + 2


def _move_readings(target: int, source: int, count: int) -> None:
    if ((target | source) & 3) == 0:
        while count >= 4:
            first, second = load_i32(source), load_i32(source, 1)
            store_32(target, first)
            store_32(target, second, 1)
            source, target, count = source + 8, target + 8, count - 4
    move_features(target, source, count)


def move_features(target: int, source: int, count: int) -> None:
    """Or any 16-bit values, to a lower address or to another buffer."""
    for index in range(count):
        store_16(target, load_u16(source, index), index)
