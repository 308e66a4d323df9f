"""Statistics of each mel band over a clip, gathered from the frames that mel.py gives one by one.

Clips that overlap each have their own totals, and take turns in a ring.
"""

from .audio import rounded_mean
from .bands import logarithm
from .intrinsics import Record, i16, i32, load_i16, size_of, step, store_16
from .mel import Listener
from .state import AGAIN, DONE

BAND_STATISTICS = 4
DROPPED_BITS = 5  # of each logarithm, so that the squares of 1,024 frames fit 32 bits
LEAST_VARIANCE = 4  # in what is left, so that a steady band's deviation has a logarithm


class BandTotals(Record):
    levels: i32
    squares: i32
    changes: i32
    peak: i16
    latest: i16


class Summarize(Record):
    listener: Listener
    row: int
    """The latest frame's bands."""
    totals: int
    features: int
    frames: int
    """In a clip."""
    spacing: int
    """Frames from one clip's start to the next one's."""
    clips: int


@step
def summarize(job: Summarize) -> int:
    """Add any new frame to the clips that hold it, and give the features of one that it ends."""
    listener = job.listener
    if listener.written == 0:
        return DONE
    period, totals, age = job.spacing * job.clips, job.totals, listener.phase
    ended = 0
    listener.written, listener.phase = 0, 0 if age + 1 == period else age + 1
    for _ in range(job.clips):
        if age < job.frames:
            _add_frame(totals, job.row, listener.bands, age)
        if age + 1 == job.frames:
            ended = totals
        totals += size_of(BandTotals) * listener.bands
        age += period - job.spacing if age < job.spacing else -job.spacing
    if ended:
        _give_features(ended, job.features, listener.bands, job.frames)
    return DONE


class Again(Record):
    listener: Listener


@step
def until_whole(job: Again) -> int:
    """Have the program that this ends run until the clip has all its readings."""
    return AGAIN if job.listener.remaining else DONE


def _add_frame(totals: int, row: int, bands: int, age: int) -> None:
    for at in range(row, row + 2 * bands, 2):
        band, level = BandTotals(totals), load_i16(at) >> DROPPED_BITS
        if age == 0:
            band.levels, band.squares, band.changes = 0, 0, 0
            band.peak, band.latest = level, level
        band.levels += level
        band.squares += level * level
        band.changes += abs(level - band.latest)
        band.peak, band.latest = max(band.peak, level), level
        totals += size_of(BandTotals)


def _give_features(totals: int, features: int, bands: int, frames: int) -> None:
    for at in range(features, features + 2 * bands, 2):
        band = BandTotals(totals)
        mean = rounded_mean((band.levels << DROPPED_BITS) + (frames << 15), frames) - 32768
        centre = (mean + (1 << (DROPPED_BITS - 1))) >> DROPPED_BITS
        squares = band.squares + centre * (frames * centre - 2 * band.levels)
        squares += LEAST_VARIANCE * frames
        change = rounded_mean(band.changes << DROPPED_BITS, max(frames - 1, 1))
        store_16(at, mean + (1 << (DROPPED_BITS - 1)))  # dropping bits lowered it by half a step
        store_16(at, (logarithm(squares, 0) - logarithm(frames, 2 * DROPPED_BITS)) >> 1, bands)
        store_16(at, min((band.peak << DROPPED_BITS) - mean, 32767), 2 * bands)
        store_16(at, min(change, 32767), 3 * bands)
        totals += size_of(BandTotals)
