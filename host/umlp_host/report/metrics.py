"""How good predictions are. Every function takes the truth first."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Figures = NDArray[np.float64]


def accuracy(truth: ArrayLike, predicted: ArrayLike) -> float:
    return float(np.equal(truth, predicted).mean())


def balanced_accuracy(truth: ArrayLike, predicted: ArrayLike) -> float:
    """The mean recall of the classes present. Ignoring a rare class does not pay."""
    samples = np.bincount(truth)
    right = np.bincount(truth, weights=np.equal(truth, predicted))
    return float((right[samples > 0] / samples[samples > 0]).mean())


def majority_share(truth: ArrayLike) -> float:
    """The accuracy of always answering with the commonest class."""
    samples = np.bincount(truth)
    return float(samples.max() / samples.sum())


def confusion(truth: ArrayLike, predicted: ArrayLike, classes: int) -> NDArray[np.intp]:
    """Counts, with a row for each true class and a column for each predicted one."""
    cells = np.asarray(truth, np.intp) * classes + np.asarray(predicted)
    return np.bincount(cells, minlength=classes**2).reshape(classes, classes)


def per_class(counts: NDArray[np.intp]) -> tuple[Figures, Figures, Figures]:
    """Precision, recall and F1 from a confusion matrix; 0 where there is nothing to count."""
    right, predicted, true = counts.diagonal(), counts.sum(axis=0), counts.sum(axis=1)
    return right / predicted.clip(1), right / true.clip(1), 2 * right / (predicted + true).clip(1)


def rmse(truth: ArrayLike, predicted: ArrayLike) -> float:
    """Root mean squared error, over all outputs together."""
    return float(np.sqrt(np.square(_errors(truth, predicted)).mean()))


def mae(truth: ArrayLike, predicted: ArrayLike) -> float:
    """Mean absolute error, over all outputs together."""
    return float(np.abs(_errors(truth, predicted)).mean())


def r2(truth: ArrayLike, predicted: ArrayLike) -> float:
    """The share of variance explained, averaged over outputs: 0 for always answering the mean."""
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
