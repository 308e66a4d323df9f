"""From a data set to a trained network."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from threadpoolctl import threadpool_limits

from ..data import Dataset, from_arrays, split
from ..description import Task
from ..network import Dense, FloatModel, Floats
from ..quantization import Choice, choose
from ..quantization.checks import checked_bits
from . import defaults
from .columns import are_wild
from .descent import Descent, Epoch, Outcome
from .layout import initial_layers, output_layer
from .rounding import with_grid
from .samples import Encoding
from .scaling import InputScaling
from .settings import Settings


@dataclass
class Run:
    network: FloatModel
    settings: Settings
    history: list[Epoch]
    training: Dataset
    held_out: Dataset
    """Empty when there were too few samples to spare any."""

    @cached_property
    def judged_on(self) -> Dataset:
        """The held-out samples, or else the training ones, less any with wild values.

        A few of those would swamp an error, or lift an anomaly threshold out of reach.
        """
        data, network = self.held_out if len(self.held_out) else self.training, self.network
        if data.y is not None and not self.settings.standardizes(data.description.task):
            return data
        if data.y is None:
            wild = ((data.x < network.low) | (data.x > network.high)).any(axis=1)
        else:
            wild = self._have_wild_targets(data.y)
        return data.take(np.flatnonzero(~wild)) if wild.mean() <= 0.25 else data

    @property
    def notes(self) -> list[str]:
        """What training left out, for the user to see."""
        if not self.settings.standardizes(self.network.description.task):
            return []
        if self.training.y is None or self.held_out.y is None:
            return []
        y = np.concatenate([self.training.y, self.held_out.y])
        if not len(wild := y[self._have_wild_targets(y)]):
            return []
        example = ", ".join(f"{target:g}" for target in wild[0, :8])
        return [
            f"Left out {len(wild):,} of {len(y):,} samples as glitches: their targets, such as"
            f" {example}, lie far from the rest. If they are real, train on the target's logarithm."
        ]

    @property
    def curves(self) -> dict[str, list[float]]:
        """One value an epoch, as `plots.learning_curves` takes them."""
        curves = {"training loss": [epoch.training_loss for epoch in self.history]}
        if len(self.held_out):
            curves["validation loss"] = [epoch.validation_loss for epoch in self.history]
        return curves

    def quantized(self) -> Choice:
        rows, bits = self.training, self.settings.bits
        return choose(self.network, rows.x, rows.y, bits=bits, held_out=self.judged_on)

    def _have_wild_targets(self, y: Floats) -> NDArray[np.bool_]:
        return are_wild((y - self.network.outputs.mean) / self.network.outputs.std)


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
    run = fit(data, Settings(**settings))
    for note in run.notes:
        warnings.warn(note, stacklevel=2)
    return run.network


def fit(data: Dataset, settings: Settings) -> Run:
    """`train`, with the learning curves and the split."""
    training, held_out = split(data, defaults.held_out_share(data, settings), settings.seed)
    encoding = Encoding(training, output_layer(data, settings)[0], settings)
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
    return Run(network, settings, outcome.history, training, held_out)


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
