"""Measures how good predictions are, and how unsure such a figure is.

Every measure takes the truth first. An interval holds the true figure about 19 times in 20.
Neighbouring samples of a log tend to be right or wrong together, so they count as fewer.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..data.dataset import Array, Dataset
from ..data.holdout import drifts, in_time_order, levels

Figures = NDArray[np.float64]
Interval = tuple[float, float]

_SAMPLES_AN_ALARM = 200  # which `anomaly_threshold` aims at
_FEW_STRETCHES, _FEW_SAMPLES = 30, 4
_SEEMING_STRETCHES = 6  # which `_stretches` finds even in a random walk
_MOST_INPUTS, _MOST_SAMPLES = 64, 10_000  # to look at for drift
_LUCK = 3  # a model holds a little beyond its data, so only one new stretch in so many alarms
_Z = 1.96  # standard errors on either side
_UNRELATED = 0.05  # the autocorrelation at which samples count as independent


def accuracy(truth: ArrayLike, predicted: ArrayLike) -> float:
    return float(np.equal(truth, predicted).mean())


def balanced_accuracy(truth: ArrayLike, predicted: ArrayLike) -> float:
    """Return the mean recall of the classes present. Ignoring a rare class does not pay."""
    samples = np.bincount(truth)
    right = np.bincount(truth, weights=np.equal(truth, predicted))
    return float((right[samples > 0] / samples[samples > 0]).mean())


def majority_share(truth: ArrayLike) -> float:
    """Return the accuracy of always answering with the commonest class."""
    samples = np.bincount(truth)
    return float(samples.max() / samples.sum())


def confusion(truth: ArrayLike, predicted: ArrayLike, classes: int) -> NDArray[np.intp]:
    """Return counts, with a row for each true class and a column for each predicted one."""
    cells = np.asarray(truth, np.intp) * classes + np.asarray(predicted)
    return np.bincount(cells, minlength=classes**2).reshape(classes, classes)


def per_class(counts: NDArray[np.intp]) -> tuple[Figures, Figures, Figures]:
    """Return precision, recall and F1 from a confusion matrix; 0 with nothing to count."""
    right, predicted, true = counts.diagonal(), counts.sum(axis=0), counts.sum(axis=1)
    return right / predicted.clip(1), right / true.clip(1), 2 * right / (predicted + true).clip(1)


def rmse(truth: ArrayLike, predicted: ArrayLike) -> float:
    """Return the root mean squared error, over all outputs together."""
    return float(np.sqrt(np.square(_errors(truth, predicted)).mean()))


def mae(truth: ArrayLike, predicted: ArrayLike) -> float:
    """Return the mean absolute error, over all outputs together."""
    return float(np.abs(_errors(truth, predicted)).mean())


def r2(truth: ArrayLike, predicted: ArrayLike) -> float:
    """Return the share of variance explained, averaged over outputs: 0 for answering the mean."""
    error = np.square(_errors(truth, predicted)).mean(axis=0)
    variance = _rows(truth).var(axis=0)
    unexplained = np.divide(error, variance, out=np.sign(error), where=variance > 0)
    return float(1 - unexplained.mean())


def _errors(truth: ArrayLike, predicted: ArrayLike) -> Figures:
    errors: Figures = _rows(predicted) - _rows(truth)
    return errors


def _rows(values: ArrayLike) -> NDArray[Any]:
    rows = np.asarray(values, np.float64)
    return rows.reshape(len(rows), -1)


def interval(data: Dataset, answers: ArrayLike, whole: Dataset | None = None) -> Interval:
    """Return the range of the accuracy of those classes, or of the RMSE of those predictions.

    If `data` is `joined` blocks, `whole` is what they were held out of.
    """
    order = slice(None) if data.times is None else in_time_order(data)
    truth, answers = np.asarray(data.y)[order], np.asarray(answers)[order]
    if truth.ndim == 1:
        is_right = truth == answers
        # A class that is simply harder does not tie its samples together.
        recalls = np.bincount(truth, is_right) / np.bincount(truth).clip(1)
        samples = independent(data, is_right - recalls[truth])
        return share_interval(is_right.mean(), min(samples, _chances(whole or data)))
    squares = np.square(answers.astype(float) - truth).mean(axis=1)
    if not (mean := squares.mean()):
        return 0.0, 0.0
    # Few samples understate their spread, so it is taken as at least that of normal errors.
    spread = max(squares.std() / mean, math.sqrt(2 / truth.shape[1]))
    factor = math.exp(_Z * spread / math.sqrt(independent(data, squares)) / 2)
    return math.sqrt(mean) / factor, math.sqrt(mean) * factor


def interval_text(data: Dataset, answers: ArrayLike, whole: Dataset | None = None) -> str:
    """Return a phrase such as "accuracy from 72.2% to 100.0%", or "RMSE from 0.31 to 0.35"."""
    low, high = interval(data, answers, whole)
    if data.description.task == "classify":
        return f"accuracy from {low:.1%} to {high:.1%}"
    return f"RMSE from {low:.3g} to {high:.3g}"


def rate_interval(data: Dataset, is_flagged: Array) -> Interval:
    """Return the range of the share of samples that are flagged, as anomalies are."""
    return share_interval(is_flagged.mean(), independent(data, is_flagged[in_time_order(data)]))


def false_alarm_text(data: Dataset, blocks: Sequence[Dataset], scores: Array) -> str:
    """Return a phrase on how often normal samples will pass a threshold that the blocks have set.

    The blocks were held out of `data`, and got those `scores`. A threshold can promise no better
    than 1 in as many as it had independent samples.
    """
    samples, remark = _apart(blocks[0], len(blocks[0])), ""
    if drifts(data):
        each = _stretches(data)
        slow = each[each <= max(each.min(), _FEW_STRETCHES)]
        stretches = max(float(np.median(slow)) - _SEEMING_STRETCHES, 1)
        # The scores do not show what lies beyond the few places that slow inputs have visited.
        samples = min(samples, independent(joined(blocks), scores), _LUCK * stretches)
        if stretches < _FEW_STRETCHES:
            most = share_interval(0, stretches)[1]
            remark = f". The data drifts, so false alarms could reach {most:.0%}: record for longer"
    return f"about 1 normal sample in {min(_SAMPLES_AN_ALARM, round(samples) + 1)} has{remark}"


def joined(blocks: Sequence[Dataset]) -> Dataset:
    """Return what `interval` needs of held-out blocks, whose answers lie one after another."""
    if len(blocks) == 1:
        return blocks[0]
    y, starts = (
        None
        if getattr(blocks[0], name) is None
        else np.concatenate([*map(attrgetter(name), blocks)])
        for name in ("y", "starts")
    )
    return replace(blocks[0], y=y, starts=starts, times=None)


def share_interval(share: float, samples: float) -> Interval:
    """Return Wilson's interval for a share of that many independent samples."""
    extra = _Z**2 / samples
    margin = math.sqrt(extra * share * (1 - share) + extra**2 / 4)
    middle = share + extra / 2
    return max((middle - margin) / (1 + extra), 0), min((middle + margin) / (1 + extra), 1)


def count_interval(count: int) -> Interval:
    """Return the range of the mean of a Poisson count, by Byar's approximation."""

    def limit(n: int, z: float) -> float:
        return n * (1 - 1 / (9 * n) + z / (3 * math.sqrt(n))) ** 3 if n else 0.0

    return limit(count, -_Z), limit(count + 1, _Z)


def independent(data: Dataset, values: Array) -> float:
    """Return how many independent samples the data is worth, by a value for each in time order."""
    return _apart(data, len(values) / correlation_time(values))


def _chances(data: Dataset) -> float:
    """Return how many chances the data gives to show that the inputs match the classes by luck.

    No error shows such luck while the class and the slower inputs all stay as they are.
    """
    spells = 1 + np.count_nonzero(np.diff(np.asarray(data.y)[in_time_order(data)]))
    if spells > len(data) / _FEW_SAMPLES:
        return len(data)
    return float(max(spells, np.quantile(_stretches(data), 0.25)))


def _stretches(data: Dataset) -> Figures:
    """Return how many independent values each input takes, apart from what the classes explain.

    An input that changes within a few samples counts as taking one for every sample.
    """
    some = in_time_order(data)[:: 1 + max(len(data) // _MOST_SAMPLES, data.x.size >> 22)]
    inputs = levels(data, some)
    inputs = inputs[:, :: 1 + inputs.shape[1] // _MOST_INPUTS].T
    if data.y is not None and data.y.ndim == 1:
        classes = data.y[some]
        counts = np.bincount(classes)[classes]
        inputs = np.array([each - np.bincount(classes, each)[classes] / counts for each in inputs])
    times = np.array([*map(correlation_time, inputs)])
    return np.where(times > _FEW_SAMPLES, len(some) / times, len(data))


def _apart(data: Dataset, most: float) -> float:
    """Return `most`, or if fewer, how many windows the data's readings would fill side by side."""
    if data.starts is None:
        return most
    window = data.description.window
    return min(most, 1 + float(np.diff(np.sort(data.starts)).clip(max=window).sum()) / window)


def correlation_time(values: Array) -> float:
    """Return how many consecutive values are worth one independent value."""
    centred = values - values.mean(dtype=float)
    if not np.ptp(centred):
        return 1.0
    spectrum = np.fft.rfft(centred, 2 << len(centred).bit_length())
    covariances = np.fft.irfft(np.abs(spectrum) ** 2)[: len(centred)]
    correlations = covariances[1:] / covariances[0]
    return float(1 + 2 * correlations[: np.argmax(correlations < _UNRELATED)].sum())
