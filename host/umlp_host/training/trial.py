"""A quantized model with its honest figures."""

from dataclasses import dataclass
from functools import cached_property

from ..model import Model
from ..quantization import Choice, quantize
from .quality import Answers, quality
from .run import Run


@dataclass
class Trial:
    run: Run
    choice: Choice

    @classmethod
    def of(cls, run: Run) -> "Trial":
        return cls(run, run.quantized())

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
        run, answers = self.run, []
        for fold in run.folds:
            model: Model = self.choice.model
            if fold.network is not run.network:
                rows = run.calibration
                model = quantize(fold.network, rows.x, rows.y, bits=self.choice.bits)
            answers.append(Answers.of(model, fold.split.held_out))
        return answers or [Answers.of(self.choice.model, run.training)]

    @property
    def float_figures(self) -> dict[str, float]:
        """As `figures`, before quantizing."""
        run = self.run
        answers = [Answers.of(fold.network, fold.split.held_out) for fold in run.folds]
        return quality(Answers.joined(answers or [Answers.of(run.network, run.training)]))
