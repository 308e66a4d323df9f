"""From a frame of readings to the logarithms of its bands. mel.py and spectrum.py share this.

The frame's readings are taken in pairs, as complex points of two 32-bit numbers. The tables come
from a model's file unchecked, so nothing in them can lead to an address outside the points.
"""

from collections.abc import Callable

from .intrinsics import (
    Record,
    i32,
    leading_zeros,
    load_i16,
    load_i32,
    load_u8,
    load_u16,
    low_i32,
    shift_right_unsigned,
    store_32,
    unrolled,
)

POINT = 8  # bytes
LOG_FRACTION = 10

_FRAME_BITS = 14
_SPLIT_BITS = 13
_TWIDDLES = 12  # bytes for each butterfly: three cosines and sines, with 14 fraction bits
_LN_2 = 22713  # with 15 fraction bits
_LOG_OF_ZERO = -(1 << 20)


class Analysis(Record):
    frame: i32
    points: i32
    bands: i32
    floor: i32
    offset: i32
    """What turns a band's logarithm into real units."""


def analyse(
    how: Analysis,
    tables: int,
    points: int,
    readings: int,
    stride: int,
    mean: int,
    deliver: Callable[[int, int], int],
    target: int,
) -> None:
    """`deliver(target, band)` takes each band in turn, and gives the next one's target."""
    shift = _window(how, tables, points, readings, stride, mean)
    twiddles = tables + (how.frame & -2)
    _transform(points, how.points, twiddles)
    splits = twiddles + 3 * how.points
    order = splits + 2 * how.points
    _magnitudes(points, how.points, splits, order)
    _sum_bands(how, points, order, shift, deliver, target)


def logarithm(value: int, exponent: int) -> int:
    """The natural logarithm of value * 2**exponent, where `value` is unsigned and of 32 bits."""
    zeros = leading_zeros(value)
    if zeros == 32:
        return _LOG_OF_ZERO
    rest = shift_right_unsigned(value << zeros, 16) & 32767
    # log2(1 + rest) is rest, and a cubic that is zero at both ends.
    bulge = (rest * (32768 - rest)) >> 15
    bend = (bulge * (13858 - ((rest * 5220) >> 15))) >> 15
    binary = ((31 - zeros + exponent) << LOG_FRACTION) + ((rest + bend + 16) >> 5)
    return (binary * _LN_2 + 16384) >> 15


def bounded(how: Analysis, value: int) -> int:
    return min(max(value, how.floor), 32767)


def _window(how: Analysis, weight: int, points: int, early: int, stride: int, mean: int) -> int:
    """Fill the points from both ends, and shift them down to 14 bits. Gives that shift."""
    frame, used = how.frame, 0
    end = points + POINT * how.points
    for at in range(points + 4 * frame, end, 4):
        store_32(at, 0)
    store_32(points, 0)
    late, front, back = early + stride * frame, points, points + 4 * frame
    for _ in range(frame >> 1):
        share = load_u16(weight)
        weight += 2
        early += stride
        front += 4
        used |= _put(front, (load_i16(early) - mean) * share)
        late -= stride
        back -= 4
        used |= _put(back, (load_i16(late) - mean) * share)
    shift = max(32 - _FRAME_BITS - leading_zeros(used), 0)
    for at in range(points, end, 2 * POINT):
        first, second = load_i32(at), load_i32(at, 1)
        third, fourth = load_i32(at, 2), load_i32(at, 3)
        store_32(at, first >> shift)
        store_32(at, second >> shift, 1)
        store_32(at, third >> shift, 2)
        store_32(at, fourth >> shift, 3)
    return shift


def _put(at: int, value: int) -> int:
    """Gives the bits that the value needs."""
    store_32(at, value)
    return value ^ (value >> 31)


def _transform(points: int, count: int, twiddles: int) -> None:
    """In place, by radix 4, into bit-reversed order. Each pass with twiddles divides by four."""
    end, quarter, stride = points + POINT * count, (POINT // 4) * count, _TWIDDLES
    while quarter > POINT:
        at = points
        while at != end:
            turns, stop = twiddles, at + quarter
            while at != stop:
                _butterfly(at, quarter, turns, True)
                at += POINT
                turns += stride
            at += 3 * quarter
        quarter >>= 2
        stride <<= 2
    if quarter == POINT:
        for at in range(points, end, 4 * POINT):
            _butterfly(at, POINT, 0, False)
    else:
        for at in range(points, end, 2 * POINT):
            for part in unrolled(2):
                first, second = load_i32(at, part), load_i32(at + POINT, part)
                store_32(at, first + second, part)
                store_32(at + POINT, first - second, part)


def _butterfly(a: int, quarter: int, turns: int, is_turned: bool) -> None:
    b = a + quarter
    c = b + quarter
    d = c + quarter
    even_re, gap_re, lag_re = _fold(a, b, c, d, 0, is_turned)
    even_im, gap_im, lag_im = _fold(a, b, c, d, 1, is_turned)
    _turn(b, even_re, even_im, turns, is_turned)
    _turn(c, gap_re + lag_im, gap_im - lag_re, turns + 4, is_turned)
    _turn(d, gap_re - lag_im, gap_im + lag_re, turns + 8, is_turned)


def _fold(a: int, b: int, c: int, d: int, part: int, is_turned: bool) -> tuple[int, int, int]:
    """For the real or imaginary parts: stores their sum, and gives their three differences."""
    first, third = load_i32(a, part), load_i32(c, part)
    even, gap = first + third, first - third
    second, fourth = load_i32(b, part), load_i32(d, part)
    odd, lag = second + fourth, second - fourth
    store_32(a, (even + odd + 2) >> 2 if is_turned else even + odd, part)
    return even - odd, gap, lag


def _turn(at: int, real: int, imaginary: int, turn: int, is_turned: bool) -> None:
    if is_turned:
        cos, sin = load_i16(turn), load_i16(turn, 1)
        store_32(at, (real * cos + imaginary * sin + 32768) >> 16)
        store_32(at, (imaginary * cos - real * sin + 32768) >> 16, 1)
    else:
        store_32(at, real)
        store_32(at, imaginary, 1)


def _magnitudes(points: int, count: int, split: int, order: int) -> None:
    """Bins k and count - k of the real signal come from those points, and replace them."""
    within, mirrored = POINT * (count - 1), order + 2 * count
    while order != mirrored:
        order += 2
        mirrored -= 2
        low, high = points + (load_u16(order) & within), points + (load_u16(mirrored) & within)
        low_re, high_re = load_i32(low), load_i32(high)
        even_re, odd_im = low_re + high_re, high_re - low_re
        low_im, high_im = load_i32(low, 1), load_i32(high, 1)
        even_im, odd_re = low_im - high_im, low_im + high_im
        cos, sin = load_u16(split), load_u16(split, 1)
        split += 4
        turned_re = (odd_re * cos + odd_im * sin) >> _SPLIT_BITS
        turned_im = (odd_im * cos - odd_re * sin) >> _SPLIT_BITS
        store_32(low, _length(even_re + turned_re, even_im + turned_im))
        store_32(high, _length(even_re - turned_re, even_im - turned_im))


def _length(real: int, imaginary: int) -> int:
    """Within 1%, as the higher of two planes."""
    long, short = abs(real), abs(imaginary)
    if short > long:
        long, short = short, long
    if 47 * short > 20 * long:
        return (107 * long + 72 * short + 64) >> 7
    return (127 * long + 25 * short + 64) >> 7


def _sum_bands(
    how: Analysis,
    points: int,
    order: int,
    shift: int,
    deliver: Callable[[int, int], int],
    target: int,
) -> None:
    """A bin's weight is its share of the band that is rising. The one that falls has the rest."""
    counts = order + 2 * how.points
    weights = counts + 2 * (how.bands + 2)
    within, rising = POINT * (how.points - 1), 0
    at = min(1 + load_u16(counts), how.points)
    for edge in range(1, how.bands + 2):
        stop = min(at + load_u16(counts, edge), how.points)
        total, upper = 0, 0
        while at != stop:
            magnitude = load_i32(points + (load_u16(order, at) & within))
            total += magnitude
            upper += magnitude * load_u8(weights, at)
            at += 1
        if edge > 1:
            band = logarithm(low_i32(rising + (total << 8) - upper), shift)
            target = deliver(target, bounded(how, band + how.offset))
        rising = upper
