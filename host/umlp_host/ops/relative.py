"""Each value less the sample's highest, down to a depth. For logarithms, that cancels a gain."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from .shared.operation import FloatOperation, Floats, IntegerSignal, Packed, Request, Sizes
from .shared.reference import Integers


@dataclass
class Float(FloatOperation):
    kind = "relative"

    count: int
    depth: float
    keeps_level: bool = False
    """If so, nothing is subtracted, and the values are only raised to that depth."""

    @property
    def sizes(self) -> Sizes:
        return Sizes(input_shapes=((self.count,),), output_shape=(self.count,))

    def fault(self) -> str:
        return "" if 0 < self.depth < np.inf else "needs a depth above 0"

    def forward(self, *sources: Floats) -> Floats:
        return _relative(self, sources[0])

    def quantized(self, request: Request) -> "Integer":
        fraction = request.sources[0].fraction
        depth = min(round(self.depth * 2.0**fraction), 32767)
        return Integer(self.count, fraction, depth, self.keeps_level)

    @classmethod
    def dequantized(cls, layer: "Integer", fractions: Sequence[int]) -> Self:
        return cls(layer.count, layer.depth * 2.0**-layer.fraction, layer.keeps_level)

    @classmethod
    def example(cls, random: np.random.Generator) -> Self:
        return cls(int(random.integers(2, 20)), random.uniform(1, 3), random.random() < 0.5)


@dataclass
class Integer(IntegerSignal):
    kind = "relative"
    floats = Float

    count: int
    fraction: int
    depth: int
    keeps_level: bool = False

    def __call__(self, *sources: Integers) -> Integers:
        return _relative(self, sources[0])

    def pack(self) -> Packed:
        return Packed(settings=struct.pack("<HH", self.depth, self.keeps_level))

    @classmethod
    def unpack(cls, layer: Any, weights: bytes) -> Self:
        return cls(layer.outputs, layer.target.fraction, layer.depth, bool(layer.keeps_level))


def _relative(layer: Float | Integer, values: NDArray[Any]) -> NDArray[Any]:
    peaks: NDArray[Any] = values.max(axis=-1, keepdims=True)
    raised: NDArray[Any] = np.maximum(values, peaks - layer.depth)
    return raised if layer.keeps_level else raised - peaks
