"""One channel's statistics, and the average of its frames' log bands."""

from .audio import signed_mean
from .bands import LOG_FRACTION, POINT, Analysis, analyse, bounded, logarithm
from .intrinsics import Record, high_u16, i32, load_i16, load_i32, step, store_16, store_32
from .state import DONE

STATISTICS = 4


class Plan(Analysis):
    """../../ops/spectrum.py makes one."""

    rows: i32
    stride: i32
    """The bytes from one of a channel's readings to the next."""
    frames: i32
    fraction: i32
    peak_offset: i32
    deviation_offset: i32
    mean: i32
    """Of the channel in hand."""


class Channel(Record):
    plan: Plan
    readings: int
    scratch: int
    """The points, and then each band's total."""
    features: int


@step
def survey(job: Channel) -> int:
    """The statistics, which come first."""
    plan = job.plan
    at, stride, total, lowest, highest = job.readings, plan.stride, 0, 32767, -32767
    for _ in range(plan.rows):
        reading = load_i16(at)
        total += reading
        lowest, highest = min(lowest, reading), max(highest, reading)
        at += stride
    mean = signed_mean(total, plan.rows)
    plan.mean = mean
    left = min(LOG_FRACTION - plan.fraction, 15)
    scaled = mean << left if left > 0 else mean >> -left
    store_16(job.features, min(max(scaled, -32767), 32767))
    for index in range(1, STATISTICS):
        if index == 1:
            size, exponent = _squares(job.readings, stride, plan.rows, mean)
        else:
            size, exponent = highest - mean if index == 2 else mean - lowest, 0
        log = logarithm(size, exponent)
        log = (log >> 1) + plan.deviation_offset if index == 1 else log + plan.peak_offset
        store_16(job.features, bounded(plan, log), index)
    for band in range(plan.bands):
        store_32(_totals(plan, job.scratch), 0, band)
    return DONE


class Frame(Record):
    plan: Plan
    readings: int
    scratch: int
    tables: int


@step
def add_frame(job: Frame) -> int:
    plan = job.plan
    totals = _totals(plan, job.scratch)
    analyse(plan, job.tables, job.scratch, job.readings, plan.stride, plan.mean, 0, _add, totals)
    return DONE


@step
def average(job: Channel) -> int:
    plan = job.plan
    for band in range(plan.bands):
        total = load_i32(_totals(plan, job.scratch), band)
        store_16(job.features, signed_mean(total, plan.frames), STATISTICS + band)
    return DONE


def _totals(plan: Plan, scratch: int) -> int:
    return scratch + POINT * plan.points


def _add(at: int, band: int) -> int:
    store_32(at, load_i32(at) + band)
    return at + 4


def _squares(at: int, stride: int, rows: int, mean: int) -> tuple[int, int]:
    """The sum of the squared deviations, as an unsigned 32-bit number and a power of two."""
    high, low = 0, 0
    for _ in range(rows):
        deviation = load_i16(at) - mean
        square = deviation * deviation
        high += high_u16(square)
        low += square & 0xFFFF
        at += stride
    high += high_u16(low)
    if high_u16(high):
        return high, 16
    return (high << 16) | (low & 0xFFFF), 0
