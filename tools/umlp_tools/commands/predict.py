"""umlp predict"""

from pathlib import Path
from typing import Any

import click

from umlp_host.evaluation import class_columns, csv_text

from .data_options import data_argument, reading_options
from .results import Samples, model_argument, port_option, run, write

_METHODS = {"classify": ("classify", "predict"), "regress": ("predict",), "anomaly": ("score",)}


@click.command("predict")
@model_argument
@data_argument
@port_option
@reading_options
def command(model_path: Path, data: tuple[str, ...], port: str | None, **reading: Any) -> None:
    """Print a model's answer for each sample, as CSV."""
    samples = Samples.of(model_path, data, labelled=False, **reading)
    samples, results = run(samples, model_path, port, _METHODS)
    samples.report()
    model, names = samples.model, samples.dataset.description.labels
    match model.description.task:
        case "classify":
            classes, values = results
            text = csv_text(("label", *names), class_columns(model, values), "%.5f", names, classes)
        case "regress":
            (values,) = results
            text = csv_text(names, values, "%.7g")
        case "anomaly":
            (scores,) = results
            verdicts = (scores > model.threshold).astype(int)
            labels = ("normal", "anomaly")
            text = csv_text(("label", "score"), scores[:, None], "%.6g", labels, verdicts)
    for piece in text:
        write(piece)
