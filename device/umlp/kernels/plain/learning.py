"""../source/learning.py in plain Python."""

from struct import pack_into, unpack_from

from ...records import SIGMOID, TANH
from ..layouts import (
    BAD_ANSWER,
    CARRIED_FRACTION,
    CARRIED_LAST_SIZE,
    CARRIED_RANDOM,
    CARRIED_USUAL_MISS,
    DONE,
    LONGEST_ROUND,
    MOST_GAIN,
    STATE_ANSWER,
    STATE_CLIPPED,
    STATE_LEARNED,
)
from . import MOST, clamp, load, store

if False:
    from typing import Any


def set_class(state: "Any", targets: "Any", count: int, one: int, zero: int) -> int:
    index = state[STATE_ANSWER]
    if type(index) is not int or not 0 <= index < max(count, 2):
        return BAD_ANSWER
    classes = range(count) if count > 1 else (1,)
    store("h", targets, (one if each == index else zero for each in classes))
    return DONE


def find_class(state: "Any", targets: "Any", count: int, one: int, zero: int, half: int) -> None:
    numbers, span, furthest = load("h", targets, count), one - zero, 0
    index = numbers.index(max(numbers)) if count > 1 else int(numbers[0] > half)
    for row, number in enumerate(numbers):
        wanted = one if row == (index if count > 1 else index - 1) else zero
        furthest = max(furthest, abs(number - wanted))
        if abs(number - wanted) <= span >> 10:
            pack_into("<h", targets, 2 * row, wanted)
    state[STATE_ANSWER] = index if furthest <= span >> 2 else index + max(count, 2)


def count_class(state: "Any", class_count: int, counts: "Any") -> int:
    index, limit = state[STATE_ANSWER] % class_count, counts[class_count]
    if counts[index] == limit:
        return BAD_ANSWER
    counts[index] += 1
    if all(counts):
        counts[:] = bytearray([0] * class_count + [min(limit + 1, LONGEST_ROUND)])
    return DONE


def refuse_clipped(state: "Any") -> int:
    return BAD_ANSWER if state[STATE_CLIPPED] else DONE


def count_step(state: "Any") -> None:
    state[STATE_LEARNED] += 1
    state[STATE_ANSWER] = None


def subtract(
    targets: "Any",
    values: "Any",
    count: int,
    misses: "Any",
    errors: "Any",
    carried: "Any",
    least_limit: int,
) -> None:
    usual = _get(carried, CARRIED_USUAL_MISS)
    limit = max(least_limit, 4 * usual)
    missed = [a - b for a, b in zip(load("h", targets, count), load("h", values, count))]
    store("i", misses, missed)
    store("i", errors, (clamp(miss, -limit, limit) << 14 for miss in missed))
    _put(carried, CARRIED_USUAL_MISS, usual + ((min(max(map(abs, missed)), limit) - usual) >> 3))
    _put(carried, CARRIED_FRACTION, 0)


def centre(errors: "Any", shares: "Any", count: int) -> None:
    numbers = load("i", errors, count)
    mean = 2 * sum((error * share) >> 16 for error, share in zip(numbers, load("H", shares, count)))
    store("i", errors, (error - mean for error in numbers))


def slope(errors: "Any", values: "Any", count: int, activation: int, leak: int) -> None:
    for index, y in enumerate(load("h", values, count)):
        if activation < SIGMOID:
            factor = 32768 if y > 0 else leak >> 1
        elif activation == SIGMOID:
            factor = (y * (32768 - y)) >> 15
        elif activation == TANH:
            factor = 32768 - ((y * y) >> 15)
        else:
            factor = y
        _put(errors, index, (_get(errors, index) * min(factor, 32767)) >> 16)


def normalize(errors: "Any", deltas: "Any", count: int, carried: "Any", gained: int) -> None:
    numbers = load("i", errors, count)
    peak = max(map(abs, numbers))
    excess = _bits(peak) - 14 if peak else 0
    up, down = max(-excess, 0), max(excess, 0)
    store("h", deltas, (((error << up) + ((1 << down) >> 1)) >> down for error in numbers))
    _put(carried, CARRIED_FRACTION, _get(carried, CARRIED_FRACTION) + gained - excess)
    pack_into("<h", deltas, 2 * count, _get(carried, CARRIED_FRACTION))


def pass_back(
    weights: "Any", rows: int, deltas: "Any", errors: "Any", groups: int, shift: int
) -> None:
    totals = list(load("i", errors, 4 * groups))
    for row, delta in enumerate(load("h", deltas, rows)):
        if delta:
            for column, weight in enumerate(load("h", weights, 4 * groups, 8 * groups * row)):
                totals[column] += (weight * delta) >> shift
    store("i", errors, totals)


def restrain(
    inputs: "Any",
    input_count: int,
    bias_input: int,
    deltas: "Any",
    count: int,
    carried: "Any",
    allowance: int,
    is_last: int,
) -> None:
    (fraction,) = load("h", deltas, 1, 2 * count)
    size = _bits(_squares(deltas, count)) - 2 * fraction
    if is_last:
        _put(carried, CARRIED_LAST_SIZE, size)
    inputs_size = _bits(bias_input + _squares(inputs, input_count))
    excess = inputs_size + size - _get(carried, CARRIED_LAST_SIZE) - allowance
    pack_into("<h", deltas, 2 * count, fraction + max(excess, 0))


def descend(deltas: "Any", count: int, rate: "Any", carried: "Any", totals: "Any") -> None:
    multiplier, shift = load("h", rate, 2)
    shift += load("h", deltas, 1, 2 * count)[0]
    early, shift = clamp(shift - 30, 0, 30), min(shift, 30)
    for row, delta in enumerate(load("h", deltas, count)):
        change = delta * multiplier
        if not change:
            continue
        if shift >= 0:
            change = ((change >> early) + (_draw(carried) >> (30 - shift))) >> shift
        for _ in range(-shift):
            if -(1 << 29) <= change < (1 << 29):
                change *= 2
        _put(totals, row, clamp(_get(totals, row) + change, -MOST - 1, MOST))


def update(
    weights: "Any", rows: int, size: int, gains: "Any", inputs: "Any", groups: "Any", carried: "Any"
) -> None:
    values = load("h", inputs, size // 2)
    active = [column for column, value in enumerate(values) if value]
    for row, gain in enumerate(load("i", gains, rows)):
        rest = clamp(gain, -MOST_GAIN, MOST_GAIN)
        while rest:
            gain = clamp(rest, -32768, 32767)
            rest -= gain
            dither = _draw(carried) >> 14
            for column in active:
                at = row * size + 2 * column
                weight = unpack_from("<h", weights, at)[0] + (
                    (values[column] * gain + dither) >> 16
                )
                pack_into("<h", weights, at, clamp(weight, -32768, 32767))


def clear(target: "Any", size: int) -> None:
    pack_into("%ds" % size, target, 0, b"")


def _get(words: "Any", index: int) -> int:
    return int(unpack_from("<i", words, 4 * index)[0])


def _put(words: "Any", index: int, value: int) -> None:
    pack_into("<i", words, 4 * index, value)


def _squares(values: "Any", count: int) -> int:
    return sum((value * value) >> 14 for value in load("h", values, count))


def _bits(number: int) -> int:
    return len(bin(number)) - 2 if number else 0


def _draw(carried: "Any") -> int:
    _put(carried, CARRIED_RANDOM, (_get(carried, CARRIED_RANDOM) * 1664525 + 1013904223) & MOST)
    return _get(carried, CARRIED_RANDOM)
