"""A log-mel spectrogram, a frame at a time: of a caller's whole clip, or of a live signal.

Readings go straight from the caller's buffer to the frame, so no clip is ever held.
"""

from .audio import (
    AUDIO_FRACTION,
    HIGHEST_SIGNED,
    HIGHEST_UNSIGNED,
    ONE,
    is_too_large,
    is_too_small,
    rounded_mean,
    swing,
)
from .bands import POINT, Analysis, analyse
from .inputs import InputMap, any_item
from .intrinsics import (
    Record,
    address_of,
    below,
    i32,
    load_i16,
    load_i32,
    load_u16,
    part,
    saturate_signed,
    size_of,
    step,
    store_16,
    store_32,
    unrolled,
)
from .objects import (
    ANY_LENGTH,
    NOT_A_SEQUENCE,
    SHORT,
    UNSIGNED_SHORT,
    Cursor,
    array_items,
    open_block,
    small_int,
)
from .state import BAD_BLOCK, BAD_SAMPLE, DONE, NEEDS_FLOATS, NOT_AUDIO, State

_LOWEST = -32767


class Tally(Record):
    """What the readings of a stretch of signal were like."""

    beyond: i32
    """How many saturated."""
    high: i32
    """How many fit 16 bits only if unsigned. They saturate too if any other is negative."""
    bits: i32
    """The bitwise or of them all."""


class Listener(Cursor, Analysis, InputMap):
    """../../ops/mel.py makes one. Its tallies follow: one, or a ring of them for a live signal."""

    hop: i32
    is_power: i32
    samples: i32
    """In a clip."""
    count: i32
    """A clip's features."""
    sample_size: i32
    """A window's sample has the features, a signature of how they were made, and `clipped`."""
    signature: i32
    is_audio: i32
    """Whether the input map leaves 16-bit samples as they are."""
    silence: i32
    limit: i32
    """These two are as in audio.py's `Centre`."""
    # What follows changes.
    remaining: i32
    """Readings until the clip is whole."""
    filled: i32
    """Readings in the frame. Below zero, those that come between two frames."""
    unsigned: i32
    """How many of the latest readings the frame holds as unsigned numbers."""
    written: i32
    """Features so far. Below zero, those of frames that lie wholly in no clip."""
    waiting: i32
    """Readings to ignore before the next clip."""
    level: i32
    """What a reading must reach to begin the clip, in fixed point; 0 once it has."""
    bias: i32
    reading: i32
    peak: i32
    """The size of the first reading beyond ±1, or until then of the latest."""
    tally: i32
    """The bytes from the first tally to the one in use."""
    untallied: i32
    """Readings until the next tally begins."""
    phase: i32
    """Frames since the first clip in summary.py's ring began."""


def tally_at(listener: Listener, offset: int) -> Tally:
    return Tally(address_of(listener) + size_of(Listener) + offset)


def clear(tally: Tally) -> None:
    tally.beyond, tally.high, tally.bits = 0, 0, 0


def saturated(beyond: int, high: int, bits: int) -> int:
    return beyond + high if bits < 0 else beyond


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
    listener.remaining = listener.written = listener.phase = 0
    given = array_items(state.sample, SHORT, 2, listener.sample_size, state.known)
    if given != 0:
        ending = given + 2 * listener.count
        if load_i16(ending) + (load_i16(ending, 1) << 15) == listener.signature:
            move_features(job.features, given, listener.count)
            state.clipped = small_int(load_u16(ending, 2))
            return DONE
    listener.remaining = listener.untallied = listener.samples
    listener.at = listener.filled = listener.unsigned = listener.peak = 0
    clear(tally_at(listener, 0))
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
    """Take readings until they, a frame, a tally or the clip end."""
    state, listener = job.state, job.listener
    if listener.remaining == 0:
        return DONE
    kind, size, items, length = open_block(state.sample, job.count, listener, state.known)
    if kind == NOT_A_SEQUENCE:
        return BAD_BLOCK if job.count == ANY_LENGTH else BAD_SAMPLE
    at = 0 if job.count == 1 else min(listener.at, length)
    ignored = min(listener.waiting, length - at)
    listener.waiting -= ignored
    at += ignored
    listener.at = at
    frame, first, filled = _readings(listener, job.scratch), items + size * at, listener.filled
    count = min(length - at, listener.remaining, listener.untallied, listener.frame - filled)
    is_16_bits = kind == UNSIGNED_SHORT or (kind == SHORT and listener.unsigned == 0)
    status = DONE
    if is_16_bits and listener.is_audio and listener.level == 0:
        _copy(listener, first, size, count, frame, kind)
    else:
        status = _convert(job, first, size, count, kind)
    listener.remaining -= listener.filled - filled
    listener.untallied -= listener.filled - filled
    listener.left = length - listener.at
    if status != DONE:
        return NEEDS_FLOATS if status == BAD_SAMPLE and job.count == ANY_LENGTH else status
    if listener.filled == listener.frame:
        _finish_frame(job)
    if job.count > 1 and listener.remaining == 0:  # the end of a whole clip
        tally = tally_at(listener, 0)
        state.clipped = small_int(saturated(tally.beyond, tally.high, tally.bits))
        return NOT_AUDIO if is_too_small(listener.peak, tally.bits) else DONE
    return DONE


def _copy(listener: Listener, item: int, size: int, count: int, frame: int, kind: int) -> None:
    """Take 16-bit samples. The input map changes only -32768, by a step that is no saturation."""
    between = min(max(-listener.filled, 0), count)
    item += size * between
    at, left = frame + 2 * (listener.filled + between), count - between
    if kind == UNSIGNED_SHORT:
        move_features(at, item, left)
        listener.unsigned += count
    else:
        for at_once in unrolled((4, 1)):
            while left >= at_once:
                for index in unrolled(at_once):
                    value = load_i16(item)
                    item += size
                    store_16(at, value - ((value - _LOWEST) >> 31), index)
                at += 2 * at_once
                left -= at_once
    listener.filled += count
    listener.at += count


def _convert(job: Listen, item: int, size: int, count: int, kind: int) -> int:
    """Take readings of any kind, up to the first that is refused."""
    listener, known = job.listener, job.state.known
    exponent = AUDIO_FRACTION if listener.is_audio else (listener.gain_and_exponent & 255) - 128
    for _ in range(count):
        reading, is_read = any_item(item, kind, exponent, known)
        if not is_read:
            return BAD_SAMPLE
        if listener.is_audio and is_too_large(abs(reading)):
            return NOT_AUDIO
        item += size
        listener.at, listener.reading = listener.at + 1, reading
        _keep_reading(job)
    return DONE


@part
def _keep_reading(job: Listen) -> None:
    """Add the reading in hand to the frame, unless a trigger is still waiting."""
    listener = job.listener
    if listener.level:
        distance, listener.bias = swing(listener.reading, listener.bias)
        if distance >= listener.level:
            listener.level = 0
    if listener.level == 0:
        frame, tally = _readings(listener, job.scratch), tally_at(listener, listener.tally)
        if listener.is_audio:
            value = _sample(listener, tally, listener.reading, frame)
        else:
            value = _mapped(listener, tally, listener.reading)
        store_16(frame, value, max(listener.filled, 0))
        listener.filled += 1


def _sample(listener: Listener, tally: Tally, reading: int, frame: int) -> int:
    """Give a reading in 16 bits: unsigned from one that needs it, until one is negative."""
    value = reading >> AUDIO_FRACTION
    tally.bits |= reading
    if listener.peak <= ONE:
        listener.peak = abs(reading)
    if value < 0:
        if listener.unsigned:
            _saturate_unsigned(listener, frame)
            listener.unsigned = 0
        if value < _LOWEST - 1:
            tally.beyond += 1
        return max(value, _LOWEST)
    if value > HIGHEST_UNSIGNED:
        value = HIGHEST_UNSIGNED
        tally.beyond += 1
    elif value > HIGHEST_SIGNED:
        tally.high += 1
    if listener.unsigned or value > HIGHEST_SIGNED:
        listener.unsigned += 1
    return value


def _mapped(scaling: InputMap, tally: Tally, reading: int) -> int:
    """Put a reading through the input map, as `take` does."""
    distance = reading - scaling.base
    if below(scaling.span, distance):
        tally.beyond += 1
        distance = 0 if distance < 0 else scaling.span
    return scaling.first + ((distance * (scaling.gain_and_exponent >> 8)) >> 15)


def _saturate_unsigned(listener: Listener, frame: int) -> None:
    """The frame has a negative reading, so its unsigned ones are signed sound that is too loud."""
    for index in range(max(listener.filled - listener.unsigned, 0), listener.filled):
        store_16(frame, min(load_u16(frame, index), HIGHEST_SIGNED), index)


def _finish_frame(job: Listen) -> None:
    """Add the whole frame's bands to the features, and move on by a hop."""
    listener = job.listener
    readings, overlap = _readings(listener, job.scratch), listener.frame - listener.hop
    aside, row = readings + 2 * listener.frame, job.features + 2 * listener.written
    _move_readings(aside, readings + 2 * listener.hop, overlap)
    listener.unsigned = min(listener.unsigned, listener.frame)
    if below(listener.written, listener.count):
        if listener.is_audio:
            _centre(job)
        analyse(listener, job.tables, job.scratch, readings, 2, 0, listener.is_power, _store, row)
    _move_readings(readings, aside, overlap)
    listener.written += listener.bands
    listener.filled = overlap


@part
def _centre(job: Listen) -> None:
    """Make the frame signed: by taking out its bias if it is unsigned, and else by saturation."""
    listener = job.listener
    frame = _readings(listener, job.scratch)
    at, end = frame, frame + 2 * listener.frame
    signed_end = end - 2 * listener.unsigned
    while at != signed_end and load_i16(at) >= 0:
        at += 2
    if at != signed_end:
        _saturate_unsigned(listener, frame)
    else:
        total = bits = 0
        for at in range(frame, end, 2):
            value = load_u16(at)
            total, bits = total + value, bits | value
        if bits > listener.limit:  # as a reading is, since the limit is one short of a power of two
            bias = rounded_mean(total, listener.frame) - listener.silence
            for at in range(frame, end, 2):
                store_16(at, saturate_signed(load_u16(at) - bias, 16))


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
    """Move features, or any 16-bit values, to a lower address or to another buffer."""
    for index in range(count):
        store_16(target, load_u16(source, index), index)
