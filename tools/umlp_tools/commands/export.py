"""`umlp export` writes a model for other tools."""

from pathlib import Path

import click

from umlp_host import export, load

from .options import FILE, model_argument


@click.command("export")
@model_argument
@click.option("-o", "--output", type=FILE, required=True, help="A name ending in .onnx or .model.")
def command(model_path: Path, output: Path) -> None:
    """Write a model for other tools, in floating point. It takes raw readings."""
    export(load(model_path), output)
    click.echo(f"Saved {output}", err=True)
