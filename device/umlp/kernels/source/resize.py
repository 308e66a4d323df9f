"""Bilinear resizing: two rows are blended into one, and then each two of its pixels."""

from .intrinsics import Record, load_i16, load_u8, step, store_8, store_16
from .state import DONE

HALF = 1 << 13  # of a weight


class Resize(Record):
    """Positions in the source have 16 fraction bits."""

    source: int
    target: int
    row: int
    """Room for one of the source's rows as 16-bit values."""
    channels: int
    line: int
    """The values in one of the source's rows."""
    height: int
    top: int
    down: int
    bottom: int
    width: int
    left: int
    across: int
    right: int


@step
def resize_bytes(job: Resize) -> int:
    resize(job, 1)
    return DONE


@step
def resize_values(job: Resize) -> int:
    resize(job, 2)
    return DONE


def resize(job: Resize, size: int) -> None:
    target = job.target
    for y in range(job.height):
        upper, lower, weight = neighbours(job.top + y * job.down, job.bottom, size * job.line)
        blend_rows(job.source + upper, job.source + lower, weight, job.row, job.line, size)
        for x in range(job.width):
            first, second, weight = neighbours(
                job.left + x * job.across, job.right, 2 * job.channels
            )
            first, second = first + job.row, second + job.row
            for _ in range(job.channels):
                value = load_i16(first)
                change = (load_i16(second) - value) * weight
                if size == 1:
                    store_8(target, (value + (change >> 14) + 64) >> 7)
                else:
                    store_16(target, value + ((change + HALF) >> 14))
                first, second, target = first + 2, second + 2, target + size


def neighbours(position: int, last: int, stride: int) -> tuple[int, int, int]:
    """The offsets of the items on either side of a position, and the second's 14-bit weight."""
    position = min(max(position, 0), last)
    offset, weight = (position >> 16) * stride, (position & 0xFFFF) >> 2
    return offset, offset + stride if weight else offset, weight


def blend_rows(upper: int, lower: int, weight: int, row: int, count: int, size: int) -> None:
    """Bytes gain seven fraction bits."""
    for _ in range(count):
        if size == 1:
            value = load_u8(upper)
            store_16(row, (value << 7) + (((load_u8(lower) - value) * weight) >> 7))
        else:
            value = load_i16(upper)
            store_16(row, value + (((load_i16(lower) - value) * weight + HALF) >> 14))
        upper, lower, row = upper + size, lower + size, row + 2
