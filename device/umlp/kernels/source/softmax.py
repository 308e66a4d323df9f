"""Turns each run of values into probabilities, with 15 fraction bits."""

from .arithmetic import divide, look_up
from .intrinsics import Record, load_i16, load_u16, step, store_16
from .state import DONE


class Runs(Record):
    source: int
    target: int
    table: int
    runs: int
    classes: int
    multiplier: int
    shift: int


@step
def softmax_runs(job: Runs) -> int:
    source, start, size = job.source, job.target, 2 * job.classes
    for _ in range(job.runs):
        best, total, shift = -32768, 0, 15
        for at in range(source, source + size, 2):
            best = max(best, load_i16(at))
        for at in range(start, start + size, 2):
            power = look_up(job.table, ((best - load_i16(source)) * job.multiplier) >> job.shift)
            store_16(at, power)
            total, source = total + power, source + 2
        while total >> 16:
            total, shift = total >> 1, shift + 1
        reciprocal = divide(32768, total, 15)
        for at in range(start, start + size, 2):
            share = (load_u16(at) * reciprocal) >> shift
            store_16(at, share - (share >> 15))  # one becomes 32767
        start += size
    return DONE
