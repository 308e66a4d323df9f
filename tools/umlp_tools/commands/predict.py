"""umlp predict"""

from pathlib import Path
from typing import Any

import click

from umlp_host import load
from umlp_host.data import read_for
from umlp_host.evaluation import class_columns, csv_text

from .data_options import data_argument, reading_options
from .results import model_argument, port_option, run, write


@click.command("predict")
@model_argument
@data_argument
@port_option
@reading_options
def command(model_path: Path, data: tuple[str, ...], port: str | None, **reading: Any) -> None:
    """Print a model's answer for each sample, as CSV."""
    model = load(model_path)
    dataset = read_for(
        model.description, model.inputs, data, labelled=False, outputs=model.outputs, **reading
    )
    names = dataset.description.labels
    match model.description.task:
        case "classify":
            classes, values = run(model, model_path, port, dataset, "classify", "predict")
            text = csv_text(("label", *names), class_columns(model, values), "%.5f", names, classes)
        case "regress":
            (values,) = run(model, model_path, port, dataset, "predict")
            text = csv_text(names, values, "%.7g")
        case "anomaly":
            (scores,) = run(model, model_path, port, dataset, "score")
            verdicts = (scores > model.threshold).astype(int)
            labels = ("normal", "anomaly")
            text = csv_text(("label", "score"), scores[:, None], "%.6g", labels, verdicts)
    for piece in text:
        write(piece)
