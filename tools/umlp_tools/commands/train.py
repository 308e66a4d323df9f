"""`umlp train`: from data files to a model file."""

import re
import sys
from dataclasses import fields
from pathlib import Path
from typing import Any, get_args

import click
import numpy as np

from umlp_host import plots
from umlp_host.data import Dataset, read_training
from umlp_host.files import check_model_destination
from umlp_host.footprint import LIBRARY_RAM, footprint
from umlp_host.training import Run, Settings, Trial, best, fit, trials
from umlp_host.training.optimizers import Optimizer
from umlp_host.training.quality import balance_advice, is_guessing, quality
from umlp_host.training.settings import HIDDEN_ACTIVATIONS, Extremes

from .data_options import data_argument, data_options, report
from .results import check_plot, output_option, save_checked, sizes_of


def _numbers(context: click.Context, option: click.Parameter, text: str | None) -> list[int] | None:
    if text is None:
        return None
    if not re.fullmatch(r"\d{1,9}(, ?\d{1,9})*", text):
        raise click.BadParameter("give whole numbers with commas between them")
    return [] if text == "0" else [int(number) for number in text.split(",")]


def _bytes(context: click.Context, option: click.Parameter, text: str | None) -> int | None:
    if text is None:
        return None
    if not (match := re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?([km]?)b?", text.lower())):
        raise click.BadParameter("give a size in bytes, such as 16000 or 16k")
    return round(float(match[1]) * {"": 1, "k": 1000, "m": 1000_000}[match[2]])


@click.command("train")
@data_argument
@output_option
@data_options
@click.option(
    "--hidden", metavar="SIZES", callback=_numbers, help="Hidden layers, such as 64,32; 0 for none."
)
@click.option(
    "--activation",
    type=click.Choice(HIDDEN_ACTIVATIONS),
    help="Of the hidden layers.  [default: relu]",
)
@click.option(
    "--bits",
    metavar="BITS",
    callback=_numbers,
    help="4, 8 or 16 a weight; one for all layers or one each, such as 4,8.",
)
@click.option(
    "--budget",
    metavar="BYTES",
    callback=_bytes,
    help="Find the best model within this file size, such as 16k.",
)
@click.option("--epochs", type=int, help="The most passes over the data.")
@click.option(
    "--optimizer", type=click.Choice(get_args(Optimizer)), default="adam", show_default=True
)
@click.option("--rate", type=float, help="The highest learning rate.")
@click.option("--batch", type=int, help="Samples in a step.")
@click.option("--weight-decay", type=float, help="More gives a smoother model.")
@click.option(
    "--balance",
    type=float,
    default=Settings.balance,
    show_default=True,
    help="From 0, every sample counts the same, to 1, every class does.",
)
@click.option(
    "--extremes",
    type=click.Choice(get_args(Extremes)),
    help="What to do with readings far from the rest.  [default: keep, but stop if they harm]",
)
@click.option(
    "--validation",
    type=float,
    metavar="SHARE",
    help="The share of samples to hold out; 0 trains on all.",
)
@click.option("--seed", type=int, default=0, show_default=True)
@click.option(
    "--plot", type=click.Path(dir_okay=False), help="Draw the learning curves in this file."
)
def command(
    data: tuple[str, ...], output: Path, budget: int | None, plot: str | None, **options: Any
) -> None:
    """Train a network on DATA, quantize it and save it.

    DATA is tables, a folder of images for each class, IDX files, or .npz with x and y. Options
    with no default are chosen from the data.
    """
    chosen = {
        field.name: options.pop(field.name) for field in fields(Settings) if field.name in options
    }
    settings = Settings(**chosen, progress=sys.stderr.isatty())
    check_model_destination(output)
    if plot:
        check_plot(plot, data)
    dataset = read_training(data, **options)
    report(dataset)
    trial = (
        Trial.of(fit(dataset, settings)) if budget is None else _search(dataset, budget, settings)
    )
    _summarize(trial)
    try:
        save_checked(trial.choice.model, output, _fault(trial))
        click.echo(f"Saved:    {output}")
    finally:  # the curves help most when the model has failed
        if plot:
            plots.learning_curves(trial.run.curves, plot)


def _search(dataset: Dataset, budget: int, settings: Settings) -> Trial:
    tried = []
    for trial in trials(dataset, budget, settings):
        tried.append(trial)
        click.echo(
            f"Tried:    {_network(trial):<32} {trial.size:>7,} bytes  {_figures(trial.figures)}"
        )
    return best(tried)


def _summarize(trial: Trial) -> None:
    run, model = trial.run, trial.choice.model
    needs = footprint(model)
    click.echo(f"Network:  {_network(trial)} ({trial.choice.reason})")
    click.echo(f"Quality:  on {_judged_on(run)}")
    click.echo(f"  float    {_figures(quality(run.network, run.judged_on))}")
    click.echo(f"  integer  {_figures(trial.figures)}")
    if model.description.task == "anomaly":
        click.echo(f"Anomaly:  a score above {model.threshold:.4g}{_about_threshold(run)}")
    click.echo(f"Flash:    {needs.flash:,} bytes")
    streamed = f" ({needs.streamed_ram:,} streamed)" if needs.streamed_ram < needs.ram else ""
    click.echo(f"RAM:      {needs.ram:,} bytes{streamed}, and {LIBRARY_RAM:,} for the library")
    if count := np.count_nonzero(model.clipped(run.data.x)):
        click.echo(
            f"{count:,} of {len(run.data):,} samples have an input that saturates.", err=True
        )
    if not run.settings.balance and (advice := balance_advice(model, run.training, run.judged_on)):
        click.echo(advice, err=True)


def _fault(trial: Trial) -> str | None:
    """How the model fails its own quality check, if it does."""
    choice = trial.choice
    if harm := choice.fidelity.harm:
        if min(choice.bits) < 16:
            return f"these bits {harm}. Give more --bits or a larger --budget, or neither option"
        return f"even 16 bits {harm}. If a feature spans many powers of ten, use its logarithm"
    if is_guessing(choice.model, trial.run.judged_on):
        return (
            "this model is no better than a guess. Check the label and the features, or add"
            " samples. If the rows are every case that can occur, use --validation 0"
        )
    return None


def _judged_on(run: Run) -> str:
    if not len(run.held_out):
        return "the training samples, as none were held out; expect worse on new ones"
    return f"{len(run.held_out):,} held-out samples"


def _about_threshold(run: Run) -> str:
    if not len(run.held_out):
        return ", which is too low, as it comes from the training samples"
    return f", as about 1 normal sample in {min(200, len(run.judged_on) + 1)} has"


def _network(trial: Trial) -> str:
    model, bits = trial.choice.model, trial.choice.bits
    widths = bits if len(set(bits)) > 1 else bits[:1]
    return f"{sizes_of(model)} at {','.join(map(str, widths))} bits"


def _figures(figures: dict[str, float]) -> str:
    return ", ".join(
        f"{name} {value:{'.2%' if name.endswith('accuracy') else '.4g'}}"
        for name, value in figures.items()
    )
