"""A depthwise convolution's steps.

Weights lie in groups, for four channels each: the biases, each tap's four weights, the scalings.
"""

from .images import SCALING_SIZE, Geometry, scaled, scaled_by, scaling_at
from .intrinsics import (
    DSP,
    RV32,
    THUMB1,
    XTENSA,
    Record,
    below,
    high_u16,
    load_i8,
    load_i32,
    load_u8,
    low_halves,
    part,
    smlabb,
    smlad,
    smlatb,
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
_IN_THREES = THUMB1 | RV32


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
    channel: int


@step
def three_by_three(job: Depthwise) -> int:
    for channel in range(job.shape.channels):
        job.channel = channel
        if job.shape.down == 1:
            _by_ones(job)
        else:
            _by_twos(job)
    return DONE


@part
def _by_ones(job: Depthwise) -> None:
    _one_channel(job, 1)


@part
def _by_twos(job: Depthwise) -> None:
    _one_channel(job, 2)


def _one_channel(job: Depthwise, down: int) -> None:
    """Its nine weights stay in registers while they slide down each column."""
    shape, lane = job.shape, job.channel & 3
    group = job.weights + (job.channel >> 2) * _GROUP_OF_NINE
    multiplier, highest = scaling_at(group + _NINE_TAPS_END, lane)
    bias, channels = load_i32(group, lane), shape.channels
    pitch, result_pitch = shape.width * channels, shape.result_width * channels
    whole_rows = (((shape.height + shape.top - 3) >> (down - 1)) + 1) * result_pitch
    has_last_row = shape.result_height * result_pitch - whole_rows
    # For a DSP core. Where both images have one pitch, one address serves, and registers suffice.
    paired_rows = whole_rows - pitch if pitch == result_pitch and pitch < 0x10000 else 0
    top, across, last_inside = shape.top, shape.across, shape.width - 3
    top_row = job.target + job.channel
    left, top_row_end = -shape.left, top_row + result_pitch
    while top_row != top_row_end:
        # At a side, the window reads the nearest three columns, and its weights move instead.
        inside = min(max(left, 0), last_inside)
        w0, w1, w2, w3, w4, w5, w6, w7, w8 = _nine_weights(group + lane, left - inside, pitch)
        column = job.source + job.channel + inside * channels
        gap = pitch if DSP else pitch - channels
        while True:
            # `one` and `two` are the sums of the windows that have had that many of their rows.
            at, result, one, two = column, top_row, bias, bias
            if top == 0:
                at, one, _, _ = _with_row(
                    (w0, w1, w2, w3, w4, w5, w6, w7, w8), at, channels, gap, bias, 0, 0
                )
            if down == 1:
                at, upper, two, _ = _with_row(
                    (w0, w1, w2, w3, w4, w5, w6, w7, w8), at, channels, gap, bias, one, 0
                )
                one = upper
            if DSP and down == 1:
                apart, stop = result - at, at + paired_rows
                while below(at, stop):
                    for _ in unrolled(2):
                        _, one, two, whole = _with_row(
                            (w0, w1, w2, w3, w4, 0, 0, 0, 0), at, channels, 0, bias, one, two
                        )
                        store_8(at + apart, scaled(whole, multiplier, highest))
                        at += high_u16(w4)  # the pitch
                result = at + apart
            end = top_row + whole_rows
            for rows in unrolled((3, 1)):  # after three, each sum is back in its own register
                stop = end - (rows - 1) * result_pitch
                while (rows == 1 or (_IN_THREES and down == 1)) and below(result, stop):
                    for _ in unrolled(rows):
                        if down == 2:
                            at, _, two, _ = _with_row(
                                (w0, w1, w2, w3, w4, w5, w6, w7, w8), at, channels, gap, 0, one, 0
                            )
                        at, upper, middle, whole = _with_row(
                            (w0, w1, w2, w3, w4, w5, w6, w7, w8), at, channels, gap, bias, one, two
                        )
                        store_8(result, scaled(whole, multiplier, highest))
                        two = middle
                        one = upper
                        result += result_pitch
            if has_last_row:  # whose window ends in the padding
                if down == 2:
                    _, _, two, _ = _with_row(
                        (w0, w1, w2, w3, w4, w5, w6, w7, w8), at, channels, gap, 0, one, 0
                    )
                store_8(result, scaled(two, multiplier, highest))
            top_row, column, left = top_row + channels, column + across * channels, left + across
            # The weights must move after a window over the left side, and for one over the right.
            if left < across or left > last_inside:
                break


def _nine_weights(taps: int, overhang: int, pitch: int) -> tuple[int, ...]:
    """`overhang` is -1 if the window starts in the padding, 1 if it ends there, or else 0."""
    taps += _BIASES_SIZE - _TAP_SIZE * overhang
    a0, a1, a2 = load_i8(taps, 0), load_i8(taps, 4), load_i8(taps, 8)
    b0, b1, b2 = load_i8(taps, 12), load_i8(taps, 16), load_i8(taps, 20)
    c0, c1, c2 = load_i8(taps, 24), load_i8(taps, 28), load_i8(taps, 32)
    if overhang > 0:
        a0 = b0 = c0 = 0
    if overhang < 0:
        a2 = b2 = c2 = 0
    if DSP:  # where they fit five words, and leave a half for the pitch
        a01, b01, c01 = low_halves(a1, a0), low_halves(b1, b0), low_halves(c1, c0)
        return a01, b01, c01, low_halves(b2, a2), low_halves(pitch, c2), 0, 0, 0, 0
    return a0, a1, a2, b0, b1, b2, c0, c1, c2


def _with_row(
    weights: tuple[int, ...],
    at: int,
    channels: int,
    gap: int,
    upper: int,
    middle: int,
    lower: int,
) -> tuple[int, int, int, int]:
    """The next row, and three sums with the inputs at `at` as their upper, middle or lower row.

    `gap` is how far the next row is: for a DSP core from `at`, and else from the second input.
    """
    if DSP:
        a01, b01, c01, a2_b2, c2, _, _, _, _ = weights
        x01 = load_u8(at) | (load_u8(at, channels) << 16)
        c, b, a = smlad(c01, x01, lower), smlad(b01, x01, middle), smlad(a01, x01, upper)
        x2 = load_u8(at, 2 * channels)
        return at + gap, smlabb(a2_b2, x2, a), smlatb(a2_b2, x2, b), smlabb(c2, x2, c)
    a0, a1, a2, b0, b1, b2, c0, c1, c2 = weights
    upper, middle, lower = _with_input(load_u8(at), upper, middle, lower, a0, b0, c0)
    at += channels
    upper, middle, lower = _with_input(load_u8(at), upper, middle, lower, a1, b1, c1)
    upper, middle, lower = _with_input(load_u8(at, channels), upper, middle, lower, a2, b2, c2)
    return at + gap, upper, middle, lower


def _with_input(
    x: int, upper: int, middle: int, lower: int, a: int, b: int, c: int
) -> tuple[int, int, int]:
    if XTENSA:  # where a test costs more than it saves, and each product is a cycle late
        cx = c * x
        bx = b * x
        ax = a * x
        third = lower + cx
        second = middle + bx
        return upper + ax, second, third
    if x:
        lower += c * x
        middle += b * x
        upper += a * x
    return upper, middle, lower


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
                    total = a if lane == 0 else b if lane == 1 else c if lane == 2 else d
                    store_8(result, scaled_by(total, 0, weights, lane))
                    result += job.repeats
            weights += 4 * SCALING_SIZE


def _with_tap(total: int, at: int, weights: int, lane: int) -> int:
    return total + load_u8(at, lane) * load_i8(weights, lane)
