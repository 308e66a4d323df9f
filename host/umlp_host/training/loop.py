"""The training loop: one network, by gradient descent, watched on held-out samples."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from threadpoolctl import threadpool_limits

from ..data import Dataset
from ..data.dataset import Array
from ..data.holdout import Split
from ..errors import UmlpError
from ..model import graph
from ..model.float_model import FloatModel
from ..ops.shared.filters import Filters
from ..ops.shared.operation import NARROW, TINY, WIDTHS, FloatOperation, Floats, Weighted
from ..quantization.widths import checked_bits
from .architecture import convolution_work, initial_layers
from .backprop import Backpropagation
from .preprocess import Preprocessor, Samples
from .settings import Schedule, Settings

_FEWEST_STEPS, _MOST_STEPS = 2500, 20_000
_FEWEST_EPOCHS, _MOST_EPOCHS = 3, 1000
_SGD_RATE = 0.01
_LINEAR_HASTE = 4  # a linear model has one minimum, and reaches it in fewer and longer steps
_CONVOLVED_RATE = 0.006
_CONVOLVED_EPOCHS, _FEWEST_CONVOLVED_STEPS = 20, 1000
_STEPS_TO_MEMORIZE = 400  # a few photos that are not augmented
_MOST_CONVOLVED_WORK = 6e11  # about a minute
_WARM_UP = 0.05  # of the run
_CACHED_VALUES = 1 << 20  # in a tensor
# Keeps the averages of a dead unit from fading into denormals, which are very slow on some CPUs.
_FLOOR = 1e-15


@dataclass
class Fold:
    """One trained network, and how it did on the samples that it was not trained on."""

    network: FloatModel
    split: Split
    curves: dict[str, list[float]]
    """The training loss of each epoch, and the validation loss if any samples were held out."""
    stopped_at: int | None
    """The epoch that was kept, if later ones overfitted."""
    losses: Floats
    """The loss of each held-out sample, times its sample weight."""
    sample_weights: Floats


def train_fold(prepared: Preprocessor, settings: Settings, title: str) -> Fold:
    """Train a new network on the samples of one split. `title` names it in reports of progress."""
    data, held_out = prepared.data, prepared.held_out
    random = np.random.default_rng(settings.seed)
    layers = initial_layers(data, prepared.training, settings, random)
    are_tiny = _four_bit_layers(layers, settings)
    plan = hyperparameters(data, len(prepared.training), settings)
    # The matrices are small: more threads gain little, and on a busy machine lose a lot.
    with threadpool_limits(1, "blas"):
        learner = _Learner(layers, prepared, settings, plan, random)
        kept = learner.descend(f"{title}, weight decay {settings.weight_decay or 0:.2g}")
        curves = learner.curves
        if any(are_tiny):  # a shorter, gentler descent adapts the network to its rounded weights
            pairs = zip(learner.layers, are_tiny, strict=True)
            layers = [_with_weight_scales(layer) if is_tiny else layer for layer, is_tiny in pairs]
            gentler = plan._replace(rate=plan.rate / 4, epochs=math.ceil(plan.epochs / 2))
            learner = _Learner(layers, prepared, settings, gentler, random)
            learner.descend("4-bit weights")
            curves = {name: curve + learner.curves[name] for name, curve in curves.items()}
        losses = learner.losses(held_out)
    network = prepared.model(learner.layers)
    stopped_at = kept if kept < plan.epochs else None
    return Fold(network, prepared.split, curves, stopped_at, losses, held_out.sample_weights)


class Hyperparameters(NamedTuple):
    batch: int
    epochs: int
    rate: float
    patience: int


def hyperparameters(data: Dataset, rows: int, settings: Settings) -> Hyperparameters:
    """Choose those that the settings leave open, for that many rows of data like `data`."""
    is_adam = settings.optimizer == "adam"
    if settings.conv:  # larger batches are no quicker, as their tensors do not stay in the cache
        batch = min(settings.batch or (64 if rows > 20_000 else 32), rows)
        is_memorized = settings.few_photos and not (settings.transforms or settings.augment)
        fewest = _STEPS_TO_MEMORIZE if is_memorized else _FEWEST_CONVOLVED_STEPS
        wanted = max(_CONVOLVED_EPOCHS, fewest // math.ceil(rows / batch))
        affordable = round(_MOST_CONVOLVED_WORK / (rows * convolution_work(data, settings)))
        epochs, rate = max(min(wanted, affordable), _FEWEST_EPOCHS), _CONVOLVED_RATE
    else:
        batch = min(settings.batch or min(max(rows // 128, 32), 256), rows)
        steps_each, inputs = math.ceil(rows / batch), learned_inputs(data, settings)
        # Twenty epochs; more for few samples, unless they are very wide, and fewer for very many.
        steps = min(max(20 * steps_each, _FEWEST_STEPS * min(1, 1024 / inputs)), _MOST_STEPS)
        epochs = min(max(math.ceil(steps / steps_each), _FEWEST_EPOCHS), _MOST_EPOCHS)
        # Adam's first steps move all weights at once, and a short run has no time to warm up.
        steps = (settings.epochs or epochs) * steps_each
        rate = min(0.01, 0.14 / math.sqrt(inputs), steps / inputs / 8)
        if settings.hidden == () and is_adam and not (settings.epochs or settings.rate):
            epochs, rate = max(epochs // _LINEAR_HASTE, _FEWEST_EPOCHS), rate * _LINEAR_HASTE
    epochs, rate = settings.epochs or epochs, settings.rate or (rate if is_adam else _SGD_RATE)
    return Hyperparameters(batch, epochs, rate, settings.patience or max(10, epochs // 2))


def learned_inputs(data: Dataset, settings: Settings) -> int:
    """Count the values of a sample that the trained layers read: its features, or its readings."""
    fixed = settings.fixed_front
    return fixed[-1].sizes.outputs if fixed else int(data.x.shape[1])


def share_of_rate(schedule: Schedule, done: float) -> float:
    """Return what the rate is multiplied by when the share `done` of the run is over."""
    if schedule == "constant":
        return 1.0
    return min(done / _WARM_UP, 0.5 + 0.5 * math.cos(math.pi * done))


class _Learner:
    """Trains copies of layers. They are views of one vector, so an update is a few calls."""

    def __init__(
        self,
        layers: Sequence[FloatOperation],
        prepared: Preprocessor,
        settings: Settings,
        plan: Hyperparameters,
        random: Generator,
    ) -> None:
        self._training, self._held_out = prepared.training, prepared.held_out
        self._settings, self._plan, self._random = settings, plan, random
        self.curves: dict[str, list[float]] = {"training loss": []}
        task = prepared.data.description.task
        compared = 0 if settings.fixed_front else settings.compared(task)
        self._backpropagation = Backpropagation(layers, settings.loss_for(task), compared)
        self._layers = [replace(layer) for layer in layers]
        trained = [layer for layer in self._layers if isinstance(layer, Weighted)]
        arrays = [layer.weights for layer in trained] + [layer.bias for layer in trained]
        self._parameters = np.concatenate([each.ravel() for each in arrays], dtype=np.float32)
        ends = np.cumsum([each.size for each in arrays])
        parts = np.split(self._parameters, ends[:-1])
        for layer, weights, bias in zip(trained, parts, parts[len(trained) :], strict=False):
            layer.weights, layer.bias = weights.reshape(layer.weights.shape), bias
        self._four_bit = [layer for layer in trained if layer.weight_scales is not None]
        self._weights = self._parameters[: ends[len(trained) - 1]]
        self._trained = self._parameters if settings.bias else self._weights
        rule = Adam if settings.optimizer == "adam" else Sgd
        self._optimizer = rule(len(self._trained), settings.momentum)

    @property
    def layers(self) -> list[FloatOperation]:
        """The layers as a board will have them. Floats take the updates of 4-bit weights."""
        return [_rounded(layer) for layer in self._layers] if self._four_bit else self._layers

    @np.errstate(all="ignore")  # overflow shows in the loss, and is reported as divergence
    def descend(self, title: str) -> int:
        """Train, keep the last epoch that had not begun to overfit, and return its number."""
        from tqdm import tqdm

        plan, progress, watched = self._plan, self._settings.progress, self._training.some(2048)
        untrained = self.losses(self._training, watched).mean()
        best, kept_epoch, kept = None, 0, self._parameters
        epochs = range(1, plan.epochs + 1)
        with tqdm(epochs, title, unit="epoch", leave=False, disable=progress is not True) as bar:
            for epoch in bar:
                loss = self._epoch(epoch - 1)
                self._require(loss < 30 * (untrained + 0.1))
                self.curves["training loss"].append(loss)
                bar.set_postfix_str(f"loss {loss:.4g}", refresh=False)
                if callable(progress):
                    progress(f"{title}, epoch {epoch} of {plan.epochs}, loss {loss:.4g}")
                if len(losses := self.losses(self._held_out)):
                    self.curves.setdefault("validation loss", []).append(float(losses.mean()))
                    if self._settings.stops_early and (best is None or losses.mean() < best.mean()):
                        best = losses
                if best is None or not _is_clearly_worse(losses, best):
                    kept_epoch, kept = epoch, self._parameters.copy()
                elif epoch - kept_epoch >= plan.patience:
                    break
        self._parameters[:] = kept
        self._require(self.losses(self._training, watched).mean() < 1.5 * untrained + 0.01)
        return kept_epoch

    @np.errstate(all="ignore")
    def losses(self, samples: Samples, rows: Array | None = None) -> Floats:
        """Return the loss of each of those samples, or of all, times its sample weight."""
        layers, rows = self.layers, np.arange(len(samples)) if rows is None else rows
        size = int(np.clip(_CACHED_VALUES // graph.widest(layers), 16, 256))
        losses = [
            self._backpropagation.losses(layers, x, targets) * sample_weights
            for x, targets, sample_weights in samples.batches(rows, size)
        ]
        return np.concatenate([np.empty(0), *losses])

    def _epoch(self, epoch: int) -> float:
        """Learn from every training sample once, and return the mean loss."""
        plan, settings, total = self._plan, self._settings, 0.0
        order = self._random.permutation(len(self._training))
        steps = math.ceil(len(order) / plan.batch)
        batches = self._training.batches(order, plan.batch, self._random)
        for step, batch in enumerate(batches, epoch * steps):
            loss, gradients = self._backpropagation.gradients(self.layers, *batch)
            total += loss * len(batch[0])
            parts = [gradient.weights.ravel() for gradient in gradients]
            if settings.bias:
                parts += [gradient.bias for gradient in gradients]
            done = (step + 0.5) / (plan.epochs * steps)
            rate = plan.rate * share_of_rate(settings.schedule, done)
            self._weights *= max(0.0, 1 - rate * (settings.weight_decay or 0))
            self._optimizer.step(self._trained, np.concatenate(parts, dtype=np.float32), rate)
            for layer in self._four_bit:
                _keep_in_range(layer)
        return total / len(order)

    def _require(self, has_fallen: bool) -> None:
        if not has_fallen:
            raise UmlpError(
                "training diverged: the loss grew instead of falling."
                f" Try a rate of {self._plan.rate / 10:.2g} instead of {self._plan.rate:.2g}"
            )


def _is_clearly_worse(losses: Floats, best: Floats) -> bool:
    """Ask for a standard error's difference, since among a few rows the lowest is mostly luck."""
    excess = losses - best
    return bool(excess.mean() > excess.std() / math.sqrt(len(excess)))


class Sgd:
    def __init__(self, size: int, momentum: float) -> None:
        self._momentum = momentum
        self._velocity = np.zeros(size, np.float32)

    def step(self, parameters: Floats, gradient: Floats, rate: float) -> None:
        self._velocity *= self._momentum
        self._velocity += gradient + _FLOOR
        parameters -= rate * self._velocity


class Adam:
    _MEMORY = 0.999

    def __init__(self, size: int, momentum: float) -> None:
        self._momentum = momentum
        self._steps = 0
        # Decaying sums rather than averages: the factors go into two scalars in `step`.
        self._sum = np.zeros(size, np.float32)
        self._squares = np.zeros(size, np.float32)

    def step(self, parameters: Floats, gradient: Floats, rate: float) -> None:
        """Move `parameters` in place, and overwrite `gradient`."""
        self._steps += 1
        to_mean = (1 - self._momentum) / (1 - self._momentum**self._steps)
        to_rms = math.sqrt((1 - self._MEMORY) / (1 - self._MEMORY**self._steps))
        gradient += _FLOOR
        self._sum *= self._momentum
        self._sum += gradient
        self._squares *= self._MEMORY
        self._squares += np.square(gradient, out=gradient)
        step = np.sqrt(self._squares, out=gradient)
        step += 1e-8 / to_rms
        np.divide(self._sum, step, out=step)
        step *= rate * to_mean / to_rms
        parameters -= step


def _four_bit_layers(layers: Sequence[FloatOperation], settings: Settings) -> list[bool]:
    """Tell which layers need quantization-aware training, and refuse widths that cannot be."""
    if settings.bits is None:
        return []
    weighted = [at for at, layer in enumerate(layers) if isinstance(layer, Weighted)]
    asked = dict(zip(weighted, checked_bits(settings.bits, len(weighted)), strict=True))
    bits = {at: NARROW.bits if isinstance(layers[at], Filters) else asked[at] for at in weighted}
    if bits != asked and not settings.has_one_width:
        possible = ",".join(map(str, bits.values()))
        raise UmlpError(f"a convolution has 8 bits a weight: give --bits {possible}")
    return [at in bits and WIDTHS[bits[at]].needs_training for at in range(len(layers))]


def _with_weight_scales(layer: FloatOperation) -> Weighted:
    """Give each row the scale that rounds it with least error; a fine one clips its extremes."""
    assert isinstance(layer, Weighted)
    weights = layer.rows
    peaks = np.abs(weights).max(axis=1).clip(1e-12)
    candidates = np.linspace(0.3, 1, 15, dtype=weights.dtype)[:, None] * peaks / TINY.top
    errors = [np.square(_snapped(weights, scales) - weights).sum(axis=1) for scales in candidates]
    best = candidates[np.argmin(errors, axis=0), np.arange(len(weights))]
    return replace(layer, weight_scales=best)


def _rounded(layer: FloatOperation) -> FloatOperation:
    if not isinstance(layer, Weighted) or layer.weight_scales is None:
        return layer
    weights = _snapped(layer.rows, layer.weight_scales)
    return replace(layer, weights=weights.reshape(layer.weights.shape))


def _snapped(weights: Floats, scales: Floats) -> Floats:
    levels: Floats = np.rint(weights / scales[:, None])
    levels.clip(-TINY.top, TINY.top, out=levels)
    levels *= scales[:, None]
    return levels


def _keep_in_range(layer: Weighted) -> None:
    """Stop weights from drifting past the last level, from where they could not return."""
    limit, by_row = (TINY.top + 0.49) * np.asarray(layer.weight_scales), layer.weights.T
    np.minimum(by_row, limit, out=by_row)
    np.maximum(by_row, -limit, out=by_row)
