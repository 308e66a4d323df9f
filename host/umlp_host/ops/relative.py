"""Each value less the sample's highest, down to a depth. For logarithms, that cancels a gain."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from .shared.operation import FloatOperation, Floats, IntegerSignal, Packed, Request, Sizes
from .shared.reference import Integers


@dataclass
class Float(FloatOperation):
    kind = "relative"

    count: int
    depth: float

    @property
    def sizes(self) -> Sizes:
        return Sizes(input_shapes=((self.count,),), output_shape=(self.count,))

    def fault(self) -> str:
        return "" if 0 < self.depth < np.inf else "needs a depth above 0"

    def forward(self, *sources: Floats) -> Floats:
        values: Floats = sources[0] - sources[0].max(axis=-1, keepdims=True)
        return np.maximum(values, -self.depth)

    def quantized(self, request: Request) -> "Integer":
        fraction = request.sources[0].fraction
        return Integer(self.count, fraction, min(round(self.depth * 2.0**fraction), 32767))

    @classmethod
    def dequantized(cls, layer: "Integer", fractions: Sequence[int]) -> Self:
        return cls(layer.count, layer.depth * 2.0**-layer.fraction)

    @classmethod
    def example(cls, random: np.random.Generator) -> Self:
        return cls(int(random.integers(2, 20)), random.uniform(1, 3))


@dataclass
class Integer(IntegerSignal):
    kind = "relative"
    floats = Float

    count: int
    fraction: int
    depth: int

    def __call__(self, *sources: Integers) -> Integers:
        values: Integers = sources[0] - sources[0].max(axis=-1, keepdims=True)
        return np.maximum(values, -self.depth)

    def pack(self) -> Packed:
        return Packed(settings=struct.pack("<I", self.depth))

    @classmethod
    def unpack(cls, layer: Any, weights: bytes) -> Self:
        return cls(layer.outputs, layer.target.fraction, layer.depth)
