"""Replaces each value by what a table has for it."""

from .intrinsics import Record, load_i16, load_u8, step, store_8, store_16, unrolled
from .state import DONE


class Lookup(Record):
    source: int
    target: int
    count: int
    table: int
    shift: int


@step
def translate(job: Lookup) -> int:
    """Four bytes at a time, within the padding that each tensor has."""
    source, table = job.source, job.table
    for target in range(job.target, job.target + job.count, 4):
        for index in unrolled(4):
            store_8(target, load_u8(table, load_u8(source, index)), index)
        source += 4
    return DONE


@step
def interpolate(job: Lookup) -> int:
    source, table, shift = job.source, job.table, job.shift
    mask = (1 << shift) - 1
    for target in range(job.target, job.target + 2 * job.count, 2):
        position = load_i16(source) + 32768
        point = table + 2 * (position >> shift)
        before = load_i16(point)
        store_16(target, before + (((load_i16(point, 1) - before) * (position & mask)) >> shift))
        source += 2
    return DONE
