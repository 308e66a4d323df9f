"""The arguments and options that several commands share."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, get_args

import click

from umlp_host.data.dataset import ClassesBy
from umlp_host.model.description import TASKS

F = TypeVar("F", bound=Callable[..., Any])

FILE = click.Path(dir_okay=False, path_type=Path)

model_argument = click.argument("model_path", metavar="MODEL", type=FILE)
# Plain strings, not paths that must exist: the reader expands wildcards.
data_argument = click.argument("data", nargs=-1, required=True)
output_option = click.option(
    "-o",
    "--output",
    type=FILE,
    default="model.umlp",
    show_default=True,
    help="The model file to write.",
)
port_option = click.option(
    "--port", help="Run on this board: a device, a URL, auto or virtual.  [default: on the host]"
)
board_port_option = click.option(
    "--port",
    default="auto",
    show_default=True,
    help="A device name, a pyserial URL, 'virtual', or 'auto' for the one attached board.",
)
unknown_option = click.option(
    "--unknown",
    is_flag=True,
    help="Also tell which samples are unlike every class of a classifier.",
)
listen_option = click.option(
    "--listen", is_flag=True, help="Play whole recordings to a Spotter, as a microphone would."
)
threshold_option = click.option(
    "--threshold",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    help="For --listen or objects: more gives fewer false reports, and more misses.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def real_numbers(context: click.Context, option: click.Parameter, text: str | None) -> Any:
    try:
        return None if text is None else [float(number) for number in text.split(",")]
    except ValueError:
        raise click.BadParameter("give numbers, separated by commas") from None


def whole_numbers(pattern: str, advice: str) -> Callable[..., tuple[int, ...] | None]:
    """Return an option's callback, which gives the numbers in a text that fits the pattern."""

    def parse(context: click.Context, option: click.Parameter, text: str | None) -> Any:
        if text is None:
            return None
        if not re.fullmatch(pattern, text.lower()):
            raise click.BadParameter(advice)
        return tuple(map(int, re.findall(r"\d+", text)))

    return parse


_size = whole_numbers(r"[1-9]\d{0,3}x[1-9]\d{0,3}", "give a width and a height, such as 28x28")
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
        help="Names each row's person or machine. Whole ones are held out. For audio and images,"
        " give folder, or the place of a part of the files' names, such as 2.",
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
    click.option(
        "--ahead",
        type=click.IntRange(1),
        metavar="ROWS",
        help="Forecast the label this many rows after each window, from its own past too.",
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
