"""Finds the columns that a network would learn from, though no board could supply them."""

import numpy as np

from . import cells
from .dataset import Array
from .labels import distinct, words
from .table import Table

_COUNTER_NAMES = {"id", "index", "idx", "row", "unnamed", "seq", "sequence", "sample", "no", "nr"}
_STAMP_NAMES = {"timestamp", "datetime", "date", "epoch", "unixtime", "uptime"}
_CLOCK_NAMES = {"time", "t", "ts", "ms", "us", "millis", "micros", "ticks", "seconds", "elapsed"}
_FEWEST_ROWS = 8  # in which a pattern is no accident
_MOST = 0.9  # of a clock's steps; the rest allow for restarts and missed readings

_TIME, _COUNTER, _LEAK = "holds a timestamp", "numbers the rows", "repeats the label"


def sift(
    table: Table, columns: list[int], kept: list[int], y: Array | None, *, is_curve: bool
) -> tuple[list[int], list[str]]:
    """The features among `columns`, and a note on each column left out or in doubt.

    `y` is class indices or rows of targets. `is_curve` says that the rows may be points along a
    curve, so that a sorted column is likelier its x than a clock.
    """
    leaks = _Leaks(y)
    reasons = {at: "" if at in kept else _reason(table, at, leaks, is_curve) for at in columns}
    numeric = {at for at in columns if table.columns[at].dtype != object}
    if numeric and all(reasons.values()):
        reasons[max(numeric)] = ""  # the only feature is a feature
    features = [at for at in columns if not reasons[at]]
    notes = [
        f"Left out column {table.title(at)}, which {reason}"
        + (f" (--keep {table.title(at)} makes it a feature)." if at in numeric else ".")
        for at, reason in reasons.items()
        if reason and (table.name(at) or not table.is_empty(at))
    ]
    notes += [
        f"Column {table.title(at)} only ever rises: --ignore it if it is a clock or a counter."
        for at in features
        if len(features) > 1 and at in numeric and at not in kept and _only_rises(table.columns[at])
    ]
    return features, notes


class _Leaks:
    def __init__(self, y: Array | None) -> None:
        self.y = y
        if y is not None and y.ndim == 1:
            self.examples = np.zeros(y.max() + 1, np.intp)
            self.examples[y] = np.arange(len(y))

    def __contains__(self, column: Array) -> bool:
        """Whether a column equals a target, or has one value for each class and no other."""
        if self.y is None or len(column) < _FEWEST_ROWS:
            return False
        if self.y.ndim == 2:
            is_number = column.dtype != object
            return is_number and bool((self.y.T == column.astype(np.float32)).all(axis=1).any())
        values = column[self.examples]
        is_one_each = len(set(values.tolist())) == len(values) <= len(column) / 2
        return is_one_each and bool((values[self.y] == column).all())


def _reason(table: Table, at: int, leaks: _Leaks, is_curve: bool) -> str:
    column = table.columns[at]
    if column.dtype == object:
        if all(map(cells.is_date, column[:: 1 + len(column) // 16])):
            return _TIME
        if len(distinct(column)[0]) == 1 and len(column) > 1:
            return "holds one text throughout" if column[0] else "is empty"
    if column in leaks:
        return _LEAK
    if column.dtype == object:
        return ""
    name = set(words(table.name(at)))
    is_unnamed = not name
    if name & _STAMP_NAMES:
        return _TIME
    is_counter_name = bool(name & _COUNTER_NAMES) or (is_unnamed and bool(table.names))
    if _is_numbering(column, is_counter_name) and (is_counter_name or is_unnamed or not is_curve):
        return _COUNTER
    steps = np.diff(column)[~table.opens[1:]]
    if len(steps) < 2 or np.mean(steps >= 0) < _MOST or not steps.any():
        return ""
    if name & _CLOCK_NAMES or (column.min() > 1e9 and np.mean(steps > 0) >= _MOST):
        return _TIME
    usual = np.median(steps)
    is_regular = len(column) >= _FEWEST_ROWS and np.mean(abs(steps - usual) < usual / 2) >= _MOST
    if is_regular and (is_counter_name or not is_curve):
        return _COUNTER if usual == 1 else _TIME
    return ""


def _is_numbering(column: Array, is_named_so: bool) -> bool:
    """Whether each row has a whole number of its own: any if named so, else 0 or 1 onwards."""
    is_full = column.min() in (0, 1) and np.ptp(column) == len(column) - 1 >= _FEWEST_ROWS - 1
    if not (is_named_so or is_full) or (column % 1).any():
        return False
    return len(np.unique(column)) == len(column)


def _only_rises(column: Array) -> bool:
    return len(column) >= _FEWEST_ROWS and bool((column[1:] > column[:-1]).all())
