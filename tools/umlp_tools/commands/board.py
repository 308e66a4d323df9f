"""`umlp boards`, `umlp flash` and `umlp bench` find a board, put a model on it and time it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
import numpy as np
from numpy.typing import NDArray

from umlp_host import Model, UmlpError, footprint, load
from umlp_host.model import graph

from .. import builder, micropython
from ..board.board import Flashed, connect
from ..board.console import attached_ports
from ..board.errors import BoardError
from ..board.network import Network, only_type
from ..builder.parts import starts
from ..builder.sources import kinds
from .options import FILE, board_port_option, model_argument
from .samples import METHODS

_MICROSECONDS = 200_000  # for each form
_MOST_CALLS = 2000


@click.command("boards")
@click.option("--port", help="Connect to this board, and show its firmware and free memory.")
def boards(port: str | None) -> None:
    """List the attached boards, without disturbing them."""
    if port:
        _describe(port)
        return
    found = attached_ports()
    if not found:
        click.echo("No board is attached by USB.", err=True)
    try:
        found["virtual"] = f"MicroPython's unix port, {micropython.find()}"
    except UmlpError as error:
        click.echo(f"Not available: {error}", err=True)
    for device, about in found.items():
        click.echo(f"{device:<{max(map(len, found))}}  {about}")


def _describe(port: str) -> None:
    with connect(port) as board:
        board.try_native_code()
        facts, target = board.facts, board.facts.target
        library = builder.library(target)
        click.echo(f"Board:      {facts}")
        click.echo(f"Kernels:    {target.kernel}. {target.note}".strip(". "))
        runnable = [kind for kind in kinds() if kind == "dense" or kind in library.parts]
        click.echo(f"Operations: {', '.join(runnable)}")
        for_model = max(facts.heap_alone - footprint.LOADING_RAM, 0)
        click.echo(f"Free RAM:   {facts.free_heap:,} bytes; about {for_model:,} for a model")
        try:
            volume = board.volume()
        except BoardError as error:
            click.echo(f"Free flash: none, as {error}")
            return
    least = volume.room_for(library.files([], facts.can_inflate))
    whole = volume.room_for(library.files(library.parts))
    click.echo(f"Free flash: {volume.free:,} bytes of {'FAT' if volume.is_fat else 'littlefs'}")
    click.echo(f"Library:    takes {least:,} to {whole:,} bytes of flash, by its parts")
    if volume.survives_power_cuts:
        click.echo("Power cuts: one during a save leaves the old model or the new")
    else:
        click.echo("Power cuts: one during a write can damage any of the board's files")


@click.command("flash")
@model_argument
@board_port_option
@click.option(
    "--backup",
    type=FILE,
    help="Save the board's copy of the model to this new file, and then replace it.",
)
@click.option(
    "--force", is_flag=True, help="Replace the board's model even if the board changed it."
)
@click.option(
    "--with",
    "parts",
    multiple=True,
    type=click.Choice(list(starts())),
    metavar="PART",
    help="Send this part of the library, such as train, even if others then find no room.",
)
@click.option(
    "--plain", is_flag=True, help="Send no native code, for firmware that hangs on it. It is slow."
)
def flash(
    model_path: Path,
    port: str,
    backup: Path | None,
    force: bool,
    parts: tuple[str, ...],
    plain: bool,
) -> None:
    """Copy the library and MODEL to a board, and check the board's answers."""
    load(model_path)  # a bad file is no reason to stop the board
    with connect(port) as board:
        flashed = board.flash(model_path, force, backup, parts, plain)
    target = board.facts.target
    click.echo(f"Board: {board.facts}; {target.kernel} kernels. {target.note}".strip(), err=True)
    if sizes := flashed.sent.values():
        click.echo(f"Copied {len(sizes)} file{'s' * (len(sizes) > 1)}, {sum(sizes):,} bytes.")
    else:
        click.echo("Nothing to copy.")
    if flashed.left_out:
        click.echo(flashed.about_left_out)
    click.echo(_where_it_runs(flashed))
    click.echo("The board's answers on known inputs match the host's.")


@click.command("bench")
@model_argument
@board_port_option
def bench(model_path: Path, port: str) -> None:
    """Measure MODEL's time and heap on a board, and each layer's share of the time.

    The inputs are random. Real ones with many zeros, such as images, run faster.
    """
    load(model_path)  # a bad file is no reason to stop the board
    with connect(port) as board:
        network = board.open(model_path)
        click.echo(f"{board.facts}; {board.facts.target.kernel} kernels")
        click.echo(_where_it_runs(network))
        click.echo(f"{'call':<9} {'input':<15} {'time, us':>12} {'allocated, bytes':>17}")
        method, forms = METHODS[network.model.description.task], _forms(network.model)
        for form, values in forms.items():
            as_list = form.startswith("list")
            calls = _calls(network.time(method, values, 1, as_list).microseconds)
            timing = network.time(method, values, calls, as_list)
            click.echo(
                f"{method:<9} {form:<15} {timing.microseconds:>12,.1f} {timing.allocated:>17,}"
            )
        row = next(iter(forms.values()))
        calls = _calls(network.time("forward", row, 1).microseconds)
        _show_shares(network.model, network.profile(row, calls))


def _where_it_runs(network: Network | Flashed) -> str:
    place = "is too large for RAM, so it is streamed" if network.streamed else "is loaded into RAM"
    return f"{network.path} {place} and holds {network.heap:,} bytes of heap."


def _calls(microseconds: float) -> int:
    return int(np.clip(_MICROSECONDS / max(microseconds, 1), 1, _MOST_CALLS))


def _forms(model: Model) -> dict[str, NDArray[Any]]:
    row = np.random.default_rng(0).uniform(*model.input_range)
    floats = row.clip(-3e38, 3e38).astype(np.float32)
    forms: dict[str, NDArray[Any]] = {
        "bytes": row.clip(0, 255).astype(np.uint8),
        "array('h')": row.clip(-32768, 32767).astype(np.int16),
        "array('f')": floats,
        "list of floats": floats,
    }
    only = only_type(model)
    return {form: values for form, values in forms.items() if only in ("", values.dtype.char)}


def _show_shares(model: Model, times: Sequence[float]) -> None:
    click.echo(f"\n{'layer':>5}  {'kind':<12} {'outputs':<12} {'time, us':>12} {'share':>7}")
    shapes, whole = graph.shapes(model.layers)[1:], sum(times) or 1
    for number, (layer, shape, time) in enumerate(zip(model.layers, shapes, times, strict=True), 1):
        about = f"{number:>5}  {layer.kind:<12} {graph.described(shape):<12}"
        click.echo(f"{about} {time:>12,.1f} {time / whole:>7.1%}")
