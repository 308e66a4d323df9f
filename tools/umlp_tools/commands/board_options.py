"""What the commands that need a board share."""

from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from ..board.board import Flashed
    from ..board.network import Network

port_option = click.option(
    "--port",
    default="auto",
    show_default=True,
    help="A device name, a pyserial URL, 'virtual', or 'auto' for the one attached board.",
)


def where_it_runs(network: "Network | Flashed") -> str:
    place = "is too large for RAM, so it is streamed" if network.streamed else "is loaded into RAM"
    return f"{network.path} {place} and holds {network.heap:,} bytes of heap."
