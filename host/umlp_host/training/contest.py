"""Chooses between raw readings and features of them, by trying both on held-out recordings."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from umlp.format import MAX_WIDTH

from ..data import Dataset
from ..model.float_model import Floats
from ..quantization.widths import anomaly_threshold
from . import candidates
from .quality import Answers, quality
from .recipe import Fold, Folds, Recipe
from .search import simplest_good
from .settings import FeatureKind, Settings

_SHORTEST_SPECTRUM = 32  # readings
_MOST_FAULTS = 500  # samples, for each kind of fault
_LEAST_FAULTS_GAINED = 0.02


class Verdict(NamedTuple):
    kind: FeatureKind
    reason: str = ""
    """A phrase for the user; empty if the data is no signal."""

    @property
    def text(self) -> str:
        return f"{self.kind}, {self.reason}" if self.reason else ""


def evident(data: Dataset, settings: Settings) -> Verdict | None:
    """None if only a trial can tell."""
    about, asked = data.description, settings.features
    if asked != "auto" and not settings.front:
        return Verdict(asked, "as asked" if about.window else "")
    if not about.window or settings.front or not settings.scale:
        return Verdict("raw")
    if about.takes_clips:
        level = "keeps" if about.task != "classify" or settings.loudness_gap else "ignores"
        return Verdict("mel", f"which suits clips of sound, and {level} their loudness")
    if settings.conv:
        return Verdict("raw", "as convolutions learn their own filters")
    if about.window < _SHORTEST_SPECTRUM:
        return Verdict("raw", f"as a spectrum needs windows of {_SHORTEST_SPECTRUM} or more")
    if data.x.shape[1] > MAX_WIDTH:
        return Verdict("spectrum", "as the windows are too long for raw")
    return None


def with_loudness(kind: FeatureKind) -> Verdict:
    reason = "keeping loudness, as a model that ignored it confused classes"
    return Verdict(kind, "" if kind == "raw" else reason)


def untried(data: Dataset) -> Verdict:
    kind: FeatureKind = "spectrum" if data.description.kind == "audio" else "raw"
    return Verdict(kind, "the usual choice, with nothing held out to try others on")


def tried(raw: list[Recipe], spectrum: Recipe, folds: Folds) -> Verdict:
    """Raw readings run on every board, so they win unless they are clearly worse."""
    is_anomaly = folds.data.description.task == "anomaly"
    done: dict[Recipe, list[Fold]] = {}

    def costs(recipe: Recipe, block: int) -> Floats | None:
        if (found := folds.costs(recipe, block)) is None:
            return None
        done.setdefault(recipe, []).append(fold := folds.train(recipe, block))
        return _unnoticed(fold)[:, None] if is_anomaly else found

    slack = _LEAST_FAULTS_GAINED if is_anomaly else candidates.slack(folds.data, spectrum.settings)
    winner = simplest_good([*raw, spectrum], len(folds), costs, slack)
    kind: FeatureKind = "raw" if winner in raw else "spectrum"
    rival = winner if winner in raw else max(raw, key=lambda recipe: len(done.get(recipe, ())))
    if rival not in done or spectrum not in done:
        return Verdict(kind, "as training failed on the other")
    blocks = min(len(done[rival]), len(done[spectrum]))
    figure: Callable[[list[Fold]], str] = _faults_found if is_anomaly else _first_figure
    figures = f"raw {figure(done[rival][:blocks])}; spectrum {figure(done[spectrum][:blocks])}"
    outcome = "not clearly worse" if winner in raw else "clearly better"
    return Verdict(kind, f"{outcome} on held-out recordings ({figures})")


def _first_figure(folds: list[Fold]) -> str:
    answers = Answers.joined([Answers.of(fold.network, fold.split.held_out) for fold in folds])
    name, value = next(iter(quality(answers).items()))
    return f"{name} {value:{'.1%' if name == 'accuracy' else '.4g'}}"


def _faults_found(folds: list[Fold]) -> str:
    return f"finds {1 - np.concatenate([*map(_unnoticed, folds)]).mean():.0%} of made-up faults"


def _unnoticed(fold: Fold) -> Floats:
    """For held-out samples, the share of made-up faults that score as normal.

    Losses cannot compare two anomaly models that reproduce different things.
    """
    held_out = fold.split.held_out
    x = held_out.x[:: 1 + len(held_out) // _MOST_FAULTS].astype(float)
    threshold = anomaly_threshold(fold.network.score(x))
    faults = _made_up_faults(x.reshape(len(x), held_out.description.window, -1))
    missed = [fold.network.score(fault.reshape(x.shape)) <= threshold for fault in faults]
    return np.asarray(np.mean(missed, axis=0))


def _made_up_faults(windows: Floats) -> list[Floats]:
    """The windows stronger, weaker, with a hum, with a knock, offset, and out of order."""
    random, (count, length, _) = np.random.default_rng(0), windows.shape
    centre, spread = windows.mean(axis=1, keepdims=True), windows.std(axis=(0, 1))
    time = np.arange(length)[:, None]
    hum = np.sin(time * random.uniform(0.1, 3, (count, 1, 1)))
    knock = time == random.integers(length, size=(count, 1, 1))
    return [
        centre + (windows - centre) * 2,
        centre + (windows - centre) / 3,
        windows + spread * hum / 2,
        windows + np.where(knock, 8 * spread, 0),
        windows + spread,
        windows[:, random.permutation(length)],
    ]
