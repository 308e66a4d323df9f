"""The steps of plain_window.py in viper, which handles floats as bits and so allocates none."""

from array import array

import micropython
from micropython import const

from .native import PAD

if False:
    from viper import ptr8, ptr16, ptr32

    from . import Values

_SINGLE = const(102)  # the typecode "f"

_holder: "Values" = array("O", bytes(8))  # shows viper where an object lies


@micropython.viper
def store(sample: object, at: int, reading: object, count: int) -> object:
    kind = type(reading)
    if kind is array or kind is memoryview:
        pad = int(PAD)
        gap = pad >> 3
        _holder[0] = reading
        slot = int(ptr8(_holder))
        place = ptr32(slot)[0] | ptr32(slot + gap)[0] << pad
        if ptr8(place + gap)[4] & 127 == _SINGLE:  # the typecode, as py/objarray.h lays it out
            return _copy(sample, at, reading, 0, count)
    for index in range(count):
        sample[at + index] = reading[index]  # type: ignore[index]
    return None


@micropython.viper
def keep_last(sample: object, count: int, size: int) -> object:
    return _copy(sample, 0, sample, size - count, count)


@micropython.viper
def reaches(sample: ptr8, watched: ptr8, count: int, level: ptr32) -> bool:
    # Counts down from the level, in units of a 32nd of its last bit.
    top = level[0] >> 23
    rest = (level[0] & 0x7FFFFF | 0x800000) << 5
    for index in range(count):
        bits = ptr32(int(sample) + 4 * ptr16(int(watched) + 2 * index)[0])[0]
        below = top - (bits >> 23 & 255)
        if below < 0:
            return True
        if below < 29:
            rest -= (bits & 0x7FFFFF | 0x800000) << 5 >> below
        if rest <= 0:
            return True
    return False


@micropython.viper
def _copy(target: object, to: int, source: object, start: int, count: int) -> object:
    to = int(ptr8(target)) + 4 * to
    start = int(ptr8(source)) + 4 * start
    end = to + 4 * count
    while to != end:
        ptr32(to)[0] = ptr32(start)[0]
        to += 4
        start += 4
    return None
