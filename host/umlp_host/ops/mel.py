"""A log-mel spectrogram of one channel: a row of bands for each frame."""

import math
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from umlp.ops import mel as on_board

from .shared import bands as analysis
from .shared.bands import LOG_FRACTION, Tables
from .shared.operation import FloatOperation, Floats, IntegerSignal, Packed, Request, Sizes
from .shared.reference import Integers

_SETTINGS = on_board.SETTINGS + "iff"


class MelSettings(NamedTuple):
    """The settings that a board reads, and then how the tables were made."""

    frame: int
    hop: int
    bands: int
    floor: int
    offset: int
    rate: int
    low: float
    high: float


@dataclass
class Float(FloatOperation):
    """It gives ln(max(floor, band)), where a band is a triangle of FFT magnitudes."""

    kind = "mel"
    takes_readings = True

    samples: int
    rate: int
    """Samples a second. `low` and `high` are in hertz."""
    frame: int
    hop: int
    bands: int
    low: float
    high: float
    floor: float = 1e-4

    @property
    def frames(self) -> int:
        return (self.samples - self.frame) // self.hop + 1

    @property
    def edges(self) -> Floats:
        """The bands' edges in hertz, even on HTK's mel scale. Band i peaks at edge i + 1."""
        return np.geomspace(700 + self.low, 700 + self.high, self.bands + 2) - 700

    @property
    def sizes(self) -> Sizes:
        return Sizes(input_shapes=((self.samples,),), output_shape=(self.frames * self.bands,))

    def fault(self) -> str:
        framing = self.frame, self.hop, self.bands
        if fault := analysis.fault(*framing, self.samples, self.floor, "samples"):
            return fault
        if not 0 <= self.low < self.high <= self.rate / 2 < 2**30:
            return f"needs low and high in order, from 0 to {self.rate / 2:g} Hz"
        if self.frames > on_board.MOST_FRAMES:
            return f"has {self.frames} frames; the limit is {on_board.MOST_FRAMES}"
        return ""

    def forward(self, *sources: Floats) -> Floats:
        clips = sources[0].reshape(-1, self.samples)
        frames = analysis.frames_of(clips, self.frame, self.hop)
        logs = analysis.log_bands(frames, self.edges / self.rate, self.floor)
        return logs.reshape(*sources[0].shape[:-1], self.sizes.outputs)

    def quantized(self, request: Request) -> "Integer":
        offset = analysis.band_offset(self.frame, request.sources[0].fraction)
        framing = self.frame, self.hop, self.bands, analysis.fixed_log(self.floor), offset
        settings = MelSettings(*framing, self.rate, self.low, self.high)
        return Integer(self.samples, settings, Tables.of(self.frame, self.edges / self.rate))

    @classmethod
    def dequantized(cls, layer: "Integer", fractions: Sequence[int]) -> Self:
        frame, hop, bands, floor, _, rate, low, high = layer.settings
        least = math.exp(floor / 2**LOG_FRACTION)
        return cls(layer.samples, rate, frame, hop, bands, low, high, least)

    @classmethod
    def example(cls, random: np.random.Generator) -> Self:
        frame, hop, spare, bands = random.integers((40, 10, 0, 4), (140, 160, 200, 9)).tolist()
        return cls(frame + spare, 16000, frame, hop, bands, 100, 7000)


@dataclass
class Integer(IntegerSignal):
    kind = "mel"
    floats = Float
    fraction = LOG_FRACTION
    takes_readings = True

    samples: int
    settings: MelSettings
    tables: Tables

    def __call__(self, *sources: Integers) -> Integers:
        """The source has a clip to a row, or else that clip's frames."""
        settings = self.settings
        frames: Any = sources[0]
        if frames.ndim == 2:
            frames = analysis.frames_of(frames, settings.frame, settings.hop)
        return self.bands_of(frames).reshape(len(frames), self.sizes.outputs)

    def bands_of(self, frames: Integers) -> Integers:
        """Return the logarithm of each band, for any number of frames."""
        logs: Integers = analysis.integer_log_bands(frames, self.tables) + self.settings.offset
        return logs.clip(self.settings.floor, 32767)

    def pack(self) -> Packed:
        return Packed(struct.pack(_SETTINGS, *self.settings), self.tables.pack())

    @classmethod
    def unpack(cls, layer: Any, weights: bytes) -> Self:
        settings = MelSettings(*struct.unpack(_SETTINGS, layer.operation.settings))
        return cls(layer.inputs, settings, Tables.unpack(weights, settings.frame, settings.bands))
