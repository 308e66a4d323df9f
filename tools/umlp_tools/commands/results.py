"""What the commands that make or run a model share: options, running, and printing."""

import json
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Protocol

import click
import numpy as np
from numpy.typing import NDArray

import umlp_tools
from umlp_host import Model, UmlpError, load
from umlp_host.batches import batches
from umlp_host.data import Dataset, read_for
from umlp_host.data.files import expand
from umlp_host.data.labels import UnknownLabel
from umlp_host.files import check_plot_destination, holds_data
from umlp_host.model.file import check_model_destination
from umlp_host.model.integer_model import NO_SCORE
from umlp_host.report import plots

from .data_options import report_notes

model_argument = click.argument(
    "model_path", metavar="MODEL", type=click.Path(dir_okay=False, path_type=Path)
)
output_option = click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    default="model.umlp",
    show_default=True,
    help="The model file to write.",
)
port_option = click.option(
    "--port", help="Run on this board: a device, a URL, auto or virtual.  [default: on the host]"
)
unknown_option = click.option(
    "--unknown",
    is_flag=True,
    help="Also tell which samples are unlike every class of a classifier.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")

_SCALED_PIXEL, _BRIGHT_PIXEL = 8, 127


class Reader(Protocol):
    def __call__(self, model: Model, *, labelled: bool) -> Dataset: ...


@dataclass(frozen=True)
class Samples:
    """Data, read for the model that it is to be run through."""

    model: Model
    dataset: Dataset
    read: Callable[[Model], Dataset]
    lacks_labels: bool = False

    @classmethod
    def unlabelled(cls, path: Path, data: Sequence[str], **reading: Any) -> "Samples":
        def read(model: Model) -> Dataset:
            about, inputs, outputs = model.description, model.inputs, model.outputs
            return read_for(about, inputs, data, labelled=False, outputs=outputs, **reading)

        model = load(path)
        return cls(model, read(model), read)

    @classmethod
    def labelled(cls, model: Model, read: Reader, port: str | None) -> "Samples":
        """With a port, a fault in the labels waits: the board's model may have more classes."""
        with_labels = partial(read, labelled=True)
        try:
            return cls(model, with_labels(model), with_labels)
        except UmlpError:
            if port is None or model.description.task != "classify":
                raise
        return cls(model, read(model, labelled=False), with_labels, lacks_labels=True)

    def for_model(self, model: Model) -> "Samples":
        """For a board's own copy of the model, which may have other labels or features."""
        old, new = ((m.description, m.inputs, m.outputs) for m in (self.model, model))
        is_read = old == new and not self.lacks_labels
        return Samples(model, self.dataset if is_read else self.read(model), self.read)

    def report(self) -> int:
        """Print the reader's notes and how many samples saturate. Gives that number."""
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
    """Every answer would be wrong from a model that wants them scaled, as to 0..1."""
    are_pixels = dataset.x.dtype == np.uint8 and len(dataset.sample_shape) > 1
    low, high = model.input_range
    if are_pixels and high.max() < _SCALED_PIXEL < _BRIGHT_PIXEL < dataset.x.max():
        raise UmlpError(
            f"the images have pixels up to {dataset.x.max()}, but the model takes {low.min():.2g}"
            f" to {high.max():.2g}: import it again with the scaling that it was trained with,"
            " such as --input-std 255"
        )


def run(
    samples: Samples, path: Path, port: str | None, methods: Mapping[str, tuple[str, ...]]
) -> tuple[Samples, list[NDArray[Any]]]:
    """The samples with the model that ran, and the results of the methods for its task.

    With a port that model is the board's, which may have learned or have its own threshold.
    """
    if port is not None:
        with umlp_tools.connect(port) as board:
            network = board.open(path)
            samples = samples.for_model(network.model)
            names = methods[network.model.description.task]
            results = network.run(samples.dataset.x, *names)
        return samples, [results[name] for name in names]
    model, x = samples.model, samples.dataset.x
    names = methods[model.description.task]
    if names[:2] == ("classify", "predict"):
        outputs = model.forward(x)
        pieces = batches(outputs)  # a softmax makes several 64-bit copies of them
        predictions = np.concatenate([*map(model.predictions_of, pieces)])
        others = [getattr(model, name)(x) for name in names[2:]]
        return samples, [model.classes_of(outputs), predictions, *others]
    return samples, [getattr(model, name)(x) for name in names]


@contextmanager
def advising_on_new_labels(advice: str) -> Iterator[None]:
    """Adds a sentence to the error for a label that the model lacks."""
    try:
        yield
    except UmlpError as error:
        if isinstance(error, UnknownLabel) or isinstance(error.__cause__, UnknownLabel):
            raise UmlpError(f"{error}. {advice}.") from error
        raise


def with_unknown(
    methods: Mapping[str, tuple[str, ...]], model: Model
) -> Mapping[str, tuple[str, ...]]:
    """The methods to run for --unknown."""
    if (task := model.description.task) != "classify":
        raise UmlpError(f"--unknown is for classifiers, and this model's task is {task}")
    if not model.has_score:
        raise UmlpError(NO_SCORE)
    return {**methods, task: (*methods[task], "score")}


def check_plot(plot: str | Path, data: Sequence[str]) -> None:
    """Refuse, before the work, a plot that cannot be drawn or would replace anything but a plot."""
    plots.check(plot)
    check_plot_destination(Path(plot), expand(data))


def save_checked(model: Model, path: Path, fault: str | None) -> None:
    """Save `model`. `fault` is a sentence on how it fails its own quality check, if it does.

    With a fault this replaces nothing, says whether it wrote the file, and ends the command with
    an error. Without one it prints nothing.
    """
    if fault is None:
        check_model_destination(path)  # again, as the work may have taken hours
        model.save(path)
        return
    fault = fault.rstrip(".")
    if holds_data(path):
        raise UmlpError(f"{fault}. The model was not saved, and {path} is unchanged.")
    model.save(path)
    raise UmlpError(f"{fault}. The model was written to {path} only because that replaced nothing.")


def sizes_of(model: Model) -> str:
    """Such as "784-64-10". An operation with no weights shows only if it changes the size."""
    sizes = [layer.sizes for layer in model.layers]
    shown = [each.outputs for each in sizes if each.weights or each.outputs != each.inputs]
    return "-".join(map(str, [model.inputs, *shown]))


def write(text: str) -> None:
    """To stdout as UTF-8, since the locale's encoding may lack a label's script."""
    click.echo(text.encode(), nl=False)


def write_json(figures: dict[str, Any]) -> None:
    write(json.dumps(figures, ensure_ascii=False) + "\n")


def write_table(rows: Sequence[Sequence[object]], *, right: bool = True) -> None:
    """In aligned columns: the first to the left, the rest to the right unless told otherwise."""
    texts = [[_printable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*texts, strict=True)]
    for row in texts:
        gaps = [" " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)]
        cells = [gaps[at] + c if at and right else c + gaps[at] for at, c in enumerate(row)]
        write("  ".join(cells).rstrip() + "\n")


def _printable(text: str) -> str:
    return "".join(repr(c)[1:-1] if unicodedata.category(c) == "Cc" else c for c in text)


def _width(text: str) -> int:
    """Terminal cells: two for a Chinese character, none for an accent."""
    return sum(
        1 + (unicodedata.east_asian_width(c) in "WF") - bool(unicodedata.combining(c)) for c in text
    )
