"""umlp flash"""

from pathlib import Path

import click

from umlp_host import load

from ..board.board import connect
from ..builder.parts import starts
from .board_options import port_option, where_it_runs
from .results import model_argument


@click.command("flash")
@model_argument
@port_option
@click.option(
    "--backup",
    type=click.Path(dir_okay=False, path_type=Path),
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
def command(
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
    click.echo(where_it_runs(flashed))
    click.echo("The board's answers on known inputs match the host's.")
