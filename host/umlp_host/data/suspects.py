"""Finds the columns that a network would learn from, though no board could supply them."""

import math

import numpy as np

from .column import Column
from .dataset import Array
from .labels import words
from .table import Table

_COUNTER_NAMES = {"id", "index", "idx", "row", "seq", "sequence", "sample", "no", "nr"}
_STAMP_NAMES = {"timestamp", "datetime", "unixtime"}
_DAY_NAMES = {"date", "epoch"}
_CLOCK_NAMES = _DAY_NAMES | {"time", "uptime", "ts", "ticks", "elapsed"}
_CLOCK_NAMES |= {"ms", "us", "millis", "micros", "seconds"}
# Of what an experiment sweeps in even steps.
_SETTING_NAMES = {"temp", "temperature", "humidity", "pressure", "voltage", "volts", "current"}
_SETTING_NAMES |= {"angle", "distance", "position", "speed", "rpm", "frequency", "duty", "adc"}
_FEWEST_ROWS = 8  # in which a pattern is no accident
_START = slice(500)  # enough rows to clear most columns without reading the rest
_EPOCH_SECONDS = 1e9  # a Unix time since 2001
_SHEET_DAYS = 20_000  # a spreadsheet's date since 1954; dates as digits and Unix times are larger

_TIME, _COUNTER, _LEAK = "holds a timestamp", "numbers the rows", "repeats the label"
_EMPTY = "is empty"


def sift(
    table: Table, columns: list[int], kept: list[int], y: Array | None, *, is_curve: bool
) -> tuple[list[int], list[str]]:
    """The features among `columns`, and a note on each column left out or in doubt.

    `y` is class indices or rows of targets. `is_curve` says that the rows may be points along a
    curve, so that a sorted column is likelier its x than a clock.
    """
    leaks = _Leaks(y)
    reasons = {at: "" if at in kept else _reason(table, at, leaks, is_curve) for at in columns}
    numeric = {at for at in columns if table.columns[at].is_numeric}
    axes = [at for at in columns if reasons[at] in ("", _TIME, _COUNTER)]
    if numeric.issuperset(axes) and _is_grid([table.columns[at].values for at in axes]):
        reasons |= dict.fromkeys(axes, "")
    if numeric and all(reasons.values()):
        reasons[max(numeric)] = ""  # the only feature is a feature
    features = [at for at in columns if not reasons[at]]
    notes = [
        f"Left out column {table.title(at)}, which {reason}"
        + (f" (--keep {table.title(at)} makes it a feature)." if at in numeric else ".")
        for at, reason in reasons.items()
        if reason and (table.name(at) or reason != _EMPTY)
    ]
    notes += [
        f"Column {table.title(at)} only ever rises: --ignore it if it is a clock or a counter."
        for at in features
        if len(features) > 1
        and at in numeric
        and at not in kept
        and _only_rises(table.columns[at].values)
    ]
    return features, notes


class _Leaks:
    """The columns that equal a target, or have one value for each class and no other."""

    def __init__(self, y: Array | None) -> None:
        self.y = y
        if y is not None and y.ndim == 1:
            self.examples = np.zeros(y.max() + 1, np.intp)
            self.examples[y] = np.arange(len(y))

    def __contains__(self, column: Column) -> bool:
        if self.y is None or len(column) < _FEWEST_ROWS:
            return False
        return all(self._repeats(column, self.y, rows) for rows in (_START, slice(None)))

    def _repeats(self, column: Column, y: Array, rows: slice) -> bool:
        if y.ndim == 2:
            equal = column.is_numeric and np.isclose(y[rows].T, column[rows], 1e-6, 0).all(axis=1)
            return bool(np.any(equal))
        values = column[self.examples]
        is_one_each = len(set(values.tolist())) == len(values) <= len(column) / 2
        return is_one_each and bool((values[y[rows]] == column[rows]).all())


def _reason(table: Table, at: int, leaks: _Leaks, is_curve: bool) -> str:
    column, name = table.columns[at], words(table.name(at))
    if column.holds_dates or _STAMP_NAMES.intersection(name):
        return _TIME
    if _DAY_NAMES.intersection(name) and (
        column.values.min() > _SHEET_DAYS if column.is_numeric else not column.holds_numbers
    ):
        return _TIME
    if column.is_one_text and not column.holds_numbers and len(column) > 1:
        return "holds one text throughout" if column[0] else _EMPTY
    if column in leaks:
        return _LEAK
    if not column.is_numeric:
        return ""
    values = column.values
    # pandas heads its index with nothing, and with "Unnamed: 0" once it has read that back.
    is_index = bool(table.names) and table.name(at) in ("", "Unnamed: 0")
    is_named_counter = is_index or bool(_COUNTER_NAMES.intersection(name[-1:]))
    may_count = is_named_counter or not is_curve
    if (may_count or not name) and _is_numbering(values, is_named_counter):
        return _COUNTER
    if not _mostly(_steps(table, values, _START) >= 0):
        return ""
    steps = _steps(table, values, slice(None))
    is_named_clock = _CLOCK_NAMES.intersection(name) or (name[:1] == ["t"] and not is_curve)
    if is_named_clock and _mostly(steps >= 0) and steps.any():
        return _TIME
    if values.min() > _EPOCH_SECONDS and _mostly(steps > 0):
        return _TIME
    usual = np.median(steps)
    may_count = may_count and not _SETTING_NAMES.intersection(name)
    if may_count and len(values) >= _FEWEST_ROWS and _mostly(abs(steps - usual) < usual / 2):
        return _COUNTER if usual == 1 else _TIME
    return ""


def _is_grid(columns: list[Array]) -> bool:
    """Whether the rows are every combination of the columns' values, as nested loops give."""
    combinations = 1
    for values in columns:
        combinations *= len(np.unique(values[_START]))
        if combinations > len(values):  # as is usual, and quick to see
            return False
    levels = [len(np.unique(values)) for values in columns]
    return sum(count > 1 for count in levels) > 1 and math.prod(levels) == len(columns[0])


def _steps(table: Table, values: Array, rows: slice) -> Array:
    """The changes from row to row within recordings."""
    return np.diff(values[rows])[~table.opens[rows][1:]]


def _mostly(holds: Array) -> bool:
    """Allowing for a clock's restarts and missed readings."""
    return bool(np.count_nonzero(holds) >= max(2, 0.9 * len(holds)))


def _is_numbering(values: Array, is_named_so: bool) -> bool:
    """Whether each row has a whole number of its own: any if named so, else 0 or 1 onwards."""
    if not all(value.is_integer() for value in values[:4]):
        return False
    is_full = values.min() in (0, 1) and np.ptp(values) == len(values) - 1
    if not (is_named_so or (is_full and (_only_rises(values) or len(values) >= 3 * _FEWEST_ROWS))):
        return False
    return not (values % 1).any() and len(np.unique(values)) == len(values)


def _only_rises(values: Array) -> bool:
    return len(values) >= _FEWEST_ROWS and bool((values[1:] > values[:-1]).all())
