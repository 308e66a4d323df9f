"""../source/blocks.py in plain Python. Each reading is allocated."""

from array import array
from struct import unpack_from

from ..layouts import (
    BAD_ANSWER,
    BAD_BLOCK,
    BAD_SAMPLE,
    CURSOR_AT,
    CURSOR_KIND,
    CURSOR_LEFT,
    CURSOR_WIDTH,
    DONE,
    GATHERER_CHANNELS,
    GATHERER_SIZE,
    NEEDS_FLOATS,
    STATE_ANSWER,
    STATE_SAMPLE,
    TOP_BYTE,
)
from .calls import is_sequence
from .window import add

if False:
    from typing import Any


def extend(state: "Any", gatherer: "Any", work: "Any", count: int) -> int:
    block, sample, channels = state[STATE_SAMPLE], state[STATE_ANSWER], gatherer[GATHERER_CHANNELS]
    if count and not is_sequence(block, count):
        return BAD_SAMPLE
    at, width = (0, 0) if count else (gatherer[CURSOR_AT], gatherer[CURSOR_WIDTH])
    length = count or _length(block, width)
    if length < 0 or length % channels:
        return BAD_BLOCK
    if len(sample) != gatherer[GATHERER_SIZE]:
        return BAD_ANSWER
    is_whole, kind = False, gatherer[CURSOR_KIND]
    while at < length and not is_whole:
        reading = [_value(block, at + channel, width, kind) for channel in range(channels)]
        inner: list[Any] = [reading, work]  # a state of its own
        if add(inner, gatherer) != DONE:
            return BAD_SAMPLE if count else NEEDS_FLOATS
        is_whole = inner[STATE_ANSWER]
        at = gatherer[CURSOR_AT] = at + channels
    gatherer[CURSOR_LEFT] = max(length - at, 0)
    if is_whole:
        for index in range(len(sample)):
            sample[index] = work[index]
    state[STATE_ANSWER] = is_whole
    return DONE


def _length(block: "Any", width: int) -> int:
    """Give how many values a block has, or -1 if it is no block."""
    if type(block) in (list, tuple):
        return -1 if width else len(block)
    if type(block) not in (bytes, bytearray, array, memoryview):
        return -1
    size = len(block) * len(bytes(block[:1]))
    if not width:
        return -1 if size == len(block) > 0 else len(block)
    return -1 if size % width else size // width


def _value(block: "Any", index: int, width: int, kind: int) -> "Any":
    if width == 0:
        return block[index]
    if width == 1:
        return unpack_from("B", block, index)[0] << (8 if kind == TOP_BYTE else 0)
    return unpack_from("<h", block, (index + 1) * width - 2)[0]
