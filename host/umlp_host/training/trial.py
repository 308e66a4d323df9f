"""A quantized model with its honest figures."""

from dataclasses import dataclass, replace
from functools import cached_property
from statistics import median_high

from ..model.integer_model import Model
from ..quantization import Choice, quantize
from ..quantization.statistics import unknown_threshold, with_statistics
from .quality import Answers, quality
from .recipe import Fold
from .run import Run

_ENOUGH_SCORES = 1000


@dataclass
class Trial:
    run: Run
    choice: Choice

    @classmethod
    def of(cls, run: Run) -> "Trial":
        trial = cls(run, run.quantized())
        if trial.choice.model.statistics:
            trial._allow_for_new_samples()
        return trial

    @cached_property
    def size(self) -> int:
        return len(self.choice.model.to_bytes())

    @cached_property
    def figures(self) -> dict[str, float]:
        """Of the integer model, on every held-out sample."""
        return quality(Answers.joined(self.answers))

    @cached_property
    def answers(self) -> list[Answers]:
        """On each held-out block, from the network trained without it, at the model's widths.

        With nothing held out, they are the model's answers on its training samples.
        """
        answers = [Answers.of(model, fold.split.held_out) for fold, model in self._fold_models]
        return answers or [Answers.of(self.choice.model, self.run.training)]

    @property
    def float_figures(self) -> dict[str, float]:
        """As `figures`, before quantizing."""
        run = self.run
        answers = [Answers.of(fold.network, fold.split.held_out) for fold in run.folds]
        return quality(Answers.joined(answers or [Answers.of(run.network, run.training)]))

    @cached_property
    def _fold_models(self) -> list[tuple[Fold, Model]]:
        def quantized(fold: Fold) -> Model:
            if fold.network is self.run.network:
                return self.choice.model
            return quantize(fold.network, self.run.calibration.x, bits=self.choice.bits)

        return [(fold, quantized(fold)) for fold in self.run.folds]

    def _allow_for_new_samples(self) -> None:
        """A classifier scores what it was trained on too low, so held-out samples have a say."""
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
