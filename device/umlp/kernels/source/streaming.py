"""For weights that are read from a file while a program runs."""

from .intrinsics import Record, below, load_i32, step, store_32, unrolled
from .state import DONE

_FACTOR = 0x2F0B4C47  # odd, so that any change to one word changes the total


class Pause(Record):
    number: int
    spare: int
    """Where the runner puts the number as an object."""


@step
def pause(job: Pause) -> int:
    """Have the program's runner called back with a number above 0."""
    return job.number


class Verify(Record):
    number: int
    spare: int
    block: int
    size: int
    digest: int


@step
def verify(job: Verify) -> int:
    """Pause if a block is no longer what it was."""
    return DONE if _digest_of(job.block, job.size) == job.digest else job.number


class Digest(Record):
    block: int
    cell: int
    """Holds the block's size in bytes, and then its digest."""


@step
def digest(job: Digest) -> int:
    store_32(job.cell, _digest_of(job.block, load_i32(job.cell)))
    return DONE


def _digest_of(block: int, size: int) -> int:
    """It has 30 bits, to be a small int."""
    at, end, total = block, block + size, 0
    for at_once in unrolled((16, 1)):
        stop = end - 4 * (at_once - 1)
        while below(at, stop):
            total = _add_words(total, at, at_once)
            at += 4 * at_once
    return (total ^ (total >> 15)) & 0x3FFFFFFF


def _add_words(total: int, at: int, count: int) -> int:
    for index in unrolled(count):
        total = total * _FACTOR + load_i32(at, index)
    return total
