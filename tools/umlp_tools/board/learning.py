"""Tunes the model on a board, and keeps the result only if it is no worse."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import takewhile
from statistics import fmean
from typing import Any

import numpy as np
from numpy.typing import NDArray

from umlp_host import Model, UmlpError
from umlp_host.data import Dataset, split
from umlp_host.errors import listed
from umlp_host.ops.shared import reference
from umlp_host.quantization.widths import anomaly_threshold
from umlp_host.report import metrics

from .network import Network

_HELD_OUT = 0.15
_HIGHER_IS_BETTER = ("accuracy", "balanced accuracy")
_MOST_FORGOTTEN = 0.1  # of the recall of the classes that the data lacks, on average
_ORDINARY_SHARE = 0.9  # of the errors; the rest may come from bad targets
_LARGEST_OUTPUT = 32700  # a little under the most, as the board rounds a target
_SAMPLES_PER_ALARM = 200  # as anomaly_threshold sets it

Quality = dict[str, float]


@dataclass(frozen=True)
class LearnOptions:
    epochs: int = 3
    rate: float | None = None
    last: int | None = None
    batch: int = 1
    seed: int = 1
    allow_forgetting: bool = False
    add: tuple[str, ...] = ()
    """New classes. The dataset's labels are the model's, and then these."""


@dataclass(frozen=True)
class Change:
    before: float
    after: float


@dataclass(frozen=True)
class Outcome:
    before: Quality
    after: Quality
    rehearsed: dict[str, Change] = field(default_factory=dict)
    """For each class that the data lacks, its recall on samples imagined from its statistics."""
    taught_classes: int = 0

    @property
    def recall(self) -> Change:
        """The mean of `rehearsed`."""
        changes = self.rehearsed.values()
        return Change(fmean(c.before for c in changes), fmean(c.after for c in changes))

    @property
    def forgets(self) -> bool:
        """Whether the rehearsed classes lost much, or more in all than the taught ones gained."""
        if not self.rehearsed:
            return False
        lost = self.recall.before - self.recall.after
        gained = self.after["balanced accuracy"] - self.before["balanced accuracy"]
        return lost > _MOST_FORGOTTEN or lost * len(self.rehearsed) > gained * self.taught_classes

    @property
    def is_worse(self) -> bool:
        return self.forgets or any(
            self.after[name] < old if name in _HIGHER_IS_BETTER else self.after[name] > old
            for name, old in self.before.items()
        )


def learn(
    network: Network, dataset: Dataset, settings: LearnOptions, tell: Callable[[str], object]
) -> Outcome:
    """Train on the board, and save there unless held-out quality falls. `tell` gets progress."""
    model = network.model
    depth = len(list(takewhile(lambda layer: layer.kind == "dense", reversed(model.layers))))
    if (settings.last or 0) > depth:
        raise UmlpError(f"--last is {settings.last}, and the model has {depth} layers to tune")
    absent = _classes_to_rehearse(model, dataset, settings)
    _report_unreachable(model, dataset, tell)
    training, held_out = split(dataset, _HELD_OUT, settings.seed)
    training = training.take(_is_reachable(model, training))
    if not len(training):
        raise UmlpError("no sample is left to learn from: check the units, or train again")
    tell(f"Learning from {len(training):,} samples, with {len(held_out):,} held out.")
    if not len(held_out):
        tell("Quality is measured on the training samples, which flatters it: record more.")
        held_out = training

    before = _quality(model, model, held_out)
    # With samples of every class there is nothing to rehearse, unless a new one has few.
    rehearses = (
        bool(model.statistics and (absent or settings.add)) and not settings.allow_forgetting
    )
    if absent:
        tell(
            f"No sample is of {listed(list(absent))}: "
            "the board rehearses those, and tunes only the last layer."
        )
    last = 1 if absent else settings.last
    network.start_training(settings.rate, last, settings.batch, settings.seed, rehearses)
    recalled = network.recall() if absent else np.empty(0)
    for name in settings.add:
        network.add_class(name)
    random = np.random.default_rng(settings.seed)
    for epoch in range(1, settings.epochs + 1):
        shuffled = training.take(random.permutation(len(training)))
        loss = network.learn(shuffled.x, _targets(shuffled))
        tell(f"Epoch {epoch} of {settings.epochs}: loss {loss:.4g}")
    still = network.recall() if absent else recalled
    rehearsed = {name: Change(float(recalled[at]), float(still[at])) for name, at in absent.items()}
    taught_classes = len(dataset.description.labels) - len(absent)
    outcome = Outcome(before, _quality(network, model, held_out), rehearsed, taught_classes)
    if outcome.is_worse:
        network.forget()
    elif model.description.task == "anomaly":
        threshold = _new_threshold(network, training, held_out)
        tell(
            f"The threshold moves from {model.threshold:.4g} to {threshold:.4g}, which about 1 "
            f"normal sample in {min(_SAMPLES_PER_ALARM, len(dataset) + 1)} passes."
        )
        network.save(threshold)
    else:
        network.save()
    return outcome


def _new_threshold(network: Network, training: Dataset, held_out: Dataset) -> float:
    """From all the samples, since among the few held-out ones a single glitch would set it.

    A model scores what it trained on too low, so those scores are raised to the others' level.
    """
    seen, unseen = network.score(training.x), network.score(held_out.x)
    if 0 < np.median(seen) < np.median(unseen):
        seen = seen * (np.median(unseen) / np.median(seen))
    return anomaly_threshold(np.concatenate([seen, unseen]))


def _targets(dataset: Dataset) -> NDArray[Any] | None:
    """Classes go by their labels, since a label such as "1" need not be class 1."""
    about = dataset.description
    return np.array(about.labels)[dataset.y] if about.task == "classify" else dataset.y


def _quality(runner: Model | Network, start: Model, dataset: Dataset) -> Quality:
    x, y = dataset.x, dataset.y
    if y is None or dataset.description.task == "anomaly":
        return {"mean score": float(runner.score(x).mean())}
    if dataset.description.task == "classify":
        classes = runner.classify(x)
        return {
            "accuracy": metrics.accuracy(y, classes),
            "balanced accuracy": metrics.balanced_accuracy(y, classes),
        }
    # A few wild targets would decide a plain RMSE, and reward a model that leans towards them. So
    # the largest errors that the model had at the start count only by how they have changed.
    predicted, first_errors = runner.predict(x), np.abs(start.predict(x) - y.astype(float))
    excess = (first_errors - np.quantile(first_errors, _ORDINARY_SHARE, axis=0)).clip(min=0)
    errors = (np.abs(predicted - y.astype(float)) - excess).clip(min=0)
    return {
        "mae": metrics.mae(y, predicted),
        "rmse, outliers capped": float(np.sqrt(np.mean(errors**2))),
    }


def _classes_to_rehearse(model: Model, dataset: Dataset, settings: LearnOptions) -> dict[str, int]:
    """The name and index of each class that the data lacks."""
    about = dataset.description
    if about.task != "classify" or dataset.y is None:
        return {}
    present = set(dataset.y.tolist())
    absent = {name: index for index, name in enumerate(about.labels) if index not in present}
    if untaught := [name for name in settings.add if name in absent]:
        raise UmlpError(f"no sample is of {listed(untaught)}, so it cannot be added")
    if absent and not (model.statistics or settings.allow_forgetting):
        raise UmlpError(
            f"no sample is of {listed(list(absent))}, which the model would forget unnoticed, as "
            "it has no statistics to rehearse from: add samples of every class, or give "
            "--allow-forgetting"
        )
    return {} if settings.allow_forgetting else absent


def _output_range(model: Model) -> NDArray[np.float32]:
    extremes = np.array([[-_LARGEST_OUTPUT], [_LARGEST_OUTPUT]], np.int64)
    outputs = reference.real_outputs(extremes.repeat(model.outputs, axis=1), model.output_maps)
    return np.sort(outputs, axis=0)


def _is_reachable(model: Model, dataset: Dataset) -> NDArray[np.bool_]:
    """For each sample, whether the model can output its targets. The board refuses any other."""
    if model.description.task != "regress" or dataset.y is None:
        return np.ones(len(dataset), bool)
    low, high = _output_range(model)
    return np.asarray(((low <= dataset.y) & (dataset.y <= high)).all(axis=1))


def _report_unreachable(model: Model, dataset: Dataset, tell: Callable[[str], object]) -> None:
    numbers = np.flatnonzero(~_is_reachable(model, dataset)) + 1
    if len(numbers):
        tell(
            f"In {len(numbers):,} of {len(dataset):,} samples the targets are beyond what the "
            f"model can output, so it cannot learn from samples {listed(list(map(str, numbers)))}."
        )
