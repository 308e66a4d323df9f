"""The training loop: epochs of gradient descent, watched on held-out rows."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import UmlpError
from ..model import graph
from ..ops.shared.operation import FloatOperation, Floats, Gradient, Weighted
from .backprop import Backpropagation, Loss
from .optimizers import OPTIMIZERS, Optimizer, Schedule, share_of_rate
from .rounding import keep_in_range, rounded
from .samples import Samples

_VALUES_AT_ONCE = 1 << 20  # in a tensor, which should stay in the cache


@dataclass(frozen=True)
class Hyperparameters:
    """The settings of one descent, with nothing left to choose."""

    loss: Loss
    optimizer: Optimizer
    rate: float
    schedule: Schedule
    momentum: float
    weight_decay: float
    batch: int
    epochs: int
    patience: int | None
    """None runs every epoch and keeps the last."""
    bias: bool


class Epoch(NamedTuple):
    training_loss: float
    validation_loss: float
    """NaN when nothing is held out."""


@dataclass
class Outcome:
    layers: list[FloatOperation]
    plan: Hyperparameters
    history: list[Epoch]
    losses: Floats
    """Of each held-out sample."""
    epochs_kept: int
    """How many epochs these layers had."""


@dataclass
class Descent:
    training: Samples
    validation: Samples
    random: np.random.Generator
    progress: bool | Callable[[str], None]
    compared: int = 0
    """The tensor that an anomaly model reproduces."""

    @np.errstate(all="ignore")  # overflow shows in the loss, and is reported as divergence
    def run(self, layers: Sequence[FloatOperation], plan: Hyperparameters, title: str) -> Outcome:
        """Train copies of `layers`, and keep the last epoch that had not begun to overfit."""
        from tqdm import trange

        learner, stopping, history = _Learner(layers, plan, self.compared), _EarlyStopping(), []
        watched, held_out = self.training.some(2048), np.arange(len(self.validation))
        untrained = learner.losses(self.training, watched).mean()
        epochs = trange(
            plan.epochs, desc=title, unit="epoch", leave=False, disable=self.progress is not True
        )
        with epochs:
            for epoch in epochs:
                loss = learner.epoch(self.training, epoch, self.random)
                if not loss < 30 * (untrained + 0.1):
                    raise _diverged(plan)
                losses = learner.losses(self.validation, held_out)
                history.append(Epoch(loss, float(losses.mean()) if len(losses) else math.nan))
                epochs.set_postfix_str(f"loss {loss:.4g}", refresh=False)
                if callable(self.progress):
                    self.progress(f"{title}, epoch {epoch + 1} of {plan.epochs}, loss {loss:.4g}")
                heeded = losses if plan.patience else np.empty(0)
                worse = stopping.epochs_worse(heeded, learner.parameters)
                if plan.patience and worse >= plan.patience:
                    break
        learner.parameters[:] = stopping.kept
        if not learner.losses(self.training, watched).mean() < 1.5 * untrained + 0.01:
            raise _diverged(plan)
        losses = learner.losses(self.validation, held_out)
        return Outcome(learner.layers, plan, history, losses, epochs_kept=len(history) - worse)


def _clearly_worse(losses: Floats, others: Floats) -> bool:
    """By more than a standard error: among a few rows, the lowest loss is mostly luck."""
    excess = losses - others
    return bool(excess.mean() > excess.std() / math.sqrt(len(excess)))


def _diverged(plan: Hyperparameters) -> UmlpError:
    return UmlpError(
        "training diverged: the loss grew instead of falling."
        f" Try a rate of {plan.rate / 10:.2g} instead of {plan.rate:.2g}"
    )


class _EarlyStopping:
    """Keeps the latest parameters whose held-out loss is not clearly worse than the best."""

    kept: Floats

    def __init__(self) -> None:
        self._best: Floats | None = None
        self._worse = 0

    def epochs_worse(self, losses: Floats, parameters: Floats) -> int:
        """Take note of an epoch, and tell how many in a row have been clearly worse."""
        if len(losses) and (self._best is None or losses.mean() < self._best.mean()):
            self._best = losses
        if self._best is not None and _clearly_worse(losses, self._best):
            self._worse += 1
        else:
            self._worse, self.kept = 0, parameters.copy()
        return self._worse


class _Learner:
    """Layers as views of one vector, so that an update is a few calls at any depth."""

    def __init__(
        self, layers: Sequence[FloatOperation], plan: Hyperparameters, compared: int
    ) -> None:
        self._plan, self._backpropagation = plan, Backpropagation(layers, plan.loss, compared)
        weighted = {at: layer for at, layer in enumerate(layers) if isinstance(layer, Weighted)}
        trained = list(weighted.values())
        self.parameters = _flat(trained)
        ends = np.cumsum([a.weights.size for a in trained] + [a.bias.size for a in trained])
        parts = np.split(self.parameters, ends[:-1])
        for at, weights, bias in zip(weighted, parts, parts[len(trained) :], strict=False):
            shaped = weights.reshape(weighted[at].weights.shape)
            weighted[at] = replace(weighted[at], weights=shaped, bias=bias)
        self._layers = [weighted.get(at, layer) for at, layer in enumerate(layers)]
        self._fake_quantized = [
            layer for layer in weighted.values() if layer.weight_scales is not None
        ]
        self._weights = self.parameters[: ends[len(trained) - 1]]
        self._trained = self.parameters if plan.bias else self._weights
        self._optimizer = OPTIMIZERS[plan.optimizer](len(self._trained), plan.momentum)

    @property
    def layers(self) -> list[FloatOperation]:
        return [rounded(layer) for layer in self._layers] if self._fake_quantized else self._layers

    def epoch(self, samples: Samples, epoch: int, random: np.random.Generator) -> float:
        """Learn from every sample once, and return the mean loss."""
        plan, total, order = self._plan, 0.0, random.permutation(len(samples))
        steps = math.ceil(len(order) / plan.batch)
        batches = samples.batches(order, plan.batch, random)
        for step, (x, targets, sample_weights) in enumerate(batches, epoch * steps):
            loss, gradients = self._backpropagation.gradients(
                self.layers, x, targets, sample_weights
            )
            total += loss * len(x)
            rate = plan.rate * share_of_rate(plan.schedule, (step + 0.5) / (plan.epochs * steps))
            self._weights *= max(0.0, 1 - rate * plan.weight_decay)
            self._optimizer.step(self._trained, self._flat_gradient(gradients), rate)
            for layer in self._fake_quantized:
                keep_in_range(layer)
        return total / len(order)

    def _flat_gradient(self, gradients: list[Gradient]) -> Floats:
        parts = [gradient.weights.ravel() for gradient in gradients]
        if self._plan.bias:
            parts += [gradient.bias for gradient in gradients]
        return np.concatenate(parts, dtype=np.float32)

    def losses(self, samples: Samples, rows: NDArray[np.intp]) -> Floats:
        layers = self.layers
        at_once = int(np.clip(_VALUES_AT_ONCE // graph.widest(layers), 16, 256))
        losses = [
            self._backpropagation.losses(layers, x, targets) * sample_weights
            for x, targets, sample_weights in samples.batches(rows, at_once)
        ]
        return np.concatenate([np.empty(0), *losses])


def _flat(layers: Sequence[Weighted]) -> Floats:
    """All weights, then all biases."""
    parts = [layer.weights.ravel() for layer in layers] + [layer.bias for layer in layers]
    return np.concatenate(parts, dtype=np.float32)
