"""The sum of two tensors, as at the end of a residual block."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from umlp.ops import add as on_board

from ..errors import UmlpError
from .shared.byte_operation import UNIT_SCALE, ByteFloat, ByteInteger, Bytes
from .shared.channels import ByChannel, is_uniform
from .shared.either import same_sizes, unpacked_shape, with_channels
from .shared.operation import Dimensions, Floats, Limits, Mask, OnnxNode, Packed, Request, Sizes

_STEP = 1 << 12  # of the result
_MOST_STEPS = 256  # of the result, for one of each source; totals then fit 31 bits


@dataclass(kw_only=True)
class Integer(ByteInteger):
    kind = "add"

    shape: Dimensions
    multipliers: tuple[int, int]
    offset: int

    @property
    def sizes(self) -> Sizes:
        return Add(self.shape).sizes

    def compute(self, *sources: Bytes) -> NDArray[np.integer]:
        first, second = (each.astype(np.int32) for each in sources)
        return (first * self.multipliers[0] + second * self.multipliers[1] + self.offset) >> 12

    def pack(self) -> Packed:
        return Packed(struct.pack(on_board.SETTINGS, *self.multipliers, self.offset))

    @classmethod
    def unpack(cls, layer: on_board.Layer, weights: bytes) -> Self:
        shape = unpacked_shape(layer)
        first, second, offset = layer.scaling
        fields = cls.unpacked_fields(layer)
        return cls(shape=shape, multipliers=(first, second), offset=offset, **fields)


@dataclass
class Add(ByteFloat, ByChannel):
    """It gives `gains[0] * first + gains[1] * second + bias`."""

    kind = "add"
    keeps_shape = True

    shape: Dimensions
    gains: tuple[float, float] = (1.0, 1.0)
    bias: float = 0.0

    @property
    def sizes(self) -> Sizes:
        return same_sizes(self.shape, 2)

    def forward(self, *sources: Floats) -> Floats:
        return sources[0] * self.gains[0] + sources[1] * self.gains[1] + self.bias

    def backward(self, error: Floats, *sources: Floats) -> tuple[Floats, ...]:
        return error * self.gains[0], error * self.gains[1]

    def scaled_after(self, gain: Floats, offset: Floats) -> Self | None:
        gains, bias = (self.gains[0] * gain[0], self.gains[1] * gain[0]), self.bias * gain[0]
        return (
            replace(self, gains=gains, bias=bias + offset[0]) if is_uniform(gain, offset) else None
        )

    def scaled_before(self, place: int, gain: Floats, offset: Floats) -> Self | None:
        (first, second), bias = self.gains, self.bias + self.gains[place] * offset[0]
        gains = (first, second * gain[0]) if place else (first * gain[0], second)
        return replace(self, gains=gains, bias=bias) if is_uniform(gain, offset) else None

    def bounds(self, *sources: Limits) -> Limits:
        addends = [np.multiply(*pair) for pair in zip(sources, self.gains, strict=True)]
        return Limits(*np.sort(addends, axis=1).sum(axis=0) + self.bias)

    def narrowed(self, kept: Mask, *read: Mask) -> Self:
        return replace(self, shape=with_channels(self.shape, kept))

    def finest_step(self, request: Request) -> float:
        given = zip(self.gains, (each.bytes for each in request.sources), strict=True)
        return sum(abs(gain) * scale.step for gain, scale in given) / _MOST_STEPS

    def quantized(self, request: Request) -> Integer:
        result = self.output_scale(request)
        given = list(zip(self.gains, (each.bytes for each in request.sources), strict=True))
        first, second = (round(gain * scale.step / result.step * _STEP) for gain, scale in given)
        at_zero = self.bias + sum(gain * scale.origin for gain, scale in given)
        offset = round(((at_zero - result.origin) / result.step + 0.5) * _STEP)
        if not on_board.fits(first, second, offset):
            raise UmlpError("a sum varies too little for the ranges of its inputs, in 8 bits")
        fields = self.integer_fields(request)
        return Integer(shape=self.shape, multipliers=(first, second), offset=offset, **fields)

    @classmethod
    def dequantized(cls, layer: Integer, fractions: Sequence[int]) -> Self:
        scales, unit = layer.input_scales(fractions), UNIT_SCALE.step / _STEP
        first, second = (unit * layer.multipliers[at] / scales[at].step for at in (0, 1))
        bias = (
            unit * (layer.offset - _STEP / 2) - first * scales[0].origin - second * scales[1].origin
        )
        return cls(layer.shape, (first, second), bias, **layer.float_fields())

    @classmethod
    def example(cls, random: np.random.Generator) -> Self:
        return cls(tuple(random.integers(1, 6, 3).tolist()))

    def to_onnx(self, node: OnnxNode, *sources: str) -> str:
        terms = (
            source if gain == 1 else node("Mul", source, np.array([gain]))
            for source, gain in zip(sources, self.gains, strict=True)
        )
        total = node("Add", *terms)
        return node("Add", total, np.array([self.bias])) if self.bias else total


Float = Add
