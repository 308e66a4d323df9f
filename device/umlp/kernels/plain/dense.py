"""../source/dense.py in plain Python."""

from array import array
from struct import pack_into

from . import MOST, byte_of, clamp, load, look_up, store

if False:
    from collections.abc import Iterator
    from typing import Any


def narrow(values: "Any", target: "Any", count: int, multiplier: int, offset: int) -> None:
    for index, value in enumerate(load("h", values, count)):
        target[index] = byte_of(value, multiplier, offset)


def list_bytes(source: "Any", count: int, groups: "Any", bits: int) -> None:
    """Here the list is a count, and then the bytes themselves."""
    pack_into("<i%ds" % (4 * count), groups, 0, 4 * count, bytes(source[: 4 * count]))


def dot8(weights: "Any", count: int, size: int, groups: "Any", sums: "Any", shift: int) -> None:
    places, levels = _active(groups, 12)
    start = -128 * sum(levels)  # takes out the weights' offset
    for tile in range(count):
        first = tile * size
        sum0 = sum1 = sum2 = sum3 = start
        for index in range(len(places)):
            at, level = first + places[index], levels[index]
            sum0 += weights[at] * level
            sum1 += weights[at + 4] * level
            sum2 += weights[at + 8] * level
            sum3 += weights[at + 12] * level
        _store_tile(sums, tile, (sum0, sum1, sum2, sum3), shift)


def dot4(weights: "Any", count: int, size: int, groups: "Any", sums: "Any", shift: int) -> None:
    places, levels = _active(groups, 4)
    start = -8 * sum(levels)
    for tile in range(count):
        first = tile * size
        sum0 = sum1 = sum2 = sum3 = start
        for index in range(len(places)):
            at, level = first + places[index], levels[index]
            rows01, rows23 = weights[at], weights[at + 4]
            sum0 += (rows01 & 15) * level
            sum1 += (rows01 >> 4) * level
            sum2 += (rows23 & 15) * level
            sum3 += (rows23 >> 4) * level
        _store_tile(sums, tile, (sum0, sum1, sum2, sum3), shift)


def list_values(values: "Any", count: int, groups: "Any") -> None:
    """There is no list: each step looks at the values."""


def dot16(
    weights: "Any", count: int, size: int, groups: "Any", sums: "Any", shift: int, values: "Any"
) -> None:
    inputs = load("h", values, size // 2)
    active = array("H", (column for column, value in enumerate(inputs) if value))
    for row in range(count):
        numbers, total = load("h", weights, size // 2, row * size), 0
        for column in active:
            total += numbers[column] * inputs[column]
        pack_into("<i", sums, 4 * row, clamp(total >> shift, -MOST - 1, MOST))


def finish_bytes(
    sums: "Any", count: int, records: "Any", shift: int, target: "Any", multiplier: int, offset: int
) -> None:
    for row, z in enumerate(_rescaled(sums, count, records, shift)):
        target[row] = byte_of(clamp(z, 0, 32767), multiplier, offset)


def finish_values(
    sums: "Any", count: int, records: "Any", shift: int, target: "Any", leak: int
) -> None:
    rescaled = _rescaled(sums, count, records, shift)
    store("h", target, (clamp((z * leak) >> 16 if z < 0 else z, -32767, 32767) for z in rescaled))


def squash(values: "Any", count: int, table: "Any", is_tanh: int) -> None:
    for index, z in enumerate(load("h", values, count)):
        tail = look_up(table, abs(z))
        if is_tanh:
            y = tail - 32768 if z < 0 else 32768 - tail
        else:
            y = tail >> 1 if z < 0 else 32768 - (tail >> 1)
        pack_into("<h", values, 2 * index, clamp(y, -32767, 32767))


def _active(groups: "Any", gap: int) -> "tuple[array[int], bytes]":
    """For each input whose top 7 bits are not zero: its first weight's place, and those bits.

    Between one group's weights for that row and the next group's lie `gap` bytes.
    """
    (count,) = load("i", groups, 1)
    inputs = groups[4 : 4 + count]
    places = array("H", (at + gap * (at >> 2) for at in range(count) if inputs[at] > 1))
    return places, bytes(byte >> 1 for byte in inputs if byte > 1)


def _store_tile(sums: "Any", tile: int, totals: "tuple[int, ...]", shift: int) -> None:
    for row in range(4):
        total = totals[row] << shift
        if not -MOST <= total <= MOST:  # a file that breaks the format's promise wraps
            total = ((total + (1 << 31)) & 0xFFFFFFFF) - (1 << 31)
        pack_into("<i", sums, 16 * tile + 4 * row, total)


def _rescaled(sums: "Any", count: int, records: "Any", shift: int) -> "Iterator[int]":
    multipliers = load("H", records, count, 4 * count)
    for total, multiplier, bias in zip(
        load("i", sums, count), multipliers, load("i", records, count)
    ):
        yield (((total * multiplier) >> 16) + bias) >> shift
