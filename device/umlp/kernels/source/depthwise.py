"""A depthwise convolution's steps.

Weights lie in groups, for four channels each: the biases, each tap's four weights, the scalings.
"""

from .images import SCALING_SIZE, Geometry, scaled, scaling_at
from .intrinsics import (
    Record,
    below,
    load_i8,
    load_i32,
    load_u8,
    part,
    step,
    store_8,
    store_32,
    unrolled,
)
from .state import DONE

_BIASES_SIZE = 16
_TAP_SIZE = 4
_NINE_TAPS_END = _BIASES_SIZE + 9 * _TAP_SIZE
_GROUP_OF_NINE = _NINE_TAPS_END + 4 * SCALING_SIZE


class Depthwise(Record):
    shape: Geometry
    source: int
    target: int
    weights: int
    room: int
    fill: int
    repeats: int
    """Filters for each channel."""
    # The work in hand.
    at: int
    result: int
    group: int
    lane: int
    """Which of the group's four."""
    overhang: int
    """-1 if the window starts in the padding, 1 if it ends there, or else 0."""


@step
def three_by_three(job: Depthwise) -> int:
    """Each channel's nine weights stay in registers while they slide down a column."""
    shape = job.shape
    for column in range(shape.result_width):
        # At a side, the window reads the nearest three columns, and its weights move instead.
        left = column * shape.across - shape.left
        inside = min(max(left, 0), shape.width - 3)
        job.overhang = left - inside
        job.at = job.source + inside * shape.channels
        job.result = job.target + column * shape.channels
        for channel in range(shape.channels):
            job.group, job.lane = job.weights + (channel >> 2) * _GROUP_OF_NINE, channel & 3
            _slide_down(job)
            job.at += 1
            job.result += 1
    return DONE


@part
def _slide_down(job: Depthwise) -> None:
    """Each row of inputs is read once, and adds to the sums of the windows that it lies in."""
    shape, group, lane, overhang = job.shape, job.group, job.lane, job.overhang
    taps = group + _BIASES_SIZE + lane - _TAP_SIZE * overhang
    a0, a1, a2 = row_weights(taps, 0, overhang)
    b0, b1, b2 = row_weights(taps, 1, overhang)
    c0, c1, c2 = row_weights(taps, 2, overhang)
    multiplier, limit = scaling_at(group + _NINE_TAPS_END, lane)
    bias = after_one = after_two = load_i32(group, lane)
    at, result, channels = job.at, job.result, shape.channels
    pitch, result_pitch = shape.width * channels, shape.result_width * channels
    if not shape.top:
        x0, x1, x2 = row_inputs(at, channels)
        after_one = weighed(bias, a0, a1, a2, x0, x1, x2)
        at += pitch
    last_row = job.at + (shape.height - 1) * pitch
    while True:
        x0, x1, x2 = row_inputs(at, channels)
        after_two = weighed(after_one, b0, b1, b2, x0, x1, x2)
        if at == last_row:
            break
        at += pitch
        if shape.down == 1:
            after_one = weighed(bias, a0, a1, a2, x0, x1, x2)
            last_row += pitch
            while at != last_row:
                x0, x1, x2 = row_inputs(at, channels)
                total = weighed(after_two, c0, c1, c2, x0, x1, x2)
                after_two = weighed(after_one, b0, b1, b2, x0, x1, x2)
                after_one = weighed(bias, a0, a1, a2, x0, x1, x2)
                store_8(result, scaled(total, multiplier, limit))
                at, result = at + pitch, result + result_pitch
            break
        x0, x1, x2 = row_inputs(at, channels)
        total = weighed(after_two, c0, c1, c2, x0, x1, x2)
        after_one = weighed(bias, a0, a1, a2, x0, x1, x2)
        store_8(result, scaled(total, multiplier, limit))
        result += result_pitch
        if at == last_row:
            break
        at += pitch
    if result != job.result + shape.result_height * result_pitch:  # the last row is padding
        store_8(result, scaled(after_two, multiplier, limit))


def row_weights(taps: int, row: int, overhang: int) -> tuple[int, int, int]:
    first = 0 if overhang > 0 else load_i8(taps, _TAP_SIZE * 3 * row)
    third = 0 if overhang < 0 else load_i8(taps, _TAP_SIZE * (3 * row + 2))
    return first, load_i8(taps, _TAP_SIZE * (3 * row + 1)), third


def row_inputs(at: int, channels: int) -> tuple[int, int, int]:
    return load_u8(at), load_u8(at, channels), load_u8(at, 2 * channels)


def weighed(total: int, w0: int, w1: int, w2: int, x0: int, x1: int, x2: int) -> int:
    return total + w0 * x0 + w1 * x1 + w2 * x2


@step
def any_window(job: Depthwise) -> int:
    """The room holds a pixel of padding, and then how far each tap's pixel is from that."""
    shape = job.shape
    for at in range(job.room, _offsets(job)):
        store_8(at, job.fill)
    job.result = job.target
    for row in range(shape.result_height):
        for column in range(shape.result_width):
            _find_taps(job, row * shape.down - shape.top, column * shape.across - shape.left)
            _one_pixel(job)
            job.result += shape.result_channels
    return DONE


def _offsets(job: Depthwise) -> int:
    return job.room + ((job.shape.channels + 3) & ~3)


def _find_taps(job: Depthwise, top: int, left: int) -> None:
    shape, tap = job.shape, _offsets(job)
    for row in range(top, top + shape.window_height):
        for column in range(left, left + shape.window_width):
            pixel = job.source + (row * shape.width + column) * shape.channels
            is_inside = below(row, shape.height) and below(column, shape.width)
            store_32(tap, pixel - job.room if is_inside else 0)
            tap += 4
    job.at = tap


@part
def _one_pixel(job: Depthwise) -> None:
    weights, first_tap, end = job.weights, _offsets(job), job.at
    for repeat in range(job.repeats):
        result = job.result + repeat
        for four in range(job.room, first_tap, 4):
            a, b = load_i32(weights, 0), load_i32(weights, 1)
            c, d = load_i32(weights, 2), load_i32(weights, 3)
            weights += _BIASES_SIZE
            for tap in range(first_tap, end, 4):
                at = four + load_i32(tap)
                a, b = _with_tap(a, at, weights, 0), _with_tap(b, at, weights, 1)
                c, d = _with_tap(c, at, weights, 2), _with_tap(d, at, weights, 3)
                weights += _TAP_SIZE
            left = job.room + job.shape.channels - four
            for lane in unrolled(4):
                if lane == 0 or lane < left:
                    multiplier, limit = scaling_at(weights, lane)
                    total = a if lane == 0 else b if lane == 1 else c if lane == 2 else d
                    store_8(result, scaled(total, multiplier, limit))
                    result += job.repeats
            weights += 4 * SCALING_SIZE


def _with_tap(total: int, at: int, weights: int, lane: int) -> int:
    return total + load_u8(at, lane) * load_i8(weights, lane)
