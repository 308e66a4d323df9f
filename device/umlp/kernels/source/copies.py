"""Copies a run of bytes, for the kinds that do nothing else."""

from .intrinsics import Record, load_i32, load_u8, store_8, store_32, unrolled
from .state import DONE


class Copy(Record):
    source: int
    target: int
    size: int


def copy_bytes(job: Copy) -> int:
    """A word at a time, if both ends are aligned."""
    source, target = job.source, job.target
    end = source + job.size
    if (source | target) & 3 == 0:
        for _ in range(job.size >> 4):
            for index in unrolled(4):
                store_32(target, load_i32(source, index), index)
            source, target = source + 16, target + 16
    for at in range(source, end):
        store_8(target, load_u8(at))
        target += 1
    return DONE
