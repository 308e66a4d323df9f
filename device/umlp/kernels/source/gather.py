"""Copies items from evenly spaced places to evenly spaced places."""

from .intrinsics import Record, load_i32, load_u8, load_u16, step, store_8, store_16, store_32
from .state import DONE


class Copy(Record):
    """Five loops, from the outermost. Each has a count, and two strides in bytes."""

    source: int
    target: int
    size: int
    """The bytes in an item: 1, 2 or 4."""
    count_4: int
    source_4: int
    target_4: int
    count_3: int
    source_3: int
    target_3: int
    count_2: int
    source_2: int
    target_2: int
    count_1: int
    source_1: int
    target_1: int
    count_0: int
    source_0: int
    target_0: int


@step
def copy(job: Copy) -> int:
    for i in range(job.count_4):
        for j in range(job.count_3):
            for k in range(job.count_2):
                source = job.source + i * job.source_4 + j * job.source_3 + k * job.source_2
                target = job.target + i * job.target_4 + j * job.target_3 + k * job.target_2
                for _ in range(job.count_1):
                    if job.size == 4:
                        copy_line(job, source, target, 4)
                    elif job.size == 2:
                        copy_line(job, source, target, 2)
                    else:
                        copy_line(job, source, target, 1)
                    source += job.source_1
                    target += job.target_1
    return DONE


def copy_line(job: Copy, source: int, target: int, size: int) -> None:
    source_stride, target_stride = job.source_0, job.target_0
    for _ in range(job.count_0):
        if size == 4:
            store_32(target, load_i32(source))
        elif size == 2:
            store_16(target, load_u16(source))
        else:
            store_8(target, load_u8(source))
        source += source_stride
        target += target_stride
