"""A convolution, for any CPU and for weights that lie anywhere.

It lists the bytes of a strip that are not zero. Each window walks its part of that list, once for
each tile of 16, 8 or 4 filters. A block of weights has a row for each place in the window, with a
byte for each filter: its weight plus 128. The filters' biases follow, and then their scalings.
"""

from .images import SCALING_SIZE, scaled_by
from .intrinsics import (
    Record,
    address_of,
    below,
    i32,
    load_i32,
    load_u8,
    part,
    size_of,
    step,
    store_8,
    store_32,
    unrolled,
)
from .state import DONE
from .strips import Convolve, find_source, next_line, start_strip
from .tiles import END, Window, walk_tiles


class Line(Record):
    """Where a line starts in the list."""

    entry: i32
    skipped: i32
    """How far its weights are from those of the entry before."""
    total: i32
    """Of all the bytes before it."""


@step
def convolve(job: Convolve) -> int:
    """The room holds a `Window`, each filter's sum, the `Line`s and the list."""
    shape, window = job.shape, Window(job.room)
    find_source(job)
    window.job = job
    window.pitch = pitch = (job.filters + 3) & ~3
    window.biases = job.weights + shape.window_height * job.line_room * pitch
    window.sums = job.room + size_of(Window)
    window.lines = window.sums + 4 * pitch
    for column in range(shape.result_width):
        window.result = job.target + column * shape.result_channels
        row = 0
        while row < shape.result_height:
            count = min(job.span, shape.result_height - row)
            lines = (count - 1) * shape.down + shape.window_height
            window.list = window.lines + (lines + 1) * size_of(Line)
            start_strip(job, row, column)
            _list_strip(window)
            window.line = window.lines
            for _ in range(count):
                _one_window(window)
                window.line += shape.down * size_of(Line)
                window.result += shape.result_width * shape.result_channels
            row += count
    return DONE


@part
def _list_strip(window: Window) -> None:
    job, pitch, entry = window.job, window.pitch, window.list
    spare = (job.line_room - job.line_size) * pitch
    line, skipped, total = Line(window.lines), 0, 0
    while True:
        line.entry, line.skipped, line.total = entry - window.list, skipped, total
        line = Line(address_of(line) + size_of(Line))
        if address_of(line) == window.list:
            break
        at = next_line(job)
        end = at + job.line_size
        for at_once in unrolled((4, 1)):
            stop = end - (at_once - 1)
            while below(at, stop):
                for index in unrolled(at_once):
                    x = load_u8(at, index)
                    if x:
                        entry = _append(entry, x, skipped)
                        total, skipped = total + x, 0
                    skipped += pitch
                at += at_once
        skipped += spare


def _append(entry: int, x: int, skipped: int) -> int:
    store_32(entry, x)
    entry += 4
    store_32(entry, skipped)
    return entry + 4


@part
def _one_window(window: Window) -> None:
    first = Line(window.line)
    after = Line(window.line + window.job.shape.window_height * size_of(Line))
    window.total = after.total - first.total
    window.finished = window.biases
    if window.total:
        window.first, window.end = window.list + first.entry, window.list + after.entry
        window.weights = window.job.weights - first.skipped
        kept = load_i32(window.end)
        store_32(window.end, END)
        walk_tiles(window)
        store_32(window.end, kept)
        window.finished = window.sums
    _finish(window)


@part
def _finish(window: Window) -> None:
    sums, scalings = window.finished, window.biases + 4 * window.pitch
    offset = 128 * window.total  # which the weights were stored with
    result, end = window.result, window.result + window.job.filters
    for at_once in unrolled((4, 1)):
        stop = end - (at_once - 1)
        while below(result, stop):
            for index in unrolled(at_once):
                total = load_i32(sums, index) - offset
                store_8(result, scaled_by(total, scalings, index), index)
            result, sums = result + at_once, sums + 4 * at_once
            scalings += SCALING_SIZE * at_once
