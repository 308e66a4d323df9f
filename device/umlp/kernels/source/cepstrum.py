"""The cosine transform of each frame's bands."""

from .intrinsics import Record, below, load_i16, low_i32, step, store_16, unrolled
from .state import DONE


class Cepstrum(Record):
    source: int
    target: int
    cosines: int
    frames: int
    bands: int
    coefficients: int
    shift: int


@step
def cepstrum(job: Cepstrum) -> int:
    row, target = job.source, job.target
    for _ in range(job.frames):
        cosine, end = job.cosines, row + 2 * job.bands
        for _ in range(job.coefficients):
            total, at = (1 << job.shift) >> 1, row
            for at_once in unrolled((4, 1)):
                while below(at + 2 * (at_once - 1), end):
                    for index in unrolled(at_once):
                        total += load_i16(at, index) * load_i16(cosine, index)
                    at += 2 * at_once
                    cosine += 2 * at_once
            store_16(target, min(max(low_i32(total) >> job.shift, -32767), 32767))
            target += 2
        row = end
    return DONE
