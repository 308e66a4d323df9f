"""../source/outputs.py in plain Python."""

from array import array
from math import ldexp
from struct import pack_into, unpack_from

from ...format import MAP_SIZE, OUTPUT_MAP
from ..state import ANSWER, BAD_ANSWER, DONE
from . import load, look_up, store

if False:
    from typing import Any


def choose(state: "Any", values: "Any", count: int, half: int) -> None:
    numbers = load("h", values, count)
    state[ANSWER] = numbers.index(max(numbers)) if count > 1 else int(numbers[0] > half)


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
    target = state[ANSWER]
    if type(target) not in (array, memoryview) or len(target) != count:
        return BAD_ANSWER
    if (type(target[0]) is float) != (typecode == ord("f")):
        return BAD_ANSWER
    for index, item in enumerate(load(chr(typecode), source, count)):
        target[index] = item
    return DONE
