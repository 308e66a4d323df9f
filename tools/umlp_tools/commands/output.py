"""Prints what the commands find, and saves what they make."""

import json
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from umlp_host import Model, UmlpError
from umlp_host.data import Dataset
from umlp_host.data.files import expand
from umlp_host.files import check_plot_destination, holds_data
from umlp_host.model.file import check_model_destination
from umlp_host.report import plots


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
    """Return sizes such as "784-64-10". A layer with no weights shows only if it changes them."""
    sizes = [layer.sizes for layer in model.layers]
    shown = [each.outputs for each in sizes if each.weights or each.outputs != each.inputs]
    return "-".join(map(str, [model.inputs, *shown]))


def report_notes(dataset: Dataset) -> None:
    for note in dataset.notes:
        click.echo(note, err=True)


def write(text: str) -> None:
    """Write to stdout as UTF-8, since the locale's encoding may lack a label's script."""
    click.echo(text.encode(), nl=False)


def write_json(figures: dict[str, Any]) -> None:
    write(json.dumps(figures, ensure_ascii=False) + "\n")


def write_table(rows: Sequence[Sequence[object]], *, right: bool = True) -> None:
    """Write aligned columns: the first to the left, and by default the rest to the right."""
    texts = [[_printable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*texts, strict=True)]
    for row in texts:
        gaps = [" " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)]
        cells = [gaps[at] + c if at and right else c + gaps[at] for at, c in enumerate(row)]
        write("  ".join(cells).rstrip() + "\n")


def _printable(text: str) -> str:
    return "".join(repr(c)[1:-1] if unicodedata.category(c) == "Cc" else c for c in text)


def _width(text: str) -> int:
    """Count terminal cells: two for a Chinese character, none for an accent."""
    return sum(
        1 + (unicodedata.east_asian_width(c) in "WF") - bool(unicodedata.combining(c)) for c in text
    )
