"""Tunes the model on a board, and keeps the result only if it is no worse."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from umlp_host import Model, UmlpError, metrics, reference
from umlp_host.data import Dataset, split
from umlp_host.data.labels import listed
from umlp_host.evaluation import clipped_share
from umlp_host.quantization.precision import anomaly_threshold

from .link.network import Network

_HELD_OUT = 0.15
_HIGHER_IS_BETTER = ("accuracy", "balanced accuracy")

Quality = dict[str, float]


@dataclass(frozen=True)
class Settings:
    epochs: int = 3
    rate: float | None = None
    last: int | None = None
    batch: int = 1
    seed: int = 1


@dataclass(frozen=True)
class Outcome:
    before: Quality
    after: Quality

    @property
    def is_worse(self) -> bool:
        return any(
            self.after[name] < old if name in _HIGHER_IS_BETTER else self.after[name] > old
            for name, old in self.before.items()
        )


def learn(
    network: Network, dataset: Dataset, settings: Settings, tell: Callable[[str], object]
) -> Outcome:
    """Train on the board, and save there unless held-out quality falls. `tell` gets progress."""
    model = network.model
    if (settings.last or 0) > len(model.layers):
        raise UmlpError(f"--last is {settings.last}, and the model has {len(model.layers)} layers")
    for note in filter(None, (_clipped_inputs(model, dataset), _absent_classes(dataset))):
        tell(note)
    training, held_out = split(dataset, _HELD_OUT, settings.seed)
    tell(f"Learning from {len(training):,} samples, with {len(held_out):,} held out.")
    if not len(held_out):
        tell("Quality is measured on the training samples, which flatters it: record more.")
        held_out = training
    training = _with_reachable_targets(model, training, tell)

    before = _quality(model, held_out)
    network.start_training(settings.rate, settings.last, settings.batch, settings.seed)
    random = np.random.default_rng(settings.seed)
    for epoch in range(1, settings.epochs + 1):
        shuffled = training.take(random.permutation(len(training)))
        loss = network.learn(shuffled.x, shuffled.y)
        tell(f"Epoch {epoch} of {settings.epochs}: loss {loss:.4g}")
    outcome = Outcome(before, _quality(network, held_out))
    if outcome.is_worse:
        network.forget()
    elif model.description.task == "anomaly":
        # The old threshold was set for the old scores. A few held-out rows would set it too low.
        threshold = max(anomaly_threshold(network.score(rows.x)) for rows in (held_out, training))
        tell(f"The threshold moves from {model.threshold:.4g} to {threshold:.4g}.")
        network.save(threshold)
    else:
        network.save()
    return outcome


def _quality(model: Model | Network, dataset: Dataset) -> Quality:
    x, y = dataset.x, dataset.y
    if y is None or dataset.description.task == "anomaly":
        return {"mean score": float(model.score(x).mean())}
    if dataset.description.task == "regress":
        return {"rmse": metrics.rmse(y, model.predict(x))}
    classes = model.classify(x)
    return {
        "accuracy": metrics.accuracy(y, classes),
        "balanced accuracy": metrics.balanced_accuracy(y, classes),
    }


def _clipped_inputs(model: Model, dataset: Dataset) -> str | None:
    count = round(clipped_share(model, dataset.x) * len(dataset))
    if not count:
        return None
    return f"{count:,} of {len(dataset):,} samples have inputs clipped to the model's range."


def _absent_classes(dataset: Dataset) -> str | None:
    about = dataset.description
    if about.task != "classify" or dataset.y is None:
        return None
    present = set(dataset.y.tolist())
    absent = [name for index, name in enumerate(about.labels) if index not in present]
    return f"No sample is of {listed(absent)}, which the model may forget." if absent else None


def _with_reachable_targets(
    model: Model, dataset: Dataset, tell: Callable[[str], object]
) -> Dataset:
    """The board refuses a target that the model cannot output."""
    if model.description.task != "regress" or dataset.y is None:
        return dataset
    extremes = np.array([[-32700], [32700]], np.int64).repeat(model.outputs, axis=1)
    low, high = np.sort(reference.real_outputs(extremes, model.output_maps), axis=0)
    targets = dataset.y.clip(low, high)
    if count := np.count_nonzero(targets != dataset.y):
        tell(f"{count:,} targets are beyond what the model can output and are clipped.")
    return replace(dataset, y=targets)
