"""../source/audio.py in plain Python."""

from struct import pack_into, unpack_from

from ...format import INPUT_MAP
from ..layouts import (
    AUDIO_BITS,
    AUDIO_FRACTION,
    BAD_SAMPLE,
    DONE,
    FINEST_AUDIO,
    HIGHEST_UNSIGNED,
    NOT_AUDIO,
    ONE,
    STATE_CLIPPED,
    STATE_SAMPLE,
)
from .calls import fixed_point, is_sequence

if False:
    from typing import Any


def centre(
    state: "Any",
    count: int,
    model_map: "Any",
    used_map: "Any",
    silence: int,
    limit: int,
    is_taken: int,
) -> int:
    if is_taken and not state[STATE_CLIPPED]:
        return DONE
    if not is_sequence(state[STATE_SAMPLE], count):
        return BAD_SAMPLE
    bits = peak = total = bias = 0
    for item in state[STATE_SAMPLE]:
        reading = fixed_point(item, AUDIO_FRACTION)
        if reading is None:
            return BAD_SAMPLE
        bits, peak = bits | reading, max(peak, abs(reading))
        total += min(reading >> AUDIO_FRACTION, HIGHEST_UNSIGNED)
        if bits < 0 and peak > ONE and not is_taken:
            break
    if peak >> (AUDIO_BITS + AUDIO_FRACTION) or (peak <= ONE and bits % ONE):
        return NOT_AUDIO
    if bits >= 0 and peak >> AUDIO_FRACTION > limit:
        bias = (total + count // 2) // count - silence
    base, gain_and_exponent, _, _ = unpack_from(INPUT_MAP, model_map)
    exponent = (gain_and_exponent & 255) - 128
    pack_into("<i", used_map, 0, base + ((bias << FINEST_AUDIO) >> (FINEST_AUDIO - exponent)))
    return DONE
