"""For an operation that writes bytes, when the arena must hold its result as 16-bit values."""

from .intrinsics import Record, load_u8, step, store_16
from .state import DONE


class Widen(Record):
    tensor: int
    count: int


@step
def widen(job: Widen) -> int:
    """From the last, so that no byte is overwritten before it is read."""
    tensor = job.tensor
    for index in range(job.count - 1, -1, -1):
        store_16(tensor, load_u8(tensor, index) << 7, index)
    return DONE
