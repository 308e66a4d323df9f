"""A log-mel spectrogram, a frame at a time: of a caller's whole clip, or of a live signal.

Readings go straight from the caller's buffer to the frame, so no clip is ever held.
"""

from .bands import POINT, Analysis, analyse
from .cursor import ANY_LENGTH, BAD_BLOCK, NEEDS_FLOATS, Cursor, open_block
from .inputs import any_item
from .intrinsics import Record, address_of, below, i16, i32, load_i16, load_u16, step, store_16, u16
from .objects import NOT_A_SEQUENCE, SHORT, array_items, small_int
from .state import BAD_SAMPLE, DONE, Known, State

_PAUSE = 1
_LOWEST = -32767


class Listener(Record):
    """../../ops/mel.py makes one. It begins as an `Analysis`."""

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
    cursor: Cursor
    features: int


@step
def begin(job: Begin) -> int:
    """Take a window's features as they are, or get ready for a clip.

    The pause leaves a clip to Python, which serves callbacks after every few frames.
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
    listener.remaining, job.cursor.at = listener.samples, 0
    return _PAUSE


class Gather(Record):
    state: State
    listener: Listener
    cursor: Cursor
    scratch: int
    """The points, and then the frame's readings."""
    count: int


@step
def gather(job: Gather) -> int:
    """Take readings until they, a frame or the clip end."""
    state, listener, cursor = job.state, job.listener, job.cursor
    if listener.remaining == 0:
        return DONE
    kind, size, items, length = open_block(state.sample, job.count, cursor.bits, state.known)
    if kind == NOT_A_SEQUENCE:
        return BAD_BLOCK if job.count == ANY_LENGTH else BAD_SAMPLE
    at = 0 if job.count == 1 else min(cursor.at, length)
    ignored = min(listener.waiting, length - at)
    listener.waiting -= ignored
    at += ignored
    cursor.at = at
    frame, first = job.scratch + POINT * listener.points, items + size * at
    count = min(length - at, listener.remaining, listener.frame - listener.filled)
    if kind == SHORT and listener.is_plain and listener.level == 0:
        _copy(listener, first, size, count, frame)
    elif not _scale(listener, first, size, count, frame, kind, state.known):
        return NEEDS_FLOATS if job.count == ANY_LENGTH else BAD_SAMPLE
    at += count
    cursor.at, cursor.left = at, length - at
    state.clipped = small_int(listener.clipped)
    return DONE


def _copy(listener: Listener, item: int, size: int, count: int, frame: int) -> None:
    at, clipped = frame + 2 * listener.filled, 0
    between = min(max(-listener.filled, 0), count)
    for _ in range(between):
        if load_i16(item) < _LOWEST:
            clipped += 1
        item += size
    at += 2 * between
    for _ in range(count - between):
        value = load_i16(item)
        if value < _LOWEST:
            value = _LOWEST
            clipped += 1
        store_16(at, value)
        item += size
        at += 2
    listener.filled += count
    listener.remaining -= count
    listener.clipped += clipped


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
                distance = 0 if distance < 0 else span
                clipped += 1
            store_16(frame, first + ((distance * gain) >> 15), max(filled, 0))
            filled += 1
            level = 0
    if item == end:
        listener.remaining -= filled - listener.filled
        listener.filled, listener.level, listener.clipped = filled, level, clipped
    return item == end


class Frame(Record):
    listener: Listener
    tables: int
    scratch: int
    features: int


@step
def frame_bands(job: Frame) -> int:
    """If the frame is whole, add its bands to the features and move on by a hop."""
    listener = job.listener
    if listener.filled != listener.frame:
        return DONE
    readings = job.scratch + POINT * listener.points
    how, row = Analysis(address_of(listener)), job.features + 2 * listener.written
    if below(listener.written, listener.count):
        analyse(how, job.tables, job.scratch, readings, 2, 0, _store, row)
    listener.written += listener.bands
    listener.filled -= listener.hop
    move_features(readings, readings + 2 * listener.hop, listener.filled)
    return DONE


def _store(at: int, band: int) -> int:
    store_16(at, band)
    return at + 2


def move_features(target: int, source: int, count: int) -> None:
    for at in range(source, source + 2 * count, 2):
        store_16(target, load_u16(at))
        target += 2
