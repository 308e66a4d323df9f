"""Takes each row's class or targets from a table."""

import unicodedata
from collections.abc import Sequence

import numpy as np

from ..errors import UmlpError, listed
from ..model.description import Task
from . import cells
from .dataset import Array
from .files import quoted
from .gaps import Gaps, commonest_word
from .labels import (
    MOST_NUMBERED_CLASSES,
    UnknownLabel,
    distinct,
    encode_classes,
    implied_task,
    whole_number,
)
from .table import Column, Distinct, Table


def task_of(gaps: Gaps, columns: Sequence[int], task: Task | None) -> Task:
    """Return the task, which the label columns imply unless it is given. Check them for gaps."""
    table = gaps.table
    if len(columns) != 1 or task:
        task = task or ("regress" if columns else "classify")
        check_targets(gaps, columns, task)
        return task
    (at,), column = columns, table.columns[columns[0]]
    word, count = (
        commonest_word(column, [*gaps.codes[at], "NA"]) if column.holds_numbers else ("", 0)
    )
    is_even = bool(word) and 2 * np.isnan(column.values).sum() >= len(column)
    if column.holds_numbers and count < 2 and not is_even:  # damage does not make the rest text
        gaps.check_numbers(at)
        lost = gaps.rows(columns)
        numbers = column.take(np.flatnonzero(~lost)) if lost.any() else column
        implied = implied_task(numbers.values)
        if implied == "regress":
            _refuse_versions(numbers, table.title(at))
        return implied
    gaps.check_names(at, is_label=True)
    amounts = column.values[np.isfinite(column.values)]
    if word and 2 * len(amounts) > len(column) and implied_task(amounts) == "regress":
        raise UmlpError(
            f"column {table.title(at)} holds {word!r} among its numbers: give --task classify if"
            f" they all name classes, or --missing {quoted(word)} if it stands for no reading"
        )
    names = set(column.words)
    is_varied = len(names) > min(MOST_NUMBERED_CLASSES, max(5, len(column) / 2))
    if is_varied and 2 * sum(map(cells.is_quantity, names)) > len(names):
        row = int(column.has(cells.is_quantity).argmax())
        raise UmlpError(
            f"{table.where(row)}: the label {column[row]!r} looks like a quantity:"
            " save plain numbers, or give --task classify"
        )
    return "classify"


def check_targets(gaps: Gaps, columns: Sequence[int], task: Task) -> None:
    table = gaps.table
    for at in columns:
        if task == "classify" and len(columns) == 1:
            gaps.check_names(at, is_label=True)
        elif table.columns[at].holds_numbers:
            gaps.check_numbers(at)
        else:
            raise UmlpError(
                f"{table.where(0)}: a regression's target must be a number, but column"
                f" {table.title(at)} holds {table.columns[at][0]!r}: check --label and --task"
            )


def targets_of(
    table: Table,
    columns: Sequence[int],
    task: Task,
    classes: Sequence[str],
    known: tuple[str, ...] = (),
) -> tuple[Array | None, tuple[str, ...]]:
    """Return Dataset.y and the names of its classes or outputs, from columns or else `classes`."""
    if task == "anomaly":
        return None, ()
    if task == "regress":
        if not columns:
            raise UmlpError("a file's name gives a class, not a target: use --label COLUMN")
        return table.numbers(columns), known or tuple(filter(None, map(table.name, columns)))
    if len(columns) > 1:
        return encode_classes(table.numbers(columns), known or tuple(map(table.title, columns)))
    if columns:
        found, codes = _class_names(table.columns[columns[0]], known)
    else:
        files, codes = distinct(table.files)
        found = [classes[file] for file in files]
    try:
        indices, names = encode_classes(np.array(found, object), known)
    except UnknownLabel as error:
        row = int(np.argmax(codes == error.sample))
        place = table.where(row) if columns else table.paths[table.files[row]]
        raise UmlpError(f"{place}: {error}") from error
    return indices[codes], names


def label_notes(
    gaps: Gaps,
    table: Table,
    columns: Sequence[int],
    y: Array,
    names: tuple[str, ...],
    classes: Sequence[str],
) -> list[str]:
    """Return notes on classes that may be slips, and on those that went with skipped rows."""
    notes = similar_labels(names, "classes") if len(columns) == 1 else []
    counts = np.bincount(y)
    for lone in np.flatnonzero(counts == 1)[:5] if counts.max() >= 5 else ():
        notes.append(f"{table.where(int(np.argmax(y == lone)))}: the only {names[lone]!r}. A slip?")
    if "NA" in names:
        notes.append("'NA' is a class. If it stands for no label, give --missing NA.")
    if len(table) < len(gaps.table):
        labelled = gaps.table.without(gaps.rows(columns))
        if lost := sorted({*targets_of(labelled, columns, "classify", classes)[1]} - {*names}):
            notes.append(f"Every row of {listed(lost)} was skipped, so the model will lack that.")
    return notes


def similar_labels(names: Sequence[str], what: str) -> list[str]:
    """Return notes on classes that may be one label typed in several ways."""
    alike: dict[object, list[str]] = {}
    for name in names:
        number, gist = whole_number(name), unicodedata.normalize("NFKC", name).casefold()
        alike.setdefault(gist.rstrip(".") if number is None else number, []).append(repr(name))
    return [
        f"{listed(group)} are different {what}. If they are one, spell them alike."
        for group in alike.values()
        if len(group) > 1
    ][:5]


def _class_names(column: Column, known: tuple[str, ...]) -> Distinct:
    """Return labels as written, but "1" for "1.0" where a program saved every one as a float."""
    names, codes = column.names()
    if not column.is_numeric or set(names) <= set(known):
        return names, codes
    numbers = [whole_number(name) for name in names]
    if None in numbers or len(set(numbers)) < len(set(names)):
        return names, codes
    return [n if n.isdecimal() else str(v) for n, v in zip(names, numbers, strict=True)], codes


def _refuse_versions(column: Column, title: str) -> None:
    """Stop at a few labels such as 2.1 and 2.10: they may be names, which a regression merges."""
    some = column.values[:1000]
    if any(len(np.unique(values)) > MOST_NUMBERED_CLASSES for values in (some, column.values)):
        return
    found, codes = column.names()
    values = np.empty(len(found))
    values[codes] = column.values
    spellings: dict[float, str] = {}
    for value, name in zip(values.tolist(), found, strict=True):
        if (other := spellings.setdefault(value, name)) != name:
            raise UmlpError(
                f"column {title} holds both {other} and {name}: give --task classify"
                " if those are different classes, or else --task regress"
            )
