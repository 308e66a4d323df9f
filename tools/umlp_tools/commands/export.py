"""umlp export"""

from pathlib import Path

import click

from umlp_host import export, load

from .results import model_argument


@click.command("export")
@model_argument
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    required=True,
    help="A name ending in .onnx or .model.",
)
def command(model_path: Path, output: Path) -> None:
    """Write a model for other tools, in floating point. It takes raw readings."""
    export(load(model_path), output)
    click.echo(f"Saved {output}", err=True)
