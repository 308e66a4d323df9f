"""Takes each feature's mean from it, and multiplies it by its gain."""

from .intrinsics import Record, load_i16, step, store_16
from .state import DONE


class Standardize(Record):
    source: int
    target: int
    pairs: int
    """A mean and a gain for each feature of a row."""
    rows: int
    period: int
    shift: int


@step
def standardize(job: Standardize) -> int:
    source, target, shift = job.source, job.target, job.shift
    for _ in range(job.rows):
        for pair in range(job.pairs, job.pairs + 4 * job.period, 4):
            value = ((load_i16(source) - load_i16(pair)) * load_i16(pair, 1)) >> shift
            store_16(target, min(max(value, -32767), 32767))
            source += 2
            target += 2
    return DONE
