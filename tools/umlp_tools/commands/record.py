"""umlp record"""

from contextlib import closing, suppress
from pathlib import Path

import click

from ..link import ports
from ..link.console import Console
from ..recording import Recorder, printed_lines
from .board_options import port_option


@click.command("record")
@click.argument("label")
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="The CSV file to append to.",
)
@port_option
@click.option(
    "--seconds",
    type=click.FloatRange(0, min_open=True),
    help="Stop after this long.  [default: at Ctrl-C]",
)
def command(label: str, output: Path, port: str, seconds: float | None) -> None:
    """Save the readings that the board's main.py prints, as samples of LABEL.

    main.py keeps running. It should print one reading a line, and may print a blank line between
    recordings.
    """
    recorder = Recorder(output, label)
    with recorder, ports.resolved(port) as device, closing(Console(device)) as console:
        click.echo(f"Recording {label}. Press Ctrl-C to stop.", err=True)
        with suppress(KeyboardInterrupt):
            for when, line in printed_lines(console, seconds):
                recorder.add(when, line)
    recorder.check()
    if skipped := recorder.skipped:
        click.echo(f"Skipped {len(skipped):,} other lines, such as {skipped[0][:60]!r}.", err=True)
    rate = f", {recorder.rate:,.1f} a second" if recorder.rate else ""
    click.echo(
        f"Added {recorder.readings:,} readings of {label} to {output}{rate}. "
        f"Recordings: {recorder.recordings:,}."
    )
