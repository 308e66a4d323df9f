"""The sum of two tensors of 16-bit values."""

from .intrinsics import Record, load_i16, saturate_signed, step, store_16
from .state import DONE


class AddUp(Record):
    first: int
    second: int
    target: int
    count: int
    first_shift: int
    second_shift: int


@step
def add_up(job: AddUp) -> int:
    first, second, target = job.first, job.second, job.target
    first_shift, second_shift = job.first_shift, job.second_shift
    for index in range(job.count):
        total = (load_i16(first, index) >> first_shift) + (load_i16(second, index) >> second_shift)
        store_16(target, saturate_signed(total, 16), index)
    return DONE
