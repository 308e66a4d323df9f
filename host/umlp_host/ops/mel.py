"""A log-mel spectrogram of one channel: a row of bands for each frame."""

import math
import struct
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np

from umlp.ops import mel as on_board
from umlp.ops.frame_sizes import tables_size

from .shared import bands as analysis
from .shared.bands import LOG_FRACTION, Tables
from .shared.operation import FloatOperation, Floats, IntegerSignal, Packed, Request, Sizes
from .shared.reference import Integers

_SETTINGS = on_board.SETTINGS + "iff"
# Slaney's mel scale is even in hertz up to the knee, which is 15 mels, and then even in logarithms.
_KNEE, _KNEE_MELS, _LOG_STEP = 1000, 15, math.log(6.4) / 27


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
    gains: tuple[float, ...] = ()
    """With one for each band, a band is that times a triangle of powers, and not magnitudes."""
    is_slaney: bool = False
    """Whether the mel scale is Slaney's, as in librosa, and not HTK's."""
    margin: int = field(default=0, kw_only=True)
    """So many of the samples at each end stand for the padding that librosa adds to a clip."""

    @property
    def frames(self) -> int:
        return (self.samples - self.frame) // self.hop + 1

    @property
    def output_rows(self) -> int:
        return self.frames

    @property
    def edges(self) -> Floats:
        """The bands' edges in hertz, even on the mel scale. Band i peaks at edge i + 1."""
        if not self.is_slaney:
            return np.geomspace(700 + self.low, 700 + self.high, self.bands + 2) - 700
        ends = np.array([self.low, self.high]) / _KNEE
        low, high = _KNEE_MELS * ends.clip(max=1) + np.log(ends.clip(min=1)) / _LOG_STEP
        above = np.linspace(low, high, self.bands + 2) - _KNEE_MELS
        knees: Floats = np.where(above < 0, 1 + above / _KNEE_MELS, np.exp(above * _LOG_STEP))
        return _KNEE * knees

    @property
    def sizes(self) -> Sizes:
        return Sizes(input_shapes=((self.samples,),), output_shape=(self.output_rows * self.bands,))

    def fault(self) -> str:
        framing = self.frame, self.hop, self.bands
        if fault := analysis.fault(*framing, self.samples, self.floor, "samples"):
            return fault
        if not 0 <= self.low < self.high <= self.rate / 2 < 2**30:
            return f"needs low and high in order, from 0 to {self.rate / 2:g} Hz"
        if self.frames > on_board.MOST_FRAMES:
            return f"has {self.frames} frames; the limit is {on_board.MOST_FRAMES}"
        if len(self.gains) not in (0, self.bands) or not all(1e-12 < a < 1e12 for a in self.gains):
            return f"needs {self.bands} gains from 1e-12 to 1e12, or none"
        return ""

    def forward(self, *sources: Floats) -> Floats:
        clips = sources[0].reshape(-1, self.samples)
        frames = analysis.frames_of(clips, self.frame, self.hop)
        logs = analysis.log_bands(frames, self.edges / self.rate, self.floor, self.gains)
        return self.rows_of(logs).reshape(*sources[0].shape[:-1], self.sizes.outputs)

    def rows_of(self, logs: Floats) -> Floats:
        """Return the rows of bands that it gives, from those of each clip's frames."""
        return logs

    def quantized(self, request: Request) -> "Integer":
        offset = analysis.band_offset(self.frame, request.sources[0].fraction, bool(self.gains))
        framing = self.frame, self.hop, self.bands, analysis.fixed_log(self.floor), offset
        settings = MelSettings(*framing, self.rate, self.low, self.high)
        tables = Tables.of(self.frame, self.edges / self.rate)
        gains = tuple(map(analysis.fixed_log, self.gains))
        return Integer(self.samples, settings, tables, gains, self.is_slaney)

    @classmethod
    def dequantized(cls, layer: "Integer", fractions: Sequence[int]) -> Self:
        frame, hop, bands, floor, _, rate, low, high = layer.settings
        least, *gains = (math.exp(each / 2**LOG_FRACTION) for each in (floor, *layer.log_gains))
        framing = layer.samples, rate, frame, hop, bands
        return cls(*framing, low, high, least, tuple(gains), layer.is_slaney)

    @classmethod
    def example(cls, random: np.random.Generator) -> Self:
        frame, hop, spare, bands = random.integers((40, 10, 0, 4), (140, 160, 200, 9)).tolist()
        gains = tuple(random.uniform(0.1, 2, bands * (hop % 2)).tolist())
        framing = frame + spare, 16000, frame, hop, bands
        return cls(*framing, 100, 7000, gains=gains, is_slaney=spare % 2 == 1)


@dataclass
class Integer(IntegerSignal):
    kind = "mel"
    floats = Float
    fraction = LOG_FRACTION
    takes_readings = True

    samples: int
    settings: MelSettings
    tables: Tables
    log_gains: tuple[int, ...] = ()
    is_slaney: bool = False

    def __call__(self, *sources: Integers) -> Integers:
        """The source has a clip to a row, or else that clip's frames."""
        settings = self.settings
        frames: Any = sources[0]
        if frames.ndim == 2:
            frames = analysis.frames_of(frames, settings.frame, settings.hop)
        return self.rows_of(self.bands_of(frames)).reshape(len(frames), self.sizes.outputs)

    def rows_of(self, logs: Integers) -> Integers:
        return logs

    def bands_of(self, frames: Integers) -> Integers:
        """Return the logarithm of each band, for any number of frames."""
        logs = analysis.integer_log_bands(frames, self.tables, bool(self.log_gains))
        logs += self.settings.offset + np.array(self.log_gains or 0)
        return logs.clip(self.settings.floor, 32767)

    def pack(self) -> Packed:
        flags = on_board.POWER * bool(self.log_gains) + on_board.SLANEY * self.is_slaney
        settings = self.settings._replace(bands=self.settings.bands + flags)
        gains = np.array(self.log_gains, "<i2").tobytes()
        weights = self.tables.pack() + gains + bytes(-len(gains) % 4)
        return Packed(struct.pack(_SETTINGS, *settings), weights)

    @classmethod
    def unpack(cls, layer: Any, weights: bytes) -> Self:
        frame, _, bands = layer.settings[:3]
        settings = MelSettings(*struct.unpack(_SETTINGS, layer.operation.settings))
        gains = np.frombuffer(weights[tables_size(frame, bands) :], "<i2")[:bands].tolist()
        tables, is_slaney = Tables.unpack(weights, frame, bands), layer.flags & on_board.SLANEY > 0
        return cls(layer.inputs, settings._replace(bands=bands), tables, tuple(gains), is_slaney)
