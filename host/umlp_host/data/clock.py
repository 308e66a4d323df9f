"""Finds a table's clock, which tells when each row was read."""

import re
import warnings
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from .dataset import Array
from .labels import words
from .table import Column, Table

STAMP_NAMES = {"timestamp", "datetime", "unixtime"}
DAY_NAMES = {"date", "epoch"}
CLOCK_NAMES = DAY_NAMES | {"time", "uptime", "ts", "ticks", "elapsed"}
CLOCK_NAMES |= {"ms", "us", "millis", "micros", "seconds"}
UNIX_SECONDS = 1e9  # a Unix time since 2001

_SPELLINGS = {
    1e-9: "ns nanos nanoseconds",
    1e-6: "us \N{GREEK SMALL LETTER MU}s usec micros microseconds",
    1e-3: "ms msec millis milliseconds",
    1.0: "s sec secs seconds",
    60.0: "min minutes",
    3600.0: "h hours",
}
_UNITS = {word: seconds for seconds, spelled in _SPELLINGS.items() for word in spelled.split()}
_OTHER_WORDS = {"utc", "unix", "stamp", "in", "t"}
_DATES_AS_DIGITS = {8: "%Y%m%d", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}
_TIME_OF_DAY = r"\s*\d+:\d\d:\d\d([.,]\d+)?\s*"
_GLANCE = 1000  # rows
_MINUTE, _HOUR, _DAY = 60, 3600, 86400


class Clock(NamedTuple):
    """The time of each row of one file."""

    title: str
    lines: Array
    times: Array
    has_unit: bool
    """Whether the times are seconds. Otherwise the file does not say what they count."""
    is_dated: bool = False
    """Whether the times are dates, which can be compared with those of another file."""

    def at(self, lines: Array) -> Array:
        return self.times[self.lines.searchsorted(lines)]


def is_clock_name(name: Sequence[str]) -> bool:
    """Tell whether those words name only a time, as "time in ms" does and "cooking time" not."""
    is_time = "t" in name or bool(CLOCK_NAMES.intersection(name))
    only_those = set(name) <= {*CLOCK_NAMES, *_UNITS, *_OTHER_WORDS}
    return bool(STAMP_NAMES.intersection(name)) or (is_time and only_those)


def clocks_of(
    tables: Sequence[Table], used: Sequence[Collection[int]], window: int
) -> list[Clock | None]:
    """Return each file's clock, which is none of its `used` columns.

    Dates are slow to parse, so one file of plain rows gets none if a glance shows it in order.
    """
    if not window and len(tables) == 1:
        rows = np.arange(len(tables[0]))
        glance = _find_clock(tables[0].without(rows % (1 + len(rows) // _GLANCE) > 0), used[0])
        if glance is None or (np.diff(glance.times) >= 0).all():
            return [None]
    return [*map(_find_clock, tables, used)]


def _find_clock(table: Table, used: Collection[int]) -> Clock | None:
    """Return the best clock outside the `used` columns: one with a unit, and then the finest."""
    unused = [at for at in range(table.width) if at not in used]
    clocks = [_clock_in(table, at) for at in unused]
    dates = [table.columns[at] for at in unused if table.columns[at].holds_dates]
    if len(dates) == 2 and sum(":" in str(column[0]) for column in dates) == 1:
        days, hours = sorted(dates, key=lambda column: ":" in str(column[0]))
        dated = _dates(_texts(days) + " " + _texts(hours))
        clocks.insert(0, _clock("the date and time", table, dated, 1, is_dated=True))
    if table.line_times is not None:
        clocks.append(_clock("the clock", table, table.line_times[table.lines - 1], 1))

    def merit(clock: Clock) -> tuple[bool, float]:
        return clock.has_unit, round(float(np.mean(np.diff(clock.times) != 0)), 1)

    return max(filter(None, clocks), key=merit, default=None)


def time_order(table: Table, clocks: Sequence[Clock | None]) -> Array | None:
    """Return each row's place in time, given each file's clock; None if the rows are in order."""
    if not any(clocks):
        return None
    parts = list(zip(clocks, rows_of_files(table), strict=True))
    if all(clock and clock.is_dated for clock in clocks):
        times = np.concatenate([clock.at(table.lines[rows]) for clock, rows in parts if clock])
    else:
        times = np.arange(len(table))
        for clock, rows in parts:
            if clock and is_out_of_order(own := clock.at(table.lines[rows])):
                times[rows[np.argsort(own, kind="stable")]] = rows
    return times if (np.diff(times) < 0).any() else None


def rows_of_files(table: Table) -> list[Array]:
    return np.split(np.arange(len(table)), table.files.searchsorted(range(1, len(table.paths))))


def is_out_of_order(times: Array) -> bool:
    """Tell whether the rows are shuffled or newest first. A clock that restarts falls seldom."""
    steps = np.diff(times)
    falls = np.count_nonzero(steps < 0)
    return bool(3 * falls > len(steps) or falls > 3 * np.count_nonzero(steps > 0))


def is_steady(steps: Array) -> bool:
    """Tell whether a clock ticks evenly, in spite of jitter. The times of events do not."""
    rises = steps[steps > 0]
    return len(rises) > 1 and bool(np.mean(np.abs(rises / np.median(rises) - 1) <= 0.5) >= 0.5)


def prefix_times(text: bytes) -> Array | None:
    """Return the time that Arduino's serial monitor wrote before each line, if it did."""
    if not re.search(rb"(?m)^\d\d:\d\d:\d\d\.\d+ -> ", text[:4096]):
        return None
    parts = np.array(re.findall(rb"(?m)^(?:(\d\d):(\d\d):(\d\d\.\d+) -> )?.*$", text))
    return np.asarray(np.where(parts == b"", b"nan", parts).astype(float) @ [_HOUR, _MINUTE, 1])


def _clock_in(table: Table, at: int) -> Clock | None:
    column, name, title = table.columns[at], words(table.name(at)), f"column {table.title(at)}"
    if column.holds_dates:
        texts = _texts(column)
        if any(re.fullmatch(_TIME_OF_DAY, text) for text in texts[:3]):
            return _clock(title, table, _times_of_day(texts), 1)
        return _clock(title, table, _dates(texts), 1, is_dated=True)
    values = column.values
    if (name and not is_clock_name(name)) or np.isfinite(values).sum() < 2:
        return None
    if (dated := _digits_as_dates(values)) is not None:
        return _clock(title, table, dated, 1, is_dated=True)
    unix = _unix_unit(values)
    unit = next((_UNITS[word] for word in name if word in _UNITS), unix)
    return _clock(title, table, values, unit, is_dated=0 < unix == unit) if name or unix else None


def _clock(
    title: str, table: Table, ticks: Array, unit: float, *, is_dated: bool = False
) -> Clock | None:
    """Make a clock of ticks of `unit` seconds, which is 0 if unknown. Most rows need a tick."""
    known = np.flatnonzero(np.isfinite(ticks))
    if 2 * len(known) <= len(ticks) or not np.ptp(ticks[known]):
        return None
    ticks = ticks[known] if is_dated else _unwrapped(ticks[known])
    times = np.interp(np.arange(len(table)), known, ticks) * (unit or 1)
    return Clock(f"{title} of {table.paths[0]}", table.lines, times, bool(unit), is_dated)


def _unwrapped(ticks: Array) -> Array:
    """Carry on a clock that wraps, as a board's ticks do, and the time of day at midnight."""
    steps, span = np.diff(ticks), np.ptp(ticks)
    falls = np.flatnonzero(steps < -span / 2)
    if not len(falls) or is_out_of_order(ticks):
        return ticks
    longest = 3 * np.quantile(steps[steps > 0], 0.9)
    powers = [base ** np.ceil(np.log(span) / np.log(base)) for base in (2.0, 10.0)]
    turns = np.zeros(len(ticks))
    for turn in (_DAY, _MINUTE, *powers):
        turns[1 + falls[(steps[falls] + turn > 0) & (steps[falls] + turn <= longest)]] = turn
    return np.asarray(ticks + turns.cumsum())


def _unix_unit(values: Array) -> float:
    """Return the seconds in a tick if the values are Unix times, and otherwise 0."""
    for unit in (1, 1e-3, 1e-6, 1e-9):
        if UNIX_SECONDS < np.nanmin(values) * unit <= np.nanmax(values) * unit < 2.2 * UNIX_SECONDS:
            step = np.median(np.diff(np.sort(values[np.isfinite(values)]))) * unit
            # Microseconds since a reset can be as large, but their steps would make odd hours.
            return unit if step <= _MINUTE or round(step / 3) % (_MINUTE / 3) == 0 else 0
    return 0


def _digits_as_dates(values: Array) -> Array | None:
    """Return the seconds of numbers such as 20240131, if all are such dates."""
    first = f"{values[0]:.0f}"
    if len(first) not in _DATES_AS_DIGITS or first[:2] not in ("19", "20") or (values % 1).any():
        return None
    seconds = _seconds(values.astype(np.int64).astype(str), _DATES_AS_DIGITS[len(first)])
    return seconds if np.isfinite(seconds).all() else None


def _texts(column: Column) -> Array:
    return np.asarray(np.array([*column.words, ""], object)[column.codes])


def _times_of_day(texts: Array) -> Array:
    import pandas as pd

    spans = pd.to_timedelta([text.replace(",", ".") for text in texts], errors="coerce")
    return np.asarray(spans.total_seconds(), float)


def _dates(texts: Array) -> Array:
    """Return Unix times. The day comes first if that reads more dates, or in smaller steps."""
    from pandas.tseries.api import guess_datetime_format

    example = next((text for text in texts if text), "")
    if re.match(r"\d{4}-\d\d-\d\d", example):
        return _seconds(texts, "ISO8601")
    with warnings.catch_warnings(action="ignore"):  # pandas warns where a date fits only one way
        forms = {guess_datetime_format(example, dayfirst=is_first) for is_first in (False, True)}

    def oddness(form: str) -> tuple[int, float]:
        times = _seconds(texts[:: 1 + len(texts) // _GLANCE], form)
        return int(np.isnan(times).sum()), float(np.nansum(np.abs(np.diff(times))))

    best = min(sorted(filter(None, forms)), key=oddness, default=None)
    return _seconds(texts, best) if best else np.full(len(texts), np.nan)


def _seconds(texts: Array, form: str) -> Array:
    import pandas as pd

    dates = pd.to_datetime(texts, format=form, errors="coerce", utc=True)
    return np.asarray((dates - pd.Timestamp(0, tz="UTC")).total_seconds(), float)
