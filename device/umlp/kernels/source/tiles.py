"""A convolution's inner loops, which walk a window's part of the list for a tile of filters.

Hidden values are mostly small. So one multiply can serve two filters, whose sums share a word as
16-bit *lanes*: they cannot overflow until the inputs add up to more than 257, and are emptied then.
"""

from collections.abc import Callable

from .intrinsics import (
    Record,
    high_u16,
    load_i32,
    load_u8,
    part,
    shift_right_unsigned,
    store_32,
)
from .strips import Convolve

ENTRY_SIZE = 8  # an input, and how far its weights are from those of the entry before
END = 512  # in place of an input
_LANE_ROOM = 65535 // 255
LARGE_INPUT = 96  # with a mean above this, lanes are emptied too often to be worth it


class Window(Record):
    job: Convolve
    pitch: int
    """The bytes in a row of weights."""
    biases: int
    sums: int
    lines: int
    list: int
    # The window in hand.
    line: int
    result: int
    first: int
    end: int
    total: int
    """Of its inputs."""
    weights: int
    finished: int
    # The tile in hand.
    tile: int
    """Its first filter."""


def walk_tiles(window: Window) -> None:
    """Make each filter's sum its bias plus its products."""
    window.tile = 0
    if window.total * ENTRY_SIZE > LARGE_INPUT * (window.end - window.first):
        _each_tile(window, _plain_8, 8)
        _each_tile(window, _plain_4, 4)
    else:
        _each_tile(window, _lanes_16, 16)
        _each_tile(window, _lanes_8, 8)
        _each_tile(window, _lanes_4, 4)


def _each_tile(window: Window, walk: Callable[[Window], None], filters: int) -> None:
    while window.tile + filters <= window.pitch:
        walk(window)
        window.tile += filters


@part
def _lanes_16(window: Window) -> None:
    _in_lanes(window, 4)


@part
def _lanes_8(window: Window) -> None:
    _in_lanes(window, 2)


@part
def _lanes_4(window: Window) -> None:
    _in_lanes(window, 1)


def _in_lanes(window: Window, words: int) -> None:
    entry, row = window.first, window.weights + window.tile
    before, sums = window.biases + 4 * window.tile, window.sums + 4 * window.tile
    x = load_i32(entry)
    while x != END:
        a0 = b0 = a1 = b1 = a2 = b2 = a3 = b3 = 0
        room = _LANE_ROOM - x
        while True:
            row += load_i32(entry, 1)
            a0, b0 = with_word(a0, b0, load_i32(row), x)
            if words > 1:
                a1, b1 = with_word(a1, b1, load_i32(row, 1), x)
            if words > 2:
                a2, b2 = with_word(a2, b2, load_i32(row, 2), x)
                a3, b3 = with_word(a3, b3, load_i32(row, 3), x)
            entry += ENTRY_SIZE
            x = load_i32(entry)
            room -= x
            if room < 0:
                break
        _empty(before, sums, 0, a0, b0)
        if words > 1:
            _empty(before, sums, 1, a1, b1)
        if words > 2:
            _empty(before, sums, 2, a2, b2)
            _empty(before, sums, 3, a3, b3)
        before = sums


def with_word(a: int, b: int, four: int, x: int) -> tuple[int, int]:
    """Two totals that hold four filters' sums, in a form that `lanes_of` knows."""
    return a + (four & 0xFF00FF) * x, b + shift_right_unsigned(four, 8) * x


def lanes_of(a: int, b: int) -> tuple[int, int]:
    """The sums of filters 0 and 2 as the halves of a word, and those of 1 and 3."""
    return a, b - (high_u16(a) << 8)


def _empty(before: int, sums: int, word: int, a: int, b: int) -> None:
    even, odd = lanes_of(a, b)
    first = 4 * word
    store_32(sums, load_i32(before, first + 2) + high_u16(even), first + 2)
    store_32(sums, load_i32(before, first) + (even & 0xFFFF), first)
    store_32(sums, load_i32(before, first + 3) + high_u16(odd), first + 3)
    store_32(sums, load_i32(before, first + 1) + (odd & 0xFFFF), first + 1)


@part
def _plain_8(window: Window) -> None:
    _plainly(window, 2)


@part
def _plain_4(window: Window) -> None:
    _plainly(window, 1)


def _plainly(window: Window, words: int) -> None:
    entry, row, end = window.first, window.weights + window.tile, window.end
    biases = window.biases + 4 * window.tile
    a0, b0, c0, d0 = _four_words(biases)
    a1, b1, c1, d1 = _four_words(biases + 16 * (words - 1))
    while True:
        x = load_i32(entry)
        row += load_i32(entry, 1)
        entry += ENTRY_SIZE
        a0, b0, c0, d0 = _with_bytes(a0, b0, c0, d0, row, x)
        if words > 1:
            a1, b1, c1, d1 = _with_bytes(a1, b1, c1, d1, row + 4, x)
        if entry == end:
            break
    sums = window.sums + 4 * window.tile
    _store_four(sums, a0, b0, c0, d0)
    if words > 1:
        _store_four(sums + 16, a1, b1, c1, d1)


def _with_bytes(a: int, b: int, c: int, d: int, at: int, x: int) -> tuple[int, int, int, int]:
    a += load_u8(at) * x
    b += load_u8(at, 1) * x
    c += load_u8(at, 2) * x
    d += load_u8(at, 3) * x
    return a, b, c, d


def _four_words(at: int) -> tuple[int, int, int, int]:
    return load_i32(at, 0), load_i32(at, 1), load_i32(at, 2), load_i32(at, 3)


def _store_four(at: int, a: int, b: int, c: int, d: int) -> None:
    store_32(at, a, 0)
    store_32(at, b, 1)
    store_32(at, c, 2)
    store_32(at, d, 3)
