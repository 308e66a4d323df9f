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

_FRAME_BITS = 15
_SPLIT_BITS = 12
_SQUARED_BITS = 10  # the squares of 2,047 such magnitudes add up to 31 bits
_TWIDDLES = 12  # bytes for each butterfly: three cosines and sines, with 13 fraction bits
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
    is_power: int,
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
    if is_power:
        _sum_powers(how, points, order, shift, deliver, target)
    else:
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


def _window(how: Analysis, weight: int, points: int, reading: int, stride: int, mean: int) -> int:
    """Fill the points, and shift them down to 15 bits. Gives that shift.

    The readings may lie side by side at the end of the points: each is read before it is covered.
    """
    at, used, count, direction = points, 0, how.frame >> 1, 2
    reading += stride
    store_32(at, 0)
    at += 4
    for _ in range(2):  # up the table of weights, and down again
        for at_once in unrolled((4, 1)):
            while count >= at_once:
                for index in unrolled(at_once):
                    value = (load_i16(reading) - mean) * load_u16(weight)
                    reading += stride
                    weight += direction
                    store_32(at, value, index)
                    used |= value ^ (value >> 31)
                at += 4 * at_once
                count -= at_once
        count, direction = (how.frame - 1) >> 1, -2
        weight -= 4 - 2 * (how.frame & 1)
    end = points + POINT * how.points
    while at != end:
        store_32(at, 0)
        at += 4
    shift = max(32 - _FRAME_BITS - leading_zeros(used), 0)
    for at in range(points, end, 2 * POINT):
        first, second = load_i32(at), load_i32(at, 1)
        third, fourth = load_i32(at, 2), load_i32(at, 3)
        store_32(at, first >> shift)
        store_32(at, second >> shift, 1)
        store_32(at, third >> shift, 2)
        store_32(at, fourth >> shift, 3)
    return shift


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
    _turn(b, even_re, even_im, turns, 0, is_turned)
    _turn(c, gap_re + lag_im, gap_im - lag_re, turns, 2, is_turned)
    _turn(d, gap_re - lag_im, gap_im + lag_re, turns, 4, is_turned)


def _fold(a: int, b: int, c: int, d: int, part: int, is_turned: bool) -> tuple[int, int, int]:
    """For the real or imaginary parts: stores their sum, and gives their three differences."""
    first, third = load_i32(a, part), load_i32(c, part)
    second, fourth = load_i32(b, part), load_i32(d, part)
    even, gap = first + third, first - third
    odd, lag = second + fourth, second - fourth
    store_32(a, (even + odd + 2) >> 2 if is_turned else even + odd, part)
    return even - odd, gap, lag


def _turn(at: int, real: int, imaginary: int, turns: int, index: int, is_turned: bool) -> None:
    if is_turned:
        cos, sin = load_i16(turns, index), load_i16(turns, index + 1)
        store_32(at, (real * cos + imaginary * sin + 16384) >> 15)
        store_32(at, (imaginary * cos - real * sin + 16384) >> 15, 1)
    else:
        store_32(at, real)
        store_32(at, imaginary, 1)


def _magnitudes(points: int, count: int, split: int, order: int) -> None:
    """Bins k and count - k of the real signal come from those points, and replace them."""
    within, end = POINT * (count - 1), order + count
    while order != end:
        # With its bits reversed or not, count - k is the complement of k - 1.
        high, low = points + (~load_u16(order) & within), points + (load_u16(order, 1) & within)
        order += 2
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
    """Within 1.2%, as the higher of two planes. It has no branch, since half would be taken."""
    real, imaginary = real ^ (real >> 31), imaginary ^ (imaginary >> 31)
    gap = real - imaginary
    gap &= gap >> 31
    long, short = real - gap, imaginary + gap
    thrice = short + (short << 1)
    # How far 32 * long + 6 * short lies above 27 * long + 18 * short.
    lead = long + (long << 2) - (thrice << 2)
    return long + (((thrice << 1) - (lead & (lead >> 31)) + 31) >> 5)


def _sum_bands(
    how: Analysis,
    points: int,
    order: int,
    shift: int,
    deliver: Callable[[int, int], int],
    target: int,
) -> None:
    """A bin's weight is its share of the band that is rising. The one that falls has the rest."""
    counts = order + how.points + 2
    weights = counts + 2 * (how.bands + 2)
    within, rising, half = POINT * (how.points - 1), 0, how.points >> 1
    at = min(1 + load_u16(counts), how.points)
    for edge in range(1, how.bands + 2):
        stop = min(at + load_u16(counts, edge), how.points)
        total, upper = 0, 0
        while at != stop:
            # A bin of the upper half lies one point after its twin of the lower.
            is_upper = at >= half
            places, end = (order - 2 * half, stop) if is_upper else (order, min(stop, half))
            first, mask = points + POINT if is_upper else points, within - POINT
            while at != end:
                place, weight = load_u16(places, at), load_u8(weights, at)
                magnitude = load_i32(first + (place & mask))
                total += magnitude
                upper += magnitude * weight
                at += 1
        if edge > 1:
            band = logarithm(low_i32(rising + (total << 8) - upper), shift)
            target = deliver(target, bounded(how, band + how.offset))
        rising = upper


def _sum_powers(
    how: Analysis,
    points: int,
    order: int,
    shift: int,
    deliver: Callable[[int, int], int],
    target: int,
) -> None:
    """As `_sum_bands`, of the magnitudes' squares, and with a logarithm to add to each band.

    Squares span more than 32 bits, so the bins between two edges have a power of two of their own.
    """
    sorted_at, counts = _sort_magnitudes(points, how.points, order), order + how.points + 2
    weights = counts + 2 * (how.bands + 2)
    gains, rising, rising_bits = (weights + how.points + 3) & -4, 0, 0
    start = min(1 + load_u16(counts), how.points)
    for edge in range(1, how.bands + 2):
        stop, used = min(start + load_u16(counts, edge), how.points), 0
        first, end = sorted_at + POINT * start, sorted_at + POINT * stop
        for at in range(first, end, POINT):
            used |= load_i32(at)
        bits, total, upper, weight = min(32 - leading_zeros(used), 31), 0, 0, weights + start
        for at in range(first, end, POINT):
            magnitude = (load_i32(at) << _SQUARED_BITS) >> bits
            square = magnitude * magnitude
            total += square
            upper += (square * load_u8(weight)) >> 8
            weight += 1
        if edge > 1:
            most = max(bits, rising_bits)
            band = _quartered(rising, most - rising_bits) + _quartered(total - upper, most - bits)
            band = logarithm(band, 2 * (most + shift - _SQUARED_BITS)) + load_i16(gains, edge - 2)
            target = deliver(target, bounded(how, band + how.offset))
        start, rising, rising_bits = stop, upper, bits


def _sort_magnitudes(points: int, count: int, order: int) -> int:
    """Copy them, lowest bin first, to the points' spare imaginary parts. Gives their address."""
    half, mask = POINT * (count >> 1), POINT * (count - 2)
    for at in range(points, points + half, POINT):
        twins = points + (load_u16(order) & mask)
        store_32(at, load_i32(twins), 1)
        store_32(at + half, load_i32(twins + POINT), 1)
        order += 2
    return points + 4


def _quartered(value: int, times: int) -> int:
    return (value >> times) >> times
