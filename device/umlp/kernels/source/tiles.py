"""A convolution's inner loop, which walks a window's part of the list for a tile of filters.

A word holds four filters' weights, and fewer than four multiplies can serve them all. The sums then
share registers, which must be emptied before they run into each other. packing.py has the ways.
"""

from collections.abc import Callable

from .intrinsics import Record, load_i32, part, store_32
from .packing import (
    LARGE_ROOM,
    MOST_LARGE_WORDS,
    SMALL_ROOM,
    large_sums,
    small_sums,
    with_large,
    with_small,
)
from .strips import Convolve

ENTRY_SIZE = 8  # an input, and how far its weights are from those of the entry before
END = 1 << 28  # in place of an input: more than any room
_LARGE_INPUT = 48  # with a mean above this, the room for small ones runs out too often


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
    entry: int
    row: int
    tile_sums: int
    before: int
    """What its registers will be added to: at first the biases, and then the sums."""


def walk_tiles(window: Window) -> None:
    """Make each filter's sum its bias plus its products."""
    window.tile = 0
    if window.total * ENTRY_SIZE > _LARGE_INPUT * (window.end - window.first):
        _each_tile(window, _large_most, 4 * MOST_LARGE_WORDS)
        if MOST_LARGE_WORDS > 2:
            _each_tile(window, _large_8, 8)
        _each_tile(window, _large_4, 4)
    else:
        _each_tile(window, _small_16, 16)
        _each_tile(window, _small_8, 8)
        _each_tile(window, _small_4, 4)


def _each_tile(window: Window, walk: Callable[[Window], None], filters: int) -> None:
    while window.tile + filters <= window.pitch:
        walk(window)
        window.tile += filters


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
    tile = window.tile
    window.before, window.tile_sums = window.biases + 4 * tile, window.sums + 4 * tile
    x, entry = _next(window.first)
    row = window.weights + tile
    while True:
        a0 = b0 = c0 = d0 = a1 = b1 = c1 = d1 = a2 = b2 = c2 = d2 = a3 = b3 = c3 = d3 = 0
        room = whole_room - x
        while True:
            skipped, entry = _next(entry)
            row += skipped
            a0, b0, c0, d0 = with_word(a0, b0, c0, d0, load_i32(row), x)
            if words > 1:
                a1, b1, c1, d1 = with_word(a1, b1, c1, d1, load_i32(row, 1), x)
            if words > 2:
                a2, b2, c2, d2 = with_word(a2, b2, c2, d2, load_i32(row, 2), x)
                a3, b3, c3, d3 = with_word(a3, b3, c3, d3, load_i32(row, 3), x)
            x, entry = _next(entry)
            room -= x
            if room < 0:
                break
        window.entry, window.row = entry, row  # which frees their registers
        before, sums = window.before, window.tile_sums
        _add(before, sums, 0, sums_of(a0, b0, c0, d0))
        if words > 1:
            _add(before, sums, 4, sums_of(a1, b1, c1, d1))
        if words > 2:
            _add(before, sums, 8, sums_of(a2, b2, c2, d2))
            _add(before, sums, 12, sums_of(a3, b3, c3, d3))
        entry = window.entry
        x = load_i32(entry - 4)
        if x >> 8:
            break
        row, window.before = window.row, sums


def _next(entry: int) -> tuple[int, int]:
    """An entry's next word, and what follows it."""
    return load_i32(entry), entry + 4


def _add(before: int, sums: int, first: int, four: tuple[int, int, int, int]) -> None:
    a, b, c, d = four
    store_32(sums, load_i32(before, first) + a, first)
    store_32(sums, load_i32(before, first + 1) + b, first + 1)
    store_32(sums, load_i32(before, first + 2) + c, first + 2)
    store_32(sums, load_i32(before, first + 3) + d, first + 3)
