"""Pooling, four channels at a time."""

from collections.abc import Callable

from .arithmetic import divide
from .images import Geometry, store_some
from .intrinsics import (
    DSP,
    Record,
    load_i32,
    load_u8,
    multiply_q16,
    part,
    saturate_unsigned,
    step,
    store_32,
    uqsub8,
)
from .state import DONE


class Pool(Record):
    shape: Geometry
    source: int
    target: int
    multiplier: int
    offset: int
    # The window in hand, less any padding.
    corner: int
    rows: int
    columns: int
    result: int
    count: int
    share: int
    """2**24 // count"""


@step
def highest(job: Pool) -> int:
    return _each_window(job, _highest_of_window)


@step
def mean(job: Pool) -> int:
    return _each_window(job, _mean_of_window)


def _each_window(job: Pool, pool: Callable[[Pool], None]) -> int:
    shape = job.shape
    job.result = job.target
    for row in range(shape.result_height):
        top, job.rows = _inside(row * shape.down - shape.top, shape.window_height, shape.height)
        for column in range(shape.result_width):
            left = column * shape.across - shape.left
            left, job.columns = _inside(left, shape.window_width, shape.width)
            job.corner = job.source + (top * shape.width + left) * shape.channels
            pool(job)
            job.result += shape.channels
    return DONE


def _inside(start: int, size: int, most: int) -> tuple[int, int]:
    first = max(start, 0)
    return first, min(start + size, most) - first


@part
def _highest_of_window(job: Pool) -> None:
    if DSP and (job.shape.channels & 3) == 0:
        _word_by_word(job, job.shape.channels)
    else:
        for channel in range(0, job.shape.channels, 4):
            a, b, c, d = _fold(job, channel, _higher)
            store_some(job.result + channel, job.shape.channels - channel, a, b, c, d)


def _word_by_word(job: Pool, channels: int) -> None:
    """Compare four bytes at once. The result is the highest so far, and takes in each pixel."""
    result, row, pitch = job.result, job.corner, job.shape.width * channels
    for at in range(result, result + channels, 4):
        store_32(at, 0)
    for _ in range(job.rows):
        pixel = row
        for _ in range(job.columns):
            for at in range(result, result + channels, 4):
                highest, four = load_i32(at), load_i32(pixel)
                store_32(at, highest + uqsub8(four, highest))
                pixel += 4
        row += pitch


@part
def _mean_of_window(job: Pool) -> None:
    count = job.rows * job.columns
    if count != job.count:
        job.count, job.share = count, divide(1, count, 24)
    for channel in range(0, job.shape.channels, 4):
        a, b, c, d = _fold(job, channel, _sum)
        a, b, c, d = _mean_byte(job, a), _mean_byte(job, b), _mean_byte(job, c), _mean_byte(job, d)
        store_some(job.result + channel, job.shape.channels - channel, a, b, c, d)


def _fold(job: Pool, channel: int, join: Callable[[int, int], int]) -> tuple[int, int, int, int]:
    a = b = c = d = 0
    at, channels = job.corner + channel, job.shape.channels
    for _ in range(job.rows):
        for _ in range(job.columns):
            a, b = join(a, load_u8(at)), join(b, load_u8(at, 1))
            c, d = join(c, load_u8(at, 2)), join(d, load_u8(at, 3))
            at += channels
        at += (job.shape.width - job.columns) * channels
    return a, b, c, d


def _higher(one: int, other: int) -> int:
    return max(one, other)


def _sum(one: int, other: int) -> int:
    return one + other


def _mean_byte(job: Pool, total: int) -> int:
    mean = ((total * job.share) >> 17) & 0x7FFF
    return saturate_unsigned((multiply_q16(job.multiplier, mean) + job.offset) >> 13, 8)
