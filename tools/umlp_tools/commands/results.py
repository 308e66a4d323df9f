"""What the commands that make or run a model share: options, running, and printing."""

import json
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from numpy.typing import NDArray

import umlp_tools
from umlp_host import Model, UmlpError
from umlp_host.data import Dataset
from umlp_host.evaluation import clipped_share
from umlp_host.files import check_model_destination, holds_data

from .data_options import report_notes

if TYPE_CHECKING:
    from umlp_host.quantization import Choice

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
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def run(
    model: Model, path: Path, port: str | None, dataset: Dataset, *methods: str
) -> list[NDArray[Any]]:
    """The results of the model's methods, from a board if there is a port."""
    report_notes(dataset)
    x = dataset.x
    if model.description.task != "anomaly" and (share := clipped_share(model, x)) > 0.1:
        click.echo(f"{share:.0%} of samples have inputs beyond the model's range.", err=True)
    if port is not None:
        with umlp_tools.connect(port) as board:
            results = board.open(path).run(x, *methods)
        return [results[method] for method in methods]
    if methods == ("classify", "predict"):
        outputs = model.forward(x)
        return [model.classes_of(outputs), model.predictions_of(outputs)]
    return [getattr(model, method)(x) for method in methods]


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
    """Such as "784-64-10"."""
    return "-".join(map(str, [model.inputs, *(layer.shape.outputs for layer in model.layers)]))


def warn_of_loss(choice: "Choice") -> None:
    # Rounding adds much to the error of a perfect fit, and does no harm.
    if choice.fidelity.fault and choice.fidelity.deviation > 0.001:
        is_widest = min(choice.bits) == 16
        advice = " If a feature spans many powers of ten, use its logarithm." * is_widest
        click.echo(f"Warning: these bits {choice.fidelity.fault}.{advice}", err=True)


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
