"""Steps that read and copy a dense layer's weights. docs/developers/format.md has their layout."""

from .intrinsics import (
    Record,
    i32,
    load_i16,
    load_i32,
    load_u8,
    size_of,
    step,
    store_16,
    store_32,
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
        last_group = target + 8 * ((job.columns - 1) >> 2)
        store_32(last_group, 0)
        store_32(last_group, 0, 1)
        _widen_row(job, index, Row(rows), target)
        target, rows = target + job.stride, rows + size_of(Row)
    return DONE


def _widen_row(job: WidenRows, index: int, row: Row, target: int) -> None:
    bits, nibble = job.bits, 0
    if bits == _WIDE:
        start = job.block + index * job.tile_size
    elif bits == 8:
        start = job.block + (index >> 2) * job.tile_size + 4 * (index & 3)
    else:
        start = job.block + (index >> 2) * job.tile_size + 2 * (index & 2)
        nibble = 4 * (index & 1)
    total = peak = 0
    for column in range(job.columns):
        if bits == _WIDE:
            weight = load_i16(start, column)
        else:  # a group of four columns takes 2 * bits bytes, for its four rows
            byte = load_u8(start + 2 * bits * (column >> 2), column & 3)
            weight = byte - 128 if bits == 8 else ((byte >> nibble) & 15) - 8
        total += weight
        peak = max(peak, abs(weight))
        half = (1 << row.shift) >> 1
        store_16(target, (weight * row.multiplier + half) >> row.shift, column)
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
