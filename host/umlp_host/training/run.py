"""What training gives: a network, and the evidence of how good it is."""

from dataclasses import dataclass, replace
from functools import cached_property
from statistics import median_high

import numpy as np

from ..data import Dataset
from ..data.splitting import Split
from ..model.float_model import FloatModel
from ..model.integer_model import Model
from ..quantization import Choice, choose
from ..quantization.widths import anomaly_threshold
from . import extremes, signals
from .descent import Epoch
from .recipe import Fold, Folds, Recipe
from .settings import Settings


@dataclass(frozen=True)
class Run:
    network: FloatModel
    training: Dataset
    held_out: Dataset
    """Samples that `network` was not trained on; there may be none."""
    recipe: Recipe
    blocks: Folds
    features: str = ""
    """Which were taken and why, as a phrase for the user; empty if the data is no signal."""

    @classmethod
    def of(cls, recipe: Recipe, blocks: Folds) -> "Run":
        """With the first block held out."""
        first = blocks.train(recipe, 0)
        return cls(first.network, *first.split, recipe, blocks)

    @property
    def data(self) -> Dataset:
        return self.blocks.data

    @property
    def settings(self) -> Settings:
        """With the sizes and the weight decay that won."""
        return self.recipe.settings

    @property
    def folds(self) -> list[Fold]:
        """The same recipe, trained with each block held out in turn. Empty if none could be."""
        blocks = range(len(self.blocks)) if len(self.blocks.splits[0].held_out) else ()
        return [self.blocks.train(self.recipe, block) for block in blocks]

    @property
    def judged_on(self) -> Dataset:
        """The held-out samples, or else the training ones."""
        return self.held_out if len(self.held_out) else self.training

    @property
    def history(self) -> list[Epoch]:
        """Of the training with the first block held out."""
        return self.blocks.train(self.recipe, 0).history

    @property
    def curves(self) -> dict[str, list[float]]:
        """One value an epoch, as `plots.learning_curves` takes them."""
        curves = {"training loss": [epoch.training_loss for epoch in self.history]}
        if len(self.blocks.splits[0].held_out):
            curves["validation loss"] = [epoch.validation_loss for epoch in self.history]
        return curves

    def on_all_rows(self) -> "Run":
        """The same recipe with nothing of `data` held out. Its `folds` still tell its quality."""
        data, recipe = self.data, self.recipe
        if len(self.training) == len(data):
            return self
        if self.blocks.train(recipe, 0).stopped_at:
            # With nothing to stop on, it trains for as long as the blocks found useful.
            stops = [fold.stopped_at or len(fold.history) for fold in self.folds]
            recipe = recipe.changed(epochs=median_high(stops))
        whole = Split(data, data.take(slice(0)))
        network = Folds(data, [whole]).train(recipe, 0).network
        return replace(self, network=network, training=data, held_out=whole.held_out)

    @cached_property
    def calibration(self) -> Dataset:
        return signals.calibration(self.data, self.settings)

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
        """What one block asks for.

        `model` was trained on the block, and may score it too low. The fold's network was not.
        """
        x = self._normal(fold.split.held_out).x
        return max(anomaly_threshold(scorer.score(x)) for scorer in (fold.network, model))

    def _normal(self, samples: Dataset) -> Dataset:
        """Those that set an anomaly threshold."""
        if self.settings.extremes != "saturate":
            return samples
        # The user has called the far readings glitches.
        usual = np.flatnonzero(~extremes.blinding(samples).any(axis=1))
        return samples.take(usual) if len(usual) else samples
