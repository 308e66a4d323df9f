"""From a data set to a trained network: what is held out, and what is chosen on it."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..data import Dataset, from_arrays
from ..data.dataset import LONGEST_WINDOW, check_width, encode_targets, samples
from ..data.splitting import Split, has_named_groups, rotations
from ..data.windows import may_be_triggered, overlapped
from ..errors import UmlpError
from ..model.description import Task
from ..model.float_model import FloatModel
from ..model.frames import by_name
from . import candidates, contest, convolutions, defaults, extremes, signals
from .quality import Answers
from .recipe import Fold, Folds, Recipe
from .run import Run
from .scaling import fit_outputs
from .search import simplest_good
from .settings import Settings

_LEAST_EXPLAINED = 0.2  # of the squared error; a constant answer can reach a tenth
_MOST_SWAPPED = 0.1  # of the clips of two classes
_FAR_TARGET = 10  # deviations of the usual values


def train(
    x: ArrayLike | Dataset,
    y: ArrayLike | None = None,
    *,
    task: Task | None = None,
    labels: Sequence[str] | None = None,
    group: ArrayLike | None = None,
    validate: Dataset | tuple[ArrayLike, ArrayLike | None] | None = None,
    window: int = 0,
    sample_rate: int = 0,
    **settings: Any,
) -> FloatModel:
    """Train on rows in raw units. The other keywords are the fields of `Settings`.

    `group` names each row's person or machine, so that whole ones are held out. `validate` is
    `(x, y)` to hold out instead; the network is never trained on those. A row is a signal if it
    is `window` readings, or a clip of 16-bit audio at `sample_rate`.
    """
    if isinstance(x, Dataset) and group is not None:
        raise UmlpError("a dataset has its own groups: give group= to read_training instead")
    if isinstance(x, Dataset) and (window or sample_rate):
        raise UmlpError("a dataset has its own window and rate: give them to read_training instead")
    data = x
    if not isinstance(data, Dataset):
        data = from_arrays(data, y, task, labels, groups=group, window=window, rate=sample_rate)
    if validate is not None and not isinstance(validate, Dataset):
        validate = _like(data, validate)
    return fit(data, Settings(**settings), validate).on_all_rows().network


def fit(data: Dataset, settings: Settings, validate: Dataset | None = None) -> Run:
    """Choose what `settings` leave open, on `validate` or on held-out blocks of `data`.

    The run's network is trained without the first block; `on_all_rows` gives the one to keep.
    """
    data = convolutions.with_shape(data, settings)
    if data.description.kind == "audio":  # a loud sound is no glitch, and full scale no error code
        settings = replace(settings, extremes=settings.extremes or "keep")
    if settings.scale and not settings.extremes:
        extremes.refuse_codes(data)
    verdict = chosen_features(data, settings, validate)
    run = _fit(data, signals.with_features(settings, verdict.kind, data), validate)
    if run.settings.front and (gap := _needed_loudness_gap(run)):
        settings = replace(settings, loudness_gap=gap)
        other = _fit(data, signals.with_features(settings, verdict.kind, data), validate)
        if np.trace(_confusions(other)) > np.trace(_confusions(run)):
            return replace(other, features=contest.with_loudness(verdict.kind).text)
    return replace(run, features=verdict.text)


def _needed_loudness_gap(run: Run) -> float:
    """Return the least gap between classes that loudness tells apart and the run confuses, or 0."""
    if not (gaps := signals.loudness_gaps(run.data, run.settings)):
        return 0
    counts = _confusions(run)
    swapped, totals = counts + counts.T, counts.sum(axis=1)
    confused = [(a, b) for a, b in gaps if swapped[a, b] > _MOST_SWAPPED * (totals[a] + totals[b])]
    return min((gaps[pair] for pair in confused), default=0)


def _confusions(run: Run) -> NDArray[Any]:
    """Count the held-out samples, or else the training ones, by true class and by answer."""
    answers = [Answers.of(fold.network, fold.split.held_out) for fold in run.folds]
    found = Answers.joined(answers or [Answers.of(run.network, run.training)])
    counts = np.zeros([len(run.data.description.labels)] * 2)
    np.add.at(counts, (np.asarray(found.truth), np.asarray(found.classes)), 1)
    return counts


def chosen_features(data: Dataset, settings: Settings, validate: Dataset | None) -> contest.Verdict:
    if verdict := contest.evident(data, settings):
        return verdict
    raw, spectrum = (signals.with_features(settings, kind, data) for kind in ("raw", "spectrum"))
    folds = Folds(data, _splits(data, raw, validate, _far_targets(data, settings)))
    if not len(folds.splits[0].held_out):
        return contest.untried(data)
    overlaps = (True, False) if may_be_triggered(data) else (True,)
    ways = [_pilot(Recipe(raw, overlap), folds) for overlap in overlaps]
    return contest.tried(ways, _pilot(Recipe(spectrum), folds), folds)


def _fit(data: Dataset, settings: Settings, validate: Dataset | None) -> Run:
    if not (settings.front or settings.conv):
        check_width(data.x.shape[1])
    far = _far_targets(data, settings)
    folds = Folds(data, _splits(data, settings, validate, far))
    training, held_out = folds.splits[0]
    recipe = Recipe(settings) if len(held_out) else candidates.untried(Recipe(settings))
    slack = candidates.slack(data, settings)

    # First how to present the data, which the usual network is enough to tell.
    recipe = replace(recipe, broad_targets=_learnable_far_targets(recipe, folds, far))
    recipe = _with_extremes(recipe, folds)
    if not len(held_out):
        return Run.of(replace(recipe, overlap=not may_be_triggered(data)), folds)
    if may_be_triggered(data):
        ways = [_pilot(replace(recipe, overlap=overlap), folds) for overlap in (True, False)]
        recipe = replace(
            recipe, overlap=simplest_good(ways, len(folds), folds.costs, slack).overlap
        )

    if signals.is_augmented(data, settings):  # whose fresh copies leave little to overfit
        return Run.of(replace(_pilot(recipe, folds), stops_early=bool(settings.patience)), folds)
    training = overlapped(training) if recipe.overlap else training
    recipes = candidates.candidates(recipe, signals.outline(training, settings), folds)
    return Run.of(simplest_good(recipes, len(folds), folds.costs, slack), folds)


def _like(data: Dataset, given: object) -> Dataset:
    """More rows, with the columns and classes of `data`."""
    about = data.description
    if not isinstance(given, tuple | list) or len(given) != 2:
        raise UmlpError("validate must be a dataset or (x, y), with None for an anomaly model's y")
    x, y = samples(by_name(given[0], about), "validate's x", LONGEST_WINDOW), given[1]
    if data.y is None or y is None:
        return Dataset(x, None, about)
    return Dataset(x, encode_targets(np.atleast_1d(y), about.task, about.labels)[0], about)


def _splits(
    data: Dataset, settings: Settings, validate: Dataset | None, far: NDArray[np.bool_]
) -> list[Split]:
    if validate is not None:
        _check_validation(data, settings, validate)
        return [Split(data, validate)]
    share = defaults.held_out_share(data, settings)
    # Only held-out ones can show whether far targets were learned or merely memorized.
    kinds = np.asarray(far.any(axis=1), np.intp) if far.any() else None
    splits = rotations(data, share, settings.seed, kinds=kinds)
    first = next(splits)
    if share and has_named_groups(data) and not len(first.held_out):
        raise UmlpError(
            "no group can be held out: record two people or machines for a class, or leave out"
            " --group and --ignore that column"
        )
    training = signals.outline(overlapped(first.training), settings)
    blocks = candidates.affordable_blocks(training, settings)
    return [first, *islice(splits, blocks - 1)]


def _check_validation(data: Dataset, settings: Settings, validate: Dataset) -> None:
    if settings.validation is not None:
        raise UmlpError("give --validate or --validation, not both")
    if validate.x.shape[1] != data.x.shape[1]:
        raise UmlpError(f"validate has {validate.x.shape[1]} inputs, not {data.x.shape[1]}")
    if data.y is None:
        return
    if validate.y is None or validate.y.shape != (len(validate), *data.y.shape[1:]):
        raise UmlpError("validate needs a label or targets for each row, as the training data has")
    if data.y.ndim == 1 and validate.description.labels != data.description.labels:
        raise UmlpError("validate has other classes: read it with read_for, or give (x, y)")


def _pilot(recipe: Recipe, folds: Folds) -> Recipe:
    """The recipe with the usual network and decay."""
    training = folds.splits[0].training
    training = overlapped(training) if recipe.overlap else training
    return candidates.with_usual_decay(recipe, signals.outline(training, recipe.settings))


def _far_targets(data: Dataset, settings: Settings) -> NDArray[np.bool_]:
    """Which targets are far out, with a column for each output; no column if none is scaled."""
    if data.y is None or not settings.standardizes(data.description.task):
        return np.zeros((len(data), 0), bool)
    return extremes.far_targets(data.y)


def _learnable_far_targets(recipe: Recipe, folds: Folds, far: NDArray[np.bool_]) -> tuple[int, ...]:
    """The long-tailed outputs to scale by all their values, since the far ones can be learned.

    In the others the usual values set the scale, and Huber's loss limits the pull of the rest.
    """
    long_tailed = tuple(np.flatnonzero(far.any(axis=0)).tolist())
    if not long_tailed or recipe.settings.loss == "squared_error":
        return long_tailed
    broad = folds.train(_pilot(replace(recipe, broad_targets=long_tailed), folds), 0)
    foretold = _foretells_far_targets(broad)
    return tuple(at for at in long_tailed if foretold[at])


def _foretells_far_targets(fold: Fold) -> NDArray[np.bool_]:
    """For each output, whether far targets were held out and the network foretells them."""
    training, held_out = fold.split
    judged, usual = held_out if len(held_out) else training, fit_outputs(np.asarray(training.y))
    truth = np.asarray(judged.y, np.float64)
    errors = fold.network.predict(judged.x) - truth
    offsets = truth - usual.mean
    has_far = (np.abs(offsets) > _FAR_TARGET * usual.std).any(axis=0)
    explained = 1 - np.square(errors).sum(axis=0) / np.square(offsets).sum(axis=0).clip(1e-300)
    return np.asarray(has_far & (explained > _LEAST_EXPLAINED))


def _with_extremes(recipe: Recipe, folds: Folds) -> Recipe:
    """Let extreme readings saturate if that is clearly better, and costs their own rows nothing.

    If it does cost them, or no labels can tell, either model may be wrong, and training stops.
    """
    data = folds.data
    if not len(readings := extremes.extreme_readings(data, recipe.settings)):
        return recipe
    pilot = _pilot(recipe, folds)
    runs = Run.of(pilot, folds), Run.of(pilot.changed(extremes="saturate"), folds)
    kept, saturating = (run.quantized().model for run in runs)
    unit, names = runs[1].network.outputs.std, extremes.named(data, readings)
    if not extremes.misses_more(kept, saturating, runs[0].judged_on, unit):
        return recipe
    own_rows = data.take(np.unique(readings[:, 0]))
    if data.y is None or extremes.needs_their_size(kept, saturating, own_rows, unit):
        raise UmlpError(
            f"these readings lie so far from the rest that they spoil the model:{names}\n"
            "If they are glitches, mend them or give --extremes saturate. If their size matters,"
            " use their column's logarithm, or give --extremes keep."
        )
    logging.getLogger("umlp").warning(
        "These readings saturate, as a trial did clearly worse with a range that covers them"
        " (--extremes keep):%s",
        names,
    )
    return recipe.changed(extremes="saturate")
