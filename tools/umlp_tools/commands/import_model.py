"""`umlp import` converts a model from another tool."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from umlp_host.data import read_for
from umlp_host.data.reading import are_images
from umlp_host.data.shapes import shape_text
from umlp_host.footprint import footprint
from umlp_host.importers.imported import Conversion, Imported, import_model
from umlp_host.importers.layouts import LAYOUTS, Layout, arrange
from umlp_host.importers.source import read_source
from umlp_host.importers.wake_word import import_wake_word, manifest_of
from umlp_host.model.description import TASKS, Task
from umlp_host.model.file import check_model_destination
from umlp_host.model.graph import has_bytes, has_state
from umlp_host.model.integer_model import Model
from umlp_host.quantization.statistics import with_statistics

from .options import output_option, reading_options, real_numbers
from .output import report_notes, save_checked, sizes_of, write_table

_MOST_LISTED = 8
_INTERLEAVED = "an image with interleaved channels, unlike the source's"

_STATE = "kept between calls, so samples are consecutive steps; net.reset() clears it"


@click.command("import")
@click.argument("file", type=click.Path(path_type=Path))
@click.argument("more_data", metavar="", nargs=-1)  # what a shell makes of --calibrate *.csv
@output_option
@click.option("--calibrate", metavar="DATA", multiple=True, help="Typical raw samples.")
@click.option(
    "--input-range",
    metavar="LOW,HIGH",
    callback=real_numbers,
    help="Where raw inputs saturate: one pair, or a pair a feature.",
)
@click.option(
    "--input-mean",
    metavar="M",
    default="0",
    callback=real_numbers,
    help="The source expects (raw - M) / S: one number, or one a feature.",
)
@click.option(
    "--input-std", metavar="S", default="1", callback=real_numbers, help="As --input-mean."
)
@click.option(
    "--layout",
    type=click.Choice(LAYOUTS),
    help="Interleave the source's channels, or keep its order.  [default: what the data shows]",
)
@click.option("--labels", metavar="A,B", help="The classes or outputs in order, or a file of them.")
@click.option("--task", type=click.Choice(TASKS), help="Needed unless outputs are probabilities.")
@click.option("--bits", type=click.Choice([4, 8, 16]), help="[default: as few as lose little]")
@reading_options
def command(
    file: Path,
    more_data: tuple[str, ...],
    output: Path,
    calibrate: tuple[str, ...],
    input_range: list[float] | None,
    input_mean: list[float],
    input_std: list[float],
    layout: Layout | None,
    labels: str | None,
    task: Task | None,
    bits: int | None,
    **reading: Any,
) -> None:
    """Convert an ONNX, TFLite, Keras or .model file, a C array, or a wake word's manifest."""
    if more_data and not calibrate:
        raise click.UsageError(f"import takes one model; for data, give --calibrate {more_data[0]}")
    data = calibrate + more_data
    check_model_destination(output)
    if file.suffix.lower() == ".json":
        _refuse_options_for_a_manifest()
        wake_word = import_wake_word(file)
        _finish(wake_word.quantize(bits=bits), wake_word, output)
        return
    source = read_source(file, task)
    if manifest := manifest_of(file):
        click.echo(f"For a model that takes raw audio, import {manifest} instead.", err=True)
    x, window, data_shape = None, reading["window"], tuple[int, ...]()
    if data:
        about, inputs = source.model.description, len(source.model.low)
        about = replace(about, window=window or about.window)
        if source.image and are_images(data):  # they are scaled to this shape
            about = about.with_format(shape=arrange(source, layout, window, ()).raw_shape)
        dataset = read_for(about, inputs, data, labelled=False, **reading)
        report_notes(dataset)
        # A log's recordings may show the window.
        x, window, data_shape = dataset.x, dataset.description.window, dataset.sample_shape
    imported = import_model(
        source,
        labels=labels or (),
        window=window,
        input_mean=input_mean,
        input_std=input_std,
        input_range=input_range,
        layout=layout,
        data_shape=data_shape,
    )
    if x is not None and imported.inputs.channels:
        x = x.reshape(len(x), *(data_shape or (window or 1, -1)))  # its shape shows its order
        if imported.inputs.has_planes(x.shape[1:]):
            click.echo("The samples have their channels first, and were interleaved.", err=True)
    conversion = imported.quantize(x, bits=bits)
    x = None if x is None else imported.inputs.rows(x)
    model = conversion.model if x is None else with_statistics(conversion.model, x)
    if x is not None and (share := (model.clipped(x) > 0).mean()):
        click.echo(f"{share:.1%} of the samples have inputs beyond the model's range.", err=True)
    _finish(replace(conversion, model=model), imported, output)


def _refuse_options_for_a_manifest() -> None:
    context = click.get_current_context()
    for option in context.command.params:
        is_given = context.get_parameter_source(str(option.name)) is ParameterSource.COMMANDLINE
        if is_given and option.name not in ("file", "more_data", "output", "bits"):
            raise click.UsageError(f"{option.opts[-1]} does not apply to a wake word's manifest")


def _finish(conversion: Conversion, imported: Imported, output: Path) -> None:
    _report(conversion, imported)
    model, fault = conversion.model, conversion.fidelity.fault
    save_checked(model, output, f"These bits {fault}" if fault else None)
    size = footprint(model)
    click.echo(f"Saved {output}: {size.flash:,} bytes of flash, {size.ram:,} of RAM")


def _outline(model: Model, imported: Imported) -> str:
    """The sizes of a convolutional network's many tensors would say little."""
    if not has_bytes(imported.model.layers):
        return sizes_of(model)
    weights = sum(layer.sizes.weights for layer in model.layers)
    products = sum(layer.sizes.multiply_adds for layer in model.layers)
    return (
        f"{len(model.layers)} operations, {weights:,} weights, {products:,} multiply-adds, "
        f"{model.outputs} outputs"
    )


def _widths(bits: Sequence[int]) -> str:
    if len(bits) <= _MOST_LISTED:
        return ",".join(map(str, bits))
    runs = ((width, len(list(run))) for width, run in groupby(bits))
    return ", then ".join(
        f"{width} for {count} layer{'s' if count > 1 else ''}" for width, count in runs
    )


def _report(conversion: Conversion, imported: Imported) -> None:
    channels, weights = conversion.removed
    removed = f"{channels:,} channels that are constant or unread, with {weights:,} weights"
    model, added = conversion.model, conversion.added_layers
    low, high = model.input_range
    shapes = ", then ".join(map(shape_text, model.shapes)) if len(model.shapes) > 1 else ""
    order = "" if imported.original.source.output_order is None else _INTERLEAVED
    inputs, about = f"{low.min():.5g} to {high.max():.5g}", model.description
    if spotting := about.format.spotting:
        inputs = (
            f"16-bit audio at {about.audio_rate} Hz; reports {about.labels[-1]} when the mean of"
            f" {spotting.looks} looks passes {spotting.threshold:g}"
        )
    lines = [
        ("Network", f"{_outline(model, imported)}, {model.description.task}"),
        ("Added", f"{added} of these layers, to saturate as the source does" if added else ""),
        ("Removed", removed if channels else ""),
        ("Inputs", inputs),
        ("Order", "" if spotting else imported.inputs.phrase),
        ("Outputs", "; ".join(filter(None, (shapes, order)))),
        ("State", _STATE if has_state(model.layers) else ""),
        ("Bits", f"{_widths(conversion.bits)} ({conversion.reason})"),
        ("Compared", f"with {conversion.compared_with}"),
    ]
    for comparison in conversion.comparisons:
        agreement = comparison.agreement
        lines += [
            ("On", f"{comparison.rows:,} {comparison.samples}"),
            ("  Same class", "" if agreement is None else f"{agreement:.2%}"),
            ("  RMS error", f"{comparison.deviation:.3%} of the output range"),
        ]
    write_table([line for line in lines if line[1]], right=False)
