"""umlp import"""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from umlp_host import import_model
from umlp_host.data import read_for
from umlp_host.description import TASKS, Task
from umlp_host.evaluation import clipped_share
from umlp_host.files import check_model_destination
from umlp_host.footprint import footprint
from umlp_host.quantization import Choice

from .data_options import reading_options, report_notes
from .results import output_option, sizes_of, warn_of_loss, write_table


def _numbers(context: click.Context, option: click.Parameter, text: str | None) -> Any:
    try:
        return None if text is None else [float(number) for number in text.split(",")]
    except ValueError:
        raise click.BadParameter("give numbers, separated by commas") from None


@click.command("import")
@click.argument("file", type=click.Path(path_type=Path))
@click.argument("more_data", metavar="", nargs=-1)  # what a shell makes of --calibrate *.csv
@output_option
@click.option("--calibrate", metavar="DATA", multiple=True, help="Typical raw samples.")
@click.option(
    "--input-range",
    metavar="LOW,HIGH",
    callback=_numbers,
    help="Where raw inputs saturate: one pair, or a pair a feature.",
)
@click.option(
    "--input-mean",
    metavar="M",
    default="0",
    callback=_numbers,
    help="The source expects (raw - M) / S: one number, or one a feature.",
)
@click.option("--input-std", metavar="S", default="1", callback=_numbers, help="As --input-mean.")
@click.option("--labels", metavar="A,B", help="Names of the classes or outputs, in order.")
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
    labels: str | None,
    task: Task | None,
    bits: int | None,
    **reading: Any,
) -> None:
    """Convert an ONNX, TFLite, Keras or .model file."""
    if more_data and not calibrate:
        raise click.UsageError(f"import takes one model; for data, give --calibrate {more_data[0]}")
    data = calibrate + more_data
    check_model_destination(output)
    imported = import_model(
        file,
        task=task,
        labels=[label.strip() for label in labels.split(",")] if labels else (),
        window=reading["window"],
        input_mean=input_mean,
        input_std=input_std,
        input_range=input_range,
    )
    model, x = imported.model, None
    if data:
        dataset = read_for(model.description, len(model.low), data, labelled=False, **reading)
        report_notes(dataset)
        x, window = dataset.x, dataset.description.window  # which a log's recordings may show
        model.description = replace(model.description, window=window)
    choice = imported.quantize(x, bits=bits)
    choice.model.save(output)
    if x is not None and (share := clipped_share(choice.model, x)):
        click.echo(f"{share:.1%} of the samples have inputs beyond the model's range.", err=True)
    _report(choice, output, "calibration samples" if data else "made-up samples within the range")


def _report(choice: Choice, output: Path, samples: str) -> None:
    model, fidelity, size = choice.model, choice.fidelity, footprint(choice.model)
    low, high = model.input_range
    lines = {
        "Network": f"{sizes_of(model)}, {model.description.task}",
        "Inputs": f"{low.min():.5g} to {high.max():.5g}",
        "Bits": f"{','.join(map(str, choice.bits))} ({choice.reason})",
        "Compared": f"with the source, on {fidelity.rows:,} {samples}",
        "Same class": fidelity.agreement is not None and f"{fidelity.agreement:.2%}",
        "RMS error": f"{fidelity.deviation:.3%} of the output range",
        "Saved": f"{output}: {size.flash:,} bytes of flash, {size.ram:,} of RAM",
    }
    write_table([line for line in lines.items() if line[1]], right=False)
    warn_of_loss(choice)
