"""Takes the bias from unsigned sound, such as an ADC gives, and refuses sound on another scale.

docs/developers/features.md has the rule. The step here serves models that read a whole sample at
once. mel.py applies the same rule to each frame.
"""

from .arithmetic import divide
from .inputs import InputMap, any_item
from .intrinsics import Record, step
from .objects import NOT_A_SEQUENCE, locate, small_int
from .state import BAD_SAMPLE, DONE, NOT_AUDIO, State

AUDIO_FRACTION = 8  # readings are looked at with this many fraction bits
AUDIO_BITS = 17  # no 16-bit sample reaches 2**17, even if a filter has made it overshoot
# An input map with an exponent beyond these does not have the range of 16-bit samples.
COARSEST_AUDIO = -2
FINEST_AUDIO = 11
HIGHEST_SIGNED = 32767
HIGHEST_UNSIGNED = 65535
ONE = 1 << AUDIO_FRACTION

# What a trigger knows of a signal's bias, when that is not a level.
NO_BIAS = -1
UNKNOWN_BIAS = -2


class Centre(Record):
    state: State
    count: int
    model_map: InputMap
    used_map: InputMap
    """A copy, which `take` reads."""
    silence: int
    """The level to which unsigned sound is moved."""
    limit: int
    """Sound is unsigned if it passes this, and is never negative."""
    is_taken: int
    """Whether this comes after `take`, to look for a reading that is too large."""


@step
def centre(job: Centre) -> int:
    """Move the input map by the sample's bias. Signed sound is known by its first few readings."""
    state = job.state
    if job.is_taken and state.clipped == small_int(0):
        return DONE
    kind, size, items = locate(state.sample, job.count, state.known)
    if kind == NOT_A_SEQUENCE:
        return BAD_SAMPLE
    bits = peak = total = bias = 0
    for _ in range(job.count):
        reading, is_read = any_item(items, kind, AUDIO_FRACTION, state.known)
        if not is_read:
            return BAD_SAMPLE
        items += size
        bits, peak = bits | reading, max(peak, abs(reading))
        total += min(reading >> AUDIO_FRACTION, HIGHEST_UNSIGNED)
        if bits < 0 and peak > ONE and not job.is_taken:
            break
    if is_too_large(peak) or is_too_small(peak, bits):
        return NOT_AUDIO
    if bits >= 0 and peak >> AUDIO_FRACTION > job.limit:
        bias = rounded_mean(total, job.count) - job.silence
    exponent = (job.model_map.gain_and_exponent & 255) - 128
    job.used_map.base = job.model_map.base + ((bias << FINEST_AUDIO) >> (FINEST_AUDIO - exponent))
    return DONE


def is_too_large(peak: int) -> bool:
    """Whether a reading of that size must be a wider word than 16 bits."""
    return peak >> (AUDIO_BITS + AUDIO_FRACTION) != 0


def is_too_small(peak: int, bits: int) -> bool:
    """Whether readings are floats from -1 to 1. `bits` is the bitwise or of them all."""
    return peak <= ONE and (bits & (ONE - 1)) != 0


def rounded_mean(total: int, count: int) -> int:
    """Give the mean of up to 65,535 unsigned 16-bit values."""
    return divide(total + (count >> 1), count << 15, 15)


def signed_mean(total: int, count: int) -> int:
    return rounded_mean(total + (count << 15), count) - 32768  # made unsigned, and back


def swing(reading: int, bias: int) -> tuple[int, int]:
    """Give how far a reading lies from the signal's bias, and the bias as it is now known.

    The bias follows the readings slowly. A signal that has once been negative has none.
    """
    if reading < 0 or bias == NO_BIAS:
        return abs(reading), NO_BIAS
    if bias == UNKNOWN_BIAS:
        bias = reading
    return abs(reading - bias), bias + ((reading - bias) >> 8)
