"""Reads data for a model, and runs it through that model on the host or on a board."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import click
import numpy as np
from numpy.typing import NDArray

import umlp_tools
from umlp_host import Model, UmlpError
from umlp_host.batches import batches
from umlp_host.data import Dataset
from umlp_host.model.integer_model import NO_SCORE

from .output import report_notes

METHODS = {"classify": "classify", "regress": "predict", "anomaly": "score"}
"""The method that gives each task's answer."""

_SCALED_PIXEL, _BRIGHT_PIXEL = 8, 127

Reader = Callable[[Model, bool], Dataset]
"""Reads the data for a model, with its labels or without."""


@dataclass(frozen=True)
class Samples:
    """Data, read for the model that it is to be run through."""

    model: Model
    dataset: Dataset
    read: Reader
    wants_labels: bool = False
    lacks_labels: bool = False

    @classmethod
    def labelled(cls, model: Model, read: Reader, port: str | None) -> "Samples":
        """With a port, a fault in the labels waits: the board's model may have more classes."""
        try:
            return cls(model, read(model, True), read, wants_labels=True)
        except UmlpError:
            if port is None or model.description.task != "classify":
                raise
        return cls(model, read(model, False), read, wants_labels=True, lacks_labels=True)

    def for_model(self, model: Model) -> "Samples":
        """Return them for a board's copy of the model, which may have other labels or features."""
        old, new = ((m.description, m.inputs, m.outputs) for m in (self.model, model))
        is_read = old == new and not self.lacks_labels
        dataset = self.dataset if is_read else self.read(model, self.wants_labels)
        return replace(self, model=model, dataset=dataset, lacks_labels=False)

    def run(
        self, path: Path, port: str | None, more: Sequence[str]
    ) -> tuple["Samples", list[NDArray[Any]]]:
        """Return the samples with the model that ran, its answers, and a classifier's `more`.

        With a port that model is the board's, which may have learned or have its own threshold.
        """

        def methods(model: Model) -> list[str]:
            task = model.description.task
            return [METHODS[task], *(more if task == "classify" else ())]

        if port is not None:
            with umlp_tools.connect(port) as board:
                network = board.open(path)
                samples, names = self.for_model(network.model), methods(network.model)
                results = network.run(samples.dataset.x, *names)
            return samples, [results[name] for name in names]
        model, x, names = self.model, self.dataset.x, methods(self.model)
        if names[:2] != ["classify", "predict"]:
            return self, [getattr(model, name)(x) for name in names]
        outputs = model.forward(x)
        # In batches, as a softmax makes several 64-bit copies of them.
        predictions = np.concatenate([*map(model.predictions_of, batches(outputs))])
        others = [getattr(model, name)(x) for name in names[2:]]
        return self, [model.classes_of(outputs), predictions, *others]

    def report(self) -> int:
        """Print the reader's notes and how many samples saturate, and return that number."""
        report_notes(self.dataset)
        _check_takes_pixels(self.model, self.dataset)
        count, total = int(np.count_nonzero(self.model.clipped(self.dataset.x))), len(self.dataset)
        if count:
            click.echo(
                f"{100 * count / total:.3g}% of samples have inputs beyond the model's range: "
                f"{count:,} of {total:,} saturated.",
                err=True,
            )
        return count


def _check_takes_pixels(model: Model, dataset: Dataset) -> None:
    """Stop at pixels for a model that wants them scaled, as to 0..1: all answers would be wrong."""
    are_pixels = dataset.x.dtype == np.uint8 and len(dataset.sample_shape) > 1
    low, high = model.input_range
    if are_pixels and high.max() < _SCALED_PIXEL < _BRIGHT_PIXEL < dataset.x.max():
        raise UmlpError(
            f"the images have pixels up to {dataset.x.max()}, but the model takes {low.min():.2g}"
            f" to {high.max():.2g}: import it again with the scaling that it was trained with,"
            " such as --input-std 255"
        )


def unknown_methods(model: Model) -> list[str]:
    """Return what else must run for --unknown, if the model can tell unknown samples."""
    if (task := model.description.task) != "classify":
        raise UmlpError(f"--unknown is for classifiers, and this model's task is {task}")
    if not model.has_score:
        raise UmlpError(NO_SCORE)
    return ["score"]
