"""Each value less the highest, down to a depth."""

from .intrinsics import Record, load_i16, step, store_16
from .state import DONE


class Relative(Record):
    source: int
    target: int
    count: int
    depth: int


@step
def relative(job: Relative) -> int:
    end, peak, target, lowest = job.source + 2 * job.count, -32768, job.target, -job.depth
    for at in range(job.source, end, 2):
        peak = max(peak, load_i16(at))
    for at in range(job.source, end, 2):
        store_16(target, max(load_i16(at) - peak, lowest))
        target += 2
    return DONE
