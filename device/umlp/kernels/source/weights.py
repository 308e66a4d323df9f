"""Steps that read and copy a dense layer's weights. docs/developers/format.md has their layout."""

from .intrinsics import (
    Record,
    i32,
    load_i16,
    load_i32,
    size_of,
    step,
    store_16,
    store_32,
    unrolled,
)
from .learning import Rate
from .state import DONE

_WIDE = 16


class Row(Rate):
    """A row's scale, and what was found of its unscaled weights."""

    total: i32
    peak: i32


class WidenRows(Record):
    block: int
    tile_size: int
    bits: int
    columns: int
    skipped: int
    """How many of the block's rows come before these."""
    count: int
    rows: int
    """A Row for each."""
    target: int
    stride: int
    """The bytes from one row of the target to the next."""


@step
def widen_rows(job: WidenRows) -> int:
    """Write rows of any width as scaled 16-bit weights, with zeros up to a multiple of four."""
    target, rows = job.target, job.rows
    for index in range(job.skipped, job.skipped + job.count):
        end = target + 2 * job.columns
        _unpack_row(job, index, target)
        _scale_row(Row(rows), target, end)
        for at in range(end, target + 8 * ((job.columns + 3) >> 2), 2):
            store_16(at, 0)
        target, rows = target + job.stride, rows + size_of(Row)
    return DONE


def _unpack_row(job: WidenRows, index: int, target: int) -> None:
    bits = job.bits
    if bits == _WIDE:
        source = job.block + index * job.tile_size
        for at in range(target, target + 2 * job.columns, 2):
            store_16(at, load_i16(source))
            source += 2
    else:  # a tile has four rows, and each group of four columns takes 2 * bits bytes of it
        source = job.block + (index >> 2) * job.tile_size
        source += 4 * (index & 3) if bits == 8 else 2 * (index & 2)
        nibble, zero = 0 if bits == 8 else 4 * (index & 1), 1 << (bits - 1)
        for group in range(target, target + 8 * ((job.columns + 3) >> 2), 8):
            four = load_i32(source) >> nibble
            for column in unrolled(4):
                store_16(group, ((four >> (8 * column)) & (2 * zero - 1)) - zero, column)
            source += 2 * bits


def _scale_row(row: Row, start: int, end: int) -> None:
    multiplier, shift = row.multiplier, row.shift
    half = (1 << shift) >> 1
    total = peak = 0
    for at in range(start, end, 2):
        weight = load_i16(at)
        total += weight
        peak = max(peak, abs(weight))
        store_16(at, (weight * multiplier + half) >> shift)
    row.total, row.peak = total, peak


class Copy(Record):
    source: int
    target: int
    size: int


@step
def copy(job: Copy) -> int:
    source = job.source
    for at in range(job.target, job.target + job.size, 4):
        store_32(at, load_i32(source))
        source += 4
    return DONE
