"""Cuts a log of readings into samples."""

from dataclasses import replace

import numpy as np

from ..errors import UmlpError
from .dataset import Array, Dataset, check_width
from .labels import listed
from .sources import check_size


def cut(readings: Dataset, opens: Array, window: int, hop: int | None) -> Dataset:
    """A sample every `hop` readings, with its last reading's target.

    None reaches back past a reading that `opens` a recording, or past a change of class.
    With no window, the readings are the samples.
    """
    if not window and hop is None:
        return readings
    hop = window if hop is None else hop
    if window < 1 or hop < 1:
        raise UmlpError("--hop needs --window, and both must be at least 1")
    x, y, about = readings.x, readings.y, readings.description
    check_width(window * x.shape[1])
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
    windows = np.lib.stride_tricks.sliding_window_view(x.ravel(), window * x.shape[1])
    targets = None if y is None else y[starts + window - 1]
    about = replace(about, window=window)
    return Dataset(
        windows[starts * x.shape[1]], targets, about, groups, starts, notes, readings.where
    )
