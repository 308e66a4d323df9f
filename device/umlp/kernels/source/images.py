"""What the kernels that slide a window over an image share."""

from .intrinsics import (
    DSP,
    XTENSA,
    Record,
    below,
    i32,
    load_i32,
    load_u8,
    multiply_high,
    part,
    saturate_unsigned,
    shift_right_unsigned,
    store_8,
    store_32,
)
from .objects import BYTE, locate
from .state import State

SCALING_SIZE = 8  # a filter's multiplier, and the highest total that gives no more than 255
FILTER_RECORD_SIZE = 4 + SCALING_SIZE  # with its bias


class Geometry(Record):
    """ops/byte_layer.py makes one."""

    height: i32
    window_height: i32
    down: i32
    top: i32
    result_height: i32
    width: i32
    window_width: i32
    across: i32
    left: i32
    result_width: i32
    channels: i32
    result_channels: i32


def scaling_at(scalings: int, index: int) -> tuple[int, int]:
    if DSP:  # which keeps the top of a product and saturates, in a cycle each
        return load_i32(scalings, 2 * index) << 8, 0
    return load_i32(scalings, 2 * index), load_i32(scalings, 2 * index + 1)


def scaled(total: int, multiplier: int, highest: int) -> int:
    """Give (total * multiplier) >> 24, clamped to 0..255."""
    if XTENSA:  # where a branch costs more than the product
        return _product(max(total, 0), multiplier, highest)
    byte = 0
    if DSP or total >= 0:
        byte = _product(total, multiplier, highest)
    return byte


def scaled_by(total: int, offset: int, scalings: int, index: int) -> int:
    """Scale `total - offset` by a filter's record, which is not loaded if that is negative."""
    byte = 0
    total -= offset  # just before its test, which then needs no instruction of its own
    if DSP or total >= 0:
        multiplier, highest = scaling_at(scalings, index)
        byte = _product(total, multiplier, highest)
    return byte


def _product(total: int, multiplier: int, highest: int) -> int:
    if DSP:
        return saturate_unsigned(multiply_high(total, multiplier), 8)
    return shift_right_unsigned(min(total, highest) * multiplier, 24)


def store_some(target: int, count: int, first: int, second: int, third: int, fourth: int) -> None:
    """Four bytes, or `count` if that is fewer."""
    store_8(target, first)
    if count > 1:
        store_8(target, second, 1)
        if count > 2:
            store_8(target, third, 2)
            if count > 3:
                store_8(target, fourth, 3)


# How a convolution reads its source. A window is a few *lines*, each the bytes that it covers in
# one row. Windows one below another share lines, so a kernel prepares a *strip* of lines once, and
# then each window takes a range of them.


class Convolve(Record):
    shape: Geometry
    source: int
    target: int
    weights: int
    filters: int
    line_size: int
    line_room: int
    """Weights have an even number of places for each line."""
    fill: int
    span: int
    """The windows in a strip."""
    at_once: int
    """For a DSP core: the pairs of places in each round of its loop."""
    edge: int
    """Room for a line that has padding in it."""
    room: int
    room_size: int
    centred_biases: int
    """Room for a word for each filter, if the inputs may be centred."""
    lender: int
    """The state, if the caller's sample is the source whenever it is bytes."""
    # The work in hand.
    image: int
    left: int
    row: int
    line: int
    """Where the next line starts, if that is in the image."""
    pitch: int
    whole_rows: int
    """A row under this has a line with no padding."""


def find_source(job: Convolve) -> None:
    job.image = job.source
    if job.lender:
        state, shape = State(job.lender), job.shape
        count = shape.height * shape.width * shape.channels
        kind, _, items = locate(state.sample, count, state.known)
        if kind == BYTE:
            job.image = items


def start_strip(job: Convolve, row: int, column: int) -> None:
    """At the window for that pixel of the result."""
    shape = job.shape
    job.row = top = row * shape.down - shape.top
    job.left = left = column * shape.across - shape.left
    job.pitch = shape.width * shape.channels
    job.line = job.image + (top * shape.width + left) * shape.channels
    job.whole_rows = shape.height if 0 <= left <= shape.width - shape.window_width else 0


def next_line(job: Convolve) -> int:
    row, whole_rows, line, pitch = job.row, job.whole_rows, job.line, job.pitch
    job.row, job.line = row + 1, line + pitch
    if below(row, whole_rows):
        return line
    _pad_line(job)
    return job.edge


@part
def _pad_line(job: Convolve) -> None:
    """The one before `job.line`."""
    shape, edge, fill = job.shape, job.edge, job.fill * 0x01010101
    for at in range(edge, edge + job.line_size, 4):
        store_32(at, fill)
    if below(job.row - 1, shape.height):
        line, end = job.line - job.pitch, min(shape.width - job.left, shape.window_width)
        for index in range(max(-job.left, 0) * shape.channels, end * shape.channels):
            store_8(edge, load_u8(line, index), index)
