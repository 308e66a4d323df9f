"""From frames of a signal to the logarithms of their bands, in floats and in a board's integers.

The operations `mel` and `spectrum` share this. See docs/developers/features.md.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from umlp.ops.frame_sizes import LONGEST_FRAME, MOST_BANDS, can_analyse, fft_size, table_sizes

from ...batches import batches
from .operation import Floats
from .reference import Integers

LOG_FRACTION = 10
"""The fraction bits of every logarithm."""

_WINDOW_BITS, _FRAME_BITS, _TWIDDLE_BITS, _SPLIT_BITS, _WEIGHT_BITS = 15, 15, 13, 12, 8
_SQUARED_BITS = 10
_LN_2 = 22713  # with 15 fraction bits
_LENGTH_GAIN = 1.0092


class Tables(NamedTuple):
    """What a file holds, so that a board needs no trigonometry."""

    window: Integers
    """The window's rising half, without the zero that begins it."""
    twiddles: Integers
    splits: Integers
    order: Integers
    """Where the transform leaves each bin up to the middle one, in bytes."""
    counts: Integers
    """How many bins lie below the first edge, and then between each edge and the next."""
    weights: Integers
    """How far each bin lies from the edge below it to the edge above."""

    @classmethod
    def of(cls, frame: int, edges: Floats) -> "Tables":
        """Make the tables. Band i spans `edges` i to i + 2, which are in cycles a reading."""
        size = fft_size(frame)
        points = size // 2
        window = np.minimum(np.rint(_hann(frame)[1 : frame // 2 + 1] * 2**_WINDOW_BITS), 32767)
        twiddles = _turns(np.outer(np.arange(points // 4), [2, 1, 3]) / points, _TWIDDLE_BITS)
        splits = _turns(np.arange(1, points // 2 + 1) / size, _SPLIT_BITS)
        bits = np.arange(points.bit_length() - 1)
        order = 8 * ((np.arange(points // 2 + 1)[:, None] >> bits) & 1) @ (1 << bits[::-1])
        places = np.interp(np.arange(points) / size, edges, np.arange(len(edges)), left=-1)
        steps = np.rint(places * 2**_WEIGHT_BITS).astype(np.int64)
        counts = np.bincount((steps[1:] >> _WEIGHT_BITS) + 1, minlength=len(edges))[: len(edges)]
        return cls(window.astype(np.int64), twiddles, splits, order, counts, steps & 255)

    def pack(self) -> bytes:
        parts = (table.astype(code).tobytes() for table, code in zip(self, _TYPES, strict=True))
        stored = b"".join(parts)
        return stored + bytes(-len(stored) % 4)

    @classmethod
    def unpack(cls, stored: bytes, frame: int, bands: int) -> "Tables":
        tables, at = [], 0
        for size, code in zip(table_sizes(frame, bands), _TYPES, strict=True):
            tables.append(np.frombuffer(stored[at : at + size], code).astype(np.int64))
            at += size
        return cls(*tables)


_TYPES = ("<u2", "<i2", "<u2", "<u2", "<u2", "u1")


def fault(frame: int, hop: int, bands: int, length: int, floor: float, unit: str) -> str:
    """Say why a board cannot analyse a signal of `length` in this way; empty if it can."""
    if not can_analyse(frame, hop, bands, length):
        return (
            f"needs a frame of 2 to {min(length, LONGEST_FRAME)} {unit}, a hop of"
            f" 1 to 65535, and 1 to {MOST_BANDS} bands"
        )
    return "" if 1e-12 <= floor <= 1e12 else "needs a floor from 1e-12 to 1e12"


def frames_of(signals: NDArray[Any], frame: int, hop: int) -> NDArray[Any]:
    """Return a view, with the last axis cut into whole frames."""
    return sliding_window_view(signals, frame, axis=-1)[..., ::hop, :]


def log_bands(frames: Floats, edges: Floats, floor: float, gains: Sequence[float] = ()) -> Floats:
    """Return the natural logarithm of each triangular band's sum of magnitudes, by frame.

    With a gain for each band, it is that times the sum of their squares.
    """
    frame = frames.shape[-1]
    size, precision = fft_size(frame), np.result_type(frames, np.float32)
    window, bins = _hann(frame).astype(precision), np.fft.rfftfreq(size)
    peaks = np.eye(len(edges))[1:-1] * np.reshape(gains or 1, (-1, 1))
    triangles = np.array([np.interp(bins, edges, peak) for peak in peaks], precision).T
    spectra = (np.abs(np.fft.rfft(each * window, size)) for each in batches(frames))
    sums = np.concatenate([(each**2 if gains else each) @ triangles for each in spectra])
    logs: Floats = np.log(np.maximum(sums, floor))
    return logs


def integer_log_bands(frames: Integers, tables: Tables, is_power: bool = False) -> Integers:
    """Compute `log_bands` as a board does: with no floor, gains or `band_offset` yet."""
    *outer, frame = frames.shape
    half = tables.window
    window = np.concatenate([[0], half, half[::-1][1 - frame % 2 :]])
    # A frame to a column, so that every pass works on long rows.
    values: Integers = np.zeros((fft_size(frame), math.prod(outer)), np.int32)
    values[:frame] = (frames * window).reshape(-1, frame).T
    used = np.bitwise_or.reduce(values ^ (values >> 31), axis=0)
    shift = np.maximum(np.frexp(used)[1] - _FRAME_BITS, 0)
    values >>= shift
    real, imaginary = _transform(values[0::2].copy(), values[1::2].copy(), tables.twiddles)
    magnitudes = _magnitudes(real, imaginary, tables)
    if is_power:
        sums, bits = _band_powers(magnitudes, tables)
        shift = 2 * (bits + shift - _SQUARED_BITS)
    else:
        sums = _band_sums(magnitudes, tables)
    return logarithm(sums, shift).T.reshape(*outer, len(sums))


def band_offset(frame: int, fraction: int, is_power: bool = False) -> int:
    """Return what turns `integer_log_bands` into real units, for readings with `fraction` bits."""
    quarterings = (fft_size(frame).bit_length() - 3) // 2
    unit = 2.0 ** (2 * quarterings - 1 - _WINDOW_BITS - fraction) / _LENGTH_GAIN
    return fixed_log(unit**2 if is_power else unit / 2**_WEIGHT_BITS)


def fixed_log(value: float) -> int:
    return round(math.ldexp(math.log(value), LOG_FRACTION))


def logarithm(values: Integers, exponent: Integers | int = 0) -> Integers:
    """Return the natural logarithm of 32-bit values times 2**exponent. Zero's is very low."""
    length = np.frexp(values)[1].astype(np.int64)
    rest = ((values << (32 - length)) >> 16) & 32767
    bulge = (rest * (32768 - rest)) >> 15
    bend = (bulge * (13858 - ((rest * 5220) >> 15))) >> 15
    binary = ((length - 1 + exponent) << LOG_FRACTION) + ((rest + bend + 16) >> 5)
    return np.where(values > 0, (binary * _LN_2 + 16384) >> 15, -(1 << 20))


def rounded_mean(values: Integers, axis: int) -> Integers:
    count = values.shape[axis]
    means: Integers = (values.sum(axis=axis) + count // 2) // count
    return means


def _hann(frame: int) -> Floats:
    return np.sin(np.pi * np.arange(frame) / frame) ** 2


def _turns(shares: Floats, bits: int) -> Integers:
    """Return the cosine and sine of each share of a circle."""
    pairs = np.stack([np.cos(2 * np.pi * shares), np.sin(2 * np.pi * shares)], axis=-1)
    return np.asarray(np.rint(pairs * 2**bits), np.int64).ravel()


def _transform(real: Integers, imaginary: Integers, twiddles: Integers) -> tuple[Integers, ...]:
    """Run a radix-4 FFT in place, to bit-reversed order. A pass with twiddles divides by 4."""
    span, count = real.shape
    turns = twiddles.astype(np.int32).reshape(-1, 3, 2, 1)
    while span >= 4:
        span //= 4
        shape = len(real) // (4 * span), 4, span, count
        re, im = (part.reshape(shape).swapaxes(0, 1) for part in (real, imaginary))
        sum_re, sum_im, odd_re, odd_im = re[0] + re[2], im[0] + im[2], re[1] + re[3], im[1] + im[3]
        gap_re, gap_im, lag_re, lag_im = re[0] - re[2], im[0] - im[2], re[1] - re[3], im[1] - im[3]
        re[0], im[0] = sum_re + odd_re, sum_im + odd_im
        re[1], im[1] = sum_re - odd_re, sum_im - odd_im
        re[2], im[2] = gap_re + lag_im, gap_im - lag_re
        re[3], im[3] = gap_re - lag_im, gap_im + lag_re
        if span > 1:
            re[0], im[0] = (re[0] + 2) >> 2, (im[0] + 2) >> 2
            for at, (cos, sin) in enumerate(turns.transpose(1, 2, 0, 3), 1):
                re[at], im[at] = (
                    (re[at] * cos + im[at] * sin + 16384) >> 15,
                    (im[at] * cos - re[at] * sin + 16384) >> 15,
                )
            turns = turns[::4]
    if span == 2:
        for part in (real, imaginary):
            part[0::2], part[1::2] = part[0::2] + part[1::2], part[0::2] - part[1::2]
    return real, imaginary


def _magnitudes(real: Integers, imaginary: Integers, tables: Tables) -> Integers:
    """Return the magnitudes of a real signal's bins from 1 up, from the FFT of its pairs."""
    points = len(real)
    order = (tables.order >> 3) & (points - 1)
    low, high = order[1:], points - 1 - order[:-1]
    cos, sin = tables.splits.astype(np.int32).reshape(-1, 2, 1).swapaxes(0, 1)
    even_re, even_im = real[low] + real[high], imaginary[low] - imaginary[high]
    odd_re, odd_im = imaginary[low] + imaginary[high], real[high] - real[low]
    turned_re = (odd_re * cos + odd_im * sin) >> _SPLIT_BITS
    turned_im = (odd_im * cos - odd_re * sin) >> _SPLIT_BITS
    real[low] = _length(even_re + turned_re, even_im + turned_im)
    real[high] = _length(even_re - turned_re, even_im - turned_im)
    lower = order[:-1] & ~1
    return real.take(np.concatenate([lower[1:], lower + 1]), axis=0)


def _length(real: Integers, imaginary: Integers) -> Integers:
    """Return the length times `_LENGTH_GAIN`, to within 1.2%, as the higher of two planes."""
    real, imaginary = real ^ (real >> 31), imaginary ^ (imaginary >> 31)
    long, short = np.maximum(real, imaginary), np.minimum(real, imaginary)
    lengths: Integers = np.maximum(32 * long + 6 * short, 27 * long + 18 * short)
    return (lengths + 31) >> 5


def _between_edges(magnitudes: Integers, tables: Tables) -> Iterator[tuple[Integers, Integers]]:
    """Yield the magnitudes and weights of the bins from each edge to the next."""
    for start, end in pairwise(np.minimum(tables.counts.cumsum(), len(magnitudes))):
        yield magnitudes[start:end].astype(np.int64), tables.weights[1:][start:end]


def _band_sums(magnitudes: Integers, tables: Tables) -> Integers:
    sums, rising = [], np.zeros(magnitudes.shape[1], np.int64)
    for between, weights in _between_edges(magnitudes, tables):
        sums.append(rising + (2**_WEIGHT_BITS - weights) @ between)
        rising = weights @ between
    return np.asarray(np.array(sums[1:]) & 0xFFFFFFFF)


def _band_powers(magnitudes: Integers, tables: Tables) -> tuple[Integers, Integers]:
    """Return each band's sum of squares, and the bits from which its magnitudes were scaled."""
    parts = []
    for between, weights in _between_edges(magnitudes, tables):
        bits = np.frexp(between.max(axis=0, initial=0))[1]
        squares = np.square((between << _SQUARED_BITS) >> bits)
        upper = ((squares * weights[:, None]) >> _WEIGHT_BITS).sum(axis=0)
        parts.append((upper, squares.sum(axis=0) - upper, bits))
    rising, falling, bits = np.swapaxes(parts, 0, 1)
    most = np.maximum(bits[:-1], bits[1:])
    return (rising[:-1] >> 2 * (most - bits[:-1])) + (falling[1:] >> 2 * (most - bits[1:])), most
