"""Finds the rows that lack a usable value, and skips them aloud."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..errors import UmlpError, listed
from . import cells
from .dataset import Array
from .table import Column, Table, places_in

MOST_SKIPPED = 0.25
MOST_SKIPPED_IF_DECLARED = 0.9
_MOST_SHOWN = 5
_LARGEST = float(np.finfo(np.float32).max)


@dataclass
class Gaps:
    """Gaps records the rows that have no value, for each column that has been checked."""

    table: Table
    codes: Sequence[Sequence[str]]
    """For each column, what the user has declared to stand for no reading."""
    ignored: Sequence[int] | None = None
    """The columns given to --ignore; None for a model's columns, which cannot be ignored."""
    found: dict[int, Array] = field(default_factory=dict)
    categories: dict[int, Sequence[str]] = field(default_factory=dict)

    @property
    def limit(self) -> float:
        """Return the share of the rows that may be skipped."""
        return MOST_SKIPPED_IF_DECLARED if any(self.codes) else MOST_SKIPPED

    def check_numbers(self, at: int) -> None:
        column = self.table.columns[at]
        is_sound = column.values.min() >= -_LARGEST and column.values.max() <= _LARGEST
        if self.codes[at] or not is_sound:
            self._add(at, ~(np.abs(column.values) <= _LARGEST))

    def check_names(self, at: int, *, is_label: bool = False) -> None:
        column = self.table.columns[at]
        # R writes NA for a missing cell, but among classes with names it may be one.
        absent = () if is_label and not column.holds_numbers else ("NA",)
        is_missing = column.has(lambda word: cells.is_missing(word) or word in absent)
        is_nan = np.isnan(column.values) if column.is_numeric else False  # of an array
        self._add(at, is_missing | is_nan | np.isinf(column.values))

    def check_categories(self, at: int, categories: Sequence[str]) -> None:
        self.categories[at] = categories
        self._add(at, places_in(self.table.columns[at], categories) < 0)

    def _add(self, at: int, is_gap: Array) -> None:
        column = self.table.columns[at]
        if codes := self.codes[at]:
            numbers = [cells.as_number(cells.value(code, ".")) for code in codes]
            with np.errstate(over="ignore"):  # an array's -999.9 is as near as float32 comes
                is_gap |= np.isin(column.values.astype(np.float32), np.array(numbers, np.float32))
            is_gap |= column.has(codes.__contains__)
        if is_gap.any():
            self.found[at] = is_gap

    def rows(self, columns: Sequence[int]) -> Array:
        """Mark the rows that are garbled, or have a gap in those columns. Stop if all are."""
        lost = self.table.garbled.copy()
        for at in self.found.keys() & columns:
            lost |= self.found[at]
        if lost.all():
            self._stop("no row can be used", lost, columns)
        return lost

    def noted(self, columns: Sequence[int], *, is_limited: bool = True) -> Table:
        """Return the table with a note on the rows that have a gap in those columns."""
        table, lost = self.table, self.rows(columns)
        if not (count := np.count_nonzero(lost)):
            return table
        self._refuse_notations(columns)
        share = f"{count:,} of {len(table):,} rows"
        if is_limited and count > max(1, self.limit * len(table)):
            self._stop(f"{share} cannot be used, and the limit is {self.limit:.0%}", lost, columns)
        note = self._listing(f"Skipped {share}", lost, columns)
        return replace(table, notes=(*table.notes, note))

    def _stop(self, heading: str, lost: Array, columns: Sequence[int]) -> None:
        self._refuse_notations(columns)
        raise UmlpError(f"{self._listing(heading, lost, columns)}\n{self._advice(columns)}")

    def _listing(self, heading: str, lost: Array, columns: Sequence[int]) -> str:
        rows = np.flatnonzero(lost).tolist()
        lines = [f"{self.table.where(r)}: {self._fault(r, columns)}" for r in rows[:_MOST_SHOWN]]
        more = [f"and {len(rows) - _MOST_SHOWN:,} more"] if len(rows) > _MOST_SHOWN else []
        return "\n  ".join([f"{heading}:", *lines, *more])

    def _fault(self, row: int, columns: Sequence[int]) -> str:
        if self.table.garbled[row]:
            return "the line is cut or garbled"
        at = next(at for at in columns if at in self.found and self.found[at][row])
        cell, name = self.table.columns[at][row], f"column {self.table.title(at)}"
        if cell == "":
            return f"{name} is empty"
        shown = repr(cell[:40]) if isinstance(cell, str) else f"{cell:g}"
        known = f", not one of {listed([*self.categories[at]])}" if at in self.categories else ""
        return f"{name} holds {shown}{known}"

    def _advice(self, columns: Sequence[int]) -> str:
        whole = ~self.table.garbled
        counts = {at: self.found[at][whole].sum() for at in columns if at in self.found}
        most = max(counts.values(), default=0)
        if most <= np.count_nonzero(~whole):
            return "Mend them: each line needs a cell for every column, and no more."
        worst = [at for at, count in counts.items() if 2 * count > most]
        ways = ["Mend them"]
        if self.ignored is not None:
            ways.append(f"give --ignore {self.table.pasted([*self.ignored, *worst])}")
        if not any(self.codes):
            ways.append("give --missing NA to skip them all the same")
        return ", or ".join(ways) + "."

    def _refuse_notations(self, columns: Sequence[int]) -> None:
        """Stop at numbers such as (12), since to skip them is to skip all the negative or large."""
        for at in sorted(self.found.keys() & columns):
            column = self.table.columns[at]
            for row in np.flatnonzero(self.found[at] & column.has(cells.other_notation))[:1]:
                place, why = self.table.where(row), cells.other_notation(column[row])
                raise UmlpError(f"{place}: {self._fault(row, [at])}, which {why}")


def codes_by_column(table: Table, declared: Sequence[str]) -> list[list[str]]:
    """Return each column's codes. "-200" applies to every column, and "temp=-200" to that one."""
    codes: list[list[str]] = [[] for _ in table.columns]
    for entry in declared:
        columns, _, code = entry.rpartition("=")
        for at in table.find(columns) if columns else range(table.width):
            codes[at].append(code.strip())
    return codes


def commonest_word(column: Column, usual: Sequence[str]) -> tuple[str, int]:
    """Return the commonest text among numbers, other than the `usual` gaps, and its count."""
    if column.is_numeric:
        return "", 0
    is_word = column.has(lambda word: not cells.is_missing(word) and word not in usual)
    is_word &= np.isnan(column.values) & ~column.has(cells.other_notation)
    counts = Counter(column[row] for row in np.flatnonzero(is_word).tolist())
    return max(counts.items(), key=lambda item: item[1], default=("", 0))
