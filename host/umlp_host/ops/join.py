"""Several outputs, end to end. It comes last, and each keeps its own scale."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from umlp.ops import join as on_board
from umlp.records import count_of

from .shared.operation import (
    FloatOperation,
    Floats,
    IntegerOperation,
    Limits,
    Packed,
    Quantization,
    Request,
    Sizes,
    flat_shape,
)
from .shared.reference import Integers


@dataclass
class Integer(IntegerOperation):
    kind = "join"

    counts: tuple[int, ...]

    @property
    def sizes(self) -> Sizes:
        return Join(self.counts).sizes

    @property
    def quantization(self) -> Quantization:
        return Quantization(0)

    def __call__(self, *sources: Integers) -> Integers:
        return np.hstack(sources)

    def pack(self) -> Packed:
        return Packed()

    @classmethod
    def unpack(cls, layer: on_board.Layer, weights: bytes) -> Self:
        return cls(tuple(map(count_of, layer.sources)))


@dataclass
class Join(FloatOperation):
    kind = "join"
    takes_any_scale = True

    counts: tuple[int, ...]
    """The values in each output."""

    @property
    def sizes(self) -> Sizes:
        return Sizes(tuple((count,) for count in self.counts), flat_shape(sum(self.counts)))

    def forward(self, *sources: Floats) -> Floats:
        return np.hstack(sources)

    def backward(self, error: Floats, *sources: Floats) -> tuple[Floats, ...]:
        return tuple(np.hsplit(error, np.cumsum(self.counts)[:-1]))

    def quantized(self, request: Request) -> Integer:
        return Integer(self.counts)

    @classmethod
    def dequantized(cls, layer: Integer, fractions: Sequence[int]) -> Self:
        return cls(layer.counts)

    @classmethod
    def example(cls, random: np.random.Generator) -> Self:
        shapes = random.integers(1, 6, (random.integers(2, 6), 3))
        return cls(tuple(map(math.prod, shapes.tolist())))

    def bounds(self, *sources: Limits) -> Limits:
        ends = np.ravel([source.envelope for source in sources])
        return Limits(ends.min(keepdims=True), ends.max(keepdims=True))

    def fault(self) -> str:
        most = on_board.MOST_SOURCES
        return f"has more than {most} outputs" if len(self.counts) > most else ""


Float = Join
