"""`umlp learn` tunes a model on the board."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

import click

from umlp_host import Model, UmlpError, load
from umlp_host.data import Dataset, read_for
from umlp_host.data.labels import UnknownLabel, name_of
from umlp_host.errors import listed
from umlp_host.files import holds_data, write_atomically
from umlp_host.model.file import check_model_destination

from ..board.board import connect
from ..board.learning import LearnOptions, Outcome, learn
from .options import FILE, board_port_option, data_argument, model_argument, reading_options
from .samples import Samples

_COUNT = click.IntRange(1, 65535)


@click.command("learn", context_settings={"show_default": True})
@model_argument
@data_argument
@board_port_option
@click.option("--add", multiple=True, metavar="CLASS", help="A new class in DATA. May be repeated.")
@click.option("--last", type=_COUNT, metavar="N", help="Tune only the last N layers, in less RAM.")
@click.option("--epochs", type=_COUNT, default=LearnOptions.epochs, metavar="N")
@click.option(
    "--rate",
    type=click.FloatRange(0, 1000, min_open=True),
    show_default="0.01, and less where a step would overshoot",
)
@click.option(
    "--batch", type=_COUNT, default=LearnOptions.batch, metavar="N", help="Samples a step."
)
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=LearnOptions.seed, metavar="N")
@click.option("--allow-forgetting", is_flag=True, help="Do not protect classes that DATA lacks.")
@click.option(
    "-o",
    "--output",
    type=FILE,
    help="Also bring the tuned model back to this file.",
)
@reading_options
def command(
    model_path: Path,
    data: tuple[str, ...],
    port: str,
    add: tuple[str, ...],
    last: int | None,
    epochs: int,
    rate: float | None,
    batch: int,
    seed: int,
    allow_forgetting: bool,
    output: Path | None,
    **reading: Any,
) -> None:
    """Tune MODEL on the board with labelled DATA, and save it there.

    The board rehearses the classes that are scarce in DATA. It keeps its old model if the tuned
    one is worse on held-out samples, has forgotten those classes, or has not learned a new one.
    """

    def read(model: Model, labelled: bool) -> Dataset:
        about = model.description
        if add:
            about = replace(about, labels=model.labels + _new_classes(model, add))
        try:
            return read_for(
                about,
                model.inputs,
                data,
                labelled=labelled,
                outputs=model.outputs,
                split="train",
                **reading,
            )
        except UmlpError as error:
            if isinstance(error, UnknownLabel) or isinstance(error.__cause__, UnknownLabel):
                raise UmlpError(f"{error}. If it is a new class, name it with --add.") from error
            raise

    samples = Samples.labelled(load(model_path), read, port)
    with connect(port) as board:
        network = board.open(model_path, parts=["train"])
        start = network.content
        if output:
            _check_output(output, start)
        samples = samples.for_model(network.model)
        samples.report()
        settings = LearnOptions(
            epochs, rate, last, batch, seed, allow_forgetting, _new_classes(network.model, add)
        )
        outcome = learn(network, samples.dataset, settings, partial(click.echo, err=True))
    for name, before in outcome.before.items():
        form = ".1%" if name.endswith("accuracy") else ".4g"
        click.echo(f"Held-out {name}: {before:{form}} before, {outcome.after[name]:{form}} after")
    if outcome.interval:
        click.echo(f"95% sure: {outcome.interval}")
    if outcome.rehearsed:
        before = fmean(each.before for each in outcome.rehearsed.values())
        after = fmean(each.after for each in outcome.rehearsed.values())
        click.echo(f"Recall of rehearsed classes: {before:.1%} before, {after:.1%} after")
    if not outcome.is_kept:
        fault = "is worse" if outcome.is_worse else f"has not learned {listed(outcome.unlearned)}"
        unwritten = f", and {output} was not written" if output else ""
        raise UmlpError(
            f"the tuned model {fault}, so the board keeps its old model{unwritten}. "
            + _advice(outcome)
        )
    click.echo(f"Saved {network.path} on the board.")
    if output:
        _check_output(output, start)
        write_atomically(output, network.content)
        click.echo(f"Saved {output}.")


def _new_classes(model: Model, add: tuple[str, ...]) -> tuple[str, ...]:
    """Without those that the model has, so that the same command can teach them more."""
    about = model.description
    if add and about.task != "classify":
        raise UmlpError(f"--add is for classifiers, and this model's task is {about.task}")
    names = dict.fromkeys(map(name_of, add))
    if "" in names:
        raise UmlpError("--add needs the name of a class")
    known = set(map(name_of, model.labels))
    return tuple(name for name in names if name not in known)


def _advice(outcome: Outcome) -> str:
    if not outcome.is_worse:
        return "Try more samples or --epochs. If it is too like another class, train a new model."
    if not outcome.forgets:
        return "Try a lower --rate."
    name, change = max(outcome.rehearsed.items(), key=lambda each: each[1].before - each[1].after)
    return (
        f"The class {name} lost most, from {change.before:.0%} to {change.after:.0%}: "
        "add samples of it, or try a lower --rate."
    )


def _check_output(output: Path, start: bytes) -> None:
    """What a board learned may give way only to the model that goes on from it."""
    if not (holds_data(output) and output.read_bytes() == start):
        check_model_destination(output)
