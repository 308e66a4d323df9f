"""The steps of plain_window.py in viper, which handles floats as bits and so allocates none."""

from array import array

import micropython
from micropython import const

from .native import PAD

TYPE_CHECKING = False
if TYPE_CHECKING:
    from viper import ptr8, ptr32

    from . import Values

_SINGLE = const(102)  # the typecode "f"

_holder: "Values" = array("O", bytes(8))  # shows viper where an object lies


@micropython.viper
def store(sample: object, at: int, reading: object, count: int):
    kind = type(reading)
    if kind is array or kind is memoryview:
        pad = int(PAD)
        gap = pad >> 3
        _holder[0] = reading
        slot = int(ptr8(_holder))
        place = ptr32(slot)[0] | ptr32(slot + gap)[0] << pad
        if ptr8(place + gap)[4] & 127 == _SINGLE:  # the typecode, as py/objarray.h lays it out
            _copy(sample, 4 * at, reading, 0, 4 * count)
            return
    for index in range(count):
        sample[at + index] = reading[index]


@micropython.viper
def keep_last(sample: object, count: int, size: int):
    _copy(sample, 0, sample, 4 * (size - count), 4 * count)


@micropython.viper
def reaches(sample: ptr32, watched: object, level: ptr32) -> bool:
    # Counts down from the level, in units of a 32nd of its last bit.
    top = level[0] >> 23
    rest = (level[0] & 0x7FFFFF | 0x800000) << 5
    for index in range(len(watched)):
        bits = ptr32(int(sample) + 4 * int(watched[index]))[0]
        below = top - (bits >> 23 & 255)
        if below < 0:
            return True
        if below < 29:
            rest -= (bits & 0x7FFFFF | 0x800000) << 5 >> below
        if rest <= 0:
            return True
    return False


@micropython.viper
def _copy(target: ptr8, to: int, source: ptr8, start: int, size: int):
    to += int(target)
    start += int(source)
    end = to + size
    while to != end:
        ptr32(to)[0] = ptr32(start)[0]
        to += 4
        start += 4
