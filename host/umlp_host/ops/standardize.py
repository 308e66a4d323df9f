"""(value - mean) / std, which makes features of unlike sizes fit for the layers after them."""

import math
import struct
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from .shared.operation import FloatOperation, Floats, IntegerSignal, Packed, Request, Sizes
from .shared.reference import Integers

_LEAST_STD = 0.05  # of a logarithm or a scaled reading: less is noise, and must not be magnified
_LARGEST_SHIFT = 30


@dataclass
class Float(FloatOperation):
    """The values are rows of `period` features. Training fits `mean` and `std` if they are empty.

    Otherwise they have an entry for each feature.
    """

    kind = "standardize"

    count: int
    period: int
    mean: tuple[float, ...] = ()
    std: tuple[float, ...] = ()

    @property
    def sizes(self) -> Sizes:
        return Sizes(input_shapes=((self.count,),), output_shape=(self.count,))

    def fault(self) -> str:
        if self.period < 1 or self.count % self.period:
            return f"needs a period that divides {self.count}"
        is_whole = len(self.mean) == len(self.std) and len(self.mean) in (0, self.period)
        if not (is_whole and np.isfinite([self.mean, self.std]).all() and min((1, *self.std)) > 0):
            return f"needs {self.period} means, and as many deviations above 0"
        return ""

    def fitted(self, values: Floats) -> Self:
        if self.mean:
            return self
        rows = values.reshape(-1, self.period)
        mean, std = rows.mean(axis=0, dtype=float), rows.std(axis=0, dtype=float).clip(_LEAST_STD)
        return replace(self, mean=tuple(mean.tolist()), std=tuple(std.tolist()))

    def forward(self, *sources: Floats) -> Floats:
        mean, std = self._scaling().astype(np.result_type(sources[0], np.float32))
        values: Floats = (sources[0].reshape(-1, self.period) - mean) / std
        return values.reshape(sources[0].shape)

    def quantized(self, request: Request) -> "Integer":
        (mean, std), before = self._scaling(), request.sources[0].fraction
        # A gain has 14 bits, so that its product with a difference of 17 cannot overflow.
        exact = before + 14 - math.frexp(1 / std.min())[1]
        fraction = min(request.most, exact)
        shift = min(exact - fraction, _LARGEST_SHIFT)
        means = np.rint(mean * 2.0**before).clip(-32767, 32767).astype(np.int64)
        gains = np.rint(2.0 ** (fraction + shift - before) / std).clip(1, 16383).astype(np.int64)
        return Integer(self.count, means, gains, shift, fraction)

    @classmethod
    def dequantized(cls, layer: "Integer", fractions: Sequence[int]) -> Self:
        mean = layer.means * 2.0 ** -fractions[0]
        std = 2.0 ** (layer.fraction + layer.shift - fractions[0]) / layer.gains.clip(1)
        return cls(layer.count, len(mean), tuple(mean.tolist()), tuple(std.tolist()))

    @classmethod
    def example(cls, random: np.random.Generator) -> Self:
        rows, period = random.integers(1, (4, 10)).tolist()
        mean, std = random.uniform(-1, 1, period), random.uniform(0.5, 2, period)
        return cls(rows * period, period, tuple(mean.tolist()), tuple(std.tolist()))

    def _scaling(self) -> Floats:
        return np.array([self.mean or (0.0,) * self.period, self.std or (1.0,) * self.period])


@dataclass
class Integer(IntegerSignal):
    kind = "standardize"
    floats = Float

    count: int
    means: Integers
    gains: Integers
    shift: int
    fraction: int

    def __call__(self, *sources: Integers) -> Integers:
        products = (sources[0].reshape(-1, len(self.means)) - self.means) * self.gains
        values: Integers = (products >> self.shift).clip(-32767, 32767)
        return values.reshape(sources[0].shape)

    def pack(self) -> Packed:
        pairs = np.column_stack([self.means, self.gains]).astype("<i2")
        return Packed(struct.pack("<4H", len(self.means), self.shift, 0, 0), pairs.tobytes())

    @classmethod
    def unpack(cls, layer: Any, weights: bytes) -> Self:
        means, gains = np.frombuffer(weights, "<i2").astype(np.int64).reshape(-1, 2).T
        return cls(layer.outputs, means, gains, layer.shift, layer.target.fraction)
