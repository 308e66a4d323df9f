"""From a dataset to a trained network: what is held out, and the order of the choices."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..data import Dataset, from_arrays, from_log
from ..data.dataset import LONGEST_CLIP, Array, check_width, encode_targets, samples
from ..data.forecasts import log_for
from ..data.holdout import Split, has_named_groups, rotations
from ..errors import UmlpError
from ..model.description import Task
from ..model.float_model import FloatModel
from ..model.frames import by_name
from . import forecast, outliers, select
from .architecture import are_few_photos, with_features, with_shape
from .augment import loudness_gaps
from .feature_trial import Choice, best_features, evident_features, rival_features
from .result import Run, Trial
from .settings import Settings
from .threshold import with_spotting
from .transform_trial import with_best_transforms
from .words import lacks_background, wanted_blocks

_HELD_OUT = 0.2
_FEWEST_TO_SPLIT = 20  # samples
_MOST_SWAPPED = 0.1  # of the clips of two classes
_MOST_MISSED = 0.1  # of the clips of an average class


def train(
    x: ArrayLike | Dataset,
    y: ArrayLike | None = None,
    *,
    task: Task | None = None,
    labels: Sequence[str] | None = None,
    group: ArrayLike | None = None,
    validate: Dataset | tuple[ArrayLike, ArrayLike | None] | None = None,
    window: int = 0,
    ahead: int = 0,
    sample_rate: int = 0,
    **settings: Any,
) -> FloatModel:
    """Train on rows in raw units. The other keywords are the fields of `Settings`.

    `group` names each row's person or machine, so that whole ones are held out. `validate` is
    `(x, y)` to hold out instead; the network is never trained on those. A row is a signal if it
    is `window` readings, or a clip of 16-bit audio at `sample_rate`. With `ahead`, `x` is instead
    a log to forecast, as `from_log` takes it.
    """
    if isinstance(x, Dataset) and group is not None:
        raise UmlpError("a dataset has its own groups: give group= to read_training instead")
    if isinstance(x, Dataset) and (window or ahead or sample_rate):
        raise UmlpError("a dataset has its own window and rate: give them to read_training instead")
    data = x
    if ahead and not isinstance(data, Dataset):
        if sample_rate:
            raise UmlpError("sample_rate is for audio, which cannot be forecast: leave it out")
        data = from_log(data, y, window=window, ahead=ahead, task=task, labels=labels, groups=group)
    elif not isinstance(data, Dataset):
        data = from_arrays(data, y, task, labels, groups=group, window=window, rate=sample_rate)
    if validate is not None and not isinstance(validate, Dataset):
        validate = _like(data, validate)
    run = fit(data, Settings(**settings), validate).on_all_rows()
    if run.data.description.format.spotting:
        Trial.of(run)  # whose integers choose the network's threshold
    return run.network


def fit(data: Dataset, settings: Settings, validate: Dataset | None = None) -> Run:
    """Choose what `settings` leave open, on `validate` or on held-out blocks of `data`.

    The run's network is trained without the first block; `on_all_rows` gives the one to keep.
    """
    data, asked = checked(data, settings)
    kind, reason = chosen_features(data, asked, validate)
    run = _chosen_run(data, with_features(asked, kind, data), validate)
    if run.settings.front and (gap := _needed_loudness_gap(run)):
        settings = with_features(replace(asked, loudness_gap=gap), kind, data)
        other = _chosen_run(data, settings, validate)
        if np.trace(_confusions(other)) > np.trace(_confusions(run)):
            run = other
            reason = reason and "keeping loudness, as a model that ignored it confused classes"
    # Scenes change a word's pitch and pace, which may be all that tells two other sounds apart.
    # Background shows that the model is to listen, which dense layers do far worse.
    may_be_dense = run.settings.listens and lacks_background(data)
    if may_be_dense and (missed := _share_missed(run)) > _MOST_MISSED:
        settings = with_features(replace(asked, listens=False), kind, data)
        if _share_missed(other := _chosen_run(data, settings, validate)) < missed / 2:
            run = other
            reason = reason and "with dense layers, as the network for words confused classes"
    return replace(run, features=reason and f"{kind}, {reason}")


def checked(data: Dataset, settings: Settings) -> tuple[Dataset, Settings]:
    """Return the data and the settings ready for any trial, or refuse them."""
    data = with_shape(data, settings)
    if settings.few_photos is None:
        settings = replace(settings, few_photos=are_few_photos(data, settings))
    if data.description.kind == "audio":  # a loud sound is no glitch, and full scale no error code
        settings = replace(settings, extremes=settings.extremes or "keep")
    if forecast.forecasts_numbers(data.description):
        forecast.check_changes(data)
        settings = forecast.checked_settings(settings)
    if settings.scale and not settings.extremes:
        outliers.refuse_codes(data)
    # The settings may come from an earlier run, on other data.
    return data, replace(
        settings, overlap=True, sees_level=True, long_tailed=(), transforms=(), stops_early=True
    )


def chosen_features(data: Dataset, settings: Settings, validate: Dataset | None) -> Choice:
    """Return the features to train on, and the reason as a phrase if the data is a signal."""
    if evident := evident_features(data, settings):
        return evident
    plain = replace(settings, augment=False)  # copies of long clips are too slow for a trial
    first = with_features(plain, rival_features(data)[0], data)
    splits = _splits(data, first, validate, outliers.far_targets(data, settings))
    return best_features(Run(data, splits, plain))


def _chosen_run(data: Dataset, settings: Settings, validate: Dataset | None) -> Run:
    """Choose how to scale the data, and then the network, and train it on the first split."""
    if not (settings.front or settings.conv):
        check_width(data.x.shape[1])
    data, far = with_spotting(data, settings), outliers.far_targets(data, settings)
    run = Run(data, _splits(data, settings, validate, far), settings)
    run = outliers.with_input_ranges(outliers.with_target_scales(run, far))
    run = select.best_network(with_best_transforms(run))
    run.fold(0)  # so that a failure shows here
    return run


def _needed_loudness_gap(run: Run) -> float:
    """Return the least gap between classes that loudness tells apart and the run confuses, or 0."""
    if not (gaps := loudness_gaps(run.data, run.settings)):
        return 0
    counts = _confusions(run)
    swapped, totals = counts + counts.T, counts.sum(axis=1)
    confused = [(a, b) for a, b in gaps if swapped[a, b] > _MOST_SWAPPED * (totals[a] + totals[b])]
    return min((gaps[pair] for pair in confused), default=0)


def _share_missed(run: Run) -> float:
    return 1 - run.answers.figures()["balanced accuracy"]


def _confusions(run: Run) -> Array:
    """Count a classifier's answers by true class and by answer."""
    answers, counts = run.answers, np.zeros([len(run.data.description.labels)] * 2)
    np.add.at(counts, (np.asarray(answers.truth), np.asarray(answers.classes)), 1)
    return counts


def _splits(data: Dataset, settings: Settings, validate: Dataset | None, far: Array) -> list[Split]:
    if validate is not None:
        _check_validation(data, settings, validate)
        return [Split(data, validate)]
    share = _held_out_share(data, settings)
    # Only held-out ones can show whether far targets were learned or merely memorized.
    kinds = np.asarray(far.any(axis=1), np.intp) if far.any() else None
    splits = rotations(data, share, settings.seed, kinds=kinds)
    first = next(splits)
    if share and has_named_groups(data) and not len(first.held_out):
        raise UmlpError(
            "no group can be held out: record two people or machines for a class, or leave out"
            " --group, and in a table --ignore that column"
        )
    if data.description.ahead and settings.validation != 0 and not len(first.held_out):
        about = data.description
        raise UmlpError(
            f"too few windows ({len(data):,}) to learn a forecast and test it on later rows: each"
            f" takes {about.window + about.ahead} rows. Log for longer, or give a shorter --window"
        )
    if settings.listens:
        return [first, *islice(splits, wanted_blocks(data, first.held_out) - 1)]
    return [first, *islice(splits, select.affordable_blocks(first.training, settings) - 1)]


def _held_out_share(data: Dataset, settings: Settings) -> float:
    if settings.validation is not None:
        return settings.validation
    if data.y is None or has_named_groups(data):
        return _HELD_OUT  # for the threshold, or because the user asked
    return 0.0 if len(data) < _FEWEST_TO_SPLIT or _is_truth_table(data.x) else _HELD_OUT


def _is_truth_table(x: Array) -> bool:
    """Tell whether it has each combination of two-valued inputs once, so that no other can come."""
    if len(x) != 2 ** x.shape[1] or not ((x == x.min(axis=0)) | (x == x.max(axis=0))).all():
        return False
    return len(np.unique(x, axis=0)) == len(x)


def _like(data: Dataset, given: object) -> Dataset:
    """Return `(x, y)` as a dataset with the columns and classes of `data`."""
    about = data.description
    if not isinstance(given, tuple | list) or len(given) != 2:
        raise UmlpError("validate must be a dataset or (x, y), with None for an anomaly model's y")
    if about.ahead:
        return log_for(about, data.x.shape[1], given[0])
    x, y = samples(by_name(given[0], about), "validate's x", LONGEST_CLIP), given[1]
    if data.y is None or y is None:
        return Dataset(x, None, about)
    return Dataset(x, encode_targets(np.atleast_1d(y), about.task, about.labels)[0], about)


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
