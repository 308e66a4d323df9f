"""Trains one network, by one recipe, on one split of the data."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from ..data import Dataset
from ..data.splitting import Split
from ..data.windows import overlapped
from ..errors import UmlpError
from ..model.float_model import FloatModel, Floats, Scaling
from . import defaults, signals
from .descent import Descent, Epoch, Outcome
from .layout import chosen_bits, finished, initial_layers, output_layer
from .quality import Answers
from .rounding import needs_weight_scales, with_weight_scales
from .samples import Encoding, Samples
from .scaling import fit_outputs, unscaled
from .settings import Settings


@dataclass(frozen=True)
class Recipe:
    """Everything that was chosen, by the user or by trial."""

    settings: Settings
    overlap: bool = True
    """Whether to cut more windows between those of the data."""
    broad_targets: tuple[int, ...] = ()
    """The outputs that are scaled by all their values, and not by the usual ones."""
    stops_early: bool = True

    def changed(self, **settings: object) -> "Recipe":
        return replace(self, settings=replace(self.settings, **settings))  # type: ignore[arg-type]


@dataclass
class Fold:
    """A network, and how it did on the samples that it was not trained on."""

    network: FloatModel
    split: Split
    history: list[Epoch]
    stopped_at: int | None
    """The epoch that was kept, if later ones overfitted."""
    costs: Floats
    """A row for each held-out sample: its loss, and for a classifier whether it was missed."""


class _Prepared(NamedTuple):
    training: Dataset
    encoding: Encoding
    samples: Samples
    held_out: Samples


class Folds:
    """Trains recipes on the splits of one dataset, each at most once."""

    def __init__(self, data: Dataset, splits: Sequence[Split]) -> None:
        self.data, self.splits = data, splits
        self._trained: dict[tuple[Recipe, int], Fold] = {}
        self._latest: tuple[object, _Prepared] | None = None

    def __len__(self) -> int:
        return len(self.splits)

    def train(self, recipe: Recipe, block: int) -> Fold:
        if (recipe, block) not in self._trained:
            self._trained[recipe, block] = self._descend(recipe, block)
        return self._trained[recipe, block]

    def costs(self, recipe: Recipe, block: int) -> Floats | None:
        """None if training fails, unless it did so at a rate that the user should hear of."""
        try:
            return self.train(recipe, block).costs
        except UmlpError:
            if recipe.settings.rate:
                raise
            return None

    def _prepared(self, recipe: Recipe, block: int) -> _Prepared:
        """Recipes that differ only in their network share this, which is slow for wide samples."""
        settings = recipe.settings
        key = recipe.overlap, recipe.broad_targets, settings.extremes, settings.front, block
        if self._latest is None or self._latest[0] != key:
            training, held_out = self.splits[block]
            training = overlapped(training) if recipe.overlap else training
            outputs = _output_scaling(training, recipe)
            encoding = Encoding(training, self.data, outputs, settings)
            samples = signals.training_samples(training, encoding, settings)
            self._latest = key, _Prepared(training, encoding, samples, encoding.samples(held_out))
        return self._latest[1]

    def _descend(self, recipe: Recipe, block: int) -> Fold:
        training, encoding, samples, held_out = self._prepared(recipe, block)
        settings, about = recipe.settings, self.data.description
        random = np.random.default_rng(settings.seed)
        layers = initial_layers(training, samples, settings, random)
        widths = chosen_bits(layers, settings)
        plan = defaults.plan(signals.outline(training, settings), settings)
        plan = plan if recipe.stops_early else replace(plan, patience=None)
        compared = 0 if encoding.fixed else settings.compared(about.task)
        descent = Descent(samples, held_out, random, settings.progress, compared)
        title = f"block {block + 1} of {len(self)}" if len(held_out) else "all samples"
        # The matrices are small: more threads gain little, and on a busy machine lose a lot.
        with threadpool_limits(1, "blas"):
            outcome = descent.run(layers, plan, f"{title}, weight decay {plan.weight_decay:.2g}")
            stopped_at = outcome.epochs_kept if outcome.epochs_kept < plan.epochs else None
            if needs_weight_scales(widths):
                outcome = _adapted_to_4_bits(outcome, widths, descent)
        network = finished(outcome.layers, about, encoding, settings)
        split, costs = self.splits[block], [outcome.losses]
        if network.description.task == "classify" and len(held_out):
            is_missed = Answers.of(network, split.held_out).classes != split.held_out.y
            costs.append(np.where(is_missed, held_out.sample_weights, 0))
        return Fold(network, split, outcome.history, stopped_at, np.column_stack(costs))


def _output_scaling(training: Dataset, recipe: Recipe) -> Scaling:
    if training.y is None or not recipe.settings.standardizes(training.description.task):
        return unscaled(output_layer(training, recipe.settings)[0])
    scaling = fit_outputs(training.y)
    for at in recipe.broad_targets:
        scaling.std[at] = max(scaling.std[at], training.y[:, at].std(dtype=np.float64))
    return scaling


def _adapted_to_4_bits(trained: Outcome, widths: Sequence[int], descent: Descent) -> Outcome:
    layers = with_weight_scales(trained.layers, widths)
    adapted = descent.run(layers, defaults.rounding_plan(trained.plan), "4-bit weights")
    return replace(adapted, history=trained.history + adapted.history)
