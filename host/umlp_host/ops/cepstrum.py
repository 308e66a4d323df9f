"""The first coefficients of the cosine transform of each frame's bands."""

import math
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from umlp.ops.frame_sizes import MOST_BANDS

from .shared.operation import FloatOperation, Floats, IntegerSignal, Packed, Request, Sizes
from .shared.reference import Integers

_LARGEST_SHIFT = 30


@dataclass
class Float(FloatOperation):
    """The DCT of type II, times sqrt(2 / bands), as in HTK, TensorFlow and CMSIS-DSP."""

    kind = "cepstrum"

    frames: int
    bands: int
    coefficients: int

    @property
    def sizes(self) -> Sizes:
        outputs = self.frames * self.coefficients
        return Sizes(((self.frames * self.bands,),), (outputs,), 0, outputs * self.bands)

    @property
    def cosines(self) -> Floats:
        """The transform's matrix, with a row for each coefficient."""
        angles = np.outer(np.arange(self.coefficients), np.arange(self.bands) + 0.5) / self.bands
        return np.cos(np.pi * angles) * math.sqrt(2 / self.bands)

    def fault(self) -> str:
        if not 0 < self.coefficients <= self.bands <= MOST_BANDS:
            return f"needs 1 to {self.bands} coefficients, from at most {MOST_BANDS} bands"
        return ""

    def forward(self, *sources: Floats) -> Floats:
        cosines = self.cosines.astype(np.result_type(sources[0], np.float32))
        values: Floats = sources[0].reshape(-1, self.bands) @ cosines.T
        return values.reshape(*sources[0].shape[:-1], self.sizes.outputs)

    def quantized(self, request: Request) -> "Integer":
        # The first row is the heaviest. With these bits no sum of 16-bit values can overflow.
        bits = min(15 - math.frexp(self.cosines[0].sum())[1], 14)
        cosines = np.rint(self.cosines * 2**bits).astype(np.int64)
        exact = request.sources[0].fraction + bits
        # Room for any input, since a loud clip's first coefficient is far from a quiet one's.
        shift = min(max(exact - request.most, 15), _LARGEST_SHIFT)
        return Integer(self.frames, cosines, shift, exact - shift)

    @classmethod
    def dequantized(cls, layer: "Integer", fractions: Sequence[int]) -> Self:
        coefficients, bands = layer.cosines.shape
        return cls(layer.frames, bands, coefficients)

    @classmethod
    def example(cls, random: np.random.Generator) -> Self:
        frames, bands = random.integers(1, (5, 20)).tolist()
        return cls(frames, bands, int(random.integers(1, bands + 1)))


@dataclass
class Integer(IntegerSignal):
    kind = "cepstrum"
    floats = Float

    frames: int
    cosines: Integers
    shift: int
    fraction: int

    def __call__(self, *sources: Integers) -> Integers:
        sums = sources[0].reshape(-1, self.cosines.shape[1]) @ self.cosines.T
        wrapped = (sums + (1 << self.shift >> 1)).astype(np.int32).astype(np.int64)
        values: Integers = (wrapped >> self.shift).clip(-32767, 32767)
        return values.reshape(len(sources[0]), self.sizes.outputs)

    def pack(self) -> Packed:
        coefficients, bands = self.cosines.shape
        stored = self.cosines.astype("<i2").tobytes()
        settings = struct.pack("<4H", bands, coefficients, self.shift, 0)
        return Packed(settings, stored + bytes(-len(stored) % 4))

    @classmethod
    def unpack(cls, layer: Any, weights: bytes) -> Self:
        cosines = np.frombuffer(weights, "<i2", layer.coefficients * layer.bands).astype(np.int64)
        shaped = cosines.reshape(layer.coefficients, layer.bands)
        return cls(layer.frames, shaped, layer.shift, layer.target.fraction)
