"""`umlp eval` measures a model on labelled data."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import click

from umlp_host import Model, UmlpError, load
from umlp_host.data import Dataset, read_for
from umlp_host.data.reading import are_images
from umlp_host.model.description import Description
from umlp_host.report import evaluation, forecasts, plots
from umlp_host.report.evaluation import Figures
from umlp_host.report.objects import is_detector

from . import listen as listening
from .options import (
    data_argument,
    json_option,
    listen_option,
    model_argument,
    port_option,
    reading_options,
    threshold_option,
    unknown_option,
)
from .output import check_plot, write, write_json, write_table
from .samples import Samples, unknown_methods

_MOST_CLASSES_IN_MATRIX = 30
_MOST_UNASKED_LABELS = 100  # a column with more is some other reading


@click.command("eval")
@model_argument
@data_argument
@port_option
@unknown_option
@listen_option
@threshold_option
@json_option
@click.option("--plot", type=click.Path(dir_okay=False), help="Draw the results in this file.")
@reading_options
def command(
    model_path: Path,
    data: tuple[str, ...],
    port: str | None,
    unknown: bool,
    listen: bool,
    threshold: float | None,
    as_json: bool,
    plot: str | None,
    **reading: Any,
) -> None:
    """Measure a model on labelled data."""
    listening.check_options(listen, threshold, unknown=unknown, plot=plot, **reading)
    if listen:
        listening.evaluate(model_path, data, port, threshold, reading["classes_by"], as_json)
        return
    if plot:
        check_plot(plot, data)
    model = load(model_path)
    if is_detector(model) and are_images(data):
        raise UmlpError(
            "images do not say where their objects are, so eval cannot measure a detector on them:"
            " see what it finds with predict --draw FOLDER"
        )
    more = unknown_methods(model) if unknown else []
    samples = Samples.labelled(model, partial(_read, data, reading, unknown), port)
    samples, (results, *scores) = samples.run(model_path, port, more)
    model, dataset, clipped = samples.model, samples.dataset, samples.report()
    task, names = model.description.task, dataset.description.labels
    if task == "anomaly" or dataset.y is None:
        figures, show = evaluation.anomalies(dataset, results, model.threshold), _show_anomalies
        draw = partial(plots.scores, results, model.threshold)
    elif unknown:
        figures, show = evaluation.with_unknown(model, dataset, results, *scores), _show_unknown
        draw = partial(plots.scores, scores[0], model.threshold)
    elif task == "classify":
        figures, show = evaluation.classification(dataset, results), _show_classes
        draw = partial(plots.confusion, figures["confusion"], names)
    else:
        figures, show = evaluation.regression(dataset, results), _show_errors
        draw = partial(plots.regression, dataset.y, results, names)
    if model.description.ahead and not unknown:
        figures["last_reading"] = forecasts.baseline([dataset])
        if verdict := forecasts.verdict([dataset], results, names):
            click.echo(verdict, err=True)
    if plot:
        draw(plot)
    (write_json if as_json else show)(figures | {"clipped": clipped})


def _read(
    data: tuple[str, ...], options: dict[str, Any], unknown: bool, model: Model, labelled: bool
) -> Dataset:
    """Read the data. For an anomaly model or `unknown`, its classes may be any at all."""

    def read(about: Description, outputs: int) -> Dataset:
        return read_for(
            about, model.inputs, data, labelled=labelled, outputs=outputs, split="test", **options
        )

    as_classes = replace(model.description, task="classify", labels=())
    if unknown:
        with suppress(UmlpError):  # some files show their class only by the model's labels
            return read(model.description, model.outputs)
        return read(as_classes, 0)
    if model.description.task == "anomaly":
        if options["label"] or options["label_from_file"]:
            return read(as_classes, 0)
        with suppress(UmlpError):  # a fault that is not the lack of labels shows again below
            dataset = read(as_classes, 0)
            if len(dataset.description.labels) <= _MOST_UNASKED_LABELS:
                return dataset
    return read(model.description, model.outputs)


def _show_classes(figures: Figures) -> None:
    classes, last = figures["classes"], figures.get("last_reading")
    write_table(
        [
            ["Samples", f"{figures['samples']:,}"],
            ["Accuracy", f"{figures['accuracy']:.2%}"],
            _sure(figures, ".1%"),
            ["Balanced accuracy", f"{figures['balanced_accuracy']:.2%}"],
            ["Always the commonest class", f"{figures['majority_share']:.2%}"],
            *([["Always the last reading", f"{last['accuracy']:.2%}"]] if last else []),
        ]
    )
    write("\n")
    shares = ("precision", "recall", "f1")
    rows = [[c["label"], c["samples"], *(f"{c[key]:.1%}" for key in shares)] for c in classes]
    write_table([["Class", "Samples", "Precision", "Recall", "F1"], *rows])
    if len(classes) <= _MOST_CLASSES_IN_MATRIX:
        write("\n")
        names = [c["label"] for c in classes]
        rows = [[name, *row] for name, row in zip(names, figures["confusion"], strict=True)]
        write_table([["True \\ predicted", *names], *rows])
    if missed := [c["label"] for c in classes if c["samples"] and not c["recall"]]:
        write("\n")
        write_table([["Never recognised:", ", ".join(missed)]])


def _show_unknown(figures: Figures) -> None:
    if "classes" in figures:
        _show_classes(figures)
        write("\n")
    write_table([["Threshold", f"{figures['threshold']:.4g}"]])
    write("\n")
    rows = [
        [c["label"], "yes" if c["known"] else "no", c["samples"], c["unknown"], f"{c['rate']:.1%}"]
        for c in figures["unknown"]
    ]
    write_table([["Label", "In the model", "Samples", "Called unknown", "Share"], *rows])


def _show_errors(figures: Figures) -> None:
    write_table([["Samples", f"{figures['samples']:,}"]])
    write("\n")
    outputs = figures["outputs"] + [figures | {"label": "all"}] * (len(figures["outputs"]) > 1)
    rows = [[o["label"], f"{o['rmse']:.4g}", f"{o['mae']:.4g}", f"{o['r2']:.4f}"] for o in outputs]
    rows.insert(0, ["Output", "RMSE", "MAE", "R2"])
    if last := figures.get("last_reading"):
        cells = ["Last reading's RMSE", *(f"{e:.4g}" for e in [*last["outputs"], last["rmse"]])]
        rows = [[*row, cell] for row, cell in zip(rows, cells, strict=False)]
    write_table(rows)
    write("\n")
    write_table([_sure(figures, ".3g", "RMSE, 95% sure")])


def _sure(figures: Figures, form: str, title: str = "  95% sure") -> list[str]:
    """Return the row that tells how unsure the main figure is."""
    return [title, " to ".join(format(end, form) for end in figures["interval"])]


def _show_anomalies(figures: Figures) -> None:
    samples, anomalies = figures["samples"], figures["anomalies"]
    write_table(
        [
            ["Samples", f"{samples:,}"],
            ["Anomalies", f"{anomalies:,} ({anomalies / samples:.1%})"],
            _sure(figures, ".1%"),
            ["Threshold", f"{figures['threshold']:.4g}"],
            ["Median score", f"{figures['median_score']:.4g}"],
            ["Highest score", f"{figures['highest_score']:.4g}"],
        ]
    )
    if labels := figures.get("labels"):
        write("\n")
        rows = [[c["label"], c["samples"], c["anomalies"], f"{c['rate']:.1%}"] for c in labels]
        write_table([["Label", "Samples", "Anomalies", "Detected"], *rows])
