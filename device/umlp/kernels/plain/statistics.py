"""../source/statistics.py in plain Python."""

from struct import pack_into

from ..layouts import GAIN_SHIFT, LIFT_SHIFT, MOST_COUNT, NOISE, RANDOM_BITS, STATE_ANSWER
from . import MOST, byte_of, clamp, load, store

if False:
    from typing import Any

_COUNT_SIZE = 1


def distance(
    outputs: "Any",
    count: int,
    half: int,
    classes: "Any",
    width: int,
    tensor: "Any",
    is_bytes: int,
    multiplier: int,
    offset: int,
    reciprocals: "Any",
    totals: "Any",
) -> None:
    numbers = load("h", outputs, count)
    winner = numbers.index(max(numbers)) if count > 1 else int(numbers[0] > half)
    means, total = _class_at(winner, width) + _COUNT_SIZE, 0
    found = tensor[:width] if is_bytes else _bytes(tensor, width, multiplier, offset)
    for at, byte in enumerate(found, means):
        total += ((abs(byte - classes[at]) * reciprocals[classes[at + width]]) >> 8) ** 2
    store("i", totals, (total & 0xFFFF, total >> 16))


def update_class(
    state: "Any",
    class_count: int,
    classes: "Any",
    width: int,
    values: "Any",
    multiplier: int,
    offset: int,
    random: "Any",
) -> None:
    index = state[STATE_ANSWER]
    if type(index) is not int or not 0 <= index < class_count:
        return
    record = _class_at(index, width)
    count = classes[record] & MOST_COUNT
    if count < MOST_COUNT:
        classes[record] += 1
    mean_share = 32768 // (count + 1)
    deviation_share = 32768 // (MOST_COUNT + 1) if count else 0
    for at, byte in enumerate(_bytes(values, width, multiplier, offset), record + _COUNT_SIZE):
        dither, away, deviation = _draw(random) >> 15, byte - classes[at], classes[at + width]
        classes[at] += (away * mean_share + dither) >> 15
        deviation += ((2 * abs(away) - deviation) * deviation_share + dither) >> 15
        classes[at + width] = min(deviation, 255)


def imagine(
    state: "Any", classes: "Any", width: int, values: "Any", base: int, gain: int, random: "Any"
) -> None:
    means = _class_at(state[STATE_ANSWER], width) + _COUNT_SIZE
    for index in range(width):
        bits = _draw(random)
        triangle = (bits >> 22) - ((bits >> 14) & 255)
        noise = (triangle * classes[means + width + index] * NOISE) >> 12
        sixteenths = clamp(16 * classes[means + index] + noise, 0, 4095)
        pack_into("<h", values, 2 * index, _short(base + ((gain * sixteenths) >> 16)))


def next_class(state: "Any", class_count: int, classes: "Any", width: int) -> None:
    for _ in range(class_count):
        state[STATE_ANSWER] = (state[STATE_ANSWER] + 1) % class_count
        if classes[_class_at(state[STATE_ANSWER], width)]:
            break


def recentre(
    values: "Any",
    width: int,
    centre: "Any",
    multiplier: int,
    offset: int,
    usual_length: int,
    state: "Any",
    halvings: "Any",
    slowing: "Any",
    step_size: "Any",
) -> None:
    middle = _bytes(centre, width, multiplier, offset)
    offsets = [
        byte - other for byte, other in zip(_bytes(values, width, multiplier, offset), middle)
    ]
    store("h", values, offsets)
    part, whole = usual_length, usual_length + sum(away * away for away in offsets)
    while whole >> 16:
        part, whole = part >> 1, whole >> 1
    step_size[0] = (part << 15) // whole >> (halvings[state[STATE_ANSWER]] + slowing[0])


def distill(state: "Any", held: "Any", outputs: "Any", targets: "Any", count: int) -> None:
    if held[state[STATE_ANSWER]]:
        store("h", targets, load("h", outputs, count))


def hinge(outputs: "Any", targets: "Any", count: int, one: int, zero: int) -> None:
    for row, (target, output) in enumerate(
        zip(load("h", targets, count), load("h", outputs, count))
    ):
        if target == (one if output > target else zero):
            pack_into("<h", targets, 2 * row, output)


def update_rows(
    weights: "Any",
    rows: int,
    row_size: int,
    biases: "Any",
    bias_shift: int,
    targets: "Any",
    outputs: "Any",
    may_move: "Any",
    width: int,
    offsets: "Any",
    centre: "Any",
    step_size: "Any",
    weight_rate: "Any",
    bias_rate: "Any",
    random: "Any",
) -> None:
    distances, middle = load("h", offsets, width), load("h", centre, width)
    rate, shift = load("h", weight_rate, 2)
    lift_rate, lift_shift = load("h", bias_rate, 2)
    for row, (target, output) in enumerate(zip(load("h", targets, rows), load("h", outputs, rows))):
        if target == output or not may_move[row]:
            continue
        error = _short(target - output) * step_size[0]
        gain = (error * rate) >> GAIN_SHIFT
        lift = (error * lift_rate) >> (LIFT_SHIFT + lift_shift)
        bias = _long(load("i", biases, 1, 4 * row)[0] + lift)
        for index, old in enumerate(load("h", weights, width, row * row_size)):
            change = (gain * distances[index] + (_draw(random) >> (RANDOM_BITS - shift))) >> shift
            new = _short(old + _short(change))
            pack_into("<h", weights, row * row_size + 2 * index, new)
            bias = _long(bias - (((new - old) * middle[index]) >> bias_shift))
        pack_into("<i", biases, 4 * row, bias)


def _class_at(index: int, width: int) -> int:
    return index * (_COUNT_SIZE + 2 * width)


def _bytes(values: "Any", width: int, multiplier: int, offset: int) -> "list[int]":
    return [byte_of(value, multiplier, offset) for value in load("h", values, width)]


def _short(number: int) -> int:
    return clamp(number, -32768, 32767)


def _long(number: int) -> int:
    return clamp(number, -MOST - 1, MOST)


def _draw(random: "Any") -> int:
    random[0] = (random[0] * 1664525 + 1013904223) & MOST
    return int(random[0])
