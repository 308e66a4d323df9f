"""../source/window.py in plain Python. Each float that it reads from an array is allocated."""

from struct import pack, unpack

from ..state import ANSWER, BAD_ANSWER, BAD_SAMPLE, DONE, SAMPLE
from .inputs import is_sequence

if False:
    from typing import Any


def add(
    state: "Any",
    progress: "Any",
    channels: int,
    size: int,
    kept: int,
    pause: int,
    level: int,
    watched: "Any",
    watched_count: int,
) -> int:
    reading, sample = state[SAMPLE], state[ANSWER]
    if not is_sequence(reading, channels):
        return BAD_SAMPLE
    if len(sample) != size:
        return BAD_ANSWER
    filled, waiting = progress
    if filled == size:
        for index in range(kept):
            sample[index] = sample[size - kept + index]
        filled, waiting = progress[0], progress[1] = kept, pause
    if waiting:
        progress[1] -= 1
    else:
        try:
            for index in range(channels):
                sample[filled + index] = reading[index]
        except TypeError:
            return BAD_SAMPLE
        if filled or not level or _reaches(sample, watched, level):
            progress[0] += channels
    state[ANSWER] = progress[0] == size
    return DONE


def _reaches(reading: "Any", watched: "Any", level: int) -> bool:
    return bool(sum(abs(reading[index]) for index in watched) >= unpack("f", pack("i", level))[0])
