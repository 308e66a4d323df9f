"""A convolution for the ESP32 and S3, which multiply and add a pair of halves in each cycle.

It widens a strip to 16 bits, and then each filter in turn, for a dot product with every window.
The weights are those of convolution.py, whose lists are quicker for an image of mostly zeros.
"""

from .images import Convolve, next_line, scaled, scaling_at, start_strip
from .intrinsics import (
    Record,
    dot_i16,
    load_i32,
    load_u8,
    size_of,
    store_8,
    store_16,
)

_SAMPLE_BITS = 6
_SLACK = 16  # bytes: for padding to four places, and what `dot_i16` reads beyond a strip


class Strip(Record):
    """One filter's weights follow, and then the lines, all as 16-bit values."""

    places: int
    """The weights in a filter."""
    lines: int
    """The address of the first."""
    most_windows: int
    windows: int
    result: int
    """Where the first window's first filter goes."""


def convolve_wide(job: Convolve) -> bool:
    """Do the job, unless lists would be quicker."""
    shape, strip = job.shape, Strip(job.room)
    strip.places = shape.window_height * job.line_room
    strip.lines = job.room + size_of(Strip) + 2 * strip.places + 4
    room = job.room_size - size_of(Strip) - 4 * strip.places - _SLACK
    windows = 0
    while room >= 0 and windows < shape.result_height:
        windows, room = windows + 1, room - 2 * shape.down * job.line_room
    strip.most_windows = windows = min(windows, 1) if shape.down > shape.window_height else windows
    if not _is_quicker(job, windows):
        return False
    for column in range(shape.result_width):
        row = 0
        while row < shape.result_height:
            strip.windows = min(strip.most_windows, shape.result_height - row)
            strip.result = job.target + (row * shape.result_width + column) * shape.result_channels
            start_strip(job, row, column)
            _widen_strip(job, strip)
            _each_filter(job, strip)
            row += strip.windows
    return True


def _is_quicker(job: Convolve, windows: int) -> bool:
    """Whether this beats lists, judging by how many of some 64 inputs are zero.

    For one weight and a strip of `windows`, in quarters of a cycle: lists take 15 a window unless
    the input is 0. This takes 4 a window, and 17 to widen the weight.
    """
    shape = job.shape
    size = shape.height * shape.width * shape.channels
    at, stride, gain = 0, (size >> _SAMPLE_BITS) | 1, 0
    while at < size:
        gain += 15 * windows * min(load_u8(job.image, at), 1) - (4 * windows + 17)
        at += stride
    return gain > 0


def _widen_strip(job: Convolve, strip: Strip) -> None:
    halves = strip.lines
    for _ in range((strip.windows - 1) * job.shape.down + job.shape.window_height):
        at = next_line(job)
        for _ in range(job.line_room >> 1):
            first, second = load_u8(at), load_u8(at, 1)
            store_16(halves, first)
            store_16(halves, second, 1)
            at, halves = at + 2, halves + 4


def _each_filter(job: Convolve, strip: Strip) -> None:
    shape, pitch = job.shape, (job.filters + 3) & ~3
    biases, weights = job.weights + strip.places * pitch, job.room + size_of(Strip)
    advance, result_pitch = (
        2 * shape.down * job.line_room,
        shape.result_width * shape.result_channels,
    )
    fours = (strip.places + 3) >> 2
    for index in range(job.filters):
        _widen_filter(weights, job.weights + index, pitch, strip.places)
        bias = load_i32(biases, index)
        multiplier, highest = scaling_at(biases + 4 * pitch, index)
        inputs, result = strip.lines, strip.result + index - result_pitch
        end = inputs + strip.windows * advance
        while True:
            total = dot_i16(inputs, weights, bias, fours)
            inputs, result = inputs + advance, result + result_pitch
            store_8(result, scaled(total, multiplier, highest))
            if inputs == end:
                break


def _widen_filter(halves: int, at: int, pitch: int, places: int) -> None:
    for _ in range(places >> 2):
        at = _two_weights(halves, 2, _two_weights(halves, 0, at, pitch), pitch)
        halves += 8
    if places & 2:
        _two_weights(halves, 0, at, pitch)
        store_16(halves, 0, 2)
        store_16(halves, 0, 3)


def _two_weights(halves: int, index: int, at: int, pitch: int) -> int:
    first = load_u8(at)
    at += pitch
    second = load_u8(at)
    store_16(halves, first - 128, index)
    store_16(halves, second - 128, index + 1)
    return at + pitch
