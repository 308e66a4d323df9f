"""Noise reduction and gain control, on log band powers. docs/developers/features.md defines it."""

from .bands import logarithm
from .intrinsics import Record, load_i16, load_i32, multiply_q16, part, step, store_16, store_32
from .state import DONE

NOISE_BITS = 10  # the fraction bits of a band's noise
# These have 16 fraction bits.
EVEN_SMOOTHING = 1636
ODD_SMOOTHING = 3932
LEAST_KEPT = 3276
STRENGTH = 62259
# These are natural logarithms, with 10 fraction bits.
LOG_UNIT = 17035  # of the power, 4096**2, whose level is that of full scale
LOG_LOUDEST = 14195  # of a level, just under 2**20
LOG_GAIN = 15615  # of 2**22
GAIN_OFFSET = 80 << 7
LOG2_E = 23637  # with 14 fraction bits


class Pcan(Record):
    source: int
    target: int
    noise: int
    frames: int
    bands: int
    shift: int
    """What gives a value 10 fraction bits, after 15 to the left."""
    # These two change.
    band: int
    index: int


@step
def pcan(job: Pcan) -> int:
    job.index = 0
    for _ in range(job.frames):
        for band in range(job.bands):
            job.band = band
            _take_band(job)
            job.index += 1
    return DONE


@part
def _take_band(job: Pcan) -> None:
    log_level = (((load_i16(job.source, job.index) << 15) >> job.shift) + LOG_UNIT) >> 1
    level = _exponential(min(max(log_level, -1), LOG_LOUDEST))
    fine, noise = level << NOISE_BITS, load_i32(job.noise, job.band)
    noise += multiply_q16(fine - noise, ODD_SMOOTHING if job.band & 1 else EVEN_SMOOTHING)
    store_32(job.noise, noise, job.band)
    kept = max((fine - noise) >> NOISE_BITS, multiply_q16(level, LEAST_KEPT))
    store_16(job.target, _normalized(kept, noise), job.index)


def _normalized(kept: int, noise: int) -> int:
    twice_gain = _exponential(LOG_GAIN - ((logarithm(noise + GAIN_OFFSET, -7) * STRENGTH) >> 16))
    ratio = (kept * ((twice_gain + 1) >> 1)) >> 6  # with 12 fraction bits
    shrunk = (ratio * ratio) >> 20 if ratio < 2 << 12 else (ratio >> 6) - 64
    return (5 * logarithm(shrunk, 3)) >> 1 if shrunk else 0


def _exponential(log: int) -> int:
    """The whole part of e**log, for `log` from -1 / 1024 to 20, with 10 fraction bits."""
    binary = (log * LOG2_E) >> 9
    rest = binary & 32767
    # 2**rest is 1 + rest, less a cubic that is zero at both ends.
    sag = (((rest * (32768 - rest)) >> 15) * (9978 + ((rest * 2576) >> 15))) >> 15
    return ((32768 + rest - sag) << 14) >> (29 - (binary >> 15))
