"""Slides fixed filters along a window, and gives the share of results above each threshold.

The filters come from a model's file unchecked, so the kernel cuts each short at the window's end.
"""

from .arithmetic import divide
from .intrinsics import Record, i16, i32, load_i16, size_of, step, store_16, u16
from .state import DONE

THRESHOLDS = 4
ROCKET_FRACTION = 14


class Filter(Record):
    """It gives x[a] + x[b] + sign * (x[c] + x[d]), and then moves on by a reading."""

    a: u16
    b: u16
    c: u16
    d: u16
    extent: u16
    """How many values it moves over."""
    sign: i16
    first: i32
    second: i32
    third: i32
    fourth: i32


class Rocket(Record):
    source: int
    target: int
    filters: int
    count: int
    inputs: int
    channels: int


@step
def rocket(job: Rocket) -> int:
    for index in range(job.count):
        taps = Filter(job.filters + index * size_of(Filter))
        _apply(job, taps, job.target + 2 * THRESHOLDS * index)
    return DONE


def _apply(job: Rocket, taps: Filter, target: int) -> None:
    a, b, c, d, sign = taps.a, taps.b, taps.c, taps.d, taps.sign
    left = min(taps.extent, job.inputs - max(max(a, b), max(c, d)))
    at, channels, places = job.source, job.channels, 0
    first = second = third = fourth = 0
    while left > 0:
        value = load_i16(at, a) + load_i16(at, b) + sign * (load_i16(at, c) + load_i16(at, d))
        first -= (taps.first - value) >> 31
        second -= (taps.second - value) >> 31
        third -= (taps.third - value) >> 31
        fourth -= (taps.fourth - value) >> 31
        at, left, places = at + 2 * channels, left - channels, places + 1
    each = divide(1, max(places, 1), ROCKET_FRACTION + 15)
    store_16(target, (first * each) >> 15)
    store_16(target, (second * each) >> 15, 1)
    store_16(target, (third * each) >> 15, 2)
    store_16(target, (fourth * each) >> 15, 3)
