"""The few figures that sum up a trained model, and what they say of it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from umlp.records import SIGMOID, SOFTMAX

from ..data import Dataset
from ..data.dataset import Array
from ..errors import listed
from ..model import graph
from ..model.description import Task
from ..model.float_model import FloatModel, Floats
from ..model.integer_model import Model
from ..report import metrics
from ..report.evaluation import class_columns

_WORTHWHILE_GAIN = 0.05  # of balanced accuracy
_VALUES_AT_ONCE = 1 << 18
_MOST_RANKED = 2_000_000  # outputs; ranking makes several copies of them
_RARE = 0.25  # of the commonest class's samples


@dataclass(frozen=True)
class Answers:
    """What a float or an integer model made of some samples."""

    task: Task
    truth: Array | None
    outputs: Floats
    """Predictions or anomaly scores. An integer classifier has a column for each class."""
    classes: Array | None = None

    @classmethod
    def of(cls, model: FloatModel | Model, data: Dataset) -> "Answers":
        width = max(graph.widest(model.layers), len(data.description.labels))
        step = 1 + _VALUES_AT_ONCE // width  # a float model makes doubles of them all
        pieces = (data.take(slice(at, at + step)) for at in range(0, len(data), step))
        return cls.joined([cls._of_piece(model, piece) for piece in pieces])

    @classmethod
    def _of_piece(cls, model: FloatModel | Model, data: Dataset) -> "Answers":
        task = data.description.task
        if task == "anomaly":
            return cls(task, None, model.score(data.x))
        if task == "regress":
            return cls(task, data.y, model.predict(data.x))
        if isinstance(model, FloatModel):
            outputs = model.predict(data.x)
            return cls(task, data.y, outputs.astype(np.float32), model.classes_of(outputs))
        integers = model.forward(data.x)
        outputs = class_columns(model, model.predictions_of(integers))
        return cls(task, data.y, outputs, model.classes_of(integers))

    @classmethod
    def joined(cls, parts: Sequence["Answers"]) -> "Answers":
        truth = [part.truth for part in parts if part.truth is not None]
        classes = [part.classes for part in parts if part.classes is not None]
        return cls(
            parts[0].task,
            np.concatenate(truth) if truth else None,
            np.concatenate([part.outputs for part in parts]),
            np.concatenate(classes) if classes else None,
        )


def quality(answers: Answers) -> dict[str, float]:
    """Figures by name. The first is the one whose spread over blocks is worth showing."""
    truth, outputs, classes = answers.truth, answers.outputs, answers.classes
    if truth is None:
        return {"median score": float(np.median(outputs))}
    if classes is None:
        return {
            "RMSE": metrics.rmse(truth, outputs),
            "R2": metrics.r2(truth, outputs),
            "median error": float(np.median(np.abs(outputs - truth))),
        }
    return {
        "accuracy": metrics.accuracy(truth, classes),
        "balanced accuracy": metrics.balanced_accuracy(truth, classes),
    }


def merit(figures: dict[str, float]) -> float:
    """Higher is better. No rare class and no output in small units can be neglected to raise it."""
    if "median score" in figures:
        return -figures["median score"]
    return figures["R2" if "R2" in figures else "balanced accuracy"]


def is_guessing(answers: Answers) -> bool:
    """Whether the outputs follow the truth no more than luck would, in value and in rank.

    Ranks give credit for what R2 and accuracy miss: a fit to all but a few wild targets, and
    probabilities that point to a rare class without ever making it the likeliest.
    """
    if answers.truth is None:
        return False
    step = 1 + max(len(answers.truth) // 10_000, answers.outputs.size // _MOST_RANKED)
    truth, outputs = answers.truth[::step], answers.outputs[::step]
    if answers.task == "classify":
        truth = np.equal.outer(truth, np.arange(outputs.shape[1]))
    varies = (truth != truth[0]).any(axis=0)
    if not varies.any():
        return False
    truth, outputs = truth[:, varies].astype(float), outputs[:, varies].astype(float)
    luck = 2 / math.sqrt(len(truth))  # two standard errors of a correlation
    if answers.task == "classify":
        by_value = _correlation(truth, outputs)
    else:
        by_value = math.sqrt(max(metrics.r2(truth, outputs), 0))
    ranks = _ranks(truth)
    perfect = _correlation(ranks, truth.argsort(axis=0).argsort(axis=0).astype(float))
    # Among a few samples even a perfect model could be luck, so half of perfect is enough.
    by_rank = _correlation(ranks, _ranks(outputs))
    return by_value <= min(luck, 0.5) and by_rank <= min(luck, perfect / 2)


def balance_advice(model: Model, training: Dataset, answers: Answers) -> str:
    """What `--balance 1` would gain for a model trained with none; empty if little."""
    if answers.task != "classify" or training.y is None or answers.truth is None:
        return ""
    if model.layers[-1].quantization.activation not in (SOFTMAX, SIGMOID):
        return ""
    counts = np.bincount(training.y, minlength=len(model.description.labels))
    truth, probabilities = answers.truth, answers.outputs
    plain, balanced = probabilities.argmax(axis=1), (probabilities / counts.clip(1)).argmax(axis=1)
    before, after = (metrics.balanced_accuracy(truth, found) for found in (plain, balanced))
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
