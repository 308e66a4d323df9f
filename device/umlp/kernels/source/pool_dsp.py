"""For Cortex-M4, M7 and M33, which compare four bytes at once."""

from .intrinsics import load_i32, part, store_32, uqsub8
from .pool import Pool
from .pool import highest_of_window as byte_by_byte


@part
def highest_of_window(job: Pool) -> None:
    channels = job.shape.channels
    if channels & 3:
        byte_by_byte(job)
    else:
        _word_by_word(job, channels)


def _word_by_word(job: Pool, channels: int) -> None:
    """The result is the highest so far, and takes in one pixel after another."""
    result, row, pitch = job.result, job.corner, job.shape.width * channels
    for at in range(result, result + channels, 4):
        store_32(at, 0)
    for _ in range(job.rows):
        pixel = row
        for _ in range(job.columns):
            for at in range(result, result + channels, 4):
                highest, four = load_i32(at), load_i32(pixel)
                store_32(at, highest + uqsub8(four, highest))
                pixel += 4
        row += pitch
