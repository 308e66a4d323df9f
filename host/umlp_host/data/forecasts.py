"""Cuts a log into samples for a forecast: a window of readings, and the label some rows later.

The label is also an input, so any reading tells its own label.
"""

from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from ..errors import UmlpError
from ..model.description import Description, Task
from ..model.frames import by_name, column_names
from .clock import Clock, time_order
from .dataset import Array, Dataset, Log, check_width, from_arrays, samples
from .files import check_size
from .labels import encode_classes
from .rates import at_one_rate
from .table import Table
from .windows import changes, starts_in, windows_at

_ENOUGH_VALUES = 1 << 24  # to train on; beyond them, a fair sample of the windows is taken


def check_horizon(window: int, ahead: int, task: Task | None) -> None:
    if not isinstance(ahead, Integral) or ahead < 1:
        raise UmlpError(f"--ahead must be a whole number of rows from 1 up, not {ahead!r}")
    if window < 1:
        raise UmlpError("a forecast looks back over some rows: give --window too, such as 24")
    if task == "anomaly":
        raise UmlpError("an anomaly model has no label to forecast: leave out --ahead")


def implied_task(numbers: Array) -> Task:
    """Return the task for a column of numbers. A coarse sensor's few values are still amounts."""
    return "classify" if len(np.unique(numbers)) == 2 and not (numbers % 1).any() else "regress"


def from_log(
    x: ArrayLike,
    y: ArrayLike | None = None,
    *,
    window: int,
    ahead: int,
    task: Task | None = None,
    labels: Sequence[str] | None = None,
    groups: ArrayLike | None = None,
) -> Dataset:
    """Make samples for a forecast from a log `x`, which has a reading in each row, oldest first.

    `y` is those of its columns that are to be forecast; by default, all.
    """
    check_horizon(window, ahead, task)
    x = x.to_frame() if hasattr(x, "to_frame") else x
    y = x if y is None else y
    given = np.asarray(y)
    if given.dtype.kind in "biuf" and given.size == len(np.atleast_1d(given)):
        task = task or implied_task(given)
    if labels is None and task != "classify" and given.dtype.kind in "biuf":
        labels = column_names(y.to_frame() if hasattr(y, "to_frame") else y) or None
    readings = from_arrays(x, y, task, labels, groups=groups)
    about = readings.description.with_format(
        ahead=int(ahead), label_inputs=_label_inputs(readings, given)
    )
    if readings.groups is not None:  # which tells them from recordings
        about = about.with_format(group=[readings.x.shape[1]])
    readings = replace(readings, description=about, sample_shape=())
    return _cut(readings, np.arange(len(readings)) == 0, window, None, _ENOUGH_VALUES)


def log_for(about: Description, inputs: int, x: ArrayLike) -> Dataset:
    """Return the samples that the log `x` has for a forecaster with that many inputs."""
    rows = samples(by_name(x, replace(about, window=0)))
    if rows.shape[1] * about.window != inputs:
        raise UmlpError(f"a reading has {inputs // about.window} values, not {rows.shape[1]}")
    readings = Dataset(rows, labels_in(rows, about), about)
    return _cut(readings, np.arange(len(rows)) == 0, about.window, None, _ENOUGH_VALUES)


def _label_inputs(readings: Dataset, given: Array) -> list[int]:
    """Find the inputs that hold the targets, or the class as a number, or a 1 for each class."""
    y = np.asarray(readings.y)
    if y.ndim == 1 and given.dtype.kind not in "biuf":
        wanted = np.equal.outer(y, np.arange(len(readings.description.labels)))
    else:
        wanted = samples(given, "y")
    found = [np.flatnonzero((readings.x == one[:, None]).all(axis=0)) for one in wanted.T]
    if not all(map(len, found)):
        raise UmlpError("a forecast needs its label's own past: y must be columns of x, unshifted")
    return [int(places[0]) for places in found]


def labels_in(readings: Array, about: Description) -> Array:
    """Return the class or the targets that each reading holds, as `Dataset.y` has them."""
    own = readings[:, list(about.format.label_inputs)]
    if about.task == "regress":
        return own.astype(np.float32)
    return own.argmax(axis=1) if own.shape[1] > 1 else encode_classes(own, about.labels)[0]


def last_labels(data: Dataset) -> Array:
    """Return the label of each window's newest reading: the forecast that any other must beat."""
    about = data.description
    return labels_in(data.x[:, -(data.x.shape[1] // about.window) :], about)


def samples_of(
    readings: Dataset,
    table: Table,
    clocks: Sequence[Clock | None],
    window: int,
    hop: int | None,
    *,
    to_train: bool = False,
) -> Dataset:
    """Return the samples of a table, given the readings of its rows and the clock of each file."""
    files = np.array([*map(str, table.paths)], object)[table.files]
    origins = np.rec.fromarrays([files, table.lines], names=["file", "line"])  # type: ignore[call-overload]
    readings = replace(readings, origins=origins, times=time_order(table, clocks))
    opens = table.opens
    if any(clocks):
        opens = opens | changes(replace(readings, y=None))
        readings, opens = at_one_rate(readings, opens, table, clocks, window)
    return _cut(readings, opens, window, hop, _ENOUGH_VALUES if to_train else None)


def _cut(
    readings: Dataset, opens: Array, window: int, hop: int | None, most_values: int | None
) -> Dataset:
    """Return a window at every reading or `hop`, back from the last that a recording allows.

    With labels, the row that is forecast must lie in the recording too.
    """
    x, y, about = readings.x, readings.y, readings.description
    check_width(width := window * x.shape[1])
    ahead = 0 if y is None else about.ahead
    firsts = np.flatnonzero(opens | changes(replace(readings, y=None)))
    lengths, span, notes = np.diff(firsts, append=len(x)), window + ahead, readings.notes
    if lengths.max() < span:
        takes = f"a window of {window} and {ahead} ahead take" if ahead else "a window takes"
        fault = (
            f"{takes} {span} rows, but the longest recording has {lengths.max()}: a blank line,"
            " a skipped row, a gap in time, a change of group or a file's end ends one"
        )
        raise UmlpError("\n".join([fault, *notes]))
    if short := np.count_nonzero(lengths < span):
        notes += (f"Left out {short} of {len(lengths)} recordings, as shorter than {span} rows.",)
    if y is None and lengths[-1] < span:
        notes += ("The newest rows have no forecast, as too few have come since a gap.",)
    spare = (lengths - span) % (hop or 1)
    starts = starts_in(firsts + spare, lengths - spare, span, hop or 1)
    if most_values and len(starts) * width > most_values:
        notes += (f"Took a random {most_values // width:,} of the {len(starts):,} windows.",)
        starts = np.sort(np.random.default_rng(0).permutation(starts)[: most_values // width])
    check_size("the windows, at this --hop", len(starts) * window * x[0].nbytes)
    return replace(
        readings.take(starts + window - 1),
        x=windows_at(starts, window, Log(x, None, firsts + lengths))[0],
        y=None if y is None else y[starts + span - 1],
        description=replace(about, window=window),
        starts=starts,
        notes=notes,
        where=readings.where,
    )
