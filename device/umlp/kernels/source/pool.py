"""Pooling, four channels at a time."""

from collections.abc import Callable

from .images import Geometry, store_some
from .intrinsics import Record, load_u8, multiply_q16, part, saturate_unsigned, step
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
    return _each_window(job, highest_of_window)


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
def highest_of_window(job: Pool) -> None:
    for channel in range(0, job.shape.channels, 4):
        a, b, c, d = _fold(job, channel, _higher)
        store_some(job.result + channel, job.shape.channels - channel, a, b, c, d)


@part
def _mean_of_window(job: Pool) -> None:
    count = job.rows * job.columns
    if count != job.count:
        job.count, job.share = count, _share_of(count)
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


def _share_of(count: int) -> int:
    """Long division, which some CPUs lack."""
    share, rest = 0, 1
    for _ in range(25):
        share += share
        if rest >= count:
            share, rest = share + 1, rest - count
        rest += rest
    return share
