"""Signal features, as lists of operations for `train(..., front=...)`.

See docs/developers/features.md. Each list ends by standardizing the features, with figures that
training fits. Leave that last operation out for a network that was trained elsewhere.
"""

import math
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, Literal

import numpy as np

from umlp.ops.frame_sizes import LONGEST_FRAME, fft_size
from umlp.ops.mel import MOST_FRAMES

from .batches import batches
from .errors import UmlpError
from .ops.average import Float as Average
from .ops.cepstrum import Float as Cepstrum
from .ops.gather import Gather, pieces_of
from .ops.mel import Float as Mel
from .ops.relative import Float as Relative
from .ops.rocket import FEWEST_ROWS, random_filters
from .ops.rocket import Float as Rocket
from .ops.shared.operation import (
    WIDE,
    FloatOperation,
    Floats,
    IntegerOperation,
    Requantization,
    Request,
    Source,
)
from .ops.shared.scale import Scale
from .ops.spectrum import STATISTICS
from .ops.spectrum import Float as Spectrum
from .ops.standardize import Float as Standardize
from .ops.summary import Float as Summary

__all__ = [
    "STATISTICS",
    "Cepstrum",
    "Mel",
    "Relative",
    "Rocket",
    "Spectrum",
    "Standardize",
    "Summary",
    "librosa_mel",
    "mel",
    "rocket",
    "spectrum",
    "summary",
]

_HOPS_A_CLIP = 25
_SHORTEST_HOP, _LONGEST_HOP = 16, 1024
_SPECTRUM_FRAME = 512
_LEAST_POWER = 1e-10  # librosa's amin
_SUMMARY_FRAMES_A_SECOND = 40
_ROCKET_FILTERS = 168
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


def librosa_mel(
    samples: int,
    sr: int = 22050,
    *,
    n_mfcc: int = 0,
    n_fft: int = 2048,
    hop_length: int = 512,
    win_length: int | None = None,
    center: bool = True,
    n_mels: int = 128,
    fmin: float = 0,
    fmax: float | None = None,
    htk: bool = False,
    norm: str | None = "slaney",
    ref: Any = 1.0,
    top_db: float | None = 80,
    frames: Literal["last", "first", "mean"] = "last",
) -> list[FloatOperation]:
    """librosa's `power_to_db(melspectrogram(...))` of clips of `samples`, with its settings.

    With `n_mfcc`, it is librosa's `mfcc`. `ref` is a power or `np.max`. The `frames` are the last
    axis, as librosa gives them, or the first, as after `.T`, or give their mean. With `center`,
    the model takes half a window more at each end, where librosa pads a clip with zeros.
    """
    frame, is_relative = win_length or n_fft, ref in (np.max, np.amax, max)
    if norm not in ("slaney", None) or frames not in ("last", "first", "mean"):
        raise UmlpError('norm must be "slaney" or None, and frames "last", "first" or "mean"')
    if frame > n_fft or (frame < n_fft and not center):
        raise UmlpError("win_length must be n_fft, or less with center=True")
    if not (is_relative or (isinstance(ref, Real) and float(ref) > 0)):
        raise UmlpError("ref must be a power above 0, or np.max")
    if top_db is not None and not top_db > 0:
        raise UmlpError("top_db must be above 0, or None")
    margin = (frame + 1 - n_fft % 2) // 2 if center else 0
    framing = samples + 2 * margin, sr, frame, hop_length, n_mels
    first = Mel(*framing, fmin, fmax or sr / 2, _LEAST_POWER, is_slaney=not htk, margin=margin)
    _checked(first)
    # A board's transform may have another size, and so more or fewer bins in each band.
    gains = np.full(n_mels, n_fft / fft_size(frame))
    gains *= 2 / (first.edges[2:] - first.edges[:-2]) if norm else 1
    front = [_checked(replace(first, gains=tuple(gains.tolist())))]
    if top_db is not None or is_relative:
        depth = np.inf if top_db is None else 2 * top_db * _DECIBEL
        front.append(_checked(Relative(first.sizes.outputs, min(depth, 32), not is_relative)))
    rows, width = 1 if frames == "mean" else first.frames, n_mfcc or n_mels
    if frames == "mean":
        front.append(Average(first.frames, n_mels))
    mean, std = np.full(n_mels, 0 if is_relative else math.log(ref)), np.full(n_mels, 2 * _DECIBEL)
    if n_mfcc:
        cepstrum = Cepstrum(rows, n_mels, n_mfcc)
        front.append(_checked(cepstrum))
        mean, std = cepstrum.cosines @ mean, std[:n_mfcc]
        std[0] *= math.sqrt(2)  # librosa's transform is orthonormal
    front.append(Standardize(rows * width, width, tuple(mean.tolist()), tuple(std.tolist())))
    if frames == "last" and rows > 1:
        places = np.arange(rows * width)
        pieces = pieces_of(len(places), places.reshape(rows, width).T.ravel(), places)
        front.append(Gather((len(places),), tuple(pieces)))
    return [*front, Standardize(rows * width, 1 if frames == "last" else width)]


def usual_hop(samples: int) -> int:
    """Samples from one mel frame's start to the next, for clips of that length."""
    return min(max(samples // _HOPS_A_CLIP, _SHORTEST_HOP), _LONGEST_HOP)


def summary(
    samples: int,
    rate: int,
    *,
    frame: int | None = None,
    hop: int | None = None,
    bands: int = 32,
    low: float = 60,
    high: float | None = None,
    floor: float = 1e-3,
) -> list[FloatOperation]:
    """Four statistics over time of each band of `mel`, whose settings these are.

    By default there are 40 frames a second, or a whole fraction of that if a clip needs fewer.
    """
    if hop is None:
        hop = max(rate // _SUMMARY_FRAMES_A_SECOND, 1)
        hop *= math.ceil(samples / hop / MOST_FRAMES)
    if frame is None:
        frame = min(fft_size(hop), samples, LONGEST_FRAME)
    high = rate / 2 if high is None else high
    return _standardized(Summary(samples, rate, frame, hop, bands, low, high, floor))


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
    return _standardized(Spectrum(rows, channels, frame, hop, bands))


def rocket(
    rows: int, channels: int = 1, *, filters: int | None = None, seed: int = 0
) -> list[FloatOperation]:
    """Random `filters` that slide along a window of `rows` readings, each on one of its channels.

    Each gives the share of its results above each of four thresholds, which training fits.
    """
    if filters is None:
        filters = max(_ROCKET_FILTERS, channels)
    if rows < FEWEST_ROWS or not 0 < channels <= filters:
        raise UmlpError(f"rocket needs {FEWEST_ROWS} readings or more, and a filter a channel")
    drawn = random_filters(filters, rows, channels, np.random.default_rng(seed))
    return _standardized(Rocket(rows, channels, drawn))


def _standardized(first: FloatOperation) -> list[FloatOperation]:
    return [_checked(first), Standardize(first.sizes.outputs, first.sizes.outputs)]


def in_integers(operation: FloatOperation, fraction: int, most: int = 32) -> IntegerOperation:
    """Quantize a feature, from values with `fraction` bits to values with `most` or fewer."""
    source = Source(Scale.fixed(fraction), Requantization(), lambda: np.empty(0, np.int64))
    return operation.quantized(Request([source], WIDE, -32, most))


@dataclass(kw_only=True)
class _IntegerArithmetic(FloatOperation):
    """Gives the values of an operation's integer form, as floats."""

    input_fraction: int
    """The fraction bits of the readings on a board."""

    def forward(self, *sources: Floats) -> Floats:
        rows, fraction = sources[0].reshape(-1, self.sizes.inputs), self.input_fraction
        integer = in_integers(self, fraction)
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


@dataclass
class _BoardSummary(_IntegerArithmetic, Summary):
    pass


@dataclass
class _BoardRocket(_IntegerArithmetic, Rocket):
    pass


_ON_BOARD = {each.kind: each for each in (_BoardMel, _BoardSummary, _BoardSpectrum, _BoardRocket)}


def as_on_board(operation: FloatOperation, input_fraction: int) -> FloatOperation:
    """Return a signal's first operation so that it computes what a board does; any other as it is.

    The integer FFT's rounding covers faint bands, so a network must not learn their exact values.
    Rounding also decides on which side of a threshold a flat stretch of signal falls.
    """
    if operation.kind not in _ON_BOARD:
        return operation
    fields: dict[str, Any] = {**vars(operation), "input_fraction": input_fraction}
    return _ON_BOARD[operation.kind](**fields)


def _checked(operation: FloatOperation) -> FloatOperation:
    if fault := operation.fault():
        raise UmlpError(f"{operation.kind} {fault}")
    return operation
