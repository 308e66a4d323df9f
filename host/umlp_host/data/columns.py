"""Decides which columns of the training tables are the label and the features.

A network would learn from some that no board could supply. One is left out only when its name or
its contents say what it is. One that merely behaves like a clock, a counter or the label stops the
command, since it may be a real sensor.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..errors import UmlpError
from ..model.description import (
    MOST_CATEGORIES,
    Categories,
    DataFormat,
    Description,
    Task,
    input_names,
)
from . import forecasts
from .cells import NO_READING, is_no_reading, starts_with_number
from .clock import (
    CLOCK_NAMES,
    DAY_NAMES,
    STAMP_NAMES,
    UNIX_SECONDS,
    clocks_of,
    is_clock_name,
    is_out_of_order,
)
from .dataset import Array, Dataset, Options, check_classes, check_width
from .files import quoted
from .gaps import Gaps, codes_by_column, commonest_word
from .labels import LABEL_TITLES, for_each, refuse, words
from .table import Column, Table, categories_of, inputs_of, join
from .targets import label_notes, similar_labels, targets_of, task_of
from .windows import samples_of

_NO_SLIP = 0.001  # of the rows: a word that is this common among numbers is meant
_CLASS_TITLES = {"activity", "gesture", "species", "kind", "diagnosis", "outcome", "result"}
_GROUP_TITLES = {"subject", "participant", "person", "user", "patient", "volunteer", "speaker"}
_GROUP_TITLES |= {"session", "trial", "run", "recording", "file", "filename", "split", "fold"}
_GROUP_TITLES |= {"device", "machine", "operator"}

_COUNTER_NAMES = {"id", "index", "idx", "row", "seq", "sequence", "sample", "no", "nr"}
_KEY_NAMES = {"id", "idx"}  # never a quantity, unlike "UV index" or "NO"
_CALENDAR_NAMES = {"minute", "hour", "hr", "day", "weekday", "dow", "doy", "week", "month"}
# Of what an experiment sweeps in even steps.
_SETTING_NAMES = {"temp", "temperature", "humidity", "pressure", "voltage", "volts", "current"}
_SETTING_NAMES |= {"angle", "distance", "position", "speed", "rpm", "frequency", "duty", "adc"}
_FEWEST_ROWS = 8  # in which a pattern is no accident
_START = slice(500)  # enough rows to clear most columns without reading the rest
_SHEET_DAYS = 20_000  # a spreadsheet's date since 1954; dates as digits and Unix times are larger


def training_set(
    tables: list[Table], task: Task | None, options: Options, classes: Sequence[str]
) -> Dataset:
    """Make samples to train on. `classes` has each table's class, if no column is the label."""
    tables = _aligned(tables)
    whole = join(tables)
    ignored, kept = whole.find(options.ignore), whole.find(options.keep)
    label, group = whole.find(options.label), whole.find(options.group)
    if set(group) & set(label):
        raise UmlpError("--group and --label name the same column: a group is a person or machine")
    gaps = Gaps(whole, codes_by_column(whole, options.codes), ignored)
    if not (label or classes or task == "anomaly"):
        legible = whole.without(gaps.rows([]))
        label = [_default_label(legible, ignored + group, kept, task, bool(options.ahead))]
    target = [] if task == "anomaly" else label
    rest = [at for at in range(whole.width) if at not in {*label, *ignored, *group}]
    texts = _find_gaps(gaps, rest, kept)
    for at in group:
        gaps.check_names(at, is_label=True)
    task = _forecast_task(gaps, label, task) if options.ahead else task_of(gaps, target, task)

    # Gaps in a column that is left out cost no rows, so the features are chosen first.
    filled = [at for at in rest if at in gaps.found and gaps.found[at].mean() < 0.5]
    sound = whole.without(gaps.rows(target + filled))
    y, labels = targets_of(sound, target, task, classes)
    is_curve = task == "regress" and not options.window
    if options.ahead:  # the label is an input too, so no other column can give it away
        texts |= {at for at in label if task == "classify" and not _is_whole(sound.columns[at])}
        features, notes, doubts = sift(
            sound, sorted(rest + label), kept + label, None, is_curve=False
        )
    else:
        features, notes, doubts = sift(sound, rest, kept, y, is_curve=is_curve)
    faults = _faults(gaps, sound, features, texts, doubts, options)
    refuse(faults + ([] if label else _label_faults(sound, features, texts, options)))

    used = list(dict.fromkeys(target + group + features))
    table = gaps.noted(used).without(gaps.rows(used))
    if gaps.found or len(table) < len(whole):
        y, labels = targets_of(table, target, task, classes)
    check_classes(y, labels)
    if task == "classify":
        notes = label_notes(gaps, table, target, np.asarray(y), labels, classes) + notes
    categories = [categories_of(table.columns[at]) if at in texts else None for at in features]
    for names in filter(None, categories):
        notes += similar_labels(names, "categories")
    if label and not options.label and any(categories) and max(features) < label[0]:
        notes.append("The label is the last column. If a column of text is meant, give --label.")

    remembered = DataFormat(
        columns=table.width,
        label=label,
        label_names=[table.name(at) for at in label if table.names],
        left_out=sorted(set(range(table.width)) - {*features, *label}),
        group=group,
        missing=_stored_codes(table, options.codes),
        hop=options.hop or 0,
        sample_rate=options.sample_rate or 0,
        categories=categories if any(categories) else (),
    )
    titles = input_names([*map(table.name, features)], categories) if table.names else ()
    dataset = Dataset(
        inputs_of(table, features, categories),
        y,
        Description(task, labels, titles, format=remembered),
        groups=_groups(table, group) if group else None,
        notes=(*table.notes, *notes),
        where=replace(table, columns=[]).where,  # without keeping the cells in memory
    )
    clocks = clocks_of(tables, [used + label] * len(tables), options.window)
    if options.ahead:
        own = _inputs_from(label, features, categories)
        about = dataset.description.with_format(ahead=options.ahead, label_inputs=own)
        dataset = replace(dataset, description=about)
        return forecasts.samples_of(
            dataset, table, clocks, options.window, options.hop, to_train=True
        )
    return samples_of(
        dataset, table, clocks, options.window, options.hop, are_normal=task == "anomaly"
    )


def _forecast_task(gaps: Gaps, label: list[int], task: Task | None) -> Task:
    """Return the task of a forecast, and check its label for gaps."""
    if task == "classify" and len(label) > 1:
        raise UmlpError("a forecast of classes has one label column: name it with --label")
    found = task_of(gaps, label, task)
    column = gaps.table.without(gaps.rows(label)).columns[label[0]]
    if task or found == "regress" or not column.is_numeric:
        return found
    return forecasts.implied_task(column.values)


def _is_whole(column: Column) -> bool:
    return column.is_numeric and not (column.values % 1).any()


def _inputs_from(columns: list[int], features: list[int], categories: Categories) -> list[int]:
    """Return the inputs that some of the feature columns become."""
    sources = np.repeat(features, [len(names) if names else 1 for names in categories])
    return [place for at in columns for place in np.flatnonzero(sources == at).tolist()]


def _stored_codes(table: Table, declared: list[str]) -> list[str]:
    """Return the --missing codes with columns as numbers, which later files need no header for."""
    named = codes_by_column(table, [code for code in declared if "=" in code])
    numbered = [f"{at + 1}={code}" for at, codes in enumerate(named) for code in codes]
    return [code for code in declared if "=" not in code] + numbered


def _groups(table: Table, columns: list[int]) -> Array:
    """Return a number for each row, shared by the rows that agree in those columns."""
    spelled = [table.columns[at].names() for at in columns]
    codes = [np.unique(names, return_inverse=True)[1][rows] for names, rows in spelled]
    return np.unique(codes, axis=1, return_inverse=True)[1].ravel()


def _aligned(tables: list[Table]) -> list[Table]:
    """Return the tables with their columns in the order of the first that has a header."""
    first = next((table for table in tables if table.names), tables[0])

    def align(table: Table) -> Table:
        if table.width != first.width:
            raise UmlpError(
                f"{table.paths[0]} has {table.width} columns but {first.paths[0]} has"
                f" {first.width}: training files must have the same columns"
            )
        picked = table if table.names in (first.names, ()) else table.pick(table.match(first.names))
        return replace(picked, names=first.names, places=())

    return for_each(align, tables)


def _default_label(
    table: Table, unused: list[int], kept: list[int], task: Task | None, is_forecast: bool
) -> int:
    """Return the column that is named like a label, or else the last. Asks if that is in doubt."""
    columns = [at for at in range(table.width) if at not in unused]
    if not columns:
        raise UmlpError("every column is ignored")
    texts = [at for at in columns if _holds_names(table.columns[at]) and at not in kept]
    last = _last_column(table, columns)
    titled = [at for at in columns if table.name(at).casefold() in LABEL_TITLES and at not in kept]
    if last in titled:
        return last
    # A "class" or a "target" may be a feature, as a ticket's or a thermostat's is.
    is_sure = [table.name(at).casefold() for at in titled] == ["label"]
    if is_sure or (len(titled) == 1 and not _holds_classes(table.columns[last])):
        return titled[0]
    if titled:
        raise _which_label(table, titled[0], "is named like one", last)
    if len(table.paths) > 1 and not is_forecast and not table.columns[last].has(_is_name).any():
        raise UmlpError(
            "several tables of numbers are ambiguous: give --label-from-file if each file"
            " holds one class, or else --label COLUMN"
        )
    if len(columns) > 2 and (why := _as_clock_or_counter(table, last)):
        raise UmlpError(f"the last column, {table.title(last)}, {why}: give --label COLUMN")
    rivals = [at for at in texts if at != last]
    if len(columns) > 2 and _names_groups(table, last, has_rival=bool(rivals)):
        other = (rivals or [at for at in columns if at < last])[-1]
        raise UmlpError(
            f"Which is the label? The last column, {table.title(last)}, may tell whose each row is."
            f" Give --label {table.pasted([other])} --group {table.pasted([last])} if so, or else"
            f" --label {table.pasted([last])}."
        )
    named = [at for at in [*rivals, last] if table.name(at).casefold() in _CLASS_TITLES]
    is_axis = not {"x", "z"}.isdisjoint(map(str.casefold, table.names))
    if table.name(columns[0]).casefold() == "y" and not is_axis:
        named = columns[:1]
    if named and last not in named and task != "regress":
        raise _which_label(table, named[0], "is named like one", last)
    first = next((at for at in columns if not _is_no_label(table, at)), last)
    if first in rivals and task != "regress" and not _holds_classes(table.columns[last]):
        raise _which_label(table, first, "comes first and holds text", last)
    return last


def _last_column(table: Table, columns: list[int]) -> int:
    """Return the last column, passing over dates, and over remarks and counters after text."""
    columns = [at for at in columns if not _is_timestamp(table, at)] or columns
    last = next((at for at in columns[::-1] if not _is_no_label(table, at)), columns[-1])
    return columns[-1] if table.columns[last].holds_numbers else last


def _is_no_label(table: Table, at: int) -> bool:
    return table.columns[at].is_one_text or bool(_as_clock_or_counter(table, at))


def _holds_names(column: Column) -> bool:
    return not (column.holds_numbers or column.holds_dates or column.is_one_text)


def _holds_classes(column: Column) -> bool:
    """Tell whether it evidently does: it has text, or just two values."""
    return _holds_names(column) or len(np.unique(column.values)) == 2


def _names_groups(table: Table, at: int, *, has_rival: bool) -> bool:
    """Tell whether a column is headed like "subject", or beside other text holds "p1" and "p2"."""
    name = [word for word in words(table.name(at)) if word not in ("id", "no", "name", "number")]
    if len(name) == 1 and name[0] in _GROUP_TITLES:
        return True
    if not (has_rival and _holds_names(table.columns[at])):
        return False
    return len({re.sub(r"\d+", "0", cell) for cell in table.columns[at].names()[0]}) == 1


def _which_label(table: Table, rival: int, why: str, last: int) -> UmlpError:
    return UmlpError(
        f"Which is the label? Column {table.title(rival)} {why}."
        f" Give --label {table.pasted([rival])} or --label {table.pasted([last])}."
    )


def _is_name(word: str) -> bool:
    return not is_no_reading(word) and any(map(str.isalpha, word))


def _find_gaps(gaps: Gaps, columns: list[int], kept: list[int]) -> set[int]:
    """Check those columns for gaps, and return the ones that hold text."""
    texts = set()
    for at in columns:
        column = gaps.table.columns[at]
        if column.holds_numbers and not (at in kept and _meant_word(gaps, at)):
            gaps.check_numbers(at)
        else:
            texts.add(at)
            if not column.holds_dates:
                gaps.check_names(at)
    return texts


def _meant_word(gaps: Gaps, at: int) -> str:
    word, count = commonest_word(gaps.table.columns[at], [*gaps.codes[at], *NO_READING])
    return word if count >= max(2, _NO_SLIP * len(gaps.table)) else ""


def _faults(
    gaps: Gaps,
    table: Table,
    features: list[int],
    texts: set[int],
    doubts: dict[int, str],
    options: Options,
) -> list[str]:
    """Describe each column that the user must decide on, and the options that settle them all."""
    doubts, unread, kept = dict(doubts), [], table.find(options.keep)
    for at in [*features, *doubts]:
        column = table.columns[at]
        if at not in texts:
            if word := _meant_word(gaps, at):
                doubts[at] = f"holds {word!r} among its numbers"
                unread.append(word)
        elif at not in kept:
            names = set(column.names()[0])
            if len(names) > min(MOST_CATEGORIES, len(column) / 2):
                doubts[at] = f"holds {len(names):,} different texts, such as {column[0]!r}"
            elif 2 * sum(map(starts_with_number, names)) > len(names):
                doubts[at] = f"holds text that may be an amount, such as {column[0]!r}"
    if not doubts:
        if not features:
            raise UmlpError(
                f"{table.paths[0]} has no features besides the label:"
                " give --label-from-file if each file holds one class"
            )
        check_width(len(features))
        return []
    for at in gaps.found.keys() & features:  # these would stop the next run
        if (share := gaps.found[at].mean()) > gaps.limit:
            doubts.setdefault(at, f"is missing in {share:.0%} of the rows")
    facts = "; ".join(f"column {table.title(at)} {doubts[at]}" for at in sorted(doubts))
    ignoring = table.pasted([*(gaps.ignored or ()), *sorted(doubts)])
    keeping = table.pasted([*kept, *sorted(doubts)])
    advice = f"Give --ignore {ignoring} to leave that out, or --keep {keeping} if the board will"
    has_text = bool(unread or texts.intersection(doubts))
    advice += " have it as an input" + (", with each text a category." if has_text else ".")
    if unread:
        codes = quoted(",".join(dict.fromkeys([*options.codes, *unread])))
        advice += f" Give --missing {codes} if that stands for no reading."
    return [f"{table.paths[0]}: {facts}.", advice]


def _label_faults(
    table: Table, features: list[int], texts: set[int], options: Options
) -> list[str]:
    """Return the features that are likelier a label, where no column is taken for one."""
    kept = table.find(options.keep)
    may_be_numbers = options.classes_by in ("folder", "top")

    def reason(at: int) -> str | None:
        if table.name(at).casefold() in LABEL_TITLES and (may_be_numbers or at in texts):
            return "is named like one"
        return "is last and holds text" if at in texts and at == table.width - 1 else None

    return [
        f"Which is the label? Column {table.title(at)} {why}."
        f" Give --label {table.pasted([at])}, or --keep {table.pasted([at])}."
        for at in features
        if at not in kept and (why := reason(at))
    ]


class _Reason(NamedTuple):
    """A reason says why a column may be no feature."""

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
    """Return the features among `columns`, notes on those left out, and doubts about others.

    `y` is class indices or rows of targets.
    `is_curve` says that the rows may be points along a curve, so that a sorted column is likelier
    its x than a clock.
    """
    leaks = _Leaks(y)
    reasons = {at: None if at in kept else _suspicion(table, at, leaks, is_curve) for at in columns}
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


def _is_timestamp(table: Table, at: int) -> bool:
    """Tell whether a column holds times by its cells or its name alone, whatever their order."""
    column, name = table.columns[at], words(table.name(at))
    if column.holds_dates or STAMP_NAMES.intersection(name):
        return True
    return bool(DAY_NAMES.intersection(name)) and bool(
        column.values.min() > _SHEET_DAYS if column.is_numeric else not column.holds_numbers
    )


def _as_clock_or_counter(table: Table, at: int) -> str | None:
    """Return what the column does, if it is surely a clock or a counter."""
    reason = _suspicion(table, at, _Leaks(None), is_curve=True)
    return reason.text if reason in (_TIME, _COUNTER) else None


class _Leaks:
    """This set holds the columns that equal a target, or have one value for each class."""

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


def _suspicion(table: Table, at: int, leaks: _Leaks, is_curve: bool) -> _Reason | None:
    column, name = table.columns[at], words(table.name(at))
    if _is_timestamp(table, at):
        return _TIME
    if column.is_one_text and not column.holds_numbers and len(column) > 1:
        return _REMARK if column[0] else _EMPTY
    if column in leaks:
        # A switch that tells the classes apart has one value for each, too.
        return _LIKE_LEAK if leaks.are_classes and column.holds_numbers else _LEAK
    if not column.is_numeric:
        is_key = bool(table.names) and (not name or bool(_KEY_NAMES.intersection(name[-1:])))
        return _ROW_NAMES if is_key and len(column.written()[0]) == len(column) > 2 else None
    if _ticks_evenly(column.values, name):
        return _TIME
    return _as_counter(table, at, is_curve) or _as_clock(table, at, is_curve)


def _ticks_evenly(values: Array, name: list[str]) -> bool:
    """Tell whether a column named as a time ticks evenly, though it wraps or is shuffled.

    A column of durations does not, even if it is sorted.
    """
    if name == ["t"] or not is_clock_name(name) or len(values) < 3 * _FEWEST_ROWS:
        return False
    steps = np.diff(np.sort(values) if is_out_of_order(values) else values)
    usual = np.median(steps)
    return bool(np.mean(abs(steps - usual) < usual / 2) > 0.7)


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
    """Tell whether the rows are every combination of the columns' values, as nested loops give."""
    combinations = 1
    for values in columns:
        combinations *= len(np.unique(values[_START]))
        if combinations > len(values):  # as is usual, and quick to see
            return False
    levels = [len(np.unique(values)) for values in columns]
    return sum(count > 1 for count in levels) > 1 and math.prod(levels) == len(columns[0])


def _steps(table: Table, values: Array, rows: slice) -> Array:
    """Return the changes from row to row within recordings."""
    return np.diff(values[rows])[~table.opens[rows][1:]]


def _mostly(holds: Array) -> bool:
    """Tell whether nearly all hold, allowing for a clock's restarts and missed readings."""
    return bool(np.count_nonzero(holds) >= max(2, 0.9 * len(holds)))


def _is_numbering(values: Array, is_named_so: bool) -> bool:
    """Tell whether each row has a whole number of its own: any if named so, else from 0 or 1."""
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
