"""Tunes the model on a board, and keeps the result only if it is no worse."""

from collections.abc import Callable
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

import numpy as np
from numpy.typing import NDArray

from umlp.learn import trainable_depth
from umlp_host import Model, UmlpError
from umlp_host.data import Dataset, split
from umlp_host.errors import listed
from umlp_host.model.class_statistics import Statistics
from umlp_host.model.graph import has_state
from umlp_host.ops.shared import reference
from umlp_host.quantization.statistics import with_statistics
from umlp_host.quantization.widths import anomaly_threshold
from umlp_host.report import metrics
from umlp_host.report.metrics import interval_text

from .head import Head, part_to_tune
from .network import Network

_HELD_OUT = 0.15
_HIGHER_IS_BETTER = ("accuracy", "balanced accuracy")
# A class is scarce if it has fewer training samples than this, and under this part of its share.
_ENOUGH_SAMPLES = 40
_LEAST_PART = 0.25
_LEAST_TAUGHT = 5  # a scarce class with fewer samples is only rehearsed
_MOST_FORGOTTEN = 1 / 3  # of any rehearsed class's recall
_LEAST_LEARNED = 0.5  # a new class's recall on its own samples
_ORDINARY_SHARE = 0.9  # of the errors; the rest may come from bad targets
_LARGEST_OUTPUT = 32700  # a little under the most, as the board rounds a target

Quality = dict[str, float]
Rows = NDArray[np.intp]
Shares = NDArray[np.float64]
Tell = Callable[[str], object]
Tuned = Network | Head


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
class Recall:
    """How well a class was known before and after, and how common the model takes it to be."""

    before: float
    after: float
    share: float


@dataclass(frozen=True)
class Outcome:
    before: Quality
    after: Quality
    taught: dict[str, Recall] = field(default_factory=dict)
    """The plentiful classes, on their training samples. The held-out ones are too few to weigh."""
    rehearsed: dict[str, Recall] = field(default_factory=dict)
    """The scarce classes, measured on samples that are imagined from their statistics."""
    unlearned: tuple[str, ...] = ()
    """The new classes that the tuned model mostly misses."""
    interval: str = ""
    """The range in which the tuned model's accuracy or RMSE probably lies."""

    @property
    def forgets(self) -> bool:
        """Whether a rehearsed class lost much, or they lost more than the taught ones gained."""
        if not self.rehearsed:
            return False
        if any(c.after < (1 - _MOST_FORGOTTEN) * c.before for c in self.rehearsed.values()):
            return True
        classes = [*self.taught.values(), *self.rehearsed.values()]
        gains = [each.after - each.before for each in classes]
        return min(fmean(gains), fmean(gains, [each.share for each in classes])) < 0

    @property
    def is_worse(self) -> bool:
        return self.forgets or any(
            self.after[name] < old if name in _HIGHER_IS_BETTER else self.after[name] > old
            for name, old in self.before.items()
        )

    @property
    def is_kept(self) -> bool:
        return not (self.is_worse or self.unlearned)


def learn(network: Network, dataset: Dataset, options: LearnOptions, tell: Tell) -> Outcome:
    """Train on the board, and save there unless held-out quality falls. `tell` gets progress."""
    model = network.model
    if not (depth := trainable_depth(model.layers)):
        raise UmlpError("only dense layers learn on a board, and this model does not end in one")
    if (options.last or 0) > depth:
        raise UmlpError(f"--last is {options.last}, and the model has {depth} layers to tune")
    _report_unreachable(model, dataset, tell)
    if has_state(model.layers):
        training, held_out = _split_steps(model, dataset)
    else:
        training, held_out = split(dataset, _HELD_OUT, options.seed)
    training = training.take(_is_reachable(model, training))
    if not len(training):
        raise UmlpError("no sample is left to learn from: check the units, or train again")
    tell(f"Learning from {len(training):,} samples, with {len(held_out):,} held out.")
    is_classifier = model.description.task == "classify"
    tune = _tune_classifier if is_classifier else _tune_without_classes
    with part_to_tune(network) as tuned:
        outcome = tune(tuned, training, held_out, options, tell)
        if not outcome.is_kept:
            tuned.forget()
        elif model.description.task == "anomaly":
            threshold = _new_threshold(network, training, held_out if len(held_out) else training)
            alarms = metrics.false_alarm_text(dataset, [dataset], network.score(dataset.x))
            tell(f"The threshold moves from {model.threshold:.4g} to {threshold:.4g}, as {alarms}.")
            tuned.save(threshold)
        else:
            tuned.save()
    return outcome


def _split_steps(model: Model, dataset: Dataset) -> tuple[Dataset, Dataset]:
    """Hold out the last of a model's consecutive steps, unless either side would lack a class."""
    if not _is_reachable(model, dataset).all():
        raise UmlpError("a model with state cannot skip those samples: mend their targets")
    cut = len(dataset) - int(_HELD_OUT * len(dataset))
    is_classifier = model.description.task == "classify"
    if is_classifier and set(_classes(dataset)[:cut]) != set(_classes(dataset)[cut:]):
        cut = len(dataset)
    return dataset.take(slice(cut)), dataset.take(slice(cut, None))


def _tune_without_classes(
    network: Tuned, training: Dataset, held_out: Dataset, options: LearnOptions, tell: Tell
) -> Outcome:
    model, measured = network.model, _measured(held_out, training, tell)
    batch = min(options.batch, len(training))
    network.start_training(options.rate, options.last, batch, options.seed)
    _teach(network, training, lambda *_: np.arange(len(training)), batch, options, tell)
    if model.description.task == "anomaly":
        before, after = (float(each.score(measured.x).mean()) for each in (model, network))
        return Outcome({"mean score": before}, {"mean score": after})
    truth, first, last = (
        np.asarray(measured.y),
        model.predict(measured.x),
        network.predict(measured.x),
    )
    qualities = _errors(truth, first, first), _errors(truth, last, first)
    return Outcome(*qualities, interval=interval_text(measured, last))


def _tune_classifier(
    network: Tuned, training: Dataset, held_out: Dataset, options: LearnOptions, tell: Tell
) -> Outcome:
    """Keep each class as common as the model takes it to be, whatever its share of the data.

    Scarce classes are rehearsed. If there is none, samples are drawn in the model's own shares.
    """
    model, labels = network.model, training.description.labels
    shares = _class_shares(model, training)
    scarce = _scarce_classes(model, training, shares, options)
    # A stray sample or two cannot show how well a class is known.
    in_order = has_state(model.layers)  # then none can be left out, and classes come in long runs
    strays = [] if in_order else scarce
    unseen, seen = (rows.take(~np.isin(_classes(rows), strays)) for rows in (held_out, training))
    measured = _measured(unseen, seen, tell)
    if scarce:
        tell(
            f"Few samples or none are of {listed([labels[index] for index in scarce])}: "
            "the board rehearses those, and tunes only the last layer."
        )
    # Rehearsal also teaches a new class sooner than ordinary steps do.
    is_uneven = bool(scarce or options.add or in_order)
    rehearses = bool(model.statistics) and is_uneven and not options.allow_forgetting
    last = 1 if scarce else options.last
    batch = 1 if rehearses else min(options.batch, len(training))
    network.start_training(options.rate, last, batch, options.seed, rehearses)
    imagined_before = network.recall().tolist() if scarce else []
    for name in options.add:
        network.add_class(name)

    def rows_for(epoch: int, random: np.random.Generator) -> Rows:
        if not (scarce or options.allow_forgetting):
            return _drawn(training, shares, random)
        # A scarce class's samples would outweigh its statistics if they were strays, or repeated.
        classes = _classes(training)
        is_due = (epoch == 1) & (np.bincount(classes)[classes] >= _LEAST_TAUGHT)
        return np.flatnonzero(is_due | ~np.isin(classes, scarce))

    _teach(network, training, rows_for, batch, options, tell)
    imagined_after = network.recall().tolist() if scarce else []

    truth = _classes(measured)
    before, after = model.classify(measured.x), network.classify(measured.x)
    taught = _recalls(network, seen, shares) if scarce or options.add else {}
    rehearsed = {
        labels[k]: Recall(imagined_before[k], imagined_after[k], shares[k]) for k in scarce
    }
    unlearned = tuple(name for name in options.add if taught[name].after < _LEAST_LEARNED)
    qualities = _accuracies(truth, before), _accuracies(truth, after)
    return Outcome(*qualities, taught, rehearsed, unlearned, interval_text(measured, after))


def _measured(held_out: Dataset, training: Dataset, tell: Tell) -> Dataset:
    """The samples on which the old model and the tuned one are compared."""
    if len(held_out):
        return held_out
    tell("Quality is measured on the training samples, which flatters it: record more.")
    return training


def _teach(
    network: Tuned,
    training: Dataset,
    rows_for: Callable[[int, np.random.Generator], Rows],
    batch: int,
    options: LearnOptions,
    tell: Tell,
) -> None:
    """Show the board the rows that `rows_for` chooses for each epoch, shuffled.

    A model with state gets them all, in their order.
    """
    random = np.random.default_rng(options.seed)
    for epoch in range(1, options.epochs + 1):
        rows = np.arange(len(training))
        if not has_state(network.model.layers):
            rows = random.permutation(rows_for(epoch, random))
        # Only whole batches, so that the model that is measured is the one that is saved.
        taught = training.take(rows[len(rows) % batch :])
        loss = network.learn(taught.x, _targets(taught))
        tell(f"Epoch {epoch} of {options.epochs}: loss {loss:.4g}")


def _drawn(training: Dataset, shares: Shares, random: np.random.Generator) -> Rows:
    """An epoch's rows. A class that has too few for its share repeats them."""
    sizes = np.ceil(len(training) * shares).astype(int)
    members = (np.flatnonzero(training.y == index) for index in range(len(shares)))
    drawn = zip(map(random.permutation, members), sizes, strict=True)
    return np.concatenate([np.resize(rows, size) for rows, size in drawn])


def _class_shares(model: Model, training: Dataset) -> Shares:
    """How common the model takes each class to be. A new class counts as one of the commonest.

    Where it has no statistics, its answers on samples of every old class show that.
    """
    weights = np.ones(len(training.description.labels))
    if not model.statistics:
        old = training.take(_classes(training) < max(model.outputs, 2))
        model = with_statistics(model, old.x, old.y)
    if model.statistics:
        rarities = Statistics.unpack(model.statistics, model.layers[-1].sizes.inputs).rarities
        weights[: len(rarities)] = 0.5 ** (rarities - 1).clip(min=0)
    return np.asarray(weights / weights.sum())


def _scarce_classes(
    model: Model, training: Dataset, shares: Shares, options: LearnOptions
) -> list[int]:
    """The old classes that have too few samples to stand up to the others."""
    labels = training.description.labels
    counts = np.bincount(_classes(training), minlength=len(labels))
    if untaught := [name for name in options.add if not counts[labels.index(name)]]:
        raise UmlpError(f"no sample is of {listed(untaught)}, so it cannot be added")
    if options.allow_forgetting:
        return []
    due = shares * (counts / shares).max()
    is_scarce = counts < np.minimum(_ENOUGH_SAMPLES, _LEAST_PART * due)
    scarce = [index for index in range(len(labels) - len(options.add)) if is_scarce[index]]
    if scarce and not model.statistics:
        raise UmlpError(
            f"few samples or none are of {listed([labels[index] for index in scarce])}, which the "
            "model would forget unnoticed, as it has no statistics to rehearse from: add samples "
            "of every class, or give --allow-forgetting"
        )
    return scarce


def _recalls(network: Tuned, rows: Dataset, shares: Shares) -> dict[str, Recall]:
    """Each class's recall on those rows, by the board's file and by what it has learned since."""
    classes = _classes(rows)
    before, after = (each.classify(rows.x) == classes for each in (network.model, network))
    recalls = {}
    for index in np.unique(classes):
        own, label = classes == index, rows.description.labels[index]
        recalls[label] = Recall(before[own].mean(), after[own].mean(), shares[index])
    return recalls


def _classes(dataset: Dataset) -> NDArray[np.intp]:
    return np.asarray(dataset.y, np.intp)


def _accuracies(truth: NDArray[np.intp], answers: NDArray[np.intp]) -> Quality:
    return {
        "accuracy": metrics.accuracy(truth, answers),
        "balanced accuracy": metrics.balanced_accuracy(truth, answers),
    }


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


def _errors(truth: NDArray[Any], predicted: NDArray[Any], at_first: NDArray[Any]) -> Quality:
    """A regression's quality. `at_first` has the predictions from before the tuning."""
    # A few wild targets would decide a plain RMSE, and reward a model that leans towards them. So
    # the largest errors that the model had at the start count only by how they have changed.
    first_errors = np.abs(at_first - truth.astype(float))
    excess = (first_errors - np.quantile(first_errors, _ORDINARY_SHARE, axis=0)).clip(min=0)
    errors = (np.abs(predicted - truth.astype(float)) - excess).clip(min=0)
    return {
        "mae": metrics.mae(truth, predicted),
        "rmse, outliers capped": float(np.sqrt(np.mean(errors**2))),
    }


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


def _report_unreachable(model: Model, dataset: Dataset, tell: Tell) -> None:
    numbers = np.flatnonzero(~_is_reachable(model, dataset)) + 1
    if len(numbers):
        tell(
            f"In {len(numbers):,} of {len(dataset):,} samples the targets are beyond what the "
            f"model can output, so it cannot learn from samples {listed(list(map(str, numbers)))}."
        )
