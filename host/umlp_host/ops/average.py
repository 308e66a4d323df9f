"""Each feature's mean over the frames, in 16 bits, where a `pool` would round to bytes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from .shared.operation import FloatOperation, Floats, IntegerSignal, Packed, Request, Sizes
from .shared.reference import Integers


@dataclass
class Float(FloatOperation):
    kind = "average"

    frames: int
    features: int

    @property
    def sizes(self) -> Sizes:
        return Sizes(((self.frames * self.features,),), (self.features,))

    def forward(self, *sources: Floats) -> Floats:
        means: Floats = sources[0].reshape(*sources[0].shape[:-1], -1, self.features).mean(axis=-2)
        return means

    def quantized(self, request: Request) -> "Integer":
        return Integer(self.frames, self.features, request.sources[0].fraction)

    @classmethod
    def dequantized(cls, layer: "Integer", fractions: Sequence[int]) -> Self:
        return cls(layer.frames, layer.features)

    @classmethod
    def example(cls, random: np.random.Generator) -> Self:
        return cls(*random.integers(1, (6, 21)).tolist())


@dataclass
class Integer(IntegerSignal):
    kind = "average"
    floats = Float

    frames: int
    features: int
    fraction: int

    def __call__(self, *sources: Integers) -> Integers:
        totals: Integers = sources[0].reshape(-1, self.frames, self.features).sum(axis=1)
        return (totals + self.frames // 2) // self.frames

    def pack(self) -> Packed:
        return Packed()

    @classmethod
    def unpack(cls, layer: Any, weights: bytes) -> Self:
        return cls(layer.inputs // layer.outputs, layer.outputs, layer.target.fraction)
