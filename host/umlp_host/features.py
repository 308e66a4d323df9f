"""Signal features, as lists of operations for `train(..., front=...)`.

See docs/developers/features.md. Each list ends by standardizing the features, with figures that
training fits. Leave that last operation out for a network that was trained elsewhere.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from umlp.ops.frame_sizes import fft_size

from .batches import batches
from .errors import UmlpError
from .ops.cepstrum import Float as Cepstrum
from .ops.mel import Float as Mel
from .ops.relative import Float as Relative
from .ops.shared.operation import WIDE, FloatOperation, Floats, Requantization, Request, Source
from .ops.shared.scale import Scale
from .ops.spectrum import STATISTICS
from .ops.spectrum import Float as Spectrum
from .ops.standardize import Float as Standardize

__all__ = [
    "STATISTICS",
    "Cepstrum",
    "Mel",
    "Relative",
    "Spectrum",
    "Standardize",
    "mel",
    "spectrum",
]

_HOPS_A_CLIP = 25
_SHORTEST_HOP, _LONGEST_HOP = 16, 1024
_SPECTRUM_FRAME = 512
_DECIBEL = math.log(10) / 20  # as a natural logarithm


def mel(
    samples: int,
    rate: int,
    *,
    frame: int | None = None,
    hop: int | None = None,
    bands: int = 16,
    coefficients: int = 0,
    low: float = 60,
    high: float | None = None,
    depth: float | None = 60,
    floor: float = 1e-4,
) -> list[FloatOperation]:
    """A log-mel spectrogram of clips of `samples` 16-bit values, at `rate` of them a second.

    A `frame` of samples begins every `hop`; by default a clip has about 24 that overlap. Each gives
    `bands` values between `low` and `high` hertz, or that many cepstral `coefficients` of them.
    Bands are relative to the clip's loudest, and at most `depth` decibels below it. With
    `depth=None` they keep their own level. No band is under `floor`, where full scale is 1.
    """
    if hop is None:
        hop = frame // 2 if frame else usual_hop(samples)
    if frame is None:
        frame = min(fft_size(hop + hop // 4), samples)
    first = Mel(samples, rate, frame, hop, bands, low, rate / 2 if high is None else high, floor)
    front = [_checked(first)]
    if depth is not None:
        front.append(_checked(Relative(first.sizes.outputs, depth * _DECIBEL)))
    if coefficients:
        front.append(_checked(Cepstrum(first.frames, bands, coefficients)))
    return [*front, Standardize(front[-1].sizes.outputs, coefficients or bands)]


def usual_hop(samples: int) -> int:
    """Samples from one mel frame's start to the next, for clips of that length."""
    return min(max(samples // _HOPS_A_CLIP, _SHORTEST_HOP), _LONGEST_HOP)


def spectrum(
    rows: int,
    channels: int = 1,
    *,
    bands: int | None = None,
    frame: int | None = None,
    hop: int | None = None,
) -> list[FloatOperation]:
    """For each channel of a window of `rows` readings, the `STATISTICS` and then log FFT `bands`.

    The bands are evenly spaced up to half the rate; by default there are up to 32. A window longer
    than `frame` readings, by default 512, gives their average over frames that begin every `hop`.
    """
    if frame is None:
        frame = min(rows, _SPECTRUM_FRAME)
    if hop is None:  # frames overlap by half or more, and the last ends with the window
        hops = max(math.ceil(2 * (rows - frame) / max(frame, 1)), 1)
        hop = max((rows - frame) // hops, 1)
    if bands is None:
        bands = min(max(frame // 4, 1), 32)
    first = _checked(Spectrum(rows, channels, frame, hop, bands))
    return [first, Standardize(first.sizes.outputs, first.sizes.outputs)]


@dataclass(kw_only=True)
class _IntegerArithmetic(FloatOperation):
    """Gives the values of an operation's integer form, as floats."""

    input_fraction: int
    """The fraction bits of the readings on a board."""

    def forward(self, *sources: Floats) -> Floats:
        rows, fraction = sources[0].reshape(-1, self.sizes.inputs), self.input_fraction
        source = Source(Scale.fixed(fraction), Requantization(), lambda: np.empty(0, np.int64))
        integer = self.quantized(Request([source], WIDE, -32, 32))
        readings = (np.floor(part * 2.0**fraction).clip(-32767, 32767) for part in batches(rows))
        values = np.concatenate([integer(part.astype(np.int32)) for part in readings])
        floats: Floats = np.ldexp(values.astype(np.float32), -integer.quantization.fraction)
        return floats.reshape(*sources[0].shape[:-1], self.sizes.outputs)


@dataclass
class _BoardMel(_IntegerArithmetic, Mel):
    pass


@dataclass
class _BoardSpectrum(_IntegerArithmetic, Spectrum):
    pass


def as_on_board(operation: FloatOperation, input_fraction: int) -> FloatOperation:
    """Return a mel or spectrum operation that computes what a board does; any other as it is.

    The integer FFT's rounding covers faint bands, so a network must not learn their exact values.
    """
    for exact, on_board in ((Mel, _BoardMel), (Spectrum, _BoardSpectrum)):
        if isinstance(operation, exact):
            fields: dict[str, Any] = {**vars(operation), "input_fraction": input_fraction}
            return on_board(**fields)
    return operation


def _checked(operation: FloatOperation) -> FloatOperation:
    if fault := operation.fault():
        raise UmlpError(f"{operation.kind} {fault}")
    return operation
