"""Cuts a log of readings into samples."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..errors import UmlpError, listed
from .clock import Clock, time_order
from .dataset import LONGEST_WINDOW, Array, Dataset, Log, check_width
from .files import check_size
from .rates import at_one_rate
from .table import Table

_STEPS_IN_WINDOW = 8  # finer steps give windows too alike to teach more
# Beyond these, more windows cost time and memory for little gain.
_ENOUGH_WINDOWS, _ENOUGH_VALUES = 10_000, 1 << 23


def samples_of(
    readings: Dataset,
    table: Table,
    clocks: Sequence[Clock | None],
    window: int,
    hop: int | None,
    *,
    are_normal: bool = False,
) -> Dataset:
    """Return the samples of a table, given the readings of its rows and the clock of each file.

    `are_normal` says that they are to train an anomaly model.
    """
    if not window and hop is None:
        return replace(readings, times=time_order(table, clocks))
    opens = table.opens
    if window > 0 and any(clocks):
        readings, opens = at_one_rate(readings, opens | changes(readings), table, clocks, window)
    return cut(readings, opens, window, hop, are_normal=are_normal)


def cut(
    readings: Dataset, opens: Array, window: int, hop: int | None, *, are_normal: bool = False
) -> Dataset:
    """Return a sample every `hop` readings, with its last reading's target.

    None reaches back past a reading that `opens` a recording, or past a change of class or group.
    With no hop they lie side by side, unless they `are_normal` or their targets change within
    them: those start at every reading, or at a fair sample of the readings.
    """
    if window < 1 or (hop is not None and hop < 1):
        raise UmlpError("--hop needs --window, and both must be at least 1")
    x, y, about = readings.x, readings.y, readings.description
    check_width(window * x.shape[1], LONGEST_WINDOW)
    firsts = np.flatnonzero(opens | changes(readings))
    lengths = np.diff(firsts, append=len(x))
    log, notes = Log(x, y, ends=firsts + lengths), readings.notes
    if lengths.max() < window:
        fault = (
            f"a window takes {window} rows, but the longest recording has {lengths.max()}: a blank"
            " line, a gap in time, a change of label or a file's end ends one"
        )
        raise UmlpError("\n".join([fault, *notes]))
    starts = starts_in(firsts, lengths, window, hop or window)
    # Side by side, hourly windows of 24 would all end at one hour, and a board's do not.
    may_slide = hop is None and about.format.hop != window
    if slides := may_slide and (are_normal or _targets_change(y, starts, window)):
        enough = min(_ENOUGH_WINDOWS, _ENOUGH_VALUES // (window * x.shape[1]))
        enough = max(
            min(enough, _STEPS_IN_WINDOW * len(starts)) if are_normal else enough, len(starts)
        )
        starts = starts_in(firsts, lengths, window, 1)
        starts = np.sort(np.random.default_rng(0).permutation(starts)[:enough])
    check_size("the windows, at this --hop", len(starts) * window * x[0].nbytes)
    if y is not None and y.ndim == 1 and len(lost := np.setdiff1d(y[firsts], y[starts])):
        names = listed([about.labels[at] for at in lost])
        raise UmlpError(f"no recording of {names} fills a window of {window} rows: record more")
    if short := np.count_nonzero(lengths < window):
        notes += (f"Left out {short} of {len(lengths)} recordings, as shorter than a window.",)
    if not slides and (spare := ((lengths[lengths >= window] - window) % (hop or window)).sum()):
        notes += (f"{spare:,} rows at the ends of recordings fill no window.",)
    samples, targets = windows_at(starts, window, log)
    recordings = log.ends.searchsorted(starts, "right")
    return replace(
        readings,
        x=samples,
        y=targets,
        description=replace(about, window=window),
        groups=recordings if readings.groups is None else readings.groups[starts],
        starts=starts,
        notes=notes,
        log=None if hop or slides else log,
    )


def overlapped(dataset: Dataset) -> Dataset:
    """Return the data with more windows, cut between its own, unless the user chose a hop.

    They take readings only from its own windows and from the spare ends of their recordings, so
    none overlaps a window that was held out.
    """
    log, window = dataset.log, dataset.description.window
    if log is None or dataset.starts is None:
        return dataset
    enough = min(_ENOUGH_WINDOWS // len(dataset), _ENOUGH_VALUES // dataset.x.size)
    steps = max(1, min(_STEPS_IN_WINDOW, window, enough))
    offsets = np.arange(steps) * window // steps
    following = dataset.starts + window
    room = log.ends[log.ends.searchsorted(dataset.starts, "right")] - following
    room[(room >= window) & ~np.isin(following, dataset.starts)] = 0  # the next is held out
    parents, chosen = np.nonzero(offsets <= room[:, None])
    if len(parents) == len(dataset):
        return dataset
    starts = dataset.starts[parents] + offsets[chosen]
    x, y = windows_at(starts, window, log)
    groups = None if dataset.groups is None else dataset.groups[parents]
    return replace(dataset, x=x, y=y, groups=groups, starts=starts, log=None)


def may_be_triggered(dataset: Dataset) -> bool:
    """Tell whether the log could be recordings of one window each, with no breaks between."""
    if dataset.log is None or dataset.description.kind == "audio":
        return False
    lengths, window = np.diff(dataset.log.ends, prepend=0), dataset.description.window
    return bool(lengths.max() > window > 1 and not (lengths % window).any())


def changes(readings: Dataset) -> Array:
    """Return which readings have another class or group than the one before."""
    changes = np.zeros(len(readings), bool)
    for column in (readings.y, readings.groups):
        if column is not None and column.ndim == 1:
            changes[1:] |= column[1:] != column[:-1]
    return changes


def starts_in(firsts: Array, lengths: Array, window: int, hop: int) -> Array:
    """Return the first reading of each window that fits in those recordings."""
    counts = np.maximum((lengths - window) // hop + 1, 0)
    places = np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)
    return np.asarray(np.repeat(firsts, counts) + hop * places)


def _targets_change(y: Array | None, starts: Array, window: int) -> bool:
    """Tell whether a regression's targets differ within any of those windows."""
    if y is None or y.ndim == 1:
        return False
    changes = np.append(0, (y[1:] != y[:-1]).any(axis=1)).cumsum()
    return bool((changes[starts] != changes[starts + window - 1]).any())


def windows_at(starts: Array, window: int, log: Log) -> tuple[Array, Array | None]:
    """Return the samples that begin at those readings, and their targets."""
    width = log.x.shape[1]
    windows = np.lib.stride_tricks.sliding_window_view(log.x.ravel(), window * width)
    return windows[starts * width], None if log.y is None else log.y[starts + window - 1]
