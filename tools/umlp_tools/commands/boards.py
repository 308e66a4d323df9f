"""umlp boards"""

import click

from umlp_host import UmlpError, footprint

from .. import builder, micropython
from ..board.board import connect
from ..board.console import attached_ports
from ..board.errors import BoardError
from ..builder.sources import kinds


@click.command("boards")
@click.option("--port", help="Connect to this board, and show its firmware and free memory.")
def command(port: str | None) -> None:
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
