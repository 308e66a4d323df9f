"""../source/window.py in plain Python. Each float that it reads from an array is allocated."""

from struct import pack, unpack

from ..layouts import (
    AUDIO_FRACTION,
    BAD_ANSWER,
    BAD_SAMPLE,
    DONE,
    GATHERER_BIAS,
    GATHERER_CHANNELS,
    GATHERER_FILLED,
    GATHERER_IS_AUDIO,
    GATHERER_KEPT,
    GATHERER_LEVEL,
    GATHERER_PAUSE,
    GATHERER_SIZE,
    GATHERER_WAITING,
    GATHERER_WORDS,
    NO_BIAS,
    STATE_ANSWER,
    STATE_SAMPLE,
    UNKNOWN_BIAS,
)
from .calls import fixed_point, is_sequence

if False:
    from typing import Any


def add(state: "Any", gatherer: "Any", work: int = 0) -> int:
    reading, sample = state[STATE_SAMPLE], state[STATE_ANSWER]
    channels, size = gatherer[GATHERER_CHANNELS], gatherer[GATHERER_SIZE]
    if not is_sequence(reading, channels):
        return BAD_SAMPLE
    if len(sample) != size:
        return BAD_ANSWER
    if gatherer[GATHERER_FILLED] == size:
        kept = gatherer[GATHERER_KEPT]
        for index in range(kept):
            sample[index] = sample[size - kept + index]
        gatherer[GATHERER_FILLED], gatherer[GATHERER_WAITING] = kept, gatherer[GATHERER_PAUSE]
    filled = gatherer[GATHERER_FILLED]
    if gatherer[GATHERER_WAITING]:
        gatherer[GATHERER_WAITING] -= 1
    else:
        try:
            for index in range(channels):
                sample[filled + index] = reading[index]
        except TypeError:
            return BAD_SAMPLE
        if filled or not gatherer[GATHERER_LEVEL] or _reaches(gatherer, sample):
            gatherer[GATHERER_FILLED] += channels
    state[STATE_ANSWER] = gatherer[GATHERER_FILLED] == size
    return DONE


def _reaches(gatherer: "Any", reading: "Any") -> bool:
    level: int = gatherer[GATHERER_LEVEL]
    if not gatherer[GATHERER_IS_AUDIO]:
        total = sum(abs(reading[index]) for index in gatherer[GATHERER_WORDS:])
        return bool(total >= unpack("f", pack("i", level))[0])
    fixed, bias = fixed_point(reading[0], AUDIO_FRACTION) or 0, gatherer[GATHERER_BIAS]
    if fixed < 0 or bias == NO_BIAS:
        gatherer[GATHERER_BIAS] = NO_BIAS
        return abs(fixed) >= level
    bias = fixed if bias == UNKNOWN_BIAS else bias
    gatherer[GATHERER_BIAS] = bias + ((fixed - bias) >> 8)
    return bool(abs(fixed - bias) >= level)
