"""umlp boards"""

import click

from umlp_host import UmlpError

from .. import micropython
from ..link import ports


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
        click.echo(f"Free flash: {board.free_flash():,} bytes")
