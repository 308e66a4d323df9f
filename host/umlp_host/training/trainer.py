"""From a data set to a trained network."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from threadpoolctl import threadpool_limits

from .. import spread
from ..data import Dataset, from_arrays, split
from ..description import Task
from ..network import Dense, FloatModel, Scaling
from ..quantization import Choice, choose
from ..quantization.checks import checked_bits
from . import defaults, extremes
from .descent import Descent, Epoch, Outcome
from .layout import initial_layers, output_layer
from .rounding import with_grid
from .samples import Encoding
from .scaling import InputScaling, fit_outputs, unscaled
from .settings import Settings

_LEAST_EXPLAINED = 0.2  # of the squared error; a constant answer can reach a tenth
_FAR_TARGET = 10  # deviations of the usual values


@dataclass
class Run:
    network: FloatModel
    settings: Settings
    history: list[Epoch]
    data: Dataset
    training: Dataset
    held_out: Dataset
    """Empty when there were too few samples to spare any."""

    @property
    def judged_on(self) -> Dataset:
        """The held-out samples, or else the training ones."""
        return self.held_out if len(self.held_out) else self.training

    @property
    def curves(self) -> dict[str, list[float]]:
        """One value an epoch, as `plots.learning_curves` takes them."""
        curves = {"training loss": [epoch.training_loss for epoch in self.history]}
        if len(self.held_out):
            curves["validation loss"] = [epoch.validation_loss for epoch in self.history]
        return curves

    def quantized(self) -> Choice:
        data, bits = self.data, self.settings.bits
        if data.y is not None:
            return choose(self.network, data.x, data.y, bits=bits)
        normal = self.judged_on  # these set the threshold
        if self.settings.extremes == "saturate":  # the user has called those readings glitches
            far = spread.far_out(normal.x, data.description.window, spread.USUAL)
            usual = np.flatnonzero(~far.any(axis=1))
            normal = normal.take(usual) if len(usual) else normal
        return choose(self.network, data.x, bits=bits, held_out=normal)


def train(
    x: ArrayLike | Dataset,
    y: ArrayLike | None = None,
    *,
    task: Task | None = None,
    labels: Sequence[str] | None = None,
    **settings: Any,
) -> FloatModel:
    """Train on rows in raw units. The other keywords are the fields of `Settings`."""
    data = x if isinstance(x, Dataset) else from_arrays(x, y, task, labels)
    return fit(data, Settings(**settings)).network


def fit(data: Dataset, settings: Settings) -> Run:
    """`train`, with the learning curves and the split."""
    run = _with_best_target_scale(data, settings)
    if settings.extremes or not settings.scale:
        return run
    if len(readings := extremes.extreme_readings(data)):
        trial = _with_best_target_scale(data, replace(settings, extremes="saturate"))
        kept, saturating = run.quantized().model, trial.quantized().model
        if extremes.is_spoiled(kept, saturating, run.judged_on, trial.network.outputs.std):
            raise extremes.refuse_readings(data, readings)
    return run


def _with_best_target_scale(data: Dataset, settings: Settings) -> Run:
    """Scale long-tailed targets by all their values if the far ones can be learned.

    Otherwise the usual values set the scale, and Huber's loss limits the pull of the rest.
    """
    share = defaults.held_out_share(data, settings)
    if data.y is None or not settings.standardizes(data.description.task):
        outputs = unscaled(output_layer(data, settings)[0])
        return _descend(data, split(data, share, settings.seed), outputs, settings)
    far = extremes.far_targets(data.y)
    if not settings.extremes and (codes := extremes.codes_among(data.y, far)).any():
        raise extremes.refuse_targets(data, np.argwhere(codes))
    # Only held-out ones can show whether far targets were learned or merely memorized.
    kinds = np.asarray(far.any(axis=1), np.intp) if data.groups is None else None
    parts = split(data, share, settings.seed, kinds=kinds)
    y = np.asarray(parts[0].y)
    usual, deviation = fit_outputs(y), y.std(axis=0, dtype=np.float64)

    def attempt(by_all: NDArray[np.bool_]) -> Run:
        std = np.where(by_all, np.maximum(deviation, usual.std), usual.std)
        return _descend(data, parts, Scaling(usual.mean, std), settings)

    is_long_tailed = np.asarray(far.any(axis=0))
    broad = attempt(is_long_tailed)
    if not is_long_tailed.any() or settings.loss == "squared_error":
        return broad
    gains = is_long_tailed & _foretells_far_targets(broad, usual)
    return broad if (gains == is_long_tailed).all() else attempt(gains)


def _foretells_far_targets(run: Run, usual: Scaling) -> NDArray[np.bool_]:
    """For each output, whether far targets were held out and the network foretells them."""
    truth = np.asarray(run.judged_on.y, np.float64)
    errors = run.network.predict(run.judged_on.x) - truth
    offsets = truth - usual.mean
    has_far = (np.abs(offsets) > _FAR_TARGET * usual.std).any(axis=0)
    explained = 1 - np.square(errors).sum(axis=0) / np.square(offsets).sum(axis=0).clip(1e-300)
    return np.asarray(has_far & (explained > _LEAST_EXPLAINED))


def _descend(
    data: Dataset, parts: tuple[Dataset, Dataset], outputs: Scaling, settings: Settings
) -> Run:
    training, held_out = parts
    encoding = Encoding(training, data, outputs, settings)
    samples, inputs = encoding.samples(training), encoding.inputs
    random = np.random.default_rng(settings.seed)
    layers = initial_layers(training, samples, settings, random)
    widths = () if settings.bits is None else checked_bits(settings.bits, len(layers))
    descent = Descent(samples, encoding.samples(held_out), random, settings.progress)
    # The matrices are small: more threads gain little, and on a busy machine lose a lot.
    with threadpool_limits(1, "blas"):
        outcome = descent.best_of(layers, defaults.plans(training, held_out, settings))
        if 4 in widths:
            outcome = _adapted_to_4_bits(outcome, widths, descent)
    layers = [_for_stored_scaling(outcome.layers[0], inputs), *outcome.layers[1:]]
    network = FloatModel(
        layers, data.description, inputs.stored, encoding.outputs, inputs.low, inputs.high
    )
    return Run(network, settings, outcome.history, data, training, held_out)


def _adapted_to_4_bits(trained: Outcome, widths: Sequence[int], descent: Descent) -> Outcome:
    layers = [
        with_grid(layer) if bits == 4 else layer
        for layer, bits in zip(trained.layers, widths, strict=True)
    ]
    adapted = descent.run(layers, defaults.rounding_plan(trained.plan), "4-bit weights")
    return replace(adapted, history=trained.history + adapted.history)


def _for_stored_scaling(layer: Dense, inputs: InputScaling) -> Dense:
    stored, centred = inputs.stored, inputs.centred
    factor = float(stored.std[0] / centred.std[0])  # the same in every column, so grids survive
    bias = layer.bias + layer.weights @ ((stored.mean - centred.mean) / centred.std)
    grid = None if layer.grid is None else layer.grid * factor
    return replace(layer, weights=layer.weights * factor, bias=bias.astype(np.float32), grid=grid)
