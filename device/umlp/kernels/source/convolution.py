"""A convolution, for any CPU and for weights that lie anywhere.

It lists the bytes of a strip that are not zero. Each window walks its part of that list, once for
each tile of 16, 8 or 4 filters. A block of weights has a row for each place in the window, with a
byte for each filter: its weight plus 128. The filters' biases follow, and then their scalings.

Signed readings, such as MFCCs, mostly lie near the byte that stands for zero, which is also the
padding. Such inputs are *centred*: the list holds their differences from that byte, which are small
or zero, and the biases make up for it.
"""

from collections.abc import Callable

from .convolution_mac16 import convolve_wide
from .images import SCALING_SIZE, Convolve, find_source, next_line, scaled_by, start_strip
from .intrinsics import (
    DSP,
    MAC16,
    THUMB1,
    Record,
    address_of,
    below,
    high_u16,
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
from .packing import (
    ENDLESS_ROOM,
    LARGE_ROOM,
    MOST_LARGE_WORDS,
    SMALL_ROOM,
    large_sums,
    small_sums,
    with_large,
    with_small,
)
from .state import DONE

if DSP:
    from .convolution_dsp import convolve_pairs, pair_up  # noqa: F401

ENTRY_SIZE = 8  # an input, and how far its weights are from those of the entry before
_END = 1 << 28  # in place of an input: more than any room
_LARGE_INPUT = 48  # with a mean above this, the room for small ones runs out too often
LEAST_CENTRE = _LARGE_INPUT
MOST_CENTRED = 255  # places in a window, so that a half of a word can hold their total
SAMPLED = 32  # bytes of the image, which decide whether to centre it


class Window(Record):
    job: Convolve
    pitch: i32
    """The bytes in a row of weights."""
    centre: i32
    biases: int
    scalings: int
    sums: int
    to_biases: int
    """How far a filter's bias is from its sum."""
    lines: int
    list: int
    # The window in hand.
    line: int
    result: int
    first: int
    end: int
    total: i32
    """Of its positive inputs."""
    negative: i32
    """The size of its negative ones' total."""
    # The tile in hand.
    weights: int
    entry: int
    row: int
    tile_sums: int
    before: int
    """The sums so far, which at first are the biases."""


class Line(Record):
    """Where a line starts in the list."""

    entry: i32
    skipped: i32
    """How far its weights are from those of the entry before."""
    total: i32
    """Of all the bytes before it. If they are centred, the negative ones are in the top half."""


@step
def convolve(job: Convolve) -> int:
    """The room holds a `Window`, each filter's sum, the `Line`s and the list."""
    shape, window = job.shape, Window(job.room)
    find_source(job)
    if MAC16 and convolve_wide(job):
        return DONE
    window.job = job
    window.pitch = pitch = (job.filters + 3) & ~3
    window.biases = job.weights + shape.window_height * job.line_room * pitch
    window.scalings, window.centre = window.biases + 4 * pitch, 0
    if job.centred_biases and _lies_near_fill(job):
        _centre(window)
    window.sums = job.room + size_of(Window)
    window.lines, window.to_biases = window.sums + 4 * pitch, window.biases - window.sums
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


def _lies_near_fill(job: Convolve) -> bool:
    """Whether a window of the usual byte would be small once it was centred."""
    places, near = job.shape.window_height * job.line_size, 0
    for at in range(job.image, job.image + SAMPLED):
        if abs(load_u8(at) - job.fill) * places <= SMALL_ROOM:
            near += 1
    return 2 * near > SAMPLED


@part
def _centre(window: Window) -> None:
    job, pitch, biases = window.job, window.pitch, window.biases
    for index in range(pitch):
        at, total = job.weights + index, 0
        while below(at, biases):
            total += load_u8(at) - 128
            at += pitch
        store_32(job.centred_biases, load_i32(biases, index) + total * job.fill, index)
    window.biases, window.centre = job.centred_biases, job.fill


@part
def _list_strip(window: Window) -> None:
    job, pitch, entry, centre = window.job, window.pitch, window.list, window.centre
    spare = (job.line_room - job.line_size) * pitch
    line, skipped, total = Line(window.lines), 0, 0
    while True:
        line.entry, line.skipped, line.total = entry - window.list, skipped, total
        line = Line(address_of(line) + size_of(Line))
        if address_of(line) == window.list:
            break
        at = next_line(job)
        end = at + job.line_size
        stop = at if centre else end - 3
        while below(at, stop):
            for index in unrolled(4):
                x = load_u8(at, index)
                if x:
                    entry = _append(entry, x, skipped)
                    total, skipped = total + x, 0
                skipped += pitch
            at += 4
        while below(at, end):
            x = load_u8(at) - centre
            if x:
                entry = _append(entry, x, skipped)
                total, skipped = total + (x if x > 0 else -x << 16), 0
            at, skipped = at + 1, skipped + pitch
        skipped += spare


def _append(at: int, first: int, second: int) -> int:
    store_32(at, first)
    at += 4
    store_32(at, second)
    at += 4
    return at


@part
def _one_window(window: Window) -> None:
    first = Line(window.line)
    after = Line(window.line + window.job.shape.window_height * size_of(Line))
    total = after.total - first.total
    window.total, window.negative, window.before = total, 0, window.biases
    if window.centre:
        window.total, window.negative = total & 0xFFFF, high_u16(total)
    if total:
        window.first, window.end = window.list + first.entry, window.list + after.entry
        window.weights = window.job.weights - first.skipped
        kept = load_i32(window.end)
        store_32(window.end, _END)
        _walk_tiles(window)
        store_32(window.end, kept)
        window.before = window.sums
    _finish(window)


@part
def _finish(window: Window) -> None:
    sums, scalings = window.before, window.scalings
    # The weights were stored with 128 added, and `_walk` adds 255 for each negative input.
    offset = 128 * window.total + 127 * window.negative
    result, end = window.result, window.result + window.job.filters
    for at_once in unrolled((8, 4, 1)):
        stop = end - (at_once - 1)
        while (at_once < 8 or THUMB1) and below(result, stop):
            for index in unrolled(at_once):
                store_8(result, scaled_by(load_i32(sums, index), offset, scalings, index), index)
            result, sums = result + at_once, sums + 4 * at_once
            scalings += SCALING_SIZE * at_once


# The inner loop walks a window's part of the list for a tile of filters. A word holds four filters'
# weights, and fewer than four multiplies can serve them all. The sums then share registers, which
# must be emptied before they run into each other. packing.py has the ways.


def _walk_tiles(window: Window) -> None:
    """Make each filter's sum its bias plus its products."""
    window.tile_sums = window.sums
    if _is_large(window):
        _each_tile(window, _large_most, 4 * MOST_LARGE_WORDS)
        if MOST_LARGE_WORDS > 2:
            _each_tile(window, _large_8, 8)
        _each_tile(window, _large_4, 4)
    else:
        _each_tile(window, _small_16, 16)
        _each_tile(window, _small_8, 8)
        _each_tile(window, _small_4, 4)


def _is_large(window: Window) -> bool:
    if window.centre:  # then the totals are emptied only once
        return window.total + window.negative > SMALL_ROOM
    return window.total * ENTRY_SIZE > _LARGE_INPUT * (window.end - window.first)


def _each_tile(window: Window, walk: Callable[[Window], None], filters: int) -> None:
    while window.tile_sums + 4 * filters <= window.lines:
        walk(window)
        weights, sums = window.weights, window.tile_sums
        window.weights, window.tile_sums = weights + filters, sums + 4 * filters


@part
def _small_16(window: Window) -> None:
    _walk(window, 4, SMALL_ROOM, with_small, small_sums)


@part
def _small_8(window: Window) -> None:
    _walk(window, 2, SMALL_ROOM, with_small, small_sums)


@part
def _small_4(window: Window) -> None:
    _walk(window, 1, SMALL_ROOM, with_small, small_sums)


@part
def _large_most(window: Window) -> None:
    _walk(window, MOST_LARGE_WORDS, LARGE_ROOM, with_large, large_sums)


@part
def _large_8(window: Window) -> None:
    _walk(window, 2, LARGE_ROOM, with_large, large_sums)


@part
def _large_4(window: Window) -> None:
    _walk(window, 1, LARGE_ROOM, with_large, large_sums)


def _walk(
    window: Window,
    words: int,
    whole_room: int,
    with_word: Callable[..., tuple[int, int, int, int]],
    sums_of: Callable[..., tuple[int, int, int, int]],
) -> None:
    """Each word has the totals `a` to `d`. Those that a packing leaves alone cost nothing."""
    window.before = window.tile_sums + window.to_biases
    x, skipped, entry = _next(window.first)
    row = window.weights + skipped
    # Each sum starts with as much as negative inputs could take from it.
    a0, b0, c0, d0 = with_word(0, 0, 0, 0, -1, window.negative)
    while True:
        a1, b1, c1, d1 = a2, b2, c2, d2 = a3, b3, c3, d3 = a0, b0, c0, d0
        room = whole_room - x
        while True:
            a0, b0, c0, d0 = with_word(a0, b0, c0, d0, load_i32(row), x)
            if words > 1:
                a1, b1, c1, d1 = with_word(a1, b1, c1, d1, load_i32(row, 1), x)
            if words > 2:
                a2, b2, c2, d2 = with_word(a2, b2, c2, d2, load_i32(row, 2), x)
                a3, b3, c3, d3 = with_word(a3, b3, c3, d3, load_i32(row, 3), x)
            x, skipped, entry = _next(entry)
            row += skipped
            if whole_room < ENDLESS_ROOM:
                room -= x
            if room < 0 if whole_room < ENDLESS_ROOM else x >= 256:
                break
        window.entry, window.row = entry, row  # which frees their registers
        before, sums = window.before, window.tile_sums
        before, sums = _add(before, sums, sums_of(a0, b0, c0, d0))
        if words > 1:
            before, sums = _add(before, sums, sums_of(a1, b1, c1, d1))
        if words > 2:
            before, sums = _add(before, sums, sums_of(a2, b2, c2, d2))
            before, sums = _add(before, sums, sums_of(a3, b3, c3, d3))
        entry = window.entry
        x = load_i32(entry - ENTRY_SIZE)
        if x >> 8:
            break
        row, window.before = window.row, sums - 16 * words
        a0 = b0 = c0 = d0 = 0  # a window with negative inputs is emptied only once


def _next(at: int) -> tuple[int, int, int]:
    """Two words, and what follows them. In this form a Cortex-M0 loads both at once."""
    first = load_i32(at)
    at += 4
    second = load_i32(at)
    at += 4
    return first, second, at


def _add(before: int, sums: int, four: tuple[int, int, int, int]) -> tuple[int, int]:
    """Store four totals plus the sums before, and give where the next four of each lie."""
    a, b, c, d = four
    if not THUMB1:
        store_32(sums, load_i32(before, 0) + a, 0)
        store_32(sums, load_i32(before, 1) + b, 1)
        store_32(sums, load_i32(before, 2) + c, 2)
        store_32(sums, load_i32(before, 3) + d, 3)
        before += 16  # in place, so that the compiler can fold the steps into offsets
        sums += 16
        return before, sums
    first, second, before = _next(before)
    first += a
    second += b
    sums = _append(sums, first, second)
    first, second, before = _next(before)
    first += c
    second += d
    return before, _append(sums, first, second)
