"""A dense layer in integers: the arithmetic that a board must equal, and its bytes in a file."""

import struct
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from umlp.ops import dense as on_board
from umlp.records import LEAKY_RELU, RELU, SHARE_FRACTION, SIGMOID, TANH, Operation, Tensor

from ..shared.operation import IntegerOperation, Packed, Quantization, Requantization, Sizes
from ..shared.reference import Integers, squashed
from ..shared.widths import TINY, WIDTHS, Width

_Z_FRACTIONS = {SIGMOID: 11, TANH: 12}


class Shape(NamedTuple):
    inputs: int
    outputs: int
    bits: int
    activation: int
    fraction: int
    """Of `z`, the values before the activation."""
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
    """Signed, shaped (outputs, inputs)."""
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

    def pack(self) -> Packed:
        return Packed(_settings(self.shape), pack(self))

    @classmethod
    def unpack(cls, layer: on_board.Layer, weights: bytes) -> "IntegerLayer":
        return unpack(layer, weights)

    def narrow(self, values: Integers) -> Integers:
        """The 7-bit inputs of a narrow layer."""
        narrowed: Integers = (values * self.shape.multiplier + self.shape.offset) >> 16
        return narrowed.clip(0, 127)

    def sums(self, values: Integers) -> Integers:
        wide = self.shape.width.is_wide
        inputs = values if wide else self.narrow(values)
        # Doubles hold every possible total exactly, and BLAS is far faster than integer matmul.
        totals = (inputs.astype(np.float64) @ self.weights.T.astype(np.float64)).astype(np.int64)
        shift = self.shape.sum_shift
        return (totals >> shift).clip(-(2**30), 2**30 - 1) if wide else totals << shift

    def __call__(self, *sources: Integers) -> Integers:
        activation = self.shape.activation
        scaled = (self.sums(sources[0]) * self.multipliers) >> 16
        z: Integers = (scaled + self.biases) >> self.shape.shift
        if activation == RELU:
            z = np.maximum(z, 0)
        elif activation == LEAKY_RELU:
            z = np.where(z < 0, (z * self.shape.leak) >> 16, z)
        z = z.clip(-32767, 32767)
        return squashed(z, activation) if activation in (SIGMOID, TANH) else z


def layer_size(shape: Shape) -> int:
    """Bytes of weights and row records."""
    return sum(_on_board(shape).block_sizes())


def pack(layer: IntegerLayer) -> bytes:
    """Its tiles of weights, and then the rows' biases and multipliers."""
    shape = layer.shape
    rows = _on_board(shape).tile_rows
    padded = np.pad(layer.weights, ((0, -shape.outputs % rows), (0, -shape.inputs % 4)))
    if shape.width.is_wide:
        stored = padded.astype("<i2").tobytes()
    else:
        unsigned = (padded + shape.width.limit).astype(np.uint8)
        tiled: NDArray[np.integer] = unsigned.reshape(len(padded) // 4, 4, -1, 4).swapaxes(1, 2)
        if shape.width is TINY:
            tiled = tiled[:, :, ::2] | (tiled[:, :, 1::2] << 4)
        stored = tiled.tobytes()
    records = layer.biases.astype("<i4").tobytes() + layer.multipliers.astype("<u2").tobytes()
    return (stored + records).ljust(layer_size(shape), b"\0")


def unpack(layer: on_board.Layer, stored: bytes) -> IntegerLayer:
    """`stored` is all of the layer's blocks."""
    activation, source = layer.operation.activation, layer.source
    fraction = _Z_FRACTIONS.get(activation, layer.target.fraction)
    sizes = layer.inputs, layer.outputs, layer.bits
    shifts = layer.sum_shift, layer.shift, layer.leak
    shape = Shape(*sizes, activation, fraction, *shifts, source.multiplier, source.offset)
    tiles = -(-layer.outputs // layer.tile_rows)
    end = tiles * layer.tile_size
    if shape.width.is_wide:
        padded = np.frombuffer(stored, "<i2", end // 2).astype(np.int64)
    else:
        tiled = np.frombuffer(stored, np.uint8, end).astype(np.int64)
        if shape.width is TINY:
            pairs = tiled.reshape(-1, 4)
            tiled = np.stack([pairs & 15, pairs >> 4], axis=1)
        padded = tiled.reshape(tiles, -1, 4, 4).swapaxes(1, 2) - shape.width.limit
    weights = padded.reshape(tiles * layer.tile_rows, -1)[: shape.outputs, : shape.inputs]
    biases = np.frombuffer(stored, "<i4", shape.outputs, end)
    multipliers = np.frombuffer(stored, "<u2", shape.outputs, end + biases.nbytes)
    return IntegerLayer(shape, weights, multipliers.astype(np.int64), biases.astype(np.int64))


def _settings(shape: Shape) -> bytes:
    return struct.pack(on_board.SETTINGS, shape.bits, shape.sum_shift, shape.shift, shape.leak)


def _on_board(shape: Shape) -> on_board.Layer:
    source, target = (Tensor(1, 1, count, 0, 0, 0) for count in (shape.inputs, shape.outputs))
    operation = Operation("dense", shape.activation, (0,), _settings(shape), [])
    return on_board.Layer(operation, [source], target)
