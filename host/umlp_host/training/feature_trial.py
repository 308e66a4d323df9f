"""Chooses a signal's features, by trying the kinds that may suit it on held-out recordings."""

import math

import numpy as np

from umlp.format import MAX_WIDTH

from ..data import Dataset
from ..data.windows import may_be_triggered
from ..model.float_model import Floats
from ..quantization.widths import anomaly_threshold
from .architecture import with_features
from .loop import Fold
from .result import Answers, Run
from .select import (
    LUCKY_MISSES,
    allowed_slack,
    held_out_costs,
    is_too_few_to_tell,
    pilot,
    simplest_good,
)
from .settings import FeatureKind, Settings

Choice = tuple[FeatureKind, str]
"""The features, and the reason for them as a phrase, which is empty if the data is no signal."""

_SHORTEST_SPECTRUM = 32  # readings
_LONGEST_ROCKET = 2048  # readings, which take a Pico about 0.1 s
_LONGEST_WORD, _LONGEST_SPECTROGRAM = 3, 10  # seconds
_MOST_FAULTS = 500  # samples, for each kind of fault
_LEAST_FAULTS_GAINED = 0.02


def evident_features(data: Dataset, settings: Settings) -> Choice | None:
    """Return the features and the reason for them, or None if only a trial can tell."""
    about, asked = data.description, settings.features
    if asked != "auto" and not settings.front:
        return asked, "as asked" if about.window else ""
    if not about.window or about.ahead or settings.front or not settings.scale:
        return "raw", ""
    if about.takes_clips:
        seconds = about.window / about.audio_rate
        if seconds <= _LONGEST_WORD or settings.conv:
            level = "keeps" if about.task != "classify" or settings.loudness_gap else "ignores"
            return "mel", f"which suits clips of sound, and {level} their loudness"
        if seconds > _LONGEST_SPECTROGRAM or data.y is None:
            return "summary", "which suits long clips of sound"
        return None
    if settings.conv:
        return "raw", "as convolutions learn their own filters"
    if about.window < _SHORTEST_SPECTRUM:
        return "raw", f"as other features need windows of {_SHORTEST_SPECTRUM} or more"
    if data.x.shape[1] > MAX_WIDTH:
        return "spectrum", "as the windows are too long for raw"
    return None


def rival_features(data: Dataset) -> list[FeatureKind]:
    """List the kinds to try where none is evident. Each costs a board more than those before it."""
    about = data.description
    if about.takes_clips:
        return ["summary", "mel"]
    has_shapes = about.task == "classify" and about.kind != "audio"
    if has_shapes and about.window <= _LONGEST_ROCKET:
        return ["raw", "spectrum", "rocket"]
    return ["raw", "spectrum"]


def best_features(plain: Run) -> Choice:
    """Return the first of the rivals that is not clearly worse than the best, on those splits."""
    data, rivals = plain.data, rival_features(plain.data)
    if not len(plain.held_out):
        is_vibration = data.description.kind == "audio" and "spectrum" in rivals
        usual = "spectrum" if is_vibration else rivals[0]
        return usual, "the usual choice, with nothing held out to try others on"
    kinds: dict[Run, FeatureKind] = {}
    for kind in rivals:
        run = plain.using(with_features(plain.settings, kind, data))
        # Where a window begins makes little difference to its spectrum.
        overlaps = (True, False) if may_be_triggered(data) and kind != "spectrum" else (True,)
        kinds |= {pilot(run.using(overlap=each)): kind for each in overlaps}
    folds: dict[Run, dict[int, Fold]] = {run: {} for run in kinds}

    def costs(run: Run, block: int) -> Floats | None:
        if (found := held_out_costs(run, block)) is None:
            return None
        folds[run][block] = run.fold(block)
        return _unnoticed(run.fold(block))[:, None] if data.y is None else found

    def misses(run: Run) -> float:
        found = [costs(run, block) for block in range(len(run.splits))]
        return sum(math.inf if each is None else float(each[:, 1].sum()) for each in found)

    slack = _LEAST_FAULTS_GAINED if data.y is None else allowed_slack(plain)
    winner = simplest_good(list(kinds), len(plain.splits), costs, slack)
    outcome = "not clearly worse" if kinds[winner] == rivals[0] else "clearly better"
    if is_too_few_to_tell(data) and "rocket" in rivals and kinds[winner] != "rocket":
        # Little is clear among so few. A lead within luck goes against raw readings, which carry
        # over worst to new recordings, and for a spectrum, which costs a board far less.
        missed = {run: misses(run) for run in kinds}
        rocket = min((run for run in kinds if kinds[run] == "rocket"), key=missed.__getitem__)
        lead = missed[winner] - missed[rocket]
        if lead > LUCKY_MISSES:
            winner, outcome = rocket, "better"
        elif kinds[winner] == "raw" and missed[winner] and lead >= -LUCKY_MISSES:
            winner, outcome = rocket, "the safer among few samples, and about as good"
    # Each kind is shown by its run that went furthest, on the blocks that all of those have.
    in_order = sorted(kinds, key=lambda run: (run is winner, len(folds[run])))
    shown = {kinds[run]: list(folds[run].values()) for run in in_order if folds[run]}
    if len(shown) < 2:
        return kinds[winner], "as training failed on the others"
    blocks = min(map(len, shown.values()))
    figures = (f"{kind} {_figure(shown[kind][:blocks])}" for kind in rivals if kind in shown)
    return kinds[winner], f"{outcome} on held-out recordings ({'; '.join(figures)})"


def _figure(folds: list[Fold]) -> str:
    if folds[0].split.held_out.y is None:
        missed = np.concatenate([*map(_unnoticed, folds)]).mean()
        return f"finds {1 - missed:.0%} of made-up faults"
    answers = Answers.joined([Answers.of(fold.network, fold.split.held_out) for fold in folds])
    name, value = next(iter(answers.figures().items()))
    return f"{name} {value:{'.1%' if name == 'accuracy' else '.4g'}}"


def _unnoticed(fold: Fold) -> Floats:
    """Return, for held-out windows, the share of made-up faults in each that score as normal.

    Losses cannot compare two anomaly models that reproduce different things.
    """
    held_out, random = fold.split.held_out, np.random.default_rng(0)
    x = held_out.x[:: 1 + len(held_out) // _MOST_FAULTS].astype(float)
    count, length = len(x), held_out.description.window
    windows, time = x.reshape(count, length, -1), np.arange(length)[:, None]
    centre, spread = windows.mean(axis=1, keepdims=True), windows.std(axis=(0, 1))
    hum = np.sin(time * random.uniform(0.1, 3, (count, 1, 1)))
    knock = time == random.integers(length, size=(count, 1, 1))
    faults = [
        centre + (windows - centre) * 2,
        centre + (windows - centre) / 3,
        windows + spread * hum / 2,
        windows + np.where(knock, 8 * spread, 0),
        windows + spread,
        windows[:, random.permutation(length)],
    ]
    threshold = anomaly_threshold(fold.network.score(x))
    missed = [fold.network.score(fault.reshape(x.shape)) <= threshold for fault in faults]
    return np.asarray(np.mean(missed, axis=0))
