"""`umlp record` saves what a board prints, as training data."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import click

from umlp_host import UmlpError

from ..board.console import open_console
from ..board.recorder import AudioRecorder, Recorder, block_in, printed_lines
from .options import board_port_option


@click.command("record")
@click.argument("label")
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(path_type=Path),
    help="The CSV file to append to; with --audio, the folder that has a folder for each label.",
)
@click.option("--audio", is_flag=True, help="Save lines of audio, as WAV files.")
@board_port_option
@click.option(
    "--seconds",
    type=click.FloatRange(0, min_open=True),
    help="Stop after this long.  [default: at Ctrl-C]",
)
def command(label: str, output: Path, audio: bool, port: str, seconds: float | None) -> None:
    """Save the readings that the board's main.py prints, as samples of LABEL.

    main.py keeps running. It should print one reading a line, and may print a blank line between
    recordings. For --audio it prints lines as examples/words/record.py does.
    """
    (_record_audio if audio else _record_readings)(label, output, port, seconds)


def _listen(
    label: str, port: str, seconds: float | None, take: Callable[[float, str], None]
) -> None:
    with open_console(port) as console:
        click.echo(f"Recording {label}. Press Ctrl-C to stop.", err=True)
        with suppress(KeyboardInterrupt):
            for when, line in printed_lines(console, seconds):
                take(when, line)


def _record_audio(label: str, output: Path, port: str, seconds: float | None) -> None:
    def take(_: float, line: str) -> None:
        saved = len(recorder.files)
        recorder.add(line)
        for path in recorder.files[saved:]:
            click.echo(f"Saved {path}", err=True)

    with AudioRecorder(output, label) as recorder:
        _listen(label, port, seconds, take)
    recorder.check()
    if recorder.broken:
        click.echo(f"Left out {recorder.broken:,} pieces of clips that came in part.", err=True)
    if recorder.gaps:
        click.echo(f"Samples were lost {recorder.gaps:,} times, so a new file began.", err=True)
    click.echo(
        f"Added {recorder.seconds:,.1f} s of {label} to {recorder.folder}. "
        f"Recordings: {len(recorder.files):,}."
    )


def _record_readings(label: str, output: Path, port: str, seconds: float | None) -> None:
    def take(when: float, line: str) -> None:
        if block_in(line):
            raise UmlpError("the board prints audio: give --audio, and a folder for -o")
        recorder.add(when, line)

    with Recorder(output, label) as recorder:
        _listen(label, port, seconds, take)
    recorder.check()
    if skipped := recorder.skipped:
        click.echo(f"Skipped {len(skipped):,} other lines, such as {skipped[0][:60]!r}.", err=True)
    rate = f", {recorder.rate:,.1f} a second" if recorder.rate else ""
    click.echo(
        f"Added {recorder.readings:,} readings of {label} to {output}{rate}. "
        f"Recordings: {recorder.recordings:,}."
    )
