"""Scales a camera's frame: each new pixel is the rounded mean of a box of the frame's pixels."""

from collections.abc import Callable

from .intrinsics import (
    Record,
    i32,
    load_i32,
    load_u8,
    load_u16,
    part,
    saturate_unsigned,
    size_of,
    step,
    store_8,
)
from .objects import BYTE, SIGNED_BYTE, locate
from .state import BAD_ANSWER, BAD_BLOCK, DONE, State

# How a frame's pixels are read.
LUMA = 0  # the first byte of each
RGB888 = 1
YUYV = 2
RGB565_BIG = 3
RGB565_LITTLE = 4

MEAN_FRACTION = 22
_HALF = 1 << (MEAN_FRACTION - 1)
_MOST_EXACT = 64  # pixels in a box, for which a rounded-up reciprocal is as good as a division
MOST_PACKED = 32  # RGB565 pixels, whose sums fit in one word

# Where `_rgb565_sums` spreads a pixel's fields to, and the top bits of each.
_BIG_FIELDS = 0x03E0FC1F
_BIG_TOPS = 0x0380C01C
_LITTLE_FIELDS = 0x07E0F81F
_LITTLE_TOPS = 0x0600E01C


class Span(Record):
    """The columns or rows of a box. `start` is in bytes, and `length` in pixels."""

    start: i32
    length: i32


class Scaler(Record):
    state: State
    """Its sample is the frame, and its answer the image to fill."""
    frame_size: int
    image_size: int
    is_colour: int
    """Whether the image is."""
    encoding: int
    pixel_size: int
    alignment: int
    line: int
    """The bytes in one of the frame's rows."""
    rows: int
    rows_size: int
    columns: int
    columns_size: int
    reciprocals: int
    """Of the pixels in a box. Its height has one of two values, one even and the other odd, and so
    has its width: these four words are for each pair."""
    largest_box: int
    tile_height: int
    """How many of a box's rows hold no more than MOST_PACKED pixels, or else 1."""
    # The step fills in the rest.
    fields: int
    top_bits: int
    """RGB565's masks, which are quicker to load than to build."""
    top: int
    height: int
    target: int


@step
def scale_frame(job: Scaler) -> int:
    known = job.state.known
    kind, _, frame = locate(job.state.sample, job.frame_size, known)
    if (kind != BYTE and kind != SIGNED_BYTE) or frame & (job.alignment - 1):
        return BAD_BLOCK
    kind, _, job.target = locate(job.state.answer, job.image_size, known)
    if kind != BYTE:
        return BAD_ANSWER
    is_big = job.encoding == RGB565_BIG
    job.fields = _BIG_FIELDS if is_big else _LITTLE_FIELDS
    job.top_bits = _BIG_TOPS if is_big else _LITTLE_TOPS
    for row in range(job.rows, job.rows + job.rows_size, size_of(Span)):
        job.top, job.height = frame + Span(row).start, Span(row).length
        if job.encoding == LUMA:
            _luma_row(job)
        elif job.encoding == RGB888:
            _rgb888_row(job)
        elif job.encoding == YUYV:
            _yuyv_row(job)
        elif job.largest_box <= MOST_PACKED:
            if is_big:
                _big_endian_row(job)
            else:
                _little_endian_row(job)
        elif is_big:
            _tiled_big_endian_row(job)
        else:
            _tiled_little_endian_row(job)
    return DONE


# Each is a loop of its own, with no choice left in it, and short enough for viper.


@part
def _luma_row(job: Scaler) -> None:
    _scale_row(job, _luma_sums, LUMA)


@part
def _rgb888_row(job: Scaler) -> None:
    _scale_row(job, _colour_sums, RGB888)


@part
def _yuyv_row(job: Scaler) -> None:
    _scale_row(job, _colour_sums, YUYV)


@part
def _big_endian_row(job: Scaler) -> None:
    _scale_row(job, _rgb565_sums, RGB565_BIG)


@part
def _little_endian_row(job: Scaler) -> None:
    _scale_row(job, _rgb565_sums, RGB565_LITTLE)


@part
def _tiled_big_endian_row(job: Scaler) -> None:
    _scale_row(job, _tiled_rgb565_sums, RGB565_BIG)


@part
def _tiled_little_endian_row(job: Scaler) -> None:
    _scale_row(job, _tiled_rgb565_sums, RGB565_LITTLE)


def _scale_row(job: Scaler, sums: Callable[..., tuple[int, int, int]], encoding: int) -> None:
    target, reciprocals = job.target, job.reciprocals + 8 * (job.height & 1)
    for column in range(job.columns, job.columns + job.columns_size, size_of(Span)):
        width = Span(column).length
        reds, greens, blues = sums(job, job.top + Span(column).start, width, job.height, encoding)
        reciprocal = load_i32(reciprocals, width & 1)
        if job.largest_box > _MOST_EXACT:
            count = width * job.height
            red = _exact_mean(reds, reciprocal, count)
            green = _exact_mean(greens, reciprocal, count)
            blue = _exact_mean(blues, reciprocal, count)
        else:
            red = _mean(reds, reciprocal)
            green = _mean(greens, reciprocal)
            blue = _mean(blues, reciprocal)
        if job.is_colour:
            store_8(target, red)
            store_8(target, green, 1)
            store_8(target, blue, 2)
            target += 3
        else:  # BT.601's weights, rounded as Pillow rounds them
            store_8(target, (19595 * red + 38470 * green + 7471 * blue + 0x8000) >> 16)
            target += 1
    job.target = target


def _mean(total: int, reciprocal: int) -> int:
    return (total * reciprocal + _HALF) >> MEAN_FRACTION


def _exact_mean(total: int, reciprocal: int, count: int) -> int:
    mean = _mean(total, reciprocal)
    while mean * count > total + (count >> 1):
        mean -= 1
    return mean


# Each of these gives the sums of a box's reds, greens and blues. No box is empty, so the loops test
# only at their ends.


def _luma_sums(
    job: Scaler, corner: int, width: int, height: int, encoding: int
) -> tuple[int, int, int]:
    total, pixel_size = 0, job.pixel_size
    while True:
        at, end = corner, corner + width * pixel_size
        while True:
            total, at = total + load_u8(at), at + pixel_size
            if at == end:
                break
        corner, height = corner + job.line, height - 1
        if height == 0:
            return total, total, total


def _colour_sums(
    job: Scaler, corner: int, width: int, height: int, encoding: int
) -> tuple[int, int, int]:
    pixel_size = 2 if encoding == YUYV else 3
    reds = greens = blues = 0
    while True:
        at, end = corner, corner + width * pixel_size
        while True:
            if encoding == YUYV:
                red, green, blue = _yuyv(at)
            else:
                red, green, blue = load_u8(at), load_u8(at, 1), load_u8(at, 2)
            reds, greens, blues, at = reds + red, greens + green, blues + blue, at + pixel_size
            if at == end:
                break
        corner, height = corner + job.line, height - 1
        if height == 0:
            return reds, greens, blues


def _yuyv(at: int) -> tuple[int, int, int]:
    """The two pixels in a word share U and V. The factors are JPEG's, with 8 fraction bits."""
    pair = at & ~3
    luma, u, v = load_u8(at), load_u8(pair, 1), load_u8(pair, 3)
    luma, u, v = (luma << 8) + 128, u - 128, v - 128
    red = saturate_unsigned((luma + 359 * v) >> 8, 8)
    green = saturate_unsigned((luma - 88 * u - 183 * v) >> 8, 8)
    return red, green, saturate_unsigned((luma + 454 * u) >> 8, 8)


def _tiled_rgb565_sums(
    job: Scaler, corner: int, width: int, height: int, encoding: int
) -> tuple[int, int, int]:
    """Cut the box into tiles that are small enough for `_rgb565_sums`."""
    reds = greens = blues = 0
    while height:
        down = min(height, job.tile_height)
        for done in range(0, width, MOST_PACKED):
            at, across = corner + 2 * done, min(width - done, MOST_PACKED)
            red, green, blue = _rgb565_sums(job, at, across, down, encoding)
            reds, greens, blues = reds + red, greens + green, blues + blue
        corner, height = corner + down * job.line, height - down
    return reds, greens, blues


def _rgb565_sums(
    job: Scaler, corner: int, width: int, height: int, encoding: int
) -> tuple[int, int, int]:
    """A pixel's three fields are spread over a word with gaps, so that one addition sums them all.

    A field becomes a byte by repeating its top bits below it, so those have a sum of their own.
    """
    fields, top_bits, is_big = job.fields, job.top_bits, encoding == RGB565_BIG
    sums = tops = 0
    while True:
        at, end = corner, corner + 2 * width
        while True:
            pixel = load_u16(at)
            spread = (pixel << 13) | (pixel >> 3) if is_big else (pixel << 16) | pixel
            sums, tops, at = sums + (spread & fields), tops + (spread & top_bits), at + 2
            if at == end:
                break
        corner, height = corner + job.line, height - 1
        if height == 0:
            break
    if is_big:
        return _of_5(sums, tops, 0), _of_6(sums, tops, 10), _of_5(sums, tops, 21)
    return _of_5(sums, tops, 11), _of_6(sums, tops, 21), _of_5(sums, tops, 0)


def _of_5(sums: int, tops: int, place: int) -> int:
    return (((sums >> place) & 1023) << 3) + ((tops >> (place + 2)) & 255)


def _of_6(sums: int, tops: int, place: int) -> int:
    return (((sums >> place) & 2047) << 2) + ((tops >> (place + 4)) & 127)
