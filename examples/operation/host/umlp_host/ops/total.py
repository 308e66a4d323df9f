"""The sum of two tensors, in 16 bits. The built-in `add` has 8."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from .shared.operation import (
    FloatOperation,
    Floats,
    IntegerOperation,
    OnnxNode,
    Packed,
    Quantization,
    Request,
    Sizes,
)
from .shared.reference import Integers

_LARGEST_SHIFT = 15  # which leaves only the sign


@dataclass
class Integer(IntegerOperation):
    kind = "total"

    count: int
    fraction: int
    shifts: tuple[int, ...]
    """What brings each source to `fraction` bits."""

    @property
    def sizes(self) -> Sizes:
        return Float(self.count).sizes

    @property
    def quantization(self) -> Quantization:
        return Quantization(self.fraction)

    def __call__(self, *sources: Integers) -> Integers:
        first, second = sources
        return ((first >> self.shifts[0]) + (second >> self.shifts[1])).clip(-32768, 32767)

    def pack(self) -> Packed:
        return Packed(settings=bytes([*self.shifts, 0, 0]))

    @classmethod
    def unpack(cls, layer: Any, weights: bytes) -> Self:
        return cls(layer.outputs, layer.target.fraction, layer.shifts)


@dataclass
class Float(FloatOperation):
    kind = "total"

    count: int

    @property
    def sizes(self) -> Sizes:
        any_shape = (self.count,)
        return Sizes(input_shapes=(any_shape, any_shape), output_shape=any_shape)

    def forward(self, *sources: Floats) -> Floats:
        return sources[0] + sources[1]

    def backward(self, error: Floats, *sources: Floats) -> tuple[Floats, ...]:
        return error, error

    def quantized(self, request: Request) -> Integer:
        fractions = [source.fraction for source in request.sources]
        fraction = min(request.most, *fractions)
        shifts = tuple(min(each - fraction, _LARGEST_SHIFT) for each in fractions)
        return Integer(self.count, fraction, shifts)

    @classmethod
    def dequantized(cls, layer: Integer, fractions: Sequence[int]) -> Self:
        return cls(layer.count)

    @classmethod
    def example(cls, random: np.random.Generator) -> Self:
        return cls(int(random.integers(1, 20)))

    def to_onnx(self, node: OnnxNode, *sources: str) -> str:
        return node("Add", *sources)
