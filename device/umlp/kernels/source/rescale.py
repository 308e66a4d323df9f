"""Multiplies each channel by its gain above or below a knee, and adds its bias."""

from .intrinsics import (
    Record,
    load_i16,
    load_i32,
    load_u8,
    saturate_unsigned,
    step,
    store_8,
    store_16,
)
from .state import DONE


class Rescale(Record):
    source: int
    target: int
    lines: int
    """Two 16-bit gains and a 32-bit bias for each channel."""
    rows: int
    period: int
    shift: int
    knee: int
    low: int
    high: int


@step
def rescale_bytes(job: Rescale) -> int:
    rescale(job, 1)
    return DONE


@step
def rescale_values(job: Rescale) -> int:
    rescale(job, 2)
    return DONE


def rescale(job: Rescale, size: int) -> None:
    """A channel at a time, so that its gains stay in registers."""
    stride, shift, knee = size * job.period, job.shift, job.knee
    for channel in range(job.period):
        line = job.lines + 8 * channel
        above, below, bias = load_i16(line), load_i16(line, 1), load_i32(line, 1)
        source, target = job.source + size * channel, job.target + size * channel
        if size == 1 and above == below:  # batch normalization, which has no knee
            scale_channel(source, target, job.rows, stride, above, bias - knee * above, shift)
            continue
        for _ in range(job.rows):
            distance = (load_u8(source) if size == 1 else load_i16(source)) - knee
            value = (distance * (below if distance < 0 else above) + bias) >> shift
            if size == 1:
                store_8(target, saturate_unsigned(value, 8))
            else:
                store_16(target, min(max(value, job.low), job.high))
            source += stride
            target += stride


def scale_channel(
    source: int, target: int, rows: int, stride: int, gain: int, bias: int, shift: int
) -> None:
    for _ in range(rows):
        store_8(target, saturate_unsigned((load_u8(source) * gain + bias) >> shift, 8))
        source += stride
        target += stride
