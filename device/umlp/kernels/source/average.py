"""Each feature's mean over the frames."""

from .audio import signed_mean
from .intrinsics import Record, load_i16, step, store_16
from .state import DONE


class Average(Record):
    source: int
    target: int
    frames: int
    features: int


@step
def average(job: Average) -> int:
    for feature in range(job.features):
        total, at = 0, job.source + 2 * feature
        for _ in range(job.frames):
            total += load_i16(at)
            at += 2 * job.features
        store_16(job.target, signed_mean(total, job.frames), feature)
    return DONE
