"""Gives a classifier the statistics with which a board rehearses its classes, and its threshold."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from umlp.records import SIGMOID, SOFTMAX

from ..model.class_statistics import Statistics, as_bytes
from ..model.graph import has_state
from ..model.integer_model import Model
from ..ops.dense import IntegerLayer
from ..ops.shared.byte_operation import AS_IT_IS
from ..ops.shared.operation import Requantization
from ..ops.shared.reference import Integers
from .maps import BYTE_MAP

_FALSE_ALARMS = 0.05
_ENOUGH_SAMPLES = 2000  # of all classes together,
_ENOUGH_OF_A_CLASS = 50  # and of each
_NEARLY_ONE = 0.1  # how far from 1 scores may add up, if a squared error trained them as labels
_BALANCES = (1, 0.75, 0.5, 0.25, 0)  # how far training may have evened the classes out


def with_statistics(model: Model, x: NDArray[Any], y: ArrayLike | None = None) -> Model:
    """Add statistics from raw rows and their classes, or else the model's own answers.

    The model comes back as it is unless it is a classifier, and every class has a sample.
    """
    last, count = model.layers[-1], max(model.outputs, 2)
    if model.description.task != "classify" or not isinstance(last, IntegerLayer):
        return model
    classes = model.classify(x) if y is None else np.asarray(y).ravel()
    if len(classes) != len(x) or not np.array_equal(np.unique(classes), np.arange(count)):
        return model
    classes = classes.astype(np.intp)
    chosen = _some_of_each(classes, count)
    # With state, a row's results depend on all those before it.
    rows, kept = (x, chosen) if has_state(model.layers) else (x[chosen], slice(None))
    answers, values = (each[kept] for each in model.answers_and_hidden(rows))
    requantization = model.requantizations[model.hidden]
    if not requantization.multiplier:  # no layer reads its bytes, so they are yet to be chosen
        are_bytes = not model.hidden and model.input_maps == BYTE_MAP
        requantization = AS_IT_IS if are_bytes else _spanning(values)
    samples = as_bytes(values, requantization)
    shares = _expected_shares(
        _probabilities(model, rows)[kept], classes[chosen], np.bincount(classes)
    )
    statistics = Statistics.of(samples, classes[chosen]).with_shares(shares)
    last = replace(last, shape=last.shape._replace(**requantization._asdict()))
    threshold = unknown_threshold(statistics.scores(samples, answers))
    layers = [*model.layers[:-1], last]
    return replace(model, layers=layers, statistics=statistics.pack(), threshold=threshold)


def unknown_threshold(scores: NDArray[Any]) -> float:
    """Return a score that about one known sample in 20 exceeds, and that none equals."""
    return float(np.float32(1.0001 * np.quantile(scores, 1 - _FALSE_ALARMS, method="higher")))


def _expected_shares(
    probabilities: NDArray[np.float64], classes: NDArray[np.intp], counts: NDArray[np.intp]
) -> NDArray[np.float64]:
    """Return how common the model takes each class to be: as in `counts`, or evened out.

    On a mix with the shares that it learned, a model's mean probabilities are those shares.
    """
    means = np.array([probabilities[classes == each].mean(axis=0) for each in range(len(counts))])
    mixes = np.array([counts ** (1.0 - balance) for balance in _BALANCES])
    misfits = np.abs(mixes @ means / mixes - 1).sum(axis=1)
    best = mixes[misfits.argmin()]
    return np.asarray(best / best.sum())


def _probabilities(model: Model, x: NDArray[Any]) -> NDArray[np.float64]:
    """Return a column of probabilities for each class. Plain scores are taken for logits."""
    outputs = model.predict(x).astype(np.float64)
    if model.layers[-1].quantization.activation in (SIGMOID, SOFTMAX):
        return np.column_stack([1 - outputs, outputs]) if model.outputs == 1 else outputs
    if model.outputs > 1 and np.abs(outputs.sum(axis=1) - 1).mean() < _NEARLY_ONE:
        return outputs
    scores = np.column_stack([np.zeros_like(outputs), outputs]) if model.outputs == 1 else outputs
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(powers / powers.sum(axis=1, keepdims=True))


def _some_of_each(classes: NDArray[np.intp], count: int) -> NDArray[np.intp]:
    """Return the indices of enough samples, spread evenly through each class."""
    most = max(_ENOUGH_SAMPLES // count, _ENOUGH_OF_A_CLASS)
    groups = np.split(np.argsort(classes, kind="stable"), np.cumsum(np.bincount(classes))[:-1])
    return np.concatenate([group[:: -(-len(group) // most)] for group in groups])


def _spanning(values: Integers) -> Requantization:
    low, high = int(values.min()), int(values.max())
    multiplier = min((255 << 15) // max(high - low, 1), 32767)
    return Requantization(multiplier, -low * multiplier)
