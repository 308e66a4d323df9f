"""Takes each row's class or targets from a table."""

from collections.abc import Sequence

import numpy as np

from ..description import Task
from ..errors import UmlpError
from . import cells
from .dataset import Array
from .labels import MOST_NUMBERED_CLASSES, UnknownLabel, encode_classes, gist, implied_task
from .sources import class_of
from .table import Table


def task_of(table: Table, columns: Sequence[int]) -> Task:
    """The task that the label columns imply. A damaged number does not make the rest text."""
    if len(columns) != 1:
        return "regress" if columns else "classify"
    column = table.columns[columns[0]]
    if column.is_numeric:
        return implied_task(column.values)
    found, codes = column.distinct()
    is_text, counts = np.array([isinstance(cell, str) for cell in found]), np.bincount(codes)
    if 2 * counts[is_text].sum() < len(column):
        numbers = np.array(found, object)[~is_text].astype(float)
        is_damage = is_text & ((counts == 1) | (implied_task(numbers) == "regress"))
        table.refuse(is_damage[codes, None], columns)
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
        found, codes = table.columns[columns[0]].distinct()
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


def usual_spellings(y: Array, names: tuple[str, ...]) -> tuple[Array, tuple[str, ...], list[str]]:
    """Merge the classes that are one label typed in several ways, with a note for each."""
    usual: dict[str, str] = {}
    for at in np.argsort(-np.bincount(y), kind="stable"):
        usual.setdefault(gist(names[at]), names[at])
    merged = [usual[gist(name)] for name in names]
    notes = [f"Read {a!r} as {b!r}." for a, b in zip(names, merged, strict=True) if a != b]
    if not notes:
        return y, names, notes
    classes, names = encode_classes(np.array(merged, object))
    return classes[y], names, notes


def lone_labels(table: Table, y: Array, names: tuple[str, ...]) -> list[str]:
    """Notes on labels seen once among common ones, as a slip or a cut line leaves them."""
    counts = np.bincount(y)
    lone = np.flatnonzero(counts == 1)[:5] if counts.max() >= 5 else ()
    return [f"{table.where(int(np.argmax(y == c)))}: the only {names[c]!r}. A slip?" for c in lone]
