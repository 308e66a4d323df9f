"""Each value down to a depth below the highest, and perhaps less that."""

from .intrinsics import Record, load_i16, step, store_16
from .state import DONE


class Relative(Record):
    source: int
    target: int
    count: int
    depth: int
    keeps_level: int


@step
def relative(job: Relative) -> int:
    end, peak, target = job.source + 2 * job.count, -32768, job.target
    for at in range(job.source, end, 2):
        peak = max(peak, load_i16(at))
    lowest, zero = peak - job.depth, 0 if job.keeps_level else peak
    for at in range(job.source, end, 2):
        store_16(target, max(load_i16(at), lowest) - zero)
        target += 2
    return DONE
