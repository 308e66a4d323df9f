"""umlp boards"""

import click

from umlp_host import UmlpError, footprint

from .. import micropython
from ..board import ports
from ..board.errors import BoardError


@click.command("boards")
@click.option("--port", help="Connect to this board, and show its firmware and free memory.")
def command(port: str | None) -> None:
    """List the attached boards, without disturbing them."""
    if port:
        _describe(port)
        return
    found = ports.attached()
    if not found:
        click.echo("No board is attached by USB.", err=True)
    try:
        found["virtual"] = f"MicroPython's unix port, {micropython.find()}"
    except UmlpError as error:
        click.echo(f"Not available: {error}", err=True)
    for device, about in found.items():
        click.echo(f"{device:<{max(map(len, found))}}  {about}")


def _describe(port: str) -> None:
    from .. import builder
    from ..board.board import connect
    from ..board.fitting import library_room
    from ..builder.sources import kinds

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
    least, whole = (
        library_room(files, volume)
        for files in (library.files([], facts.can_inflate), library.files(library.parts))
    )
    click.echo(f"Free flash: {volume.free:,} bytes of {'FAT' if volume.is_fat else 'littlefs'}")
    click.echo(f"Library:    takes {least:,} to {whole:,} bytes of flash, by its parts")
    if volume.survives_power_cuts:
        click.echo("Power cuts: one during a save leaves the old model or the new")
    else:
        click.echo("Power cuts: one during a write can damage any of the board's files")
