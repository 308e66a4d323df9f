"""A convolution for Cortex-M4, M7 and M33, whose time does not follow the data.

It works on two strips side by side, and on four filters at once. Their weights must be in RAM,
where `pair_up` has made each half of a word `w + 256 * v`, for the weights of two filters.
Multiplying by that half and by its low byte gives both filters' sums, for one unpacking.
"""

from .images import SCALING_SIZE, Convolve, find_source, next_line, start_strip, store_some
from .intrinsics import (
    Record,
    below,
    load_i8,
    load_i16,
    load_i32,
    load_u8,
    multiply_high,
    saturate_unsigned,
    size_of,
    smlad,
    step,
    store_8,
    store_16,
    store_32,
    sxtb16,
    unrolled,
)
from .state import DONE

_STEP = 8  # bytes: two inputs of each strip, or their weights for four filters
_BIASES_SIZE = 16


class Strips(Record):
    """The strip in hand and its partner. The lines of both follow, as halves that take turns."""

    windows: int
    first_result: int
    second_result: int


@step
def convolve_pairs(job: Convolve) -> int:
    shape, strips = job.shape, Strips(job.room)
    find_source(job)
    for column in range(0, shape.result_width, 2):
        # A column's partner is the next. With none left, its upper half's is its lower half.
        across = min(shape.result_width - 1 - column, 1)
        down = 0 if across else shape.result_height >> 1
        row = 0
        while row + down < shape.result_height:
            strips.windows = min(job.span, shape.result_height - down - row)
            for side in range(2):
                strips.first_result = strips.second_result
                halves = job.room + size_of(Strips) + 4 * side
                strips.second_result = _widen_strip(
                    job, row + side * down, column + side * across, halves
                )
            _each_window(job, strips)
            row += job.span
    return DONE


def _widen_strip(job: Convolve, row: int, column: int, halves: int) -> int:
    """Gives where its first result goes."""
    shape = job.shape
    start_strip(job, row, column)
    lines, size = (Strips(job.room).windows - 1) * shape.down + shape.window_height, job.line_room
    if job.pitch == job.line_size == size and 0 <= job.row <= job.whole_rows - lines:
        lines, size = 1, lines * size  # they lie end to end, with no padding
    for _ in range(lines):
        at = next_line(job)
        end = at + size
        stop = end - 6
        while below(at, stop):
            x0, x1, x2, x3 = load_u8(at, 0), load_u8(at, 1), load_u8(at, 2), load_u8(at, 3)
            x4, x5, x6, x7 = load_u8(at, 4), load_u8(at, 5), load_u8(at, 6), load_u8(at, 7)
            _store_pair(halves, 0, x0, x1)
            _store_pair(halves, 1, x2, x3)
            _store_pair(halves, 2, x4, x5)
            _store_pair(halves, 3, x6, x7)
            at, halves = at + 8, halves + 4 * _STEP
        while below(at, end):
            _store_pair(halves, 0, load_u8(at), load_u8(at, 1))
            at, halves = at + 2, halves + _STEP
    return job.target + (row * shape.result_width + column) * shape.result_channels


def _store_pair(halves: int, index: int, first: int, second: int) -> None:
    store_32(halves + _STEP * index, first | (second << 16))


def _each_window(job: Convolve, strips: Strips) -> None:
    shape, line = job.shape, job.line_room * (_STEP // 2)
    first, size, advance = job.room + size_of(Strips), shape.window_height * line, shape.down * line
    result, pitch = strips.first_result, shape.result_width * shape.result_channels
    to_partner, filters, weights = strips.second_result - result, job.filters, job.weights
    for at_once in unrolled((16, 8, 4, 3, 1)):
        if job.at_once == at_once:
            for _ in range(strips.windows):
                _two_windows(weights, first, first + size, result, to_partner, filters, at_once)
                first, result = first + advance, result + pitch


def _two_windows(
    weights: int, first: int, end: int, result: int, to_partner: int, filters: int, at_once: int
) -> None:
    last = result + ((filters - 1) & ~3)
    while True:
        a0, a1 = load_i32(weights, 0), load_i32(weights, 1)
        a2, a3 = load_i32(weights, 2), load_i32(weights, 3)
        inputs = first
        b0, b1, b2, b3 = a0, a1, a2, a3
        while True:
            for index in unrolled(at_once):
                x, y = load_i32(inputs, 2 * index), load_i32(inputs, 2 * index + 1)
                w01, w23 = load_i32(weights, 4 + 2 * index), load_i32(weights, 5 + 2 * index)
                a1, b1 = smlad(w01, x, a1), smlad(w01, y, b1)
                a3, b3 = smlad(w23, x, a3), smlad(w23, y, b3)
                w01, w23 = sxtb16(w01), sxtb16(w23)
                a0, b0 = smlad(w01, x, a0), smlad(w01, y, b0)
                a2, b2 = smlad(w23, x, a2), smlad(w23, y, b2)
            inputs, weights = inputs + _STEP * at_once, weights + _STEP * at_once
            if inputs == end:
                break
        m0, m1 = load_i32(weights, 4), load_i32(weights, 6)
        m2, m3 = load_i32(weights, 8), load_i32(weights, 10)
        weights += _BIASES_SIZE + 4 * SCALING_SIZE
        a1, b1 = _byte(a1 - a0, m1), _byte(b1 - b0, m1)
        a3, b3 = _byte(a3 - a2, m3), _byte(b3 - b2, m3)
        a0, b0, a2, b2 = _byte(a0, m0), _byte(b0, m0), _byte(a2, m2), _byte(b2, m2)
        if result == last:
            break
        store_some(result + to_partner, 4, b0, b1, b2, b3)
        store_some(result, 4, a0, a1, a2, a3)
        result += 4
    count = ((filters - 1) & 3) + 1
    store_some(result + to_partner, count, b0, b1, b2, b3)
    store_some(result, count, a0, a1, a2, a3)


def _byte(total: int, multiplier: int) -> int:
    return saturate_unsigned(multiply_high(total, multiplier), 8)


class PairUp(Record):
    stored: int
    """A block of weights as a file has it."""
    paired: int
    """For each four filters: their biases, their weights and their scalings."""
    places: int
    pitch: int
    is_undone: int
    """Whether to fill `stored` from `paired` instead."""


@step
def pair_up(job: PairUp) -> int:
    pitch, group = job.pitch, job.paired
    biases = job.stored + job.places * pitch
    for first in range(0, pitch, 2):
        side = first & 2  # which two of the group's four
        halves = group + _BIASES_SIZE + 2 * side
        for place in range(job.places):
            half = halves + (place >> 1) * _STEP + 2 * (place & 1)
            _two_weights(job, job.stored + place * pitch + first, half)
        scalings = group + _BIASES_SIZE + 4 * job.places
        _two_biases(job, biases + 4 * first, group + 4 * side)
        for word in range(4):
            stored = biases + 4 * pitch + SCALING_SIZE * first + 4 * word
            # The second filter's sum will be 256 times too large. The first's multiplier matches.
            _shifted(job, stored, scalings + SCALING_SIZE * side + 4 * word, 0 if word else 8)
        if side:
            group = scalings + 4 * SCALING_SIZE
    return DONE


def _two_weights(job: PairUp, stored: int, half: int) -> None:
    if job.is_undone:
        store_8(stored, load_i8(half) + 128)
        store_8(stored, ((load_i16(half) - load_i8(half)) >> 8) + 128, 1)
    else:
        store_16(half, load_u8(stored) - 128 + ((load_u8(stored, 1) - 128) << 8))


def _two_biases(job: PairUp, stored: int, paired: int) -> None:
    if job.is_undone:
        store_32(stored, load_i32(paired))
        store_32(stored, (load_i32(paired, 1) - load_i32(paired)) >> 8, 1)
    else:
        store_32(paired, load_i32(stored))
        store_32(paired, load_i32(stored) + (load_i32(stored, 1) << 8), 1)


def _shifted(job: PairUp, stored: int, paired: int, shift: int) -> None:
    if job.is_undone:
        store_32(stored, load_i32(paired) >> shift)
    else:
        store_32(paired, load_i32(stored) << shift)
