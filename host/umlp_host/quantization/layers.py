"""One layer's weights, multipliers, shifts and biases."""

import math
from dataclasses import replace

import numpy as np

from ..description import ACTIVATIONS
from ..errors import UmlpError
from ..network import Dense, Floats
from ..ops.dense import IntegerLayer, Shape
from ..reference import Integers
from .calibration import Range
from .rounding import grid_integers, rounded

# The largest weight of each width. Wide weights leave room to grow on a board.
_TOP = {4: 7, 8: 127, 16: 16383}
_LARGEST_BIAS = 2**30 - 1
_LARGEST_SHIFT = 13  # leaves a bias room for four times the whole range of z
_FAST_SUM_SHIFT = 8


def narrowing(low: float, high: float) -> tuple[int, int]:
    """The multiplier and offset that round low..high to 0..127, with zero on a step."""
    multiplier = int(np.clip(127 * 65536 // max(high - low, 1), 1, 32767))
    zero_point = int(np.clip(round(-low * multiplier / 65536), -16383, 16383))
    return multiplier, (zero_point << 16) + 32768


def integer_layer(
    dense: Dense, bits: int, values: Integers, narrow: tuple[int, int], fractions: Range
) -> IntegerLayer:
    """`dense` takes `values` as they are. Its z gets the most bits within `fractions` that fit."""
    outputs, inputs = dense.weights.shape
    multiplier, offset = (0, 0) if bits == 16 else narrow
    step = 65536 / multiplier if multiplier else 1.0
    fraction, gain = _fit(dense, step, _largest_weight(bits, inputs), fractions)
    weights = dense.weights * step * gain[:, None]
    activation = ACTIVATIONS.index(dense.activation)
    leak = min(round(dense.slope * 65536), 32767) if dense.activation == "leaky_relu" else 0
    shape = Shape(inputs, outputs, bits, activation, fraction, 0, 0, leak, multiplier, offset)

    kept = grid_integers(dense, bits)
    bias = dense.bias * gain
    # Only a leak lets a bias matter however large it is.
    multipliers, exponent = _row_scales(weights, bits, kept, _shift_for(bias * bool(leak)))
    scales = multipliers[:, None] * 2.0**exponent
    if bits == 16:
        integers = np.rint(weights / scales).astype(np.int64)
    else:
        q = IntegerLayer(shape, np.empty(0, np.int64), multipliers, multipliers).narrow(values)
        integers = rounded(weights / scales, bits, q) if kept is None else kept
        # Folds in the zero point, and cancels the mean error of rounding inputs and weights.
        zero_point = offset >> 16
        exact = (values / step).clip(-zero_point - 0.5, 128 - zero_point)
        bias = bias + weights @ exact.mean(axis=0) - (integers * scales) @ q.mean(axis=0)
    return _with_shifts(IntegerLayer(shape, integers, multipliers, multipliers), exponent, bias)


def _fit(dense: Dense, step: float, largest: float, fractions: Range) -> tuple[int, Floats]:
    """The fraction bits of z, and the factor that takes each row to its units."""
    fewest, most = fractions
    with np.errstate(divide="ignore"):
        room = largest / (np.abs(dense.weights).max(axis=1) * step)
    wanted = min(most, np.floor(np.log2(room.min())))
    fraction = int(max(wanted, fewest))
    if dense.activation in ("sigmoid", "tanh"):  # a steeper row is a step either way
        return fraction, np.minimum(room, 2.0**fraction)
    if wanted < fewest and dense.activation != "softmax":  # whose winner survives any factor
        raise UmlpError("a layer's weights or values are too large for 16 bits: scale the inputs")
    return fraction, np.full(len(room), 2.0**wanted)


def _largest_weight(bits: int, inputs: int) -> float:
    """In units of z for a unit of input: more would need a negative `shift`."""
    sum_shift = 0 if bits == 16 else _safe_sum_shift((_TOP[bits] + 1) * inputs)
    return _TOP[bits] * 32000 * 2.0 ** (sum_shift - 16)


def _safe_sum_shift(one_sided_total: int) -> int:
    return min(31 - (one_sided_total * 127).bit_length(), 16)


def _shift_for(bias: Floats) -> int:
    """The largest shift that leaves room for `bias` to double."""
    return int(np.clip(29 - math.frexp(np.abs(bias).max())[1], 0, _LARGEST_SHIFT))


def _row_scales(
    weights: Floats, bits: int, kept: Integers | None, shift: int
) -> tuple[Integers, int]:
    """One integer weight of a row is worth `multiplier * 2**exponent`, for at most this `shift`."""
    if kept is None:
        below = _TOP[bits] + (bits == 4)  # -8 is one level in sixteen
        ideal = np.maximum(weights.max(axis=1) / _TOP[bits], weights.min(axis=1) / -below)
    else:
        ideal = np.abs(weights).max(axis=1) / np.abs(kept).max(axis=1).clip(1)
    exponent = math.frexp(ideal.max() / 32767 or 2.0**-99)[1]
    if bits == 16:
        exponent = max(exponent, -32 - shift)
    else:
        # The faster inner loop is worth a few of the multipliers' bits.
        fast = _FAST_SUM_SHIFT - 16 - shift
        exponent = max(exponent, min(fast, exponent + 4), -16 - shift)
    whole = np.ceil if kept is None else np.rint
    # A wide row with a tiny multiplier would clamp its sum before z was full.
    least = 256 if bits == 16 else 1
    return whole(ideal * 2.0**-exponent).clip(least, 32767).astype(np.int64), exponent


def _with_shifts(layer: IntegerLayer, exponent: int, bias: Floats) -> IntegerLayer:
    """Share `exponent` between the two shifts, so that neither a sum nor a bias overflows."""
    wide = layer.shape.bits == 16
    totals = np.abs(layer.weights).sum(axis=1)
    # Past this a row is saturated for every input, and a larger bias would change nothing.
    reach = totals * (32767 if wide else 127) * layer.multipliers * 2.0**exponent + 65536
    bias = bias.clip(-np.inf if layer.shape.leak else -reach, reach)
    most = _shift_for(bias)
    both = -16 - exponent
    if wide:
        unclamped = max(int(totals.max()).bit_length() - 14, 0)
        sum_shift = min(max(unclamped, both - most), both, 16)
        shift = both - sum_shift
    else:
        one_sided = (totals + np.abs(layer.weights.sum(axis=1))) // 2
        safe = _safe_sum_shift(int(one_sided.max()))
        sum_shift = max(min(_FAST_SUM_SHIFT, safe, most - both), -both, 0)
        shift = both + sum_shift
    biases = np.floor((bias + 0.5) * 2.0**shift + 0.5 * bool(shift))
    return replace(
        layer,
        shape=layer.shape._replace(sum_shift=sum_shift, shift=shift),
        biases=biases.clip(-_LARGEST_BIAS, _LARGEST_BIAS).astype(np.int64),
    )
