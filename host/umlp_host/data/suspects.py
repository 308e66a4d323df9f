"""Finds the columns that a network would learn from, though no board could supply them.

A column is left out only when its name or its contents say what it is. One that merely behaves
like a clock, a counter or the label stops the command, since it may be a real sensor.
"""

import math
from typing import NamedTuple

import numpy as np

from .clock import CLOCK_NAMES, DAY_NAMES, STAMP_NAMES, UNIX_SECONDS, is_clock_name, is_out_of_order
from .column import Column
from .dataset import Array
from .labels import words
from .table import Table

_COUNTER_NAMES = {"id", "index", "idx", "row", "seq", "sequence", "sample", "no", "nr"}
_KEY_NAMES = {"id", "idx"}  # never a quantity, unlike "UV index" or "NO"
_CALENDAR_NAMES = {"minute", "hour", "hr", "day", "weekday", "dow", "doy", "week", "month"}
# Of what an experiment sweeps in even steps.
_SETTING_NAMES = {"temp", "temperature", "humidity", "pressure", "voltage", "volts", "current"}
_SETTING_NAMES |= {"angle", "distance", "position", "speed", "rpm", "frequency", "duty", "adc"}
_FEWEST_ROWS = 8  # in which a pattern is no accident
_START = slice(500)  # enough rows to clear most columns without reading the rest
_SHEET_DAYS = 20_000  # a spreadsheet's date since 1954; dates as digits and Unix times are larger


class _Reason(NamedTuple):
    """Why a column may be no feature."""

    text: str
    is_certain: bool = True


_TIME, _COUNTER = _Reason("holds a timestamp"), _Reason("numbers the rows")
_LEAK, _EMPTY = _Reason("repeats the label"), _Reason("is empty")
_REMARK = _Reason("holds one text throughout")
_ROW_NAMES = _Reason("names the rows")
_LIKE_TIME = _Reason("rises like a clock", is_certain=False)
_LIKE_COUNTER = _Reason("may number the rows", is_certain=False)
_LIKE_LEAK = _Reason("has one value for each class, so it may repeat the label", is_certain=False)
_AXES = (None, _TIME, _COUNTER, _LIKE_TIME, _LIKE_COUNTER)


def sift(
    table: Table, columns: list[int], kept: list[int], y: Array | None, *, is_curve: bool
) -> tuple[list[int], list[str], dict[int, str]]:
    """The features among `columns`, notes on those left out, and the doubts about any others.

    `y` is class indices or rows of targets.
    `is_curve` says that the rows may be points along a curve, so that a sorted column is likelier
    its x than a clock.
    """
    leaks = _Leaks(y)
    reasons = {at: None if at in kept else _reason(table, at, leaks, is_curve) for at in columns}
    numeric = {at for at in columns if table.columns[at].is_numeric}
    axes = [at for at in columns if reasons[at] in _AXES]
    if numeric.issuperset(axes) and _is_grid([table.columns[at].values for at in axes]):
        reasons |= dict.fromkeys(axes)
    possible = {at for at in numeric if not (why := reasons[at]) or not why.is_certain}
    if numeric and len(possible) <= 1 and all(reasons.values()):
        reasons[max(possible or numeric)] = None  # the only feature is a feature
    doubts = {at: why.text for at, why in reasons.items() if why and not why.is_certain}
    features = [at for at in columns if not reasons[at]]
    notes = [
        f"Left out column {table.title(at)}, which {reason.text}"
        + (f" (--keep {table.pasted([at])} makes it a feature)." if at in numeric else ".")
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
    return features, notes, doubts


def is_timestamp(table: Table, at: int) -> bool:
    """Tell whether a column holds times by its cells or its name alone, whatever their order."""
    column, name = table.columns[at], words(table.name(at))
    if column.holds_dates or STAMP_NAMES.intersection(name):
        return True
    return bool(DAY_NAMES.intersection(name)) and bool(
        column.values.min() > _SHEET_DAYS if column.is_numeric else not column.holds_numbers
    )


def as_clock_or_counter(table: Table, at: int) -> str | None:
    """What the column does, if it is surely one of those."""
    reason = _reason(table, at, _Leaks(None), is_curve=True)
    return reason.text if reason in (_TIME, _COUNTER) else None


class _Leaks:
    """The columns that equal a target, or have one value for each class and no other."""

    def __init__(self, y: Array | None) -> None:
        self.y, self.are_classes = y, y is not None and y.ndim == 1
        if y is not None and y.ndim == 1:
            self.examples = np.zeros(y.max() + 1, np.intp)
            self.examples[y] = np.arange(len(y))

    def __contains__(self, column: Column) -> bool:
        if self.y is None or len(column) < _FEWEST_ROWS:
            return False
        return all(self._repeats(column, self.y, rows) for rows in (_START, slice(None)))

    def _repeats(self, column: Column, y: Array, rows: slice) -> bool:
        if y.ndim == 2:
            return bool(np.isclose(y[rows].T, column.values[rows], 1e-6, 0).all(axis=1).any())
        cells = column.values if column.is_numeric else column.written()[1]
        values = cells[self.examples]
        is_one_each = len(set(values.tolist())) == len(values) <= len(column) / 2
        return is_one_each and bool((values[y[rows]] == cells[rows]).all())


def _reason(table: Table, at: int, leaks: _Leaks, is_curve: bool) -> _Reason | None:
    column, name = table.columns[at], words(table.name(at))
    if is_timestamp(table, at):
        return _TIME
    if column.is_one_text and not column.holds_numbers and len(column) > 1:
        return _REMARK if column[0] else _EMPTY
    if column in leaks:
        # A switch that tells the classes apart has one value for each, too.
        return _LIKE_LEAK if leaks.are_classes and column.holds_numbers else _LEAK
    if not column.is_numeric:
        is_key = bool(table.names) and (not name or bool(_KEY_NAMES.intersection(name[-1:])))
        return _ROW_NAMES if is_key and len(column.written()[0]) == len(column) > 2 else None
    if _is_clock_out_of_order(column.values, name):
        return _TIME
    return _as_counter(table, at, is_curve) or _as_clock(table, at, is_curve)


def _is_clock_out_of_order(values: Array, name: list[str]) -> bool:
    """Tell whether a column named as a time would tick evenly if sorted, as durations would not."""
    if name == ["t"] or not is_clock_name(name) or len(values) < 3 * _FEWEST_ROWS:
        return False
    steps = np.diff(np.sort(values))
    usual = np.median(steps)
    return is_out_of_order(values) and bool(np.mean(abs(steps - usual) < usual / 2) > 0.7)


def _as_counter(table: Table, at: int, is_curve: bool) -> _Reason | None:
    values, name = table.columns[at].values, words(table.name(at))
    # pandas heads its index with nothing, and with "Unnamed: 0" once it has read that back.
    is_index = bool(table.names) and table.name(at) in ("", "Unnamed: 0")
    is_named = is_index or bool(_COUNTER_NAMES.intersection(name[-1:]))
    if is_named and _mostly(_steps(table, values, slice(None)) == 1):
        return _COUNTER
    if (is_curve and name and not is_named) or not _is_numbering(values, is_named):
        return None
    is_key = is_index or bool(_KEY_NAMES.intersection(name[-1:]))
    is_bare_count = not name and not is_curve and _only_rises(values)
    return _COUNTER if is_key or is_bare_count else _LIKE_COUNTER


def _as_clock(table: Table, at: int, is_curve: bool) -> _Reason | None:
    values, name = table.columns[at].values, words(table.name(at))
    if not _mostly(_steps(table, values, _START) >= 0):
        return None
    steps = _steps(table, values, slice(None))
    if not _mostly(steps[steps != 0] > 0):  # a slow sensor mostly rests, but falls as well
        return None
    if _CALENDAR_NAMES.intersection(name) and (steps < 0).any():  # it comes round again
        return None
    if CLOCK_NAMES.intersection(name):
        return _TIME if is_clock_name(name) else _LIKE_TIME
    if _mostly(steps > 0) and (values.min() > UNIX_SECONDS or (name == ["t"] and not is_curve)):
        return _LIKE_TIME
    may_count = not is_curve or _COUNTER_NAMES.intersection(name[-1:])
    if not may_count or _SETTING_NAMES.intersection(name) or len(values) < _FEWEST_ROWS:
        return None
    usual = np.median(steps)
    return _LIKE_TIME if _mostly(abs(steps - usual) < usual / 2) else None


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
    if len(set(values[:_FEWEST_ROWS].tolist())) < len(values[:_FEWEST_ROWS]):  # quick to see
        return False
    is_full = values.min() in (0, 1) and np.ptp(values) == len(values) - 1
    if not (is_named_so or (is_full and (_only_rises(values) or len(values) >= 3 * _FEWEST_ROWS))):
        return False
    return not (values % 1).any() and len(np.unique(values)) == len(values)


def _only_rises(values: Array) -> bool:
    return len(values) >= _FEWEST_ROWS and bool((values[1:] > values[:-1]).all())
