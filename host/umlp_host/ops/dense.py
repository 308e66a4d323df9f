"""A dense layer: each unit weighs every value of its source.

The layer in integers comes first, then the layer in floats, and then how one becomes the other.
"""

import math
import struct
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from umlp.format import MAX_WIDTH
from umlp.ops import dense as on_board
from umlp.records import LEAKY_RELU, RELU, SHARE_FRACTION, SIGMOID, TANH, Operation, Tensor

from ..errors import UmlpError
from ..model.description import ACTIVATIONS, Activation
from .shared.channels import Mixing
from .shared.operation import (
    TINY,
    WIDTHS,
    Floats,
    Foldable,
    Gradient,
    IntegerOperation,
    Limits,
    OnnxNode,
    Packed,
    Quantization,
    Requantization,
    Request,
    Sizes,
    Width,
)
from .shared.reference import Integers, squashed

_Z_FRACTIONS = {SIGMOID: 11, TANH: 12}
_LARGEST_BIAS = 2**30 - 1
_LARGEST_SHIFT = 13  # leaves a bias room for four times the whole range of z
_FAST_SUM_SHIFT = 8
_BLOCK = 256  # columns whose errors are traded with one another; time grows with it


class Shape(NamedTuple):
    inputs: int
    outputs: int
    bits: int
    activation: int
    fraction: int
    """The fraction bits of `z`, the values before the activation."""
    sum_shift: int
    shift: int
    leak: int
    multiplier: int
    """With `offset`, what turns a narrow layer's inputs into bytes."""
    offset: int

    @property
    def width(self) -> Width:
        return WIDTHS[self.bits]


@dataclass
class IntegerLayer(IntegerOperation):
    kind = "dense"

    shape: Shape
    weights: Integers
    """The signed weights, shaped (outputs, inputs)."""
    multipliers: Integers
    biases: Integers

    @property
    def sizes(self) -> Sizes:
        inputs, outputs = int(self.shape.inputs), int(self.shape.outputs)
        return Sizes(((inputs,),), (outputs,), inputs * outputs, inputs * outputs)

    @property
    def quantization(self) -> Quantization:
        shape = self.shape
        fraction = SHARE_FRACTION if shape.activation in _Z_FRACTIONS else shape.fraction
        requantization = Requantization(shape.multiplier, shape.offset)
        return Quantization(fraction, shape.activation, shape.width, (requantization,))

    def narrow(self, values: Integers) -> Integers:
        """Return the 7-bit inputs of a narrow layer."""
        narrowed: Integers = (values * self.shape.multiplier + self.shape.offset) >> 16
        return narrowed.clip(0, 127)

    def sums(self, values: Integers) -> Integers:
        wide = self.shape.width.is_wide
        inputs = values if wide else self.narrow(values)
        # Doubles hold every possible total exactly, and BLAS is far faster than integer matmul.
        totals = (inputs.astype(np.float64) @ self.weights.T.astype(np.float64)).astype(np.int64)
        shift = self.shape.sum_shift
        return (totals >> shift).clip(-(2**30), 2**30 - 1) if wide else totals << shift

    def unclamped(self, values: Integers) -> Integers:
        """Return `z`, with all its bits."""
        scaled = (self.sums(values) * self.multipliers) >> 16
        z: Integers = (scaled + self.biases) >> self.shape.shift
        return z

    def __call__(self, *sources: Integers) -> Integers:
        activation, z = self.shape.activation, self.unclamped(sources[0])
        if activation == RELU:
            z = np.maximum(z, 0)
        elif activation == LEAKY_RELU:
            z = np.where(z < 0, (z * self.shape.leak) >> 16, z)
        z = z.clip(-32767, 32767)
        return squashed(z, activation) if activation in (SIGMOID, TANH) else z

    def pack(self) -> Packed:
        """Lay out its tiles of weights, and then the rows' biases and multipliers."""
        shape = self.shape
        rows = _on_board(shape).tile_rows
        padded = np.pad(self.weights, ((0, -shape.outputs % rows), (0, -shape.inputs % 4)))
        if shape.width.is_wide:
            stored = padded.astype("<i2").tobytes()
        else:
            unsigned = (padded + shape.width.limit).astype(np.uint8)
            tiled: Any = unsigned.reshape(len(padded) // 4, 4, -1, 4).swapaxes(1, 2)
            if shape.width is TINY:
                tiled = tiled[:, :, ::2] | (tiled[:, :, 1::2] << 4)
            stored = tiled.tobytes()
        records = self.biases.astype("<i4").tobytes() + self.multipliers.astype("<u2").tobytes()
        return Packed(_settings(shape), (stored + records).ljust(layer_size(shape), b"\0"))

    @classmethod
    def unpack(cls, layer: on_board.Layer, weights: bytes) -> Self:
        activation, source = layer.operation.activation, layer.source
        fraction = _Z_FRACTIONS.get(activation, layer.target.fraction)
        sizes = layer.inputs, layer.outputs, layer.bits
        shifts = layer.sum_shift, layer.shift, layer.leak
        shape = Shape(*sizes, activation, fraction, *shifts, source.multiplier, source.offset)
        tiles = -(-layer.outputs // layer.tile_rows)
        end = tiles * layer.tile_size
        if shape.width.is_wide:
            padded = np.frombuffer(weights, "<i2", end // 2).astype(np.int64)
        else:
            tiled = np.frombuffer(weights, np.uint8, end).astype(np.int64)
            if shape.width is TINY:
                pairs = tiled.reshape(-1, 4)
                tiled = np.stack([pairs & 15, pairs >> 4], axis=1)
            padded = tiled.reshape(tiles, -1, 4, 4).swapaxes(1, 2) - shape.width.limit
        signed = padded.reshape(tiles * layer.tile_rows, -1)[: shape.outputs, : shape.inputs]
        biases = np.frombuffer(weights, "<i4", shape.outputs, end)
        multipliers = np.frombuffer(weights, "<u2", shape.outputs, end + biases.nbytes)
        return cls(shape, signed, multipliers.astype(np.int64), biases.astype(np.int64))


def layer_size(shape: Shape) -> int:
    """Return the bytes that a layer's weights and row records take in a file."""
    return sum(_on_board(shape).block_sizes())


def _settings(shape: Shape) -> bytes:
    return struct.pack(on_board.SETTINGS, shape.bits, shape.sum_shift, shape.shift, shape.leak)


def _on_board(shape: Shape) -> on_board.Layer:
    source, target = (Tensor(1, 1, count, 0, 0, 0) for count in (shape.inputs, shape.outputs))
    operation = Operation("dense", shape.activation, (0,), _settings(shape), [])
    return on_board.Layer(operation, [source], target)


class Dense(Foldable, Mixing):
    """A dense layer in floating point. `weights` are shaped (outputs, inputs)."""

    kind = "dense"
    activations = ACTIVATIONS

    def __init__(
        self,
        weights: Floats,
        bias: Floats,
        activation: Activation,
        slope: float = 0.01,
        weight_scales: Floats | None = None,
        limits: Limits | None = None,
        *,
        sources: tuple[int, ...] = (),
    ) -> None:
        super().__init__(weights, bias, weight_scales=weight_scales, sources=sources)
        self.activation, self.slope, self.limits = activation, slope, limits

    @property
    def sizes(self) -> Sizes:
        outputs, inputs = self.weights.shape
        return Sizes(((inputs,),), (outputs,), self.weights.size, self.weights.size)

    def forward(self, *sources: Floats) -> Floats:
        sums: Floats = np.dot(sources[0], self.weights.T)  # quicker to call than @
        return sums + self.bias

    def backward(self, error: Floats, *sources: Floats) -> tuple[Floats, ...]:
        return (error.dot(self.weights),)

    def gradient(self, error: Floats, *sources: Floats) -> Gradient:
        return Gradient(error.T.dot(sources[0]), np.add.reduce(error))

    def times_inputs(self, gain: Floats | float, offset: Floats | float = 0.0) -> Self:
        weights = self.weights.astype(float)
        bias = self.bias + weights @ np.broadcast_to(offset, weights.shape[1])
        weights *= gain
        scales = self.scales_times(float(np.median(np.abs(gain))))
        return replace(self, weights=weights, bias=bias, weight_scales=scales)

    def times_outputs(self, gain: Floats | float, offset: Floats | float = 0.0) -> Self:
        weights = self.weights * np.reshape(gain, (-1, 1))
        limits = self.limits
        if limits is not None:  # a negative gain swaps them
            limits = Limits(*np.sort(np.multiply(limits, gain) + offset, axis=0))
        bias, scales = self.bias * gain + offset, self.scales_times(gain)
        return replace(self, weights=weights, bias=bias, weight_scales=scales, limits=limits)

    def activated(self, activation: Activation, slope: float) -> Self | None:
        is_steep = activation == "leaky_relu" and not 0 <= slope < 0.5
        return None if is_steep else super().activated(activation, slope)

    def limited(self, low: Floats, high: Floats) -> Self:
        return replace(
            self, limits=Limits(*(np.resize(end, len(self.bias)) for end in (low, high)))
        )

    def scaled_after(self, gain: Floats, offset: Floats) -> Self:
        return self.times_outputs(*(np.resize(part, len(self.bias)) for part in (gain, offset)))

    def scaled_before(self, place: int, gain: Floats, offset: Floats) -> Self:
        return self.times_inputs(gain, offset)

    def sensitivity(self) -> Floats:
        lengths: Floats = np.linalg.norm(self.weights.astype(float), axis=0)
        return lengths

    def quantized(self, request: Request) -> IntegerLayer:
        origin, step, _ = request.sources[0].values
        return _quantized(self.times_inputs(step, origin), request)

    @classmethod
    def dequantized(cls, layer: IntegerLayer, fractions: Sequence[int]) -> Self:
        shape, (input_fraction,) = layer.shape, fractions
        unit = 2.0 ** -(shape.shift + shape.fraction)
        bias = (layer.biases - ((1 << shape.shift) >> 1)) * unit  # less the half that rounds z
        if shape.width.is_wide:
            scales = layer.multipliers * unit * 2.0 ** (input_fraction - shape.sum_shift - 16)
        else:
            step = layer.multipliers * unit * 2.0 ** (shape.sum_shift - 16)
            bias += layer.weights.sum(axis=1) * step * (shape.offset >> 16)
            scales = step * shape.multiplier * 2.0 ** (input_fraction - 16)
        weights = layer.weights.astype(np.float64) * scales[:, None]
        return cls(weights, bias, ACTIVATIONS[shape.activation], shape.leak / 65536, scales)

    @classmethod
    def example(cls, random: np.random.Generator) -> Self:
        outputs, inputs = random.integers(1, 20, 2)
        weights = random.normal(size=(outputs, inputs)) / np.sqrt(inputs)
        return cls(weights, random.normal(size=outputs) / 4, "linear", slope=0.1)

    def fault(self) -> str:
        outputs, inputs = self.weights.shape
        if self.bias.shape != (outputs,):
            return "does not match the size of its bias"
        if not 0 < min(inputs, outputs) <= max(inputs, outputs) <= MAX_WIDTH:
            return f"is {inputs} by {outputs}; the limit is 1 to {MAX_WIDTH} each way"
        return ""

    def to_onnx(self, node: OnnxNode, *sources: str) -> str:
        return node("Gemm", sources[0], self.weights, self.bias, transB=1)


Float, Integer = Dense, IntegerLayer


def _quantized(dense: Dense, request: Request) -> IntegerLayer:
    """Choose the integers for a layer that takes its source's integers as they are."""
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
        integers = _rounded(weights / scales, width, q) if kept is None else kept
        # Folds in the zero point, and cancels the mean error of rounding inputs and weights.
        zero_point = offset >> 16
        exact = (values / step).clip(-zero_point - 0.5, 128 - zero_point)
        bias = bias + weights @ exact.mean(axis=0) - (integers * scales) @ q.mean(axis=0)
    return _with_shifts(IntegerLayer(shape, integers, multipliers, multipliers), exponent, bias)


def _fit(dense: Dense, step: float, largest: float, request: Request) -> tuple[int, Floats]:
    """Return the fraction bits of z, and the factor that takes each row to its units."""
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
    """Return the largest weight, in z for a unit of input, that needs no negative `shift`."""
    sum_shift = 0 if width.is_wide else _safe_sum_shift((width.top + 1) * inputs)
    return width.top * 32000 * 2.0 ** (sum_shift - 16)


def _safe_sum_shift(one_sided_total: int) -> int:
    return min(31 - (one_sided_total * 127).bit_length(), 16)


def _shift_for(bias: Floats) -> int:
    """Return the largest shift that leaves room for `bias` to double."""
    return int(np.clip(29 - math.frexp(np.abs(bias).max())[1], 0, _LARGEST_SHIFT))


def _row_scales(
    weights: Floats, width: Width, kept: Integers | None, shift: int
) -> tuple[Integers, int]:
    """Return multipliers and an exponent: a row's step is `multiplier * 2**exponent`."""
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


def _rounded(weights: Floats, width: Width, inputs: Integers) -> Integers:
    """Round column by column, while later columns make up for the error on `inputs`."""
    lowest, highest = -width.limit, width.limit - 1
    columns = weights.T.copy()
    for start in range(0, len(columns), _BLOCK):
        block = columns[start : start + _BLOCK]
        feedback = _feedback(inputs[:, start : start + _BLOCK])
        errors = np.zeros_like(block)
        for index, column in enumerate(block):
            wanted = column - feedback[index, :index] @ errors[:index]
            np.minimum(np.maximum(np.rint(wanted), lowest), highest, out=column)  # clip is slower
            errors[index] = wanted - column
    return columns.T.astype(np.int64, order="C")


def _feedback(inputs: Integers) -> Floats:
    """Return, at (i, j), the share of column j's error that a later column i can take over."""
    rows, width = inputs.shape
    centred = inputs - inputs.mean(axis=0)
    covariance = centred.T @ centred / rows
    # Few rows show correlations that are not there.
    damping = (0.02 + width / rows) * (np.trace(covariance) / width or 1)
    factor = np.linalg.cholesky(np.linalg.inv(covariance + damping * np.eye(width)))
    shares: Floats = factor / np.diag(factor)
    return shares
