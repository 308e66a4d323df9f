"""Noise reduction and per-channel amplitude normalization, as in TFLite Micro's microfrontend.

It follows a `mel` of powers, and remembers each band's noise. docs/developers/features.md has the
definition.
"""

import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from umlp.kernels.source import pcan as kernel
from umlp.ops import pcan as on_board

from .shared.bands import LOG_FRACTION, logarithm
from .shared.operation import FloatOperation, Floats, IntegerSignal, Packed, Request, Sizes
from .shared.reference import Integers


@dataclass
class Float(FloatOperation):
    """It rounds down where the microfrontend does, since networks have learnt those steps."""

    kind = "pcan"

    frames: int
    bands: int

    @property
    def sizes(self) -> Sizes:
        return Sizes(((self.frames * self.bands,),), (self.frames * self.bands,))

    def initial_state(self) -> Floats:
        return np.zeros(self.bands)

    def forward(self, *sources: Floats) -> Floats:
        logs = sources[0].reshape(-1, self.bands).astype(float)
        levels = np.floor(4096 * np.exp(np.minimum(logs / 2, np.log(256))))
        smoothing = _smoothing(self.bands) / 65536
        noise = _followed(self.state(), levels, lambda gap: gap * smoothing)
        kept = np.floor(np.maximum(levels - noise, levels * kernel.LEAST_KEPT / 65536))
        ratio = kept * np.rint(2**21 * (80 + 8 * noise) ** -0.95) / 2**18
        shrunk = np.floor(64 * np.where(ratio < 2, ratio**2 / 4, ratio - 1))
        features: Floats = 2.5 * np.log(np.maximum(8 * shrunk, 1))
        return features.reshape(sources[0].shape).astype(np.result_type(sources[0], np.float32))

    def quantized(self, request: Request) -> "Integer":
        shift = 15 + request.sources[0].fraction - LOG_FRACTION
        return Integer(self.frames, self.bands, min(max(shift, 0), 31))

    @classmethod
    def dequantized(cls, layer: "Integer", fractions: Sequence[int]) -> Self:
        return cls(layer.frames, layer.bands)

    @classmethod
    def example(cls, random: np.random.Generator) -> Self:
        return cls(*random.integers(1, (4, 12)).tolist())


@dataclass
class Integer(IntegerSignal):
    kind = "pcan"
    floats = Float
    fraction = LOG_FRACTION

    frames: int
    bands: int
    shift: int

    def initial_state(self) -> Integers:
        return np.zeros(self.bands, np.int64)

    def __call__(self, *sources: Integers) -> Integers:
        logs = (sources[0].reshape(-1, self.bands).astype(np.int64) << 15) >> self.shift
        levels = _exponential(((logs + kernel.LOG_UNIT) >> 1).clip(-1, kernel.LOG_LOUDEST))
        fine, smoothing = levels << kernel.NOISE_BITS, _smoothing(self.bands)
        noise = _followed(self.state(), fine, lambda gap: (gap * smoothing) >> 16)
        kept = np.maximum((fine - noise) >> kernel.NOISE_BITS, (levels * kernel.LEAST_KEPT) >> 16)
        log_loss = (logarithm(noise + kernel.GAIN_OFFSET, -7) * kernel.STRENGTH) >> 16
        ratio = (kept * ((_exponential(kernel.LOG_GAIN - log_loss) + 1) >> 1)) >> 6
        shrunk = np.where(ratio < 2 << 12, (ratio * ratio) >> 20, (ratio >> 6) - 64)
        features: Integers = np.maximum((5 * logarithm(shrunk, 3)) >> 1, 0)
        return features.reshape(sources[0].shape)

    def pack(self) -> Packed:
        return Packed(struct.pack(on_board.SETTINGS, self.bands, self.shift))

    @classmethod
    def unpack(cls, layer: on_board.Layer, weights: bytes) -> Self:
        return cls(layer.inputs // layer.bands, layer.bands, layer.shift)


def _smoothing(bands: int) -> Integers:
    return np.resize([kernel.EVEN_SMOOTHING, kernel.ODD_SMOOTHING], bands)


def _followed(state: NDArray[Any], rows: NDArray[Any], move: Callable[[Any], Any]) -> NDArray[Any]:
    """Move `state` towards each row in turn, and return what it was after each."""
    states = np.empty_like(rows)
    for at, row in enumerate(rows):
        state += move(row - state)
        states[at] = state
    return states


def _exponential(logs: Integers) -> Integers:
    binary = (logs * kernel.LOG2_E) >> 9
    rest = binary & 32767
    sag = (((rest * (32768 - rest)) >> 15) * (9978 + ((rest * 2576) >> 15))) >> 15
    return np.asarray(((32768 + rest - sag) << 14) >> (29 - (binary >> 15)))
