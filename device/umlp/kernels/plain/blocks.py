"""../source/blocks.py in plain Python. Each reading is allocated."""

from array import array
from struct import unpack_from

from ..state import ANSWER, BAD_ANSWER, BAD_SAMPLE, DONE, SAMPLE
from .inputs import is_sequence
from .window import add

if False:
    from typing import Any

_BAD_BLOCK = -3
_NEEDS_FLOATS = -4
_FORMATS = {8: "B", 16: "<h", 32: "<h"}


def extend(
    state: "Any",
    progress: "Any",
    channels: int,
    size: int,
    kept: int,
    pause: int,
    level: int,
    watched: "Any",
    watched_count: int,
    cursor: "Any",
    work: "Any",
    count: int,
) -> int:
    block, sample = state[SAMPLE], state[ANSWER]
    if count and not is_sequence(block, count):
        return BAD_SAMPLE
    at, _, bits = (0, 0, 0) if count else cursor
    length = count or _length(block, bits)
    if length < 0 or length % channels:
        return _BAD_BLOCK
    if len(sample) != size:
        return BAD_ANSWER
    is_whole = False
    while at < length and not is_whole:
        reading = [_value(block, at + channel, bits) for channel in range(channels)]
        inner: list[Any] = [reading, work]
        if add(inner, progress, channels, size, kept, pause, level, watched, watched_count) != DONE:
            return BAD_SAMPLE if count else _NEEDS_FLOATS
        is_whole = inner[ANSWER]
        at = cursor[0] = at + channels
    cursor[1] = max(length - at, 0)
    if is_whole:
        for index in range(size):
            sample[index] = work[index]
    state[ANSWER] = is_whole
    return DONE


def _length(block: "Any", bits: int) -> int:
    """In values, or -1 if it is no block."""
    if type(block) in (list, tuple):
        return -1 if bits else len(block)
    if type(block) not in (bytes, bytearray, array, memoryview):
        return -1
    size = len(block) * len(bytes(block[:1]))
    if not bits:
        return -1 if size == len(block) > 0 else len(block)
    return -1 if size % (bits // 8) else size // (bits // 8)


def _value(block: "Any", index: int, bits: int) -> "Any":
    if not bits:
        return block[index]
    return unpack_from(_FORMATS[bits], block, index * bits // 8 + (2 if bits == 32 else 0))[0]
