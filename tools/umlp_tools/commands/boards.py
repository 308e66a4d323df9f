"""umlp boards"""

import click

from umlp_host import UmlpError

from .. import micropython
from ..link import ports
from ..link.errors import BoardError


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
    from ..link.board import connect

    with connect(port) as board:
        target = board.facts.target
        click.echo(f"Board:      {board.facts}")
        click.echo(f"Kernels:    {target.kernel}. {target.note}".strip(". "))
        click.echo(f"Free RAM:   {board.facts.free_heap:,} bytes")
        try:
            volume = board.volume()
        except BoardError as error:
            click.echo(f"Free flash: none, as {error}")
            return
    click.echo(f"Free flash: {volume.free:,} bytes of {'FAT' if volume.is_fat else 'littlefs'}")
    if volume.survives_power_cuts:
        click.echo("Power cuts: one during a save leaves the old model or the new")
    else:
        click.echo("Power cuts: one during a write can damage any of the board's files")
