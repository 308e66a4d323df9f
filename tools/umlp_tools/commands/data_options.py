"""What the commands that read data files share."""

import re
from collections.abc import Callable
from typing import Any, TypeVar, get_args

import click
import numpy as np

from umlp_host.data import Dataset
from umlp_host.data.dataset import ClassesBy
from umlp_host.data.rates import rate_text
from umlp_host.errors import listed
from umlp_host.model.description import TASKS, DataFormat, Description

F = TypeVar("F", bound=Callable[..., Any])

# Plain strings, not paths that must exist: the reader expands wildcards.
data_argument = click.argument("data", nargs=-1, required=True)


def _size(context: click.Context, option: click.Parameter, text: str | None) -> Any:
    if text is None:
        return None
    if not (match := re.fullmatch(r"([1-9]\d{0,3})x([1-9]\d{0,3})", text.lower())):
        raise click.BadParameter("give a width and a height, such as 28x28")
    return int(match[1]), int(match[2])


_READING = [
    click.option(
        "--label",
        metavar="COLUMNS",
        help="The label or targets, by name or by number from 1.  [default: the last column]",
    ),
    click.option("--label-from-file", is_flag=True, help="Each file holds the class of its name."),
    click.option(
        "--classes-by",
        type=click.Choice(get_args(ClassesBy)),
        help="The class is a file's name, its part before a dot or number, its folder or top one.",
    ),
    click.option(
        "--missing",
        metavar="CODES",
        help="Skip rows with these codes for no reading: -200,ERR, or in one column, temp=-200.",
    ),
    click.option("--ignore", metavar="COLUMNS", help="Columns that are not features."),
    click.option(
        "--window",
        type=click.IntRange(0),
        default=0,
        metavar="ROWS",
        help="Make a sample of this many consecutive rows.",
    ),
    click.option(
        "--hop",
        type=click.IntRange(1),
        metavar="ROWS",
        help="Rows from one window to the next.  [default: the window]",
    ),
    click.option("--resize", metavar="WxH", callback=_size, help="Scale images to this size."),
]
_TRAINING = [
    click.option(
        "--keep",
        metavar="COLUMNS",
        help="Features that look like a counter, a clock, the label or free text.",
    ),
    click.option(
        "--group",
        metavar="COLUMN",
        help="Names each row's person or machine. Whole ones are held out.",
    ),
    click.option(
        "--sample-rate",
        type=int,
        metavar="HZ",
        help="Resample audio or logs to this.  [default: the lowest; for clips at most 16000]",
    ),
    click.option(
        "--clip",
        type=float,
        metavar="SECONDS",
        help="The length of a sample of audio clips.  [default: room for 98% of them]",
    ),
    click.option("--task", type=click.Choice(TASKS), help="[default: what the label implies]"),
]


def reading_options(command: F) -> F:
    """Add the options that are keyword arguments of `read_for`."""
    for option in reversed(_READING):
        command = option(command)
    return command


def data_options(command: F) -> F:
    """Add the options that are keyword arguments of `read_training`."""
    for option in reversed(_TRAINING):
        command = option(command)
    return reading_options(command)


def report(dataset: Dataset) -> None:
    """Tell the user what was taken as the features, the label and the task."""
    about = dataset.description
    report_notes(dataset)
    click.echo(f"Samples:  {len(dataset):,}", err=True)
    click.echo(f"Features: {_features(dataset)}", err=True)
    if dataset.y is not None:
        click.echo(f"Label:    {_label(about.format)}", err=True)
    task: str = about.task
    if about.task == "classify" and dataset.y is not None:
        counts = zip(about.labels, np.bincount(dataset.y), strict=False)
        task += " as " + listed([f"{name} ({count:,})" for name, count in counts])
    click.echo(f"Task:     {task}", err=True)


def report_notes(dataset: Dataset) -> None:
    for note in dataset.notes:
        click.echo(note, err=True)


def audio_text(about: Description) -> str:
    kind, seconds = "clips" if about.takes_clips else "windows", about.window / about.sample_rate
    return f"audio at {about.sample_rate:,} Hz, in {kind} of {about.window:,} ({seconds:.3g} s)"


def _features(dataset: Dataset) -> str:
    about, reading = dataset.description, dataset.description.format
    if about.kind == "pixels":
        width, height, channels = reading.image
        return f"{width}x{height} {'grey' if channels == 1 else 'RGB'} pixels"
    if about.kind == "audio":
        return audio_text(about)
    if reading.shape:
        height, width, channels = reading.shape
        each = f"{channels} channel{'s' if channels > 1 else ''}"
        if height == 1:
            return f"series of {width} readings, with {each}"
        return f"images of {height} rows and {width} columns, with {each}"
    if not reading.columns:
        return f"{dataset.x.shape[1]} values"
    unused = {*reading.label, *reading.left_out}
    numbers = [str(at + 1) for at in range(reading.columns) if at not in unused]
    names = listed(about.features) if about.features else f"columns {listed(numbers)}"
    rate = f" at {rate_text(about.sample_rate)}" if about.sample_rate else ""
    return f"{names}, in windows of {about.window} rows{rate}" if about.window else names


def _label(reading: DataFormat) -> str:
    if reading.label:
        numbers = listed([str(at + 1) for at in reading.label])
        return listed([*reading.label_names]) or f"column {numbers}"
    if reading.classes_by == "list":
        return "the list in each folder"
    if reading.label_from_file:
        return "the file's name"
    return "the folder's name" if reading.label_from_folder else "y"
