"""Signal features for people: in words, and as figures to draw."""

import math
from typing import NamedTuple

import numpy as np

from ..data import Dataset
from ..data.audio import FULL_SCALE
from ..errors import UmlpError
from ..features import STATISTICS, Cepstrum, Mel, Relative, Spectrum, mel, spectrum
from ..model.integer_model import Model
from ..ops.shared.operation import FloatOperation, Floats

_DECIBELS = 20 / math.log(10)  # in a natural logarithm's unit
_MOST_AVERAGED = 200  # samples of a class


class Spectra(NamedTuple):
    decibels: dict[str, Floats]
    """For each class, its mean bands: a row for each frame, or else for each channel."""
    frequencies: Floats
    unit: str
    seconds: Floats | None = None
    """The middle of each frame, if the rows are frames."""
    channels: tuple[str, ...] = ()


def signal_text(model: Model) -> str:
    """Such as "mel: 24 frames of 256 ..."; empty if the model has no signal features."""
    kinds: dict[str, type[FloatOperation]] = {
        kind.kind: kind for kind in (Mel, Spectrum, Relative, Cepstrum)
    }
    phrases = []
    for layer in model.layers:
        match layer.kind in kinds and kinds[layer.kind].dequantized(layer, ()):
            case Mel() as found:
                phrases.append(
                    f"mel: {found.frames} frames of {found.frame} samples, one every {found.hop};"
                    f" {found.bands} log bands from {found.low:g} to {found.high:g} Hz"
                )
            case Spectrum() as found:
                phrases.append(
                    f"spectrum: for each channel its {', '.join(STATISTICS)} and {found.bands} log"
                    f" bands, from frames of {found.frame} readings"
                )
            case Relative(depth=depth):
                phrases.append(f"down to {depth * _DECIBELS:.0f} dB below the loudest")
            case Cepstrum(coefficients=coefficients):
                phrases.append(f"as {coefficients} cepstral coefficients")
    return ", ".join(phrases)


def class_spectra(data: Dataset, kind: str = "auto") -> Spectra:
    """Spectrograms for clips or if `kind` is "mel", and otherwise spectra."""
    about, inputs = data.description, data.x.shape[1]
    if not about.window:
        raise UmlpError("only audio and windows have a spectrum to draw: give --window")
    rate, channels = about.audio_rate, inputs // about.window
    is_mono_audio = rate and channels == 1
    if is_mono_audio and (kind == "mel" or (about.takes_clips and kind != "spectrum")):
        first = mel(inputs, rate)[0]
        assert isinstance(first, Mel)
        seconds = (np.arange(first.frames) * first.hop + first.frame / 2) / rate
        return Spectra(_means(data, first, first.frames), first.edges[1:-1], "Hz", seconds)
    first = spectrum(about.window, channels)[0]
    assert isinstance(first, Spectrum)
    means = {name: m[:, len(STATISTICS) :] for name, m in _means(data, first, channels).items()}
    names = about.features or tuple(f"channel {at + 1}" for at in range(channels))
    unit = "Hz" if rate else "cycles a reading"
    return Spectra(means, first.edges[1:-1] * (rate or 1), unit, channels=names)


def _means(data: Dataset, operation: Mel | Spectrum, rows: int) -> dict[str, Floats]:
    about = data.description
    classes = {"all samples": np.arange(len(data))}
    if about.task == "classify":
        classes = {name: np.flatnonzero(data.y == at) for at, name in enumerate(about.labels)}
    unit = FULL_SCALE if isinstance(operation, Mel) else 1
    means = {}
    for name, samples in classes.items():
        some = data.x[samples[:: 1 + len(samples) // _MOST_AVERAGED]] / unit
        means[name] = operation(some).mean(axis=0).reshape(rows, -1) * _DECIBELS
    return means
