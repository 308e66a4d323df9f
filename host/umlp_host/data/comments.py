"""Finds the rows of a table that a # has turned into comments."""

from dataclasses import replace

import numpy as np

from . import cells
from .table import Table


def without_comments(table: Table) -> Table:
    """A line that starts with # is a comment, unless the # is part of a name such as "#1"."""
    first = table.columns[0]
    if first.is_numeric:
        return table
    found, codes = first.distinct()
    is_marked = np.array([_is_marked(cell) for cell in found])
    if is_marked.all() or not is_marked.any():
        return table
    marked, others = ([found[at] for at in np.flatnonzero(s)] for s in (is_marked, ~is_marked))
    unmarked = {cell.lstrip("# ") for cell in marked}
    has_names = any(isinstance(cell, str) and not cells.is_date(cell) for cell in others[:100])
    is_comment, notes = is_marked, []
    if has_names and unmarked.isdisjoint(others):
        is_comment = np.array([str(cell).startswith("# ") for cell in found])
        if names := [cell for cell in marked if not cell.startswith("# ")]:
            notes.append(f"Read {names[0]!r} as a name. For a comment, put a space after the #.")
    if len(skipped := table.lines[is_comment[codes]]):
        notes.append(
            f"{table.paths[0]}: skipped {len(skipped):,} of {len(table):,} rows as # comments,"
            f" the first on line {skipped[0]}."
        )
    rows = np.flatnonzero(~is_comment[codes])
    columns = [column.take(rows) for column in table.columns]
    kept = Table.of(table.paths[0], columns, table.lines[rows], table.names)
    return replace(kept, notes=tuple(notes))


def _is_marked(cell: object) -> bool:
    """A spreadsheet's #N/A is damage, and no comment."""
    return isinstance(cell, str) and cell.startswith("#") and not cells.is_missing(cell)
