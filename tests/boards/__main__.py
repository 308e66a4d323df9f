"""`python -m boards NAME` starts an emulated board and prints its serial port."""

import click

from . import EMULATED, Board, Pico, Unavailable
from .machines import DEFAULT_HEAP


@click.command()
@click.argument("name", type=click.Choice([*EMULATED, "pico"]))
@click.option("--heap", default=DEFAULT_HEAP, show_default=True, help="Bytes of heap, on QEMU.")
def main(name, heap):
    """Run an emulated board until interrupted."""
    try:
        with Pico() if name == "pico" else Board(name, heap) as board:
            click.echo(board.port)
            board.process.wait()
    except Unavailable as error:
        raise click.ClickException(str(error)) from error


main()
