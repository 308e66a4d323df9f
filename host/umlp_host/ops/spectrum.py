"""For each channel of a window, four statistics and the logarithms of evenly spaced bands."""

import math
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from umlp.ops import spectrum as on_board

from .shared import bands as analysis
from .shared.bands import LOG_FRACTION, Tables, fixed_log, logarithm, rounded_mean
from .shared.operation import FloatOperation, Floats, IntegerSignal, Packed, Request, Sizes
from .shared.reference import Integers

STATISTICS = ("mean", "log deviation", "log rise", "log fall")
"""What comes before a channel's bands. Rise and fall are from its mean to its extremes."""


@dataclass
class Float(FloatOperation):
    """The bands are of the readings less their mean, and are averaged over the frames."""

    kind = "spectrum"

    rows: int
    channels: int
    frame: int
    hop: int
    bands: int
    floor: float = 1e-3
    """The least value of which a logarithm is taken."""

    @property
    def edges(self) -> Floats:
        """The bands' edges in cycles a reading. Band i peaks at edge i + 1."""
        return np.linspace(0, 0.5, self.bands + 2)

    @property
    def sizes(self) -> Sizes:
        outputs = self.channels * (len(STATISTICS) + self.bands)
        return Sizes(input_shapes=((self.rows, 1, self.channels),), output_shape=(outputs,))

    def fault(self) -> str:
        framing = self.frame, self.hop, self.bands
        if fault := analysis.fault(*framing, self.rows, self.floor, "readings"):
            return fault
        frames = self.channels * ((self.rows - self.frame) // self.hop + 1)
        if not 0 < frames <= on_board.MOST_FRAMES:
            return f"has {frames} frames in all its channels; the limit is {on_board.MOST_FRAMES}"
        return ""

    def forward(self, *sources: Floats) -> Floats:
        signals = _signals(sources[0], self.rows, self.channels)
        mean = signals.mean(axis=-1, keepdims=True)
        signals = signals - mean
        spreads = np.stack([signals.std(axis=-1), signals.max(axis=-1), -signals.min(axis=-1)], -1)
        frames = analysis.frames_of(signals, self.frame, self.hop)
        logs = analysis.log_bands(frames, self.edges, self.floor).mean(axis=-2)
        features = np.concatenate([mean, np.log(np.maximum(spreads, self.floor)), logs], axis=-1)
        return features.reshape(*sources[0].shape[:-1], self.sizes.outputs)

    def quantized(self, request: Request) -> "Integer":
        fraction = request.sources[0].fraction
        settings = on_board.Settings(
            *(self.channels, self.frame, self.hop, self.bands, fixed_log(self.floor), fraction),
            analysis.band_offset(self.frame, fraction),
            fixed_log(2.0**-fraction),
            fixed_log(2.0**-fraction / math.sqrt(self.rows)),
        )
        return Integer(self.rows, settings, Tables.of(self.frame, self.edges))

    @classmethod
    def dequantized(cls, layer: "Integer", fractions: Sequence[int]) -> Self:
        given = layer.settings
        floor = math.exp(given.floor / 2**LOG_FRACTION)
        return cls(layer.rows, given.channels, given.frame, given.hop, given.bands, floor)

    @classmethod
    def example(cls, random: np.random.Generator) -> Self:
        frame, hop, spare, channels, bands = random.integers(
            (20, 10, 0, 1, 1), (140, 100, 100, 4, 6)
        ).tolist()
        return cls(frame + spare, channels, frame, hop, bands)


@dataclass
class Integer(IntegerSignal):
    kind = "spectrum"
    floats = Float
    fraction = LOG_FRACTION

    rows: int
    settings: on_board.Settings
    tables: Tables

    def __call__(self, *sources: Integers) -> Integers:
        settings = self.settings
        signals = _signals(sources[0], self.rows, settings.channels)
        mean = rounded_mean(signals, axis=-1)[..., None]
        signals = signals - mean
        squares = np.square(signals).sum(axis=-1)
        excess = np.where(squares >> 32, 16, 0)
        deviation = (logarithm(squares >> excess, excess) >> 1) + settings.deviation_offset
        peaks = logarithm(np.stack([signals.max(axis=-1), -signals.min(axis=-1)], axis=-1))
        spreads = np.concatenate([deviation[..., None], peaks + settings.peak_offset], axis=-1)
        frames: Any = analysis.frames_of(signals, settings.frame, settings.hop)
        logs = analysis.integer_log_bands(frames, self.tables) + settings.band_offset
        left = min(LOG_FRACTION - settings.fraction, 15)
        features = [
            (mean << left if left > 0 else mean >> -left).clip(-32767, 32767),
            spreads.clip(settings.floor, 32767),
            rounded_mean(logs.clip(settings.floor, 32767), axis=-2),
        ]
        return np.concatenate(features, axis=-1).reshape(len(signals), self.sizes.outputs)

    def pack(self) -> Packed:
        return Packed(struct.pack(on_board.SETTINGS, *self.settings), self.tables.pack())

    @classmethod
    def unpack(cls, layer: Any, weights: bytes) -> Self:
        settings = layer.settings
        return cls(layer.rows, settings, Tables.unpack(weights, settings.frame, settings.bands))


def _signals(windows: NDArray[Any], rows: int, channels: int) -> NDArray[Any]:
    """Return flat windows shaped (windows, channels, rows)."""
    return np.ascontiguousarray(windows.reshape(-1, rows, channels).swapaxes(1, 2))
