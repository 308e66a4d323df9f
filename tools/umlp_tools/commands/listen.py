"""Prints what a Spotter hears: for `predict --listen`, `eval --listen` and `train`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import umlp_tools
from umlp.spotter_rules import BACKGROUND
from umlp_host import Model, UmlpError, load
from umlp_host.data.dataset import ClassesBy
from umlp_host.data.recordings import Recordings, read_recordings
from umlp_host.listening import Listener, figures
from umlp_host.report.evaluation import Figures, text_cell

from .output import write, write_json, write_table

if TYPE_CHECKING:
    from umlp_host.training import Trial


def check_options(listen: bool, threshold: float | None, **others: Any) -> None:
    """Refuse options that would have no effect."""
    if threshold and not listen:
        raise UmlpError("--threshold is for --listen, or for a detector's objects")
    for name, value in others.items():
        if listen and value and name != "classes_by":
            raise UmlpError(f"--{name.replace('_', '-')} does not apply with --listen")


def predict(path: Path, data: tuple[str, ...], port: str | None, threshold: float | None) -> None:
    """Print the moment and label of each report. With several recordings, name its file too."""
    with _listening(path, port, threshold) as (model, listener):
        recordings = _read(model, data, labelled=False)
        are_several = len(recordings.paths) > 1
        write("seconds,label,file\n" if are_several else "seconds,label\n")
        for file, sound in zip(recordings.paths, recordings.sounds, strict=True):
            place = f",{text_cell(str(file))}" if are_several else ""
            for seconds, label in listener.reports(sound):
                write(f"{seconds:.2f},{text_cell(label)}{place}\n")


def evaluate(
    path: Path,
    data: tuple[str, ...],
    port: str | None,
    threshold: float | None,
    classes_by: ClassesBy | None,
    as_json: bool,
) -> None:
    """Print the share of the words that are found, and the false reports an hour."""
    with _listening(path, port, threshold) as (model, listener):
        _, sounds, classes, _ = _read(model, data, labelled=True, classes_by=classes_by)
        reports = [*map(listener.reports, sounds)]
    seconds = [len(sound) / model.description.audio_rate for sound in sounds]
    (write_json if as_json else _show)(figures(classes, seconds, reports))


@contextmanager
def _listening(
    path: Path, port: str | None, threshold: float | None
) -> Iterator[tuple[Model, Listener]]:
    """Give the model that runs, and its listener. A board's copy may have learned."""
    model = load(path)
    listener = Listener(model, threshold)  # which refuses a wrong model before any board is used
    if port is None:
        yield model, listener
        return
    with umlp_tools.connect(port) as board:
        network = board.open(path)
        yield network.model, Listener(network.model, threshold, network.predict)


def _read(model: Model, data: tuple[str, ...], **options: Any) -> Recordings:
    recordings = read_recordings(model.description, data, **options)
    for note in recordings.notes:
        click.echo(note, err=True)
    return recordings


def show_hearing(trial: "Trial", threshold: float, lacks_background: bool) -> None:
    """Print how a newly trained model listens, and what to do if it had too little background."""
    clips = "the held-out clips" if trial.run.folds else "the training clips, which flatter it"
    click.echo(f"Listens:  to {clips}, at a threshold of {threshold}")
    for name, text in _phrases(trial.hearing.figures(threshold)):
        click.echo(f"  {name.lower():<14} {text}")
    if lacks_background:
        click.echo(
            "With little or no background to learn from, expect hundreds of false reports an hour"
            " while people talk. Record five minutes of talk on a radio, with any recorder, put the"
            f" file in a folder named {BACKGROUND} beside the words' folders, and train again.",
            err=True,
        )


def _phrases(found: Figures) -> list[list[str]]:
    """Return the two main figures, each with what it rests on and how sure it is."""
    rows = [["Words found", "not measured, with no recordings of words"]]
    if found["words"]:
        low, high = found["found_interval"]
        rows[0][1] = (
            f"{found['found_share']:.1%} of {found['words']:,} (95% sure: {low:.0%} to {high:.0%}),"
            f" with {found['wrong_reports']:,} wrong or repeated"
        )
    if not (minutes := found["background_minutes"]):
        return [
            *rows,
            ["False reports", "not measured, with no recordings in a folder named other"],
        ]
    low, high = found["false_interval"]
    rate = f"{found['false_an_hour']:,.1f} an hour (95% sure: {low:,.1f} to {high:,.1f})"
    count = f"{found['false_reports']:,} in {minutes:,.1f} minutes of background"
    return [*rows, ["False reports", f"{rate}: {count}"]]


def _show(found: Figures) -> None:
    write_table(_phrases(found), right=False)
    if classes := found["classes"]:
        write("\n")
        rows = [[c["label"], c["words"], c["found"], c["wrong_reports"]] for c in classes]
        write_table([["Class", "Words", "Found", "Wrong reports"], *rows])
