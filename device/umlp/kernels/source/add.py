"""The sum of two tensors of bytes."""

from .intrinsics import Record, load_u8, saturate_unsigned, step, store_8, unrolled
from .state import DONE


class Add(Record):
    first: int
    second: int
    target: int
    count: int
    first_multiplier: int
    second_multiplier: int
    offset: int


@step
def add(job: Add) -> int:
    """Four at a time, within the padding that each tensor has."""
    first, second, offset = job.first, job.second, job.offset
    first_multiplier, second_multiplier = job.first_multiplier, job.second_multiplier
    for target in range(job.target, job.target + job.count, 4):
        for index in unrolled(4):
            a, b = load_u8(first, index), load_u8(second, index)
            total = a * first_multiplier + (b * second_multiplier + offset)
            store_8(target, saturate_unsigned(total >> 12, 8), index)
        first, second = first + 4, second + 4
    return DONE
