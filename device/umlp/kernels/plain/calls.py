"""../source/inputs.py and outputs.py in plain Python."""

from array import array
from math import floor, ldexp
from struct import pack_into, unpack_from

from ...format import INPUT_MAP, MAP_SIZE, OUTPUT_MAP
from ..layouts import BAD_ANSWER, BAD_SAMPLE, DONE, STATE_ANSWER, STATE_CLIPPED, STATE_SAMPLE
from . import MOST, byte_of, clamp, load, look_up, store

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
    readings, refusal = state[field], BAD_SAMPLE if field == STATE_SAMPLE else BAD_ANSWER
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
    state[STATE_CLIPPED] = clipped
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


def choose(state: "Any", values: "Any", count: int, half: int) -> None:
    numbers = load("h", values, count)
    state[STATE_ANSWER] = numbers.index(max(numbers)) if count > 1 else int(numbers[0] > half)


def softmax(values: "Any", count: int, table: "Any", shift: int) -> None:
    numbers = load("h", values, count)
    best = max(numbers)
    powers = [look_up(table, (best - number) << shift) for number in numbers]
    total, excess = sum(powers), 15
    while total >> 16:
        total >>= 1
        excess += 1
    store("h", values, (min((power * ((1 << 30) // total)) >> excess, 32767) for power in powers))


def unscale(values: "Any", count: int, maps: "Any", maps_size: int, floats: "Any") -> None:
    for index, value in enumerate(load("h", values, count)):
        base, gain, exponent = unpack_from(OUTPUT_MAP, maps, MAP_SIZE * index % maps_size)
        pack_into("<f", floats, 4 * index, ldexp(base + ((value * gain) >> 16), -exponent))


def compare(values: "Any", others: "Any", count: int, totals: "Any") -> None:
    total = sum((a - b) ** 2 for a, b in zip(load("h", values, count), load("h", others, count)))
    store("i", totals, (total & 0xFFFF, total >> 16))


def deliver(state: "Any", source: "Any", typecode: int, item_size: int, count: int) -> int:
    target = state[STATE_ANSWER]
    if type(target) not in (array, memoryview) or len(target) != count:
        return BAD_ANSWER
    if (type(target[0]) is float) != (typecode == ord("f")):
        return BAD_ANSWER
    for index, item in enumerate(load(chr(typecode), source, count)):
        target[index] = item
    return DONE
