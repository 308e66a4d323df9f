"""`umlp predict` prints a model's answers."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
import numpy as np
from numpy.typing import NDArray

from umlp.detector import THRESHOLD
from umlp_host import Model, UmlpError, load
from umlp_host.batches import batches
from umlp_host.data import Dataset, read_for
from umlp_host.report.evaluation import class_columns, csv_text
from umlp_host.report.forecasts import with_origins
from umlp_host.report.objects import (
    check_grid,
    draw_objects,
    drawing_paths,
    find_objects,
    is_detector,
    objects_csv,
)

from . import listen as listening
from .options import (
    data_argument,
    listen_option,
    model_argument,
    port_option,
    reading_options,
    threshold_option,
    unknown_option,
)
from .output import write
from .samples import Samples, unknown_methods

_UNKNOWN = "(unknown)"  # in brackets, since many models have a class named unknown


@click.command("predict")
@model_argument
@data_argument
@port_option
@unknown_option
@listen_option
@threshold_option
@click.option(
    "--objects/--no-objects",
    default=None,
    help="Print the objects in a grid of class scores.  [default: if each cell has a softmax]",
)
@click.option(
    "--draw",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="Save a copy of each image here, with its objects marked.",
)
@reading_options
def command(
    model_path: Path,
    data: tuple[str, ...],
    port: str | None,
    unknown: bool,
    listen: bool,
    threshold: float | None,
    objects: bool | None,
    draw: Path | None,
    **reading: Any,
) -> None:
    """Print a model's answer for each sample, as CSV."""
    if draw and objects is False:
        raise UmlpError("--draw marks objects: leave out --no-objects")
    model = load(model_path)
    objects = bool(draw) or (is_detector(model) if objects is None else objects)
    others = {"unknown": unknown, "objects": objects, **reading}
    listening.check_options(listen, None if objects else threshold, **others)
    if listen:
        listening.predict(model_path, data, port, threshold)
        return

    def read(model: Model, labelled: bool) -> Dataset:
        about, inputs, outputs = model.description, model.inputs, model.outputs
        return read_for(about, inputs, data, labelled=labelled, outputs=outputs, **reading)

    samples = Samples(model, read(model, False), read)
    more = ["predict", *(unknown_methods(model) if unknown else ())]
    if objects:
        _print_objects(samples, model_path, port, threshold or THRESHOLD, draw)
        return
    samples, results = samples.run(model_path, port, more)
    samples.report()
    model, names = samples.model, samples.dataset.description.labels
    match model.description.task:
        case "classify" if unknown:
            classes, values, scores = results
            classes = np.where(scores > model.threshold, len(names), classes)
            values = np.column_stack([class_columns(model, values), scores])
            text = csv_text(("label", *names, "score"), values, "%.5f", (*names, _UNKNOWN), classes)
        case "classify":
            classes, values = results
            text = csv_text(("label", *names), class_columns(model, values), "%.5f", names, classes)
        case "regress":
            (values,) = results
            text = csv_text(model.labels, values, "%.7g")
        case "anomaly":
            (scores,) = results
            verdicts = (scores > model.threshold).astype(int)
            labels = ("normal", "anomaly")
            text = csv_text(("label", "score"), scores[:, None], "%.6g", labels, verdicts)
    if samples.dataset.origins is not None:
        text = with_origins(text, samples.dataset.origins)
    answered = samples.dataset.answered
    for piece in text if answered is None else _with_empty_rows(text, answered):
        write(piece)


def _print_objects(
    samples: Samples, path: Path, port: str | None, threshold: float, folder: Path | None
) -> None:
    check_grid(samples.model)
    images = samples.dataset.images
    drawings = drawing_paths(images, folder) if folder else []
    samples, (*_, scores) = samples.run(path, port, ["predict"])
    samples.report()
    found = [find_objects(samples.model, each, threshold) for each in scores]
    write("".join(objects_csv(found, images)))
    for image, objects, drawing in zip(images, found, drawings, strict=False):
        draw_objects(image, objects, drawing)


def _with_empty_rows(text: Iterator[str], answered: NDArray[np.bool_]) -> Iterator[str]:
    """Add a row of empty cells for each one that was skipped, so that rows keep their places."""
    yield (header := next(text))
    # Readers pass over a blank line, so a lone empty cell is quoted.
    empty = ("," * (len(next(csv.reader([header]))) - 1) or '""') + "\n"
    rows = (row for piece in text for row in io.StringIO(piece))
    for part in batches(answered, 1, values=4096):
        yield "".join([next(rows) if is_answered else empty for is_answered in part])
