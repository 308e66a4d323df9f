"""Cuts a log of readings into samples."""

from dataclasses import replace

import numpy as np

from ..errors import UmlpError
from .dataset import LONGEST_WINDOW, Array, Dataset, Log, check_width
from .labels import listed
from .sources import check_size

_STEPS_IN_WINDOW = 8  # finer steps give windows too alike to teach more
# Beyond these, more windows cost time and memory for little gain.
_ENOUGH_WINDOWS, _ENOUGH_VALUES = 10_000, 1 << 23


def cut(readings: Dataset, opens: Array, window: int, hop: int | None) -> Dataset:
    """A sample every `hop` readings, with its last reading's target.

    None reaches back past a reading that `opens` a recording, or past a change of class.
    With no window, the readings are the samples.
    """
    if not window and hop is None:
        return readings
    may_overlap, hop = hop is None, window if hop is None else hop
    if window < 1 or hop < 1:
        raise UmlpError("--hop needs --window, and both must be at least 1")
    x, y, about = readings.x, readings.y, readings.description
    check_width(window * x.shape[1], LONGEST_WINDOW)
    if y is not None and y.ndim == 1:
        opens = opens | np.append(True, y[1:] != y[:-1])
    firsts = np.flatnonzero(opens)
    lengths = np.diff(firsts, append=len(x))
    counts = np.maximum((lengths - window) // hop + 1, 0)
    if not counts.any():
        raise UmlpError(
            f"a window takes {window} rows, but the longest recording has {lengths.max()}:"
            " a blank line, a change of label or a file's end ends one"
        )
    check_size("the windows, at this --hop", int(counts.sum()) * window * x[0].nbytes)
    groups = np.repeat(np.arange(len(firsts)), counts)
    starts = firsts[groups] + hop * (np.arange(len(groups)) - (counts.cumsum() - counts)[groups])
    if y is not None and y.ndim == 1 and len(lost := np.setdiff1d(y[firsts], y[starts])):
        names = listed([about.labels[at] for at in lost])
        raise UmlpError(f"no recording of {names} fills a window of {window} rows: record more")
    notes = readings.notes
    if short := np.count_nonzero(counts == 0):
        notes += (f"Left out {short} of {len(counts)} recordings, as shorter than a window.",)
    if spare := int(((lengths - window) % hop)[counts > 0].sum()):
        notes += (f"{spare:,} rows at the ends of recordings fill no window.",)
    log = Log(x, y, ends=firsts + lengths)
    samples, targets = _windows_at(starts, window, log)
    return replace(
        readings,
        x=samples,
        y=targets,
        description=replace(about, window=window),
        groups=groups,
        starts=starts,
        notes=notes,
        log=log if may_overlap else None,
    )


def overlapped(dataset: Dataset) -> Dataset:
    """With more windows, cut between those that it has, unless the user chose a hop.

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
    x, y = _windows_at(starts, window, log)
    groups = None if dataset.groups is None else dataset.groups[parents]
    return replace(dataset, x=x, y=y, groups=groups, starts=starts, log=None)


def may_be_triggered(dataset: Dataset) -> bool:
    """Whether the log could be recordings of one window each, with no breaks marked between."""
    if dataset.log is None or dataset.description.kind == "audio":
        return False
    lengths, window = np.diff(dataset.log.ends, prepend=0), dataset.description.window
    return bool(lengths.max() > window > 1 and not (lengths % window).any())


def _windows_at(starts: Array, window: int, log: Log) -> tuple[Array, Array | None]:
    """The samples that begin at those readings, and their targets."""
    width = log.x.shape[1]
    windows = np.lib.stride_tricks.sliding_window_view(log.x.ravel(), window * width)
    return windows[starts * width], None if log.y is None else log.y[starts + window - 1]
