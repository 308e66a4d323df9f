"""../source/inputs.py in plain Python."""

from array import array
from math import floor, ldexp
from struct import pack_into, unpack_from

from ...format import INPUT_MAP, MAP_SIZE
from ..state import BAD_ANSWER, BAD_SAMPLE, CLIPPED, DONE, SAMPLE
from . import MOST, byte_of, clamp

if False:
    from typing import Any


def take(
    state: "Any",
    field: int,
    maps: "Any",
    maps_size: int,
    target: "Any",
    count: int,
    as_bytes: int,
    multiplier: int,
    offset: int,
    is_pixels: int,
) -> int:
    readings, refusal = state[field], BAD_SAMPLE if field == SAMPLE else BAD_ANSWER
    if not is_sequence(readings, count):
        return refusal
    clipped = 0
    if is_pixels and as_bytes and type(readings) in (bytes, bytearray):
        pack_into("%ds" % count, target, 0, readings)
        count = 0
    for index in range(count):
        at = MAP_SIZE * index % maps_size
        base, gain_and_exponent, span, first = unpack_from(INPUT_MAP, maps, at)
        fixed = fixed_point(readings[index], (gain_and_exponent & 255) - 128)
        if fixed is None:
            return refusal
        distance = fixed - base
        if not 0 <= distance <= span:
            clipped += 1
        value = first + ((clamp(distance, 0, span) * (gain_and_exponent >> 8)) >> 15)
        if as_bytes:
            target[index] = byte_of(value, multiplier, offset)
        else:
            pack_into("<h", target, 2 * index, value)
    state[CLIPPED] = clipped
    return DONE


def is_sequence(thing: "Any", count: int) -> bool:
    return type(thing) in (bytes, bytearray, array, memoryview, list, tuple) and len(thing) == count


def fixed_point(reading: object, exponent: int) -> "int | None":
    if type(reading) is int:
        fixed = reading << exponent if exponent > 0 else reading >> -exponent
    elif type(reading) is float and reading == reading:
        fixed = floor(max(-2e9, min(ldexp(reading, exponent), 2e9)))
        if fixed == 0 and reading < 0:  # scaling it underflowed
            fixed = -1
    else:
        return None
    return clamp(fixed, -MOST - 1, MOST)
