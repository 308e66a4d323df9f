"""The product of two tensors of bytes."""

from .intrinsics import Record, load_u8, saturate_unsigned, step, store_8
from .state import DONE


class Product(Record):
    first: int
    second: int
    target: int
    count: int
    """Of the second's values."""
    repeats: int
    run: int
    shift: int
    of_both: int
    of_first: int
    of_second: int
    constant: int


@step
def multiply(job: Product) -> int:
    first, second, shift, constant = job.first, job.second, job.shift, job.constant
    of_both, of_first, of_second = job.of_both, job.of_first, job.of_second
    for target in range(job.target, job.target + job.count):
        a, b = load_u8(first), load_u8(second)
        total = a * (b * of_both + of_first) + (b * of_second + constant)
        store_8(target, saturate_unsigned(total >> shift, 8))
        first, second = first + 1, second + 1
    return DONE


@step
def gate(job: Product) -> int:
    """Each of the second's values becomes a gain and a bias, for all that it meets."""
    run, shift, start, left = job.run, job.shift, 0, job.run
    for second in range(job.second, job.second + job.count):
        gain = load_u8(second) * job.of_both + job.of_first
        bias = load_u8(second) * job.of_second + job.constant
        first, target = job.first + start, job.target + start
        for _ in range(job.repeats):
            store_8(target, saturate_unsigned((load_u8(first) * gain + bias) >> shift, 8))
            first, target = first + run, target + run
        start, left = start + 1, left - 1
        if left == 0:
            start, left = start + (job.repeats - 1) * run, run
    return DONE
