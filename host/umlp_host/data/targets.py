"""Takes each row's class or targets from a table."""

import unicodedata
from collections.abc import Sequence

import numpy as np

from ..description import Task
from ..errors import UmlpError
from . import cells
from .column import Column, Distinct
from .dataset import Array
from .labels import (
    MOST_NUMBERED_CLASSES,
    UnknownLabel,
    encode_classes,
    implied_task,
    listed,
    name_of,
    whole_number,
)
from .sources import class_of
from .table import Table


def task_of(table: Table, columns: Sequence[int]) -> Task:
    """The task that the label columns imply. A damaged number does not make the rest text."""
    if len(columns) != 1:
        return "regress" if columns else "classify"
    column = table.columns[columns[0]]
    if column.is_numeric:
        task = implied_task(column.values)
        if task == "regress":
            _refuse_versions(table, columns[0])
        return task
    found, codes = column.distinct()
    is_text, counts = np.array([isinstance(cell, str) for cell in found]), np.bincount(codes)
    if 2 * counts[is_text].sum() < len(column):
        numbers = np.array(found, object)[~is_text].astype(float)
        is_damage = is_text & ((counts == 1) | (implied_task(numbers) == "regress"))
        try:
            table.refuse(is_damage[codes, None], columns)
        except UmlpError as error:
            raise UmlpError(f"{error}\nIf the labels name classes, give --task classify.") from None
    elif len(found) > min(MOST_NUMBERED_CLASSES, max(5, len(column) / 2)):
        is_quantity = np.array([*map(cells.is_quantity, found)])
        if is_quantity.mean() > 0.5:
            row = int(is_quantity[codes].argmax())
            raise UmlpError(
                f"{table.where(row)}: the label {column[row]!r} looks like a quantity:"
                " save plain numbers, or give --task classify"
            )
    return "classify"


def targets_of(
    table: Table, columns: Sequence[int], task: Task, known: tuple[str, ...] = ()
) -> tuple[Array, tuple[str, ...]]:
    """Dataset.y, and the names of the classes or outputs. With no columns, files name classes."""
    if task == "regress":
        if not columns:
            raise UmlpError("a file's name gives a class, not a target: use --label COLUMN")
        for at in columns:
            if not table.columns[at].holds_numbers:
                raise UmlpError(
                    f"{table.where(0)}: a regression's target must be a number, but column"
                    f" {table.title(at)} holds {table.columns[at][0]!r}: check --label and --task"
                )
        return table.numbers(columns), known or tuple(filter(None, map(table.name, columns)))
    if len(columns) > 1:
        return encode_classes(table.numbers(columns), known or tuple(map(table.title, columns)))
    if columns:
        found, codes = _class_names(table.columns[columns[0]], known)
        table.refuse(np.array([*map(cells.is_missing, found)])[codes, None], columns)
    else:
        found, codes = [class_of(path, known) for path in table.paths], table.files
    try:
        classes, names = encode_classes(np.array(found, object), known)
    except UnknownLabel as error:
        row = int(np.argmax(codes == error.sample))
        place = table.where(row) if columns else table.paths[error.sample]
        raise UmlpError(f"{place}: {error}") from error
    return classes[codes], names


def similar_labels(names: tuple[str, ...]) -> list[str]:
    """Notes on classes that may be one label typed in several ways."""
    alike: dict[object, list[str]] = {}
    for name in names:
        number, gist = whole_number(name), unicodedata.normalize("NFKC", name).casefold()
        alike.setdefault(gist.rstrip(".") if number is None else number, []).append(repr(name))
    return [
        f"{listed(group)} are different classes. If they are one, spell them alike."
        for group in alike.values()
        if len(group) > 1
    ][:5]


def lone_labels(table: Table, y: Array, names: tuple[str, ...]) -> list[str]:
    """Notes on labels seen once among common ones, as a slip or a cut line leaves them."""
    counts = np.bincount(y)
    lone = np.flatnonzero(counts == 1)[:5] if counts.max() >= 5 else ()
    return [f"{table.where(int(np.argmax(y == c)))}: the only {names[c]!r}. A slip?" for c in lone]


def _class_names(column: Column, known: tuple[str, ...]) -> Distinct:
    """Labels as written, but "1" for "1.0" where a program saved every label as a float."""
    found, codes = column.written()
    names = [name_of(cell) for cell in found]
    if not column.is_numeric or set(names) <= set(known):
        return names, codes
    numbers = [whole_number(name.replace(",", ".")) for name in names]
    if None in numbers or len(set(numbers)) < len(set(names)):
        return names, codes
    return [n if n.isdecimal() else str(v) for n, v in zip(names, numbers, strict=True)], codes


def _refuse_versions(table: Table, at: int) -> None:
    """A few labels such as 2.1 and 2.10 may be names, which a regression would merge."""
    column = table.columns[at]
    if any(len(np.unique(v)) > MOST_NUMBERED_CLASSES for v in (column[:1000], column.values)):
        return
    found, codes = column.written()
    values = np.empty(len(found))
    values[codes] = column.values
    spellings: dict[float, str] = {}
    for value, name in zip(values.tolist(), map(name_of, found), strict=True):
        if (other := spellings.setdefault(value, name)) != name:
            raise UmlpError(
                f"column {table.title(at)} holds both {other} and {name}: give --task classify"
                " if those are different classes, or else --task regress"
            )
