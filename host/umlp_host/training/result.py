"""What training gives: a `Run` of float networks, and a `Trial` of its integer model."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from statistics import median_high
from typing import Any

import numpy as np

from umlp.records import SIGMOID, SOFTMAX

from ..batches import batches
from ..data import Dataset, spread
from ..data.dataset import Array
from ..data.holdout import Split
from ..data.shapes import readings_in
from ..errors import listed
from ..model import graph
from ..model.description import Task
from ..model.float_model import FloatModel, Floats
from ..model.integer_model import Model
from ..quantization import Choice, choose, quantize
from ..quantization.statistics import unknown_threshold, with_statistics
from ..quantization.widths import anomaly_threshold
from ..report import metrics
from ..report.evaluation import class_columns
from .augment import calibration_samples
from .forecast import ForecastPreprocessor, forecasts_numbers
from .loop import Fold, train_fold
from .preprocess import Preprocessor
from .settings import Settings
from .threshold import Hearing
from .words import ScenePreprocessor, lacks_background

_ENOUGH_SCORES = 1000
_WORTHWHILE_GAIN = 0.05  # of balanced accuracy
_MOST_RANKED = 2_000_000  # outputs; ranking makes several copies of them
_RARE = 0.25  # of the commonest class's samples


@dataclass(frozen=True, eq=False)
class Run:
    """One choice of settings, cross-validated: each split's network is trained when it is needed.

    The runs that `using` gives share what has been trained, so nothing is trained twice.
    """

    data: Dataset
    splits: Sequence[Split]
    settings: Settings
    features: str = ""
    """Which features were taken and why, as a phrase for the user; empty if there is no signal."""
    final: Fold | None = None
    """The network that `on_all_rows` trained."""
    _trained: dict[tuple[Settings, int], Fold] = field(default_factory=dict, repr=False)
    _prepared: list[tuple[object, Preprocessor]] = field(default_factory=list, repr=False)

    def using(self, settings: Settings | None = None, **changes: Any) -> "Run":
        """Return a run on the same splits, with other settings or with changes to these."""
        return replace(self, settings=replace(settings or self.settings, **changes))

    def fold(self, block: int) -> Fold:
        """Return the network that is trained with that block held out."""
        settings, split = self.settings, self.splits[block]
        if (settings, block) not in self._trained:
            # Networks of other sizes can share the preprocessing, which is slow for wide samples.
            scaling = settings.long_tailed, settings.extremes, settings.sees_level
            key = settings.overlap, scaling, settings.front, settings.transforms, block
            if not self._prepared or self._prepared[0][0] != key:
                is_forecast = forecasts_numbers(self.data.description)
                prepare = ForecastPreprocessor if is_forecast else Preprocessor
                prepare = ScenePreprocessor if settings.listens else prepare
                self._prepared[:] = [(key, prepare(split, self.data, settings))]
            is_whole = not len(split.held_out)
            title = "all samples" if is_whole else f"block {block + 1} of {len(self.splits)}"
            self._trained[settings, block] = train_fold(self._prepared[0][1], settings, title)
        return self._trained[settings, block]

    @property
    def folds(self) -> list[Fold]:
        """A network for each held-out block; none if nothing could be held out."""
        return [self.fold(at) for at, split in enumerate(self.splits) if len(split.held_out)]

    @property
    def network(self) -> FloatModel:
        return (self.final or self.fold(0)).network

    @property
    def training(self) -> Dataset:
        return self.data if self.final else self.splits[0].training

    @property
    def held_out(self) -> Dataset:
        """The samples that `network` was not trained on; there may be none."""
        return (self.final.split if self.final else self.splits[0]).held_out

    @property
    def judged_on(self) -> Dataset:
        """The held-out samples, or else the training ones."""
        return self.held_out if len(self.held_out) else self.training

    @property
    def curves(self) -> dict[str, list[float]]:
        """The losses of each epoch with the first block held out, for `plots.learning_curves`."""
        return self.fold(0).curves

    @property
    def answers(self) -> "Answers":
        """The float networks' answers on every held-out block, or else on the training samples."""
        answers = [Answers.of(fold.network, fold.split.held_out) for fold in self.folds]
        return Answers.joined(answers or [Answers.of(self.network, self.training)])

    def on_all_rows(self) -> "Run":
        """Train again with nothing of `data` held out. The `folds` still tell the quality."""
        data, settings = self.data, self.settings
        if len(self.training) == len(data):
            return self
        if self.fold(0).stopped_at:
            # With nothing to stop on, it trains for as long as the blocks found useful.
            stops = [fold.stopped_at or len(fold.curves["training loss"]) for fold in self.folds]
            settings = replace(settings, epochs=median_high(stops))
        return replace(self, final=Run(data, [Split(data, data.take(slice(0)))], settings).fold(0))

    @cached_property
    def calibration(self) -> Dataset:
        return calibration_samples(self.data, self.settings)

    def quantized(self) -> Choice:
        data, bits = self.calibration, self.settings.bits
        if data.y is not None:
            return choose(self.network, data.x, data.y, bits=bits)
        choice = choose(self.network, data.x, bits=bits, held_out=self._normal(self.judged_on))
        if not len(self.held_out) and (folds := self.folds):
            # The median, or the one oddest sample of a small set would decide.
            choice.model.threshold = median_high(self._threshold(choice.model, f) for f in folds)
        return choice

    def _threshold(self, model: Model, fold: Fold) -> float:
        """Return the anomaly threshold that one block asks for.

        `model` was trained on the block, and may score it too low. The fold's network was not.
        """
        x = self._normal(fold.split.held_out).x
        return max(anomaly_threshold(scorer.score(x)) for scorer in (fold.network, model))

    def _normal(self, samples: Dataset) -> Dataset:
        """Return the samples that may set an anomaly threshold."""
        if self.settings.extremes != "saturate":
            return samples
        # The user has called the far readings glitches.
        far = spread.far_out(samples.x, readings_in(samples.description), spread.ODD)
        usual = np.flatnonzero(~far.any(axis=1))
        return samples.take(usual) if len(usual) else samples


@dataclass
class Trial:
    """A run's integer model, with its figures on held-out samples."""

    run: Run
    choice: Choice

    @classmethod
    def of(cls, run: Run) -> "Trial":
        trial = cls(run, run.quantized())
        if trial.choice.model.statistics:
            trial._allow_for_new_samples()
        if usual := run.data.description.format.spotting:
            threshold = trial.hearing.best_threshold(
                usual.threshold, lacks_background(run.data), is_held_out=bool(run.folds)
            )
            spotting = replace(usual, threshold=threshold)
            for model in (trial.choice.model, run.network):
                model.description = model.description.with_format(spotting=spotting)
        return trial

    @cached_property
    def size(self) -> int:
        return len(self.choice.model.to_bytes())

    @cached_property
    def figures(self) -> dict[str, float]:
        """The integer models' figures, on every held-out sample."""
        return Answers.joined(self.answers).figures()

    @cached_property
    def answers(self) -> list["Answers"]:
        """The answers on each held-out block, of the network trained without it, as integers.

        With nothing held out, they are the model's answers on its training samples.
        """
        answers = [Answers.of(model, fold.split.held_out) for fold, model in self._fold_models]
        return answers or [Answers.of(self.choice.model, self.run.training)]

    @cached_property
    def hearing(self) -> Hearing:
        """What the `answers`' models make of the same clips in a stream."""
        tests = [(model, fold.split.held_out) for fold, model in self._fold_models]
        return Hearing(tests or [(self.choice.model, self.run.training)])

    @cached_property
    def _fold_models(self) -> list[tuple[Fold, Model]]:
        def quantized(fold: Fold) -> Model:
            if fold.network is self.run.network:
                return self.choice.model
            return quantize(fold.network, self.run.calibration.x, bits=self.choice.bits)

        return [(fold, quantized(fold)) for fold in self.run.folds]

    def _allow_for_new_samples(self) -> None:
        """Raise a classifier's threshold for unknowns, as it scores its own samples too low."""
        model, thresholds = self.choice.model, []
        for fold, fold_model in self._fold_models:
            training, held_out = fold.split
            described = with_statistics(replace(fold_model, statistics=b""), training.x, training.y)
            if described.statistics:
                scores = described.score(held_out.x[:: 1 + len(held_out) // _ENOUGH_SCORES])
                thresholds.append(unknown_threshold(scores))
        if thresholds:
            # The median, or one block that is unlike the others would decide.
            model.threshold = max(model.threshold, median_high(thresholds))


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
        about = data.description

        def of_part(x: Array) -> "Answers":
            if about.task != "classify":
                return cls(about.task, None, model.score(x) if data.y is None else model.predict(x))
            if isinstance(model, FloatModel):
                outputs = model.predict(x)
                return cls(about.task, None, outputs.astype(np.float32), model.classes_of(outputs))
            integers = model.forward(x)
            outputs = class_columns(model, model.predictions_of(integers))
            return cls(about.task, None, outputs, model.classes_of(integers))

        width = max(graph.widest(model.layers), len(about.labels))
        return replace(cls.joined([*map(of_part, batches(data.x, width, 1 << 18))]), truth=data.y)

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

    def figures(self) -> dict[str, float]:
        """Return figures by name. The first is the one to show where there is room for one."""
        truth, outputs, classes = self.truth, self.outputs, self.classes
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

    def are_guesses(self) -> bool:
        """Tell whether the outputs follow the truth no more than luck would, in value and in rank.

        Ranks give credit for what R2 and accuracy miss: a fit to all but a few wild targets, and
        probabilities that point to a rare class without ever making it the likeliest.
        """
        if self.truth is None:
            return False
        step = 1 + max(len(self.truth) // 10_000, self.outputs.size // _MOST_RANKED)
        truth, outputs = self.truth[::step], self.outputs[::step]
        if self.task == "classify":
            truth = np.equal.outer(truth, np.arange(outputs.shape[1]))
        varies = (truth != truth[0]).any(axis=0)
        if not varies.any():
            return False
        truth, outputs = truth[:, varies].astype(float), outputs[:, varies].astype(float)
        luck = 2 / math.sqrt(len(truth))  # two standard errors of a correlation
        if self.task == "classify":
            by_value = _correlation(truth, outputs)
        else:
            by_value = math.sqrt(max(metrics.r2(truth, outputs), 0))
        ranks = _ranks(truth)
        perfect = _correlation(ranks, truth.argsort(axis=0).argsort(axis=0).astype(float))
        # Among a few samples even a perfect model could be luck, so half of perfect is enough.
        by_rank = _correlation(ranks, _ranks(outputs))
        return by_value <= min(luck, 0.5) and by_rank <= min(luck, perfect / 2)


def balance_advice(model: Model, training: Dataset, answers: Answers) -> str:
    """Say what `--balance 1` would gain for a model trained with none; nothing if it is little."""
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
    """Return the mean correlation of the columns. One that does not vary counts as 0."""
    a, b = a - a.mean(axis=0), b - b.mean(axis=0)
    sizes = np.linalg.norm(a, axis=0) * np.linalg.norm(b, axis=0)
    return float(((a * b).sum(axis=0) / np.where(sizes > 0, sizes, 1)).mean())


def _ranks(values: Floats) -> Floats:
    """Rank the values within each column. Equal ones share their mean rank."""
    pairs = zip(np.sort(values, axis=0).T, values.T, strict=True)
    ranks = [(o.searchsorted(c, "left") + o.searchsorted(c, "right")) / 2 for o, c in pairs]
    return np.transpose(ranks)
