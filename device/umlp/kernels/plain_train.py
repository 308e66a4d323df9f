"""The training steps in plain Python: the specification that the faster kernels must equal.

`errors` are 32-bit. `deltas` are the same errors cut to 14 bits, followed by how many fraction
bits they have, which changes from sample to sample so that no gradient vanishes. `state` holds the
errors' fraction bits and the random number generator.
"""

from struct import pack_into, unpack_from

from ..format import SIGMOID, TANH
from .plain import clamp, list_wide, run, softmax  # noqa: F401

if False:
    from . import Block, Values
    from .plain import Workspace

_EXPONENT, _RANDOM = range(2)
_LIMIT = 0x3FFFFFFF
_MOST_GAIN = 1 << 20


def clear(errors: "Values", count: int) -> None:
    for index in range(count):
        errors[index] = 0


def copy(source: "Values", target: "Values", size: int) -> None:
    """Copy the whole of a buffer of `size` bytes, a multiple of four, to its twin."""
    target[:] = source


def subtract(
    targets: "Values", values: "Values", errors: "Values", count: int, state: "Values"
) -> None:
    """Start the errors, with 14 more fraction bits than the outputs."""
    for index in range(count):
        errors[index] = targets[index] - values[index] << 14
    state[_EXPONENT] = 0


def centre(errors: "Values", shares: "Values", count: int) -> None:
    """Take out the errors' mean under `shares`: with `slope`, the derivative of softmax."""
    mean = 2 * sum(errors[index] * shares[index] >> 16 for index in range(count))
    for index in range(count):
        errors[index] -= mean


def slope(errors: "Values", values: "Values", count: int, activation: int, leak: int) -> None:
    """Multiply by the activation's derivative, at the cost of one fraction bit."""
    for index in range(count):
        y = values[index]
        if activation < SIGMOID:
            factor = 32768 if y > 0 else leak >> 1
        elif activation == SIGMOID:
            factor = y * (32768 - y) >> 15
        elif activation == TANH:
            factor = 32768 - (y * y >> 15)
        else:
            factor = y
        errors[index] = errors[index] * min(factor, 32767) >> 16


def normalize(
    errors: "Values", deltas: "Values", count: int, state: "Values", fraction: int
) -> None:
    """Make deltas of errors that have gained `fraction` bits since the last deltas."""
    peak = max(abs(errors[index]) for index in range(count))
    up = down = 0
    while peak >> down > 16383:
        down += 1
    while 0 < peak << up < 8192:
        up += 1
    for index in range(count):
        deltas[index] = (errors[index] << up) + (1 << down >> 1) >> down
    state[_EXPONENT] += fraction + up - down
    deltas[count] = state[_EXPONENT]


def measure(values: "Values", count: int, start: int, size: "Values") -> None:
    """Leave in size[0] how many bits `start` plus the sum of squares / 2**14 takes."""
    total = start + sum(values[index] ** 2 >> 14 for index in range(count))
    size[0] = 0
    while total >> size[0]:
        size[0] += 1


def restrain(deltas: "Values", count: int, sizes: "Values", allowance: int, is_last: int) -> None:
    """Halve a layer's update until it would not overshoot, by giving its deltas more fraction bits.

    `sizes` are the measures of its inputs and deltas, then that of the last layer's deltas. An
    update takes rate * |inputs|**2 * |deltas|**2 / |last deltas|**2 of the error away.
    """
    size = sizes[1] - 2 * deltas[count]
    if is_last:
        sizes[2] = size
    deltas[count] += max(sizes[0] + size - sizes[2] - allowance, 0)


def spread(
    weights: "Block", deltas: "Values", errors: "Values", rows: int, groups: int, shift: int
) -> None:
    """Add these rows' share to the errors of the layer before."""
    for row in range(rows):
        delta = deltas[row]
        if delta:
            numbers = unpack_from("<%dh" % (4 * groups), weights, 8 * groups * row)
            for column, weight in enumerate(numbers):
                errors[column] += weight * delta >> shift


def descend(
    deltas: "Values", count: int, rates: "Values", state: "Values", gains: "Values", biases: "Block"
) -> None:
    """Turn each delta into its row's gain, and move its bias. Each has a rate of its own."""
    for row in range(count):
        gains[row] = _scaled(deltas[row], deltas[count], unpack_from("hh", rates), state)
    for row in range(count):
        bias = _scaled(deltas[row], deltas[count], unpack_from("hh", rates, 4), state)
        bias += unpack_from("<i", biases, 4 * row)[0]
        pack_into("<i", biases, 4 * row, clamp(bias, -_LIMIT - 1, _LIMIT))


def update(
    weights: "Block", work: "Workspace", gains: "Values", rows: int, row_size: int, state: "Values"
) -> None:
    """Add gain * input / 65536 to each weight, rounded with one random number a row."""
    inputs = work.inputs
    for row in range(rows):
        rest = clamp(gains[row], -_MOST_GAIN, _MOST_GAIN)
        while rest:  # more than once only for a gain that outgrows 16 bits
            gain = clamp(rest, -32768, 32767)
            rest -= gain
            dither = _draw(state) >> 14
            for column in work.active:
                at = row * row_size + 2 * column
                weight = unpack_from("<h", weights, at)[0] + (inputs[column] * gain + dither >> 16)
                pack_into("<h", weights, at, clamp(weight, -32768, 32767))


def _scaled(delta: int, fraction: int, rate: "tuple[int, ...]", state: "Values") -> int:
    """delta * rate[0] / 2**(rate[1] + fraction), rounded at random so that small ones add up."""
    change, shift = delta * rate[0], rate[1] + fraction
    if change and shift >= 0:
        early, shift = clamp(shift - 30, 0, 30), min(shift, 30)
        return (change >> early) + (_draw(state) >> 30 - shift) >> shift
    for _ in range(-shift):
        if -1 << 29 <= change < 1 << 29:
            change *= 2
    return change


def _draw(state: "Values") -> int:
    """Thirty random bits, of which the upper ones are good."""
    state[_RANDOM] = state[_RANDOM] * 1664525 + 1013904223 & _LIMIT
    return int(state[_RANDOM])
