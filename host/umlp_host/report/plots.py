"""Draws pictures of training, of signal features and of results. They need the `plot` extra."""

import io
import math
import os
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..data import Dataset
from ..data.audio import FULL_SCALE
from ..errors import UmlpError
from ..extras import require
from ..features import STATISTICS, Mel, Spectrum, mel, spectrum
from ..files import check_folder, write_atomically
from ..ops.shared.operation import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes

File = str | os.PathLike[str]

_FORMATS = (".png", ".svg", ".pdf", ".jpg")
_MOST_PANELS, _MOST_POINTS, _MOST_CLASSES_NAMED = 6, 5000, 30
DECIBELS = 20 / math.log(10)  # in a natural logarithm's unit
_MOST_AVERAGED = 200  # samples of a class


class Spectra(NamedTuple):
    decibels: dict[str, Floats]
    """For each class, its mean bands: a row for each frame, or else for each channel."""
    frequencies: Floats
    unit: str
    seconds: Floats | None = None
    """The middle of each frame, if the rows are frames."""
    channels: tuple[str, ...] = ()


def check(path: File) -> None:
    """Fail now, not after the work, if no plot can be drawn there."""
    if Path(path).suffix.lower() not in _FORMATS:
        raise UmlpError(f"{path}: a plot's name must end in one of {', '.join(_FORMATS)}")
    check_folder(Path(path))
    require("matplotlib", "plot", "drawing a plot")


def learning_curves(history: Mapping[str, Sequence[float]], path: File) -> None:
    """Draw one value an epoch. Curves whose names end in the same word share a panel."""
    kinds = list(dict.fromkeys(name.split()[-1] for name in history))
    with _panels(len(kinds), path) as panels:
        for name, values in history.items():
            kind = name.split()[-1]
            axes = panels[kinds.index(kind)]
            axes.plot(range(1, len(values) + 1), values, label=name)
            axes.set(xlabel="epoch", ylabel=kind)
            axes.legend()


def confusion(matrix: ArrayLike, labels: Sequence[str], path: File) -> None:
    """Draw the matrix, shaded by each row's shares so that a rare class shows as much as any."""
    counts = np.asarray(matrix)
    shares = counts / counts.sum(axis=1, keepdims=True).clip(1)
    with _panels(1, path, inches=min(4 + len(labels) / 3, 14)) as (axes,):
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
        axes.set(xlabel="predicted", ylabel="true")
        if len(labels) <= _MOST_CLASSES_NAMED:
            axes.set_xticks(range(len(labels)), labels, rotation=45, ha="right")
            axes.set_yticks(range(len(labels)), labels)
            for row, column in np.argwhere(counts):
                colour = "white" if shares[row, column] > 0.5 else "black"
                axes.text(column, row, counts[row, column], color=colour, ha="center", va="center")


def regression(
    truth: NDArray[Any], predicted: NDArray[Any], labels: Sequence[str], path: File
) -> None:
    """Draw predictions against the truth, a panel for each of the first outputs."""
    step = 1 + len(truth) // _MOST_POINTS
    with _panels(min(len(labels), _MOST_PANELS), path) as panels:
        for at, axes in enumerate(panels):
            axes.scatter(truth[::step, at], predicted[::step, at], s=8, alpha=0.6)
            axes.axline((truth[0, at], truth[0, at]), slope=1, color="grey", linewidth=1)
            axes.set(title=labels[at], xlabel="true", ylabel="predicted")


def scores(values: NDArray[Any], threshold: float, path: File) -> None:
    """Draw an anomaly model's score for each sample in turn."""
    with _panels(1, path) as (axes,):
        axes.plot(range(1, len(values) + 1), values, ".", markersize=3, rasterized=True)
        axes.axhline(threshold, color="red", linewidth=1, label="threshold")
        axes.set(xlabel="sample", ylabel="score", yscale="log" if values.any() else "linear")
        axes.legend()


def spectra(found: Spectra, path: File) -> None:
    """Draw a spectrogram for each class, or for each channel a curve for each class."""
    classes = dict(islice(found.decibels.items(), _MOST_CLASSES_NAMED))
    levels = np.array(list(classes.values()))
    if found.seconds is None:
        with _panels(min(levels.shape[1], _MOST_PANELS), path) as panels:
            for at, axes in enumerate(panels):
                curves = axes.plot(found.frequencies, levels[:, at].T)
                axes.set(title=found.channels[at], xlabel=found.unit, ylabel="dB")
            panels[0].legend(curves, list(classes), fontsize="small")
        return
    shades: dict[str, Any] = {"vmin": levels.min(), "vmax": levels.max(), "rasterized": True}
    with _panels(len(classes), path, inches=2.6) as panels:
        for axes, (name, frames) in zip(panels, classes.items(), strict=True):
            mesh = axes.pcolormesh(found.seconds, found.frequencies, frames.T, **shades)
            axes.set(title=name, xlabel="seconds", ylabel=found.unit)
        panels[0].figure.colorbar(mesh, ax=panels, label="dB")


@contextmanager
def _panels(count: int, path: File, inches: float = 4.5) -> Iterator[list["Axes"]]:
    check(path)
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    # Users' names stay text: "$" starts no formula, and an SVG leaves their script to its viewer.
    with rc_context({"text.parse_math": False, "svg.fonttype": "none"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        rows = math.ceil(count / _MOST_PANELS)
        columns = math.ceil(count / rows)
        figure = Figure((columns * inches * 1.1, rows * inches), layout="constrained")
        yield [figure.add_subplot(rows, columns, at + 1) for at in range(count)]
        picture = io.BytesIO()
        figure.savefig(picture, format=Path(path).suffix[1:].lower(), dpi=120)
    write_atomically(Path(path), picture.getvalue())


def class_spectra(data: Dataset, kind: str = "auto") -> Spectra:
    """Return each class's spectrogram for clips or if `kind` is "mel", and else its spectra."""
    about, inputs = data.description, data.x.shape[1]
    if not about.window:
        raise UmlpError("only audio and windows have a spectrum to draw: give --window")
    rate, channels = about.sample_rate, inputs // about.window
    is_mono_audio = about.kind == "audio" and channels == 1
    if is_mono_audio and (kind == "mel" or (about.takes_clips and kind != "spectrum")):
        first = mel(inputs, about.audio_rate)[0]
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
        means[name] = operation(some).mean(axis=0).reshape(rows, -1) * DECIBELS
    return means
