"""umlp learn"""

from functools import partial
from pathlib import Path
from typing import Any

import click

from umlp_host import UmlpError
from umlp_host.files import holds_data, write_atomically
from umlp_host.model_file import check_model_destination

from ..learning import Settings, learn
from ..link.board import connect
from .board_options import port_option
from .data_options import data_argument, reading_options
from .results import Samples, model_argument

_COUNT = click.IntRange(1, 65535)


@click.command("learn", context_settings={"show_default": True})
@model_argument
@data_argument
@port_option
@click.option("--last", type=_COUNT, metavar="N", help="Tune only the last N layers, in less RAM.")
@click.option("--epochs", type=_COUNT, default=Settings.epochs, metavar="N")
@click.option(
    "--rate",
    type=click.FloatRange(0, 1000, min_open=True),
    show_default="0.01, and less where a step would overshoot",
)
@click.option("--batch", type=_COUNT, default=Settings.batch, metavar="N", help="Samples a step.")
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=Settings.seed, metavar="N")
@click.option("--allow-forgetting", is_flag=True, help="Go on though DATA lacks some classes.")
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also bring the tuned model back to this file.",
)
@reading_options
def command(
    model_path: Path,
    data: tuple[str, ...],
    port: str,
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

    The board keeps its old model if the tuned one is worse on held-out samples.
    """
    samples = Samples.of(model_path, data, labelled=True, **reading)
    with connect(port) as board:
        network = board.open(model_path)
        start = network.content
        if output:
            _check_output(output, start)
        samples = samples.for_model(network.model)
        samples.report()
        settings = Settings(epochs, rate, last, batch, seed, allow_forgetting)
        outcome = learn(network, samples.dataset, settings, partial(click.echo, err=True))
    for name, before in outcome.before.items():
        form = ".1%" if name.endswith("accuracy") else ".4g"
        click.echo(f"Held-out {name}: {before:{form}} before, {outcome.after[name]:{form}} after")
    if outcome.is_worse:
        unwritten = f", and {output} was not written" if output else ""
        raise UmlpError(
            f"the tuned model is worse, so the board keeps its old model{unwritten}. "
            "Try a lower --rate."
        )
    click.echo(f"Saved {network.path} on the board.")
    if output:
        _check_output(output, start)
        write_atomically(output, network.content)
        click.echo(f"Saved {output}.")


def _check_output(output: Path, start: bytes) -> None:
    """What a board learned may give way only to the model that goes on from it."""
    if not (holds_data(output) and output.read_bytes() == start):
        check_model_destination(output)
