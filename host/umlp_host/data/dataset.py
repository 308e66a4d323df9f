"""Holds samples in memory, and the options that say how files become samples."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from umlp.format import MAX_WIDTH

from ..errors import UmlpError
from ..model.description import TASKS, DataFormat, Description, Task, input_names
from ..model.frames import categories_in, column_names, encoded
from .labels import encode_classes, implied_task, name_of

Array = NDArray[Any]

LONGEST_WINDOW = 65535  # values; more than a dense layer takes, as features may come first
LONGEST_CLIP = 1 << 20  # values; a board never holds a clip of audio
LARGEST_IMAGE = 320 * 240 * 3  # values; likewise, as convolutions may come first

HIGHEST_RATE = 1_000_000  # samples a second

_OF_EACH_SAMPLE = "x", "y", "groups", "starts", "times", "origins"

Columns = str | Sequence[str | int] | None
"""Names, numbers counting from 1, or ranges such as "2-5"; in one string, separated by commas."""
Codes = str | Sequence[str | float] | None
"""The numbers or words that stand for no reading, such as -200, or "temp=-200" for one column; in
one string, separated by commas."""
ClassesBy = Literal["name", "prefix", "folder", "top"]


class Log(NamedTuple):
    """A log holds the readings that windows were cut from."""

    x: Array
    y: Array | None
    ends: Array
    """For each recording, the position after its last reading."""


@dataclass(frozen=True, eq=False)
class Dataset:
    x: Array
    """One row a sample: uint8 for images, int16 for audio, else float32."""
    y: Array | None
    """Class indices, float32 rows of targets, or None."""
    description: Description
    sample_shape: tuple[int, ...] = field(default=(), kw_only=True)
    """Of an image or array, before it became a row."""
    groups: Array | None = None
    """A number for each sample. A split keeps the samples of a group together."""
    starts: Array | None = None
    """For windows, the position of each one's first reading, which tells those that overlap."""
    times: Array | None = field(default=None, kw_only=True)
    """For rows that a clock shows to be out of order, numbers that rise with time."""
    log: Log | None = field(default=None, kw_only=True)
    """For windows cut with no hop given, so that training can cut more between them."""
    answered: Array | None = field(default=None, kw_only=True)
    """If unlabelled rows or windows were skipped: for each of all, whether it is a sample."""
    origins: Array | None = field(default=None, kw_only=True)
    """For a forecast from files, the "file" and "line" of each window's newest reading."""
    test_paths: tuple[str, ...] = field(default=(), kw_only=True)
    """The test split of the folder that was read. Its files are not among the samples."""
    notes: tuple[str, ...] = ()
    """What reading left out and why, for the user to see."""
    where: Callable[[int], str] | None = None
    """The file and line of a table's row."""
    images: Sequence[Path] = field(default=(), kw_only=True)
    """The file of each sample, for images that were read without labels."""

    def __len__(self) -> int:
        return len(self.x)

    def take(self, indices: Array | slice) -> "Dataset":
        columns = {name: getattr(self, name) for name in _OF_EACH_SAMPLE}
        taken = {name: column[indices] for name, column in columns.items() if column is not None}
        return replace(self, **taken, where=None, images=())

    def describe(self, sample: int, at: int) -> str:
        """Describe one value of `x` and where it came from, for a message."""
        value, about = f"{self.x[sample, at]:g}", self.description
        if self.where is None:
            return f"x[{sample}, {at}] is {value}"
        later, column = divmod(at, self.x.shape[1] // (about.window or 1))
        row = sample if self.starts is None else self.starts[sample] + later
        name = about.features[column] if about.features else f"feature {column + 1}"
        return f"{self.where(row)}: {name} is {value}"

    def describe_target(self, sample: int, at: int) -> str:
        """Describe one value of a regression's `y`, as `describe` does for `x`."""
        value = f"{np.asarray(self.y)[sample, at]:g}"
        if self.where is None:
            return f"y[{sample}, {at}] is {value}"
        row = sample if self.starts is None else self.starts[sample] + self.description.window - 1
        return f"{self.where(row + self.description.ahead)}: the target is {value}"


def from_arrays(
    x: ArrayLike,
    y: ArrayLike | None = None,
    task: Task | None = None,
    labels: Sequence[str] | None = None,
    *,
    features: Sequence[str] = (),
    groups: ArrayLike | None = None,
    window: int = 0,
    rate: int = 0,
) -> Dataset:
    """Check samples and their targets, and work out the task unless it is given.

    `labels` names the outputs or the classes; `y` then holds those names or their indices. A row
    is `window` readings. With a `rate` it is audio: a clip, unless `window` is given.
    """
    categories = categories_in(x)
    features = features or column_names(x)
    if any(categories):
        x, features = encoded(x, categories, features), input_names(features, categories)
    rows = samples(x, most=LONGEST_CLIP if rate else LONGEST_WINDOW if window else MAX_WIDTH)
    shape = np.shape(x)[1:] if np.ndim(x) > 2 else ()
    if min(window, rate) < 0 or rows.shape[1] % (window or 1):
        raise UmlpError(f"{rows.shape[1]} inputs do not make a window of {window} at {rate} Hz")
    if rate and ((rows % 1).any() or np.abs(rows).max() > 1 << 15):
        raise UmlpError("audio must be whole 16-bit values: multiply floats by 32767, and round")
    if task not in (None, *TASKS):
        raise UmlpError(f"the task must be one of {', '.join(TASKS)}, not {task!r}")
    if features and rows.shape[1] != len(features):
        raise UmlpError(f"{len(features)} feature names for {rows.shape[1]} inputs")
    kept_together = None if groups is None else _one_each(groups, rows, "groups")
    targets, names = None, tuple(() if labels is None else map(str, labels))
    if task == "anomaly":
        names = ()
    elif y is None:
        raise UmlpError("there are no labels: give y, or choose the task 'anomaly'")
    else:
        given = _one_each(y, rows, "y")
        task = task or implied_task(given)
        targets, names = encode_targets(given, task, names)
        check_classes(targets, names)
    remembered = DataFormat(categories=categories if any(categories) else ())
    if rate:
        remembered = DataFormat(sample_rate=int(rate), clips=not window)
        window = window or rows.shape[1]
    about = Description(task, names, () if window else tuple(features), window, remembered)
    return Dataset(rows, targets, about, kept_together, sample_shape=shape)


def encode_targets(y: Array, task: Task, names: tuple[str, ...]) -> tuple[Array, tuple[str, ...]]:
    """Return `y` as a Dataset holds it, and the names of the classes or outputs."""
    if task == "classify":
        return encode_classes(y, names)
    targets = samples(y, "y").astype(np.float32, copy=False)
    check_width(targets.shape[1])
    if names and len(names) != targets.shape[1]:
        raise UmlpError(f"expected {len(names)} targets a sample, got {targets.shape[1]}")
    return targets, names


def samples(values: ArrayLike, name: str = "x", most: int = MAX_WIDTH) -> Array:
    """Return a flat row of finite numbers for each sample: at most `most`, if it has no shape."""
    try:
        rows = np.asarray(values)
        if rows.dtype.kind in "cmMV":
            raise TypeError(f"found {rows.dtype}")
        if rows.dtype != np.uint8:
            with np.errstate(over="ignore"):
                rows = rows.astype(np.float32, copy=False)
    except (TypeError, ValueError) as error:
        raise UmlpError(f"{name} must hold rows of numbers: {error}") from error
    if rows.ndim == 0 or rows.size == 0:
        raise UmlpError(f"{name} holds no samples")
    check_width(rows[0].size, LARGEST_IMAGE if rows.ndim > 2 else most)
    rows = np.ascontiguousarray(rows.reshape(len(rows), -1))
    if rows.dtype != np.uint8 and not np.isfinite([rows.min(), rows.max()]).all():
        row, column = np.argwhere(~np.isfinite(rows))[0]
        raise UmlpError(
            f"{name}[{row}, {column}] is NaN or too large for a 32-bit float: mend or remove it"
        )
    return rows


def check_classes(y: Array | None, names: tuple[str, ...]) -> None:
    if y is not None and y.ndim == 1 and (y == y[0]).all():
        raise UmlpError(
            f"every sample has the label {names[y[0]]!r}: give two classes or more, name another"
            " column with --label, or learn what is normal with --task anomaly"
        )


def check_width(width: int, most: int = MAX_WIDTH) -> None:
    if width > most:
        raise UmlpError(
            f"a sample has {width:,} values and the limit is {most:,}:"
            " use fewer columns, a shorter window or smaller images (--resize)"
        )


def _one_each(values: ArrayLike, rows: Array, name: str) -> Array:
    column = np.atleast_1d(values)
    if len(column) != len(rows):
        raise UmlpError(f"x has {len(rows)} samples but {name} has {len(column)}")
    return column


@dataclass(frozen=True)
class Options:
    label: Columns = None
    label_from_file: bool = False
    classes_by: ClassesBy | None = None
    """Which part of a file's path is its class, where the names leave a doubt."""
    ignore: Columns = None
    keep: Columns = None
    """Features, even if they look like a counter, a clock or the label."""
    group: Columns = None
    """Not features: they tell whose each row is, such as a person's or a machine's."""
    missing: Codes = None
    window: int = 0
    hop: int | None = None
    ahead: int | None = None
    """Forecast the label this many rows after each window's end."""
    resize: tuple[int, int] | None = None
    """The width and height to scale images to."""
    sample_rate: int | None = None
    """What to resample audio to."""
    clip: float | None = None
    """The seconds that a sample takes of each audio clip."""

    def __post_init__(self) -> None:
        if self.label and (self.label_from_file or self.classes_by):
            raise UmlpError("give --label or else --label-from-file or --classes-by, not both")
        if self.sample_rate is not None and not 1 <= self.sample_rate <= HIGHEST_RATE:
            raise UmlpError(f"--sample-rate must be from 1 to {HIGHEST_RATE:,}")
        if self.clip is not None and not self.clip > 0:
            raise UmlpError("--clip must be above 0 seconds")

    @property
    def codes(self) -> list[str]:
        given = self.missing.split(",") if isinstance(self.missing, str) else self.missing
        return [name_of(code) for code in given or ()]

    @property
    def needs_table(self) -> bool:
        return any((self.window, self.hop, self.label, self.ignore, self.group, self.missing))
