"""Brings the recordings of a log to one sample rate, by their clocks."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ..errors import UmlpError, listed
from ..model.description import Description
from .clock import Clock, is_out_of_order, is_steady, rows_of_files
from .dataset import Array, Dataset
from .table import Table

_SAME_RATE = 0.03  # sensors of one type differ by about this much
_OTHER_RATE = 0.25  # within one recording, where missed readings change it a little
_GAP_TICKS, _GAP_OF_WINDOW = 3.5, 0.1  # a gap is longer than both, as a weekend is not
_TICKS_MEASURED = 50  # over so many, jitter averages out
_MOST_STRETCH = 4.1  # a slower log lacks too much of what the model looks at
_MOST_GUESSED = 8  # times the model's rate, for a clock with no unit
_TAPS = 8  # readings on either side from which a new one is interpolated


@dataclass
class _Recording:
    """Consecutive rows with no gap. Its times are in the unit of its clock."""

    rows: Array
    clock: Clock | None = None
    period: float = 0.0
    """The time from one reading to the next; 0 if it cannot be told."""
    error: float = 0.0
    """How far jitter may have moved the period, as a share of it."""
    uneven_times: Array | None = None
    """If its rate changes on the way, the time of each row, in periods."""

    def has_period(self, period: float) -> bool:
        return not self.period or abs(self.period / period - 1) <= _SAME_RATE + self.error


def rate_text(rate: float) -> str:
    return f"{rate:,.5g} Hz" if rate >= 1 else f"a reading every {1 / rate:,.6g} s"


def at_one_rate(
    readings: Dataset, opens: Array, table: Table, clocks: Sequence[Clock | None], window: int
) -> tuple[Dataset, Array]:
    """Return a table's readings in time order and at one rate, and which open a recording.

    The rate is the description's. If that has none, it gets the lowest among the recordings, as
    the others could not be made to hold more.
    """
    recordings, notes = [], list[str]()
    for clock, rows in zip(clocks, rows_of_files(table), strict=True):
        if len(rows):
            recordings += _recordings(rows, opens[rows], clock, table.lines[rows], window, notes)
    about = _with_rate(readings.description, recordings, window, notes)
    period = 1 / about.sample_rate if about.sample_rate else about.format.clock_step
    places = [_places(recording, period, window, bool(about.ahead)) for recording in recordings]
    pairs = list(zip(recordings, places, strict=True))
    if changed := [recording for recording, at in pairs if at is not None]:
        notes.append(_resampling_note(changed, about, period))

    # A forecast gets the latest reading so far, and never the next.
    row_at = (lambda at: np.floor(at.round(6))) if about.ahead else np.rint
    sources = [each.rows if at is None else each.rows[row_at(at).astype(int)] for each, at in pairs]
    rows, ends = np.concatenate(sources), np.cumsum([*map(len, sources)])
    timed = readings if np.array_equal(rows, np.arange(len(readings))) else readings.take(rows)
    if changed and not about.ahead:  # interpolation would show a forecast the readings to come
        timed = replace(timed, x=_resampled(readings.x, pairs))
        if readings.y is not None and readings.y.ndim > 1:
            timed = replace(timed, y=_resampled(readings.y, pairs))
    opens = np.zeros(len(rows), bool)
    opens[[0, *ends[:-1]]] = True
    source = readings.where
    where = source and (lambda row: source(rows[row]))
    kinds = {note.partition(":")[0]: note for note in reversed(notes)}  # one file for each kind
    notes = [*readings.notes, *reversed(kinds.values())]
    return replace(timed, description=about, notes=tuple(notes), where=where), opens


def _recordings(
    rows: Array, opens: Array, clock: Clock | None, lines: Array, window: int, notes: list[str]
) -> list[_Recording]:
    """Cut the rows of one file where they open a recording, and at the gaps of its clock."""
    untimed = [_Recording(part) for part in np.split(rows, np.flatnonzero(opens[1:]) + 1)]
    if clock is None:
        return untimed
    times, remarks = clock.at(lines), []
    is_shuffled = False
    if is_out_of_order(times):
        steps = np.diff(times)
        is_shuffled = bool(10 * np.count_nonzero(steps > 0) > np.count_nonzero(steps < 0))
        order = np.argsort(times) if is_shuffled else np.arange(len(rows))[::-1]
        opens = np.zeros(len(rows), bool) if is_shuffled else np.roll(opens[::-1], 1)
        rows, times = rows[order], times[order]
        remarks.append(f"Put the rows in order of time: by {clock.title}.")
    steps = np.diff(times)
    inside = steps[~opens[1:]]
    rows_a_tick = len(inside) / max(int(np.count_nonzero(inside > 0)), 1)
    # Shuffled rows of one time could have come in any order.
    if not is_steady(inside) or rows_a_tick >= (1.1 if is_shuffled else max(window, 2)):
        notes.append(f"Took the rows as they are: {clock.title} is too uneven or coarse to use.")
        return untimed
    tick = _tick(inside, window)
    usual = inside[np.abs(inside) <= _GAP_TICKS * tick].mean()
    is_gap = steps > max(_GAP_TICKS * tick, _GAP_OF_WINDOW * window * usual)
    is_gap |= steps < -_GAP_TICKS * tick
    if (is_gap := is_gap & ~opens[1:]).any():
        remarks.append(f"A gap in time ends a recording: {clock.title} has {is_gap.sum():,}.")
    notes += remarks
    edges = [0, *np.flatnonzero(is_gap | opens[1:]) + 1, len(rows)]
    jitter = tick / rows_a_tick
    return [_timed(rows[a:b], clock, times[a:b], jitter) for a, b in pairwise(edges)]


def _tick(steps: Array, window: int) -> float:
    """Return the longest step that is usual. It spans several rows if they come in bursts."""
    size = min(max(window // 2, 1), len(steps))
    longest = steps[: len(steps) // size * size].reshape(-1, size).max(axis=1)
    return float(max(np.quantile(longest, 0.25), np.median(steps[steps > 0])))


def _timed(rows: Array, clock: Clock, times: Array, jitter: float) -> _Recording:
    """Measure a recording's rate between the rows at which its clock moves on."""
    times = np.maximum.accumulate(times)
    ticks = np.flatnonzero(np.diff(times)) + 1
    if len(ticks) < 2:
        return _Recording(rows)
    duration = times[ticks[-1]] - times[ticks[0]]
    reach = min(math.ceil(_TICKS_MEASURED * jitter / duration * len(ticks)), len(ticks) - 1)
    first, last = ticks[:-reach], ticks[reach:]
    periods = (times[last] - times[first]) / (last - first)
    usual = np.median(periods)
    if np.mean(np.abs(periods / usual - 1) > _OTHER_RATE) > 0.1:
        each = np.interp(np.arange(len(rows)), [0, *ticks], [times[0], *times[ticks]])
        slowest = float(np.quantile(periods, 0.95))
        return _Recording(rows, clock, slowest, _SAME_RATE, (each - each[0]) / slowest)
    return _Recording(rows, clock, float(periods.mean()), 2 * jitter / duration)


def _with_rate(
    about: Description, recordings: list[_Recording], window: int, notes: list[str]
) -> Description:
    """Bring the recordings' periods to one unit, and give the description a rate if it has none."""
    timed = [(each, each.clock) for each in recordings if each.clock]
    if not timed:
        return about
    known = 1 / about.sample_rate if about.sample_rate else about.format.clock_step
    first, clock = max(timed, key=lambda pair: (pair[1].has_unit, len(pair[0].rows)))
    in_seconds = bool(about.sample_rate) if known else clock.has_unit
    for each, own in timed:
        if not (own.has_unit and in_seconds):
            each.period = _in_unit_of(known or first.period, each.period, own, in_seconds)
    if known:
        return about
    measured = [each for each, _ in timed if each.period]
    measured = [each for each in measured if len(each.rows) >= window] or measured
    slowest = max(measured, key=lambda each: each.period * (1 - each.error))
    alike = [each for each in measured if each.has_period(slowest.period)]
    weights = [len(each.rows) for each in alike]
    period = _rounded(float(np.average([each.period for each in alike], weights=weights)))
    if in_seconds:
        return about.with_format(sample_rate=_whole(1 / period))
    notes.append(
        f"The model has no sample rate: {clock.title} names no unit. To give it one, write"
        " times as 12:30:00, head numbers like time_s or time_ms, or give --sample-rate."
    )
    return about.with_format(clock_step=_whole(period))


def _in_unit_of(wanted: float, period: float, clock: Clock, is_wanted_in_seconds: bool) -> float:
    """Convert a period between two clocks, one of which at least names no unit.

    Their units are taken to differ by thousands, as seconds and milliseconds do. A clock that
    steps by 1 may only count the rows, so it is compared with no clock that has a unit.
    """
    has_counter = round(wanted if clock.has_unit else period, 3) == 1
    if has_counter and (clock.has_unit or is_wanted_in_seconds):
        return 0.0
    period *= 1000.0 ** round(math.log(wanted / period, 1000))
    if not 1 / _MOST_GUESSED <= period / wanted <= _MOST_GUESSED:
        raise UmlpError(
            f"{clock.title} steps quite unlike the other clocks, and their units are not all named:"
            " head each like time_s or time_ms, or delete the column to take the rows as they are"
        )
    return period


def _rounded(period: float) -> float:
    """Return the roundest period, or under a second the roundest rate, that jitter cannot tell."""
    value = max(period, 1 / period)
    roundest = (float(f"{value:.{digits}g}") for digits in range(1, 5))
    value = next(each for each in roundest if abs(each / value - 1) <= 0.0006)
    return value if period >= 1 else 1 / value


def _whole(value: float) -> float:
    """Return the value without the error of dividing, and as an int if it is whole."""
    value = float(f"{value:.12g}")
    return int(value) if value.is_integer() else value


def _places(recording: _Recording, period: float, window: int, to_newest: bool) -> Array | None:
    """Return where readings at that period lie among the recording's; None if on its own.

    They start at its first row, or if `to_newest`, end at its last.
    """
    times, count = recording.uneven_times, len(recording.rows)
    if not recording.period or (times is None and recording.has_period(period)):
        return None
    step = _whole(period / _rounded(recording.period))
    if step < 1 / _MOST_STRETCH:
        if count < window or recording.clock is None:  # too short to give a sample as it is
            return None
        raise UmlpError(
            f"by {recording.clock.title}, readings come {1 / step:.3g} times too seldom for the"
            " model: record faster, or train with a lower --sample-rate"
        )
    if times is not None:
        moments = np.arange(0, times[-1], step)
        moments = times[-1] - moments[::-1] if to_newest else moments
        return np.asarray(np.interp(moments, times, np.arange(count)))
    places = np.asarray(np.arange(max(round(count / step), 1)) * step).clip(max=count - 1)
    return count - 1 - places[::-1] if to_newest else places


def _resampled(values: Array, places: list[tuple[_Recording, Array | None]]) -> Array:
    is_switch = ((values == 0) | (values == 1) | np.isnan(values)).all(axis=0)
    parts = [
        values[each.rows] if at is None else _interpolated(values[each.rows], at, is_switch)
        for each, at in places
    ]
    return np.concatenate(parts, dtype=np.float32)


def _interpolated(values: Array, places: Array, is_switch: Array) -> Array:
    """Return what a sensor would have read at those places between the rows, by Lanczos's kernel.

    Nothing is filtered out: a board that reads less often sees as much noise, and the lack of it
    would give the resampled recordings away.
    """
    nearest = values[np.rint(places).astype(int)]
    if not (places % 1).any():
        return np.asarray(nearest)
    total, weights = np.zeros(nearest.shape), np.zeros(len(places))
    for offset in range(1 - _TAPS, _TAPS + 1):
        distance = offset - places % 1
        weight = np.sinc(distance) * np.sinc(distance / _TAPS)
        near = values[(places.astype(int) + offset).clip(0, len(values) - 1)]
        total += weight[:, None] * near
        weights += weight
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)  # which a step must not ring past
    return np.where(is_switch, nearest, (total / weights[:, None]).clip(low, high))


def _resampling_note(changed: list[_Recording], about: Description, period: float) -> str:
    def text(period: float) -> str:
        return rate_text(1 / period) if about.sample_rate else f"steps of {period:.5g}"

    found = (
        text(_rounded(each.period)) if each.uneven_times is None else "a changing rate"
        for each in changed
    )
    titles = [each.clock.title for each in changed if each.clock]
    return (
        f"Resampled {len(changed):,} recording{'s' * (len(changed) > 1)} from"
        f" {listed([*dict.fromkeys(found)], 4)} to {text(period)}, by {titles[0]}."
    )
