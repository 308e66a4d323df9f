"""The few figures that sum up a trained model, and what they say of it."""

import math

import numpy as np

from umlp.model.records import SIGMOID, SOFTMAX

from .. import metrics
from ..data import Dataset
from ..data.labels import listed
from ..evaluation import class_columns
from ..model import Model
from ..network import FloatModel, Floats

_WORTHWHILE_GAIN = 0.05  # of balanced accuracy
_RARE = 0.25  # of the commonest class's samples


def quality(model: FloatModel | Model, data: Dataset) -> dict[str, float]:
    """Figures by name, the same for a float model and an integer one."""
    if data.y is None:
        return {"median score": float(np.median(model.score(data.x)))}
    if data.description.task == "regress":
        predicted = model.predict(data.x)
        return {
            "RMSE": metrics.rmse(data.y, predicted),
            "R2": metrics.r2(data.y, predicted),
            "median error": float(np.median(np.abs(predicted - data.y))),
        }
    classes = model.classify(data.x)
    return {
        "accuracy": metrics.accuracy(data.y, classes),
        "balanced accuracy": metrics.balanced_accuracy(data.y, classes),
    }


def merit(figures: dict[str, float]) -> float:
    """Higher is better. No rare class and no output in small units can be neglected to raise it."""
    if "median score" in figures:
        return -figures["median score"]
    return figures["R2" if "R2" in figures else "balanced accuracy"]


def is_guessing(model: Model, data: Dataset) -> bool:
    """Whether the outputs follow the truth no more than luck would, in value and in rank.

    Ranks give credit for what R2 and accuracy miss: a fit to all but a few wild targets, and
    probabilities that point to a rare class without ever making it the likeliest.
    """
    if data.y is None:
        return False
    data = data.take(slice(None, None, 1 + len(data) // 10_000))
    assert data.y is not None
    truth, outputs = data.y, model.predict(data.x)
    if data.description.task == "classify":
        outputs = class_columns(model, outputs)
        truth = np.equal.outer(truth, np.arange(outputs.shape[1]))
    varies = (truth != truth[0]).any(axis=0)
    if not varies.any():
        return False
    truth, outputs = truth[:, varies].astype(float), outputs[:, varies].astype(float)
    luck = 2 / math.sqrt(len(data))  # two standard errors of a correlation
    if data.description.task == "classify":
        by_value = _correlation(truth, outputs)
    else:
        by_value = math.sqrt(max(metrics.r2(truth, outputs), 0))
    ranks = _ranks(truth)
    perfect = _correlation(ranks, truth.argsort(axis=0).argsort(axis=0).astype(float))
    # Among a few samples even a perfect model could be luck, so half of perfect is enough.
    by_rank = _correlation(ranks, _ranks(outputs))
    return by_value <= min(luck, 0.5) and by_rank <= min(luck, perfect / 2)


def balance_advice(model: Model, training: Dataset, judged: Dataset) -> str:
    """What `--balance 1` would gain for a model trained with none; empty if little."""
    if model.description.task != "classify" or training.y is None or judged.y is None:
        return ""
    if model.layers[-1].coding.activation not in (SOFTMAX, SIGMOID):
        return ""
    counts = np.bincount(training.y, minlength=len(model.description.labels))
    probabilities = class_columns(model, model.predict(judged.x))
    plain, balanced = probabilities.argmax(axis=1), (probabilities / counts.clip(1)).argmax(axis=1)
    before, after = (metrics.balanced_accuracy(judged.y, found) for found in (plain, balanced))
    is_rare = (counts > 0) & (counts < _RARE * counts.max())
    if not is_rare.any() or after - before < _WORTHWHILE_GAIN:
        return ""
    rare = listed([model.description.labels[at] for at in np.flatnonzero(is_rare)])
    return (
        f"Rare classes ({rare}) would be found more often with --balance 1: balanced accuracy about"
        f" {after:.0%}, not {before:.0%}. The price is more false alarms, and probabilities that"
        " overstate them."
    )


def _correlation(a: Floats, b: Floats) -> float:
    """The mean over columns; 0 for a column that does not vary."""
    a, b = a - a.mean(axis=0), b - b.mean(axis=0)
    sizes = np.linalg.norm(a, axis=0) * np.linalg.norm(b, axis=0)
    return float(((a * b).sum(axis=0) / np.where(sizes > 0, sizes, 1)).mean())


def _ranks(values: Floats) -> Floats:
    """Within each column. Equal values share their mean rank."""
    pairs = zip(np.sort(values, axis=0).T, values.T, strict=True)
    ranks = [(o.searchsorted(c, "left") + o.searchsorted(c, "right")) / 2 for o, c in pairs]
    return np.transpose(ranks)
