"""The cosine transform of each frame's bands."""

from .intrinsics import Record, load_i16, low_i32, step, store_16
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
            total = (1 << job.shift) >> 1
            for at in range(row, end, 2):
                total += load_i16(at) * load_i16(cosine)
                cosine += 2
            store_16(target, min(max(low_i32(total) >> job.shift, -32767), 32767))
            target += 2
        row = end
    return DONE
