"""Chooses a dense layer's weights, multipliers, shifts and biases."""

import math
from dataclasses import replace

import numpy as np

from ...errors import UmlpError
from ...model.description import ACTIVATIONS
from ..shared.operation import Floats, Requantization, Request, Weighted
from ..shared.reference import Integers
from ..shared.widths import Width
from .integers import IntegerLayer, Shape
from .rounding import rounded

_LARGEST_BIAS = 2**30 - 1
_LARGEST_SHIFT = 13  # leaves a bias room for four times the whole range of z
_FAST_SUM_SHIFT = 8


def integer_layer(dense: Weighted, request: Request) -> IntegerLayer:
    """`dense` takes its source's integers as they are."""
    outputs, inputs = dense.weights.shape
    (source,), width, bits = request.sources, request.width, request.width.bits
    multiplier, offset = Requantization() if width.is_wide else source.requantization
    step = 65536 / multiplier if multiplier else 1.0
    fraction, gain = _fit(dense, step, _largest_weight(width, inputs), request)
    weights = dense.weights * step * gain[:, None]
    activation = ACTIVATIONS.index(dense.activation)
    leak = min(round(dense.slope * 65536), 32767) if dense.activation == "leaky_relu" else 0
    shape = Shape(inputs, outputs, bits, activation, fraction, 0, 0, leak, multiplier, offset)

    kept = dense.exact_integers(width)
    bias = dense.bias * gain
    # Only a leak lets a bias matter however large it is.
    most_shift = _shift_for(bias) if leak else _LARGEST_SHIFT
    multipliers, exponent = _row_scales(weights, width, kept, most_shift)
    scales = multipliers[:, None] * 2.0**exponent
    if width.is_wide:
        integers = np.rint(weights / scales).astype(np.int64)
    else:
        values = source.sample()
        q = IntegerLayer(shape, np.empty(0, np.int64), multipliers, multipliers).narrow(values)
        integers = rounded(weights / scales, width, q) if kept is None else kept
        # Folds in the zero point, and cancels the mean error of rounding inputs and weights.
        zero_point = offset >> 16
        exact = (values / step).clip(-zero_point - 0.5, 128 - zero_point)
        bias = bias + weights @ exact.mean(axis=0) - (integers * scales) @ q.mean(axis=0)
    return _with_shifts(IntegerLayer(shape, integers, multipliers, multipliers), exponent, bias)


def _fit(dense: Weighted, step: float, largest: float, request: Request) -> tuple[int, Floats]:
    """The fraction bits of z, and the factor that takes each row to its units."""
    fewest, most = request.fewest, request.most
    with np.errstate(divide="ignore"):
        room = largest / (np.abs(dense.weights).max(axis=1) * step)
    wanted = min(most, np.floor(np.log2(room.min())))
    fraction = int(max(wanted, fewest))
    if dense.activation in ("sigmoid", "tanh"):  # a steeper row is a step either way
        return fraction, np.minimum(room, 2.0**fraction)
    if wanted < fewest and dense.activation != "softmax":  # whose winner survives any factor
        raise UmlpError("a layer's weights or values are too large for 16 bits: scale the inputs")
    return fraction, np.full(len(room), 2.0**wanted)


def _largest_weight(width: Width, inputs: int) -> float:
    """In units of z for a unit of input: more would need a negative `shift`."""
    sum_shift = 0 if width.is_wide else _safe_sum_shift((width.top + 1) * inputs)
    return width.top * 32000 * 2.0 ** (sum_shift - 16)


def _safe_sum_shift(one_sided_total: int) -> int:
    return min(31 - (one_sided_total * 127).bit_length(), 16)


def _shift_for(bias: Floats) -> int:
    """The largest shift that leaves room for `bias` to double."""
    return int(np.clip(29 - math.frexp(np.abs(bias).max())[1], 0, _LARGEST_SHIFT))


def _row_scales(
    weights: Floats, width: Width, kept: Integers | None, shift: int
) -> tuple[Integers, int]:
    """One integer weight of a row is worth `multiplier * 2**exponent`, for at most this `shift`."""
    if kept is None:
        ideal = np.maximum(weights.max(axis=1) / width.top, weights.min(axis=1) / width.bottom)
    else:
        ideal = np.abs(weights).max(axis=1) / np.abs(kept).max(axis=1).clip(1)
    exponent = math.frexp(ideal.max() / 32767 or 2.0**-99)[1]
    if width.is_wide:
        exponent = max(exponent, -32 - shift)
    else:
        # The faster inner loop is worth a few of the multipliers' bits.
        fast = _FAST_SUM_SHIFT - 16 - shift
        exponent = max(exponent, min(fast, exponent + 4), -16 - shift)
    whole = np.ceil if kept is None else np.rint
    # A wide row with a tiny multiplier would clamp its sum before z was full.
    least = 256 if width.is_wide else 1
    return whole(ideal * 2.0**-exponent).clip(least, 32767).astype(np.int64), exponent


def _with_shifts(layer: IntegerLayer, exponent: int, bias: Floats) -> IntegerLayer:
    """Share `exponent` between the two shifts, so that neither a sum nor a bias overflows."""
    wide = layer.shape.width.is_wide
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
    biases = np.floor((bias + 0.5) * 2.0**shift + (0.5 if shift else 0.0))
    return replace(
        layer,
        shape=layer.shape._replace(sum_shift=sum_shift, shift=shift),
        biases=biases.clip(-_LARGEST_BIAS, _LARGEST_BIAS).astype(np.int64),
    )
