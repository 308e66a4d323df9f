"""Holds parsed tables: columns of cells that know which file and line they came from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import UmlpError
from ..model.description import Categories
from ..model.frames import match_columns
from . import cells
from .dataset import Array, Columns, check_width
from .files import check_size, quoted
from .labels import distinct, name_of, natural_order

Distinct = tuple[list[Any], Array]
"""The different values, and each row's index among them."""


@dataclass(frozen=True, eq=False)
class Column:
    values: Array
    """Each row's number, with True and False as 1 and 0, and other text as NaN."""
    written: Callable[[], Distinct]
    """The cells as the file spells them, which only names need: "2.10" is not "2.1"."""
    words: Sequence[str] | Array = ()
    codes: Array | None = None
    """Each row's index in `words`, or -1 for a number. None if all are numbers."""

    @classmethod
    def parse(cls, texts: list[str], codes: Array, decimal: str) -> "Column":
        """Make a column from its different cells, and each row's index among them."""
        found = [cells.value(text, decimal) for text in texts]
        values = np.array([*map(cells.as_number, found)])[codes]
        is_word = np.array([isinstance(cell, str) for cell in found], bool)
        words = [cell for cell in found if isinstance(cell, str)]
        places = np.where(is_word, is_word.cumsum() - 1, -1)[codes] if words else None
        return cls(values, lambda: (texts, codes), words, places)

    @classmethod
    def of(cls, values: Array) -> "Column":
        """Make a column from one value a row, which is left as it is."""
        if values.dtype.kind in "biuf":
            return cls(values.astype(np.float64, copy=False), partial(distinct, values))
        texts = values if values.dtype == object else values.astype(str).astype(object)
        rows = np.arange(len(texts))
        return cls(np.full(len(texts), np.nan), partial(distinct, texts), texts, rows)

    @classmethod
    def join(cls, parts: Sequence["Column"]) -> "Column":
        if len(parts) == 1:
            return parts[0]
        spellings = [part.written for part in parts]

        @cache
        def written() -> Distinct:
            texts, codes = _joined([spelling() for spelling in spellings])
            found, merged = distinct(texts)
            return found, merged[codes]

        values = np.concatenate([part.values for part in parts])
        if all(part.is_numeric for part in parts):
            return cls(values, written)
        coded = [(p.words, np.full(len(p), -1) if p.codes is None else p.codes) for p in parts]
        return cls(values, written, *_joined(coded))

    def take(self, rows: Array) -> "Column":
        """Return the column with those rows, as if the file had no others."""

        def written() -> Distinct:
            found, codes = self.written()
            used, codes = distinct(codes[rows])
            return [found[at] for at in used], codes

        codes = None if self.codes is None else self.codes[rows]
        has_words = codes is not None and (codes >= 0).any()
        return Column(self.values[rows], written, self.words, codes if has_words else None)

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, row: int) -> Any:
        is_number = self.codes is None or self.codes[row] < 0
        return self.values[row] if is_number else self.words[np.asarray(self.codes)[row]]

    def has(self, test: Callable[[str], object]) -> Array:
        """Tell for each row whether it holds text that passes the test."""
        if self.codes is None:
            return np.zeros(len(self), bool)
        return np.array([*map(test, self.words), False], bool)[self.codes]

    def names(self) -> Distinct:
        """Return the cells as names of classes or categories. Two spellings may give one name."""
        found, codes = self.written()
        return [name_of(cell) for cell in found], codes

    @property
    def is_numeric(self) -> bool:
        return self.codes is None

    @property
    def is_one_text(self) -> bool:
        return not self.is_numeric and self[0] == self[-1] and bool(self.has(self[0].__eq__).all())

    @cached_property
    def holds_dates(self) -> bool:
        return not self.is_numeric and 2 * sum(map(cells.is_date, self._some)) > len(self._some)

    @cached_property
    def holds_numbers(self) -> bool:
        """Tell whether the column is meant to: it has no more different words than numbers."""
        if self.is_numeric:
            return True
        numbers = [c for c in self._some if np.isfinite(cells.as_number(c)) or _is_numeral(c)]
        return 2 * len(numbers) >= len(self._some) > 0 and not self.holds_dates

    @cached_property
    def _some(self) -> set[Any]:
        """Return the different cells of rows from all over the column, but no missing ones."""
        found = {self[row] for row in range(0, len(self), 1 + len(self) // 200)}
        return {cell for cell in found if not cells.is_no_reading(cell)}


def _is_numeral(cell: object) -> bool:
    return isinstance(cell, str) and bool(cells.looks_numeric(cell) or cells.other_notation(cell))


def _joined(parts: Sequence[tuple[Any, Array]]) -> tuple[Array, Array]:
    """Join several lists of values, and their codes as indices into the whole. -1 stays -1."""
    offsets = np.cumsum([0] + [len(values) for values, _ in parts[:-1]])
    codes = np.concatenate([codes for _, codes in parts])
    np.add(codes, np.repeat(offsets, [len(codes) for _, codes in parts]), codes, where=codes >= 0)
    return np.concatenate([np.asarray(values, object) for values, _ in parts]), codes


@dataclass(frozen=True, eq=False)
class Table:
    names: tuple[str, ...]
    """Empty if there is no header."""
    columns: list[Column]
    paths: list[Path]
    files: Array
    """Each row's index in `paths`."""
    lines: Array
    opens: Array
    """Whether each row is the first of a recording."""
    garbled: Array
    """Whether each row is a cut or garbled line, whose cells are left empty."""
    notes: tuple[str, ...] = ()
    places: Sequence[int] = ()
    """Where the columns lie in the file, once some have been picked."""

    line_times: Array | None = None
    """The seconds of each of one file's lines, if it gives them outside its columns."""

    @classmethod
    def of(
        cls, path: Path, columns: list[Column], lines: Array, names: tuple[str, ...] = ()
    ) -> "Table":
        steps = np.diff(lines)
        # A blank line after every row comes from doubled line ends, and separates nothing.
        opens = np.append(True, steps > (2 if (steps > 1).all() else 1))
        files, garbled = np.zeros(len(lines), np.intp), np.zeros(len(lines), bool)
        return cls(names, columns, [path], files, lines, opens, garbled)

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def width(self) -> int:
        return len(self.columns)

    def name(self, column: int) -> str:
        return self.names[column] if self.names else ""

    def title(self, column: int) -> str:
        """Return a column as `find` takes it: its name, or its number counting from 1."""
        return self.name(column) or str((self.places or range(self.width))[column] + 1)

    def where(self, row: int) -> str:
        return f"{self.paths[self.files[row]]}, line {self.lines[row]}"

    def find(self, wanted: Columns) -> list[int]:
        """Find the columns that a user names: by name, number or range, separated by commas."""
        if isinstance(wanted, str):
            wanted = [wanted] if name_of(wanted) in self.names else wanted.split(",")
        found = [at for each in wanted or () for at in self._find(name_of(each))]
        return list(dict.fromkeys(found))

    def match(self, names: Sequence[str]) -> list[int]:
        """Find the column for each of another table's names."""
        return match_columns(self.names, names, self.paths[0])

    def pick(self, columns: Sequence[int]) -> "Table":
        names = tuple(self.names[at] for at in columns) if self.names else ()
        picked = [self.columns[at] for at in columns]
        return replace(self, names=names, columns=picked, places=columns)

    def without(self, dropped: Array) -> "Table":
        """Drop the marked rows. Each ends a recording, so that no window spans the gap."""
        if not dropped.any():
            return self
        rows = np.flatnonzero(~dropped)
        return replace(
            self,
            columns=[column.take(rows) for column in self.columns],
            files=self.files[rows],
            lines=self.lines[rows],
            opens=(self.opens | np.append(True, dropped[:-1]))[rows],
            garbled=self.garbled[rows],
        )

    def numbers(self, columns: Sequence[int]) -> Array:
        """Return those columns as float32 rows."""
        with np.errstate(over="ignore"):
            values = np.array([self.columns[at].values for at in columns], np.float32)
        return np.ascontiguousarray(values.T)

    def pasted(self, columns: Sequence[int]) -> str:
        """Return those columns as an option takes them, ready for a shell."""
        titles = [
            str(at + 1) if "," in title or self.names.count(title) > 1 else title
            for at, title in {at: self.title(at) for at in columns}.items()
        ]
        return quoted(",".join(titles))

    def _find(self, wanted: str) -> Sequence[int]:
        first, _, last = wanted.partition("-")
        is_name = wanted.casefold() in map(str.casefold, self.names)
        if (first + last).isdecimal() and first and not is_name:
            if not 1 <= int(first) <= int(last or first) <= self.width:
                raise UmlpError(f"{self.paths[0]} has columns 1 to {self.width}, not {wanted}")
            return range(int(first) - 1, int(last or first))
        if not self.names:
            raise UmlpError(f"{self.paths[0]} has no header: give {wanted!r} as a column number")
        return self.match([wanted])


def join(tables: Sequence[Table]) -> Table:
    """Join the rows of several files, whose columns are already in the same order."""
    if len(tables) == 1:
        return tables[0]
    return replace(
        tables[0],
        columns=[Column.join(parts) for parts in zip(*(t.columns for t in tables), strict=True)],
        paths=[table.paths[0] for table in tables],
        files=np.repeat(np.arange(len(tables)), [len(table) for table in tables]),
        lines=np.concatenate([table.lines for table in tables]),
        opens=np.concatenate([table.opens for table in tables]),
        garbled=np.concatenate([table.garbled for table in tables]),
        notes=tuple(note for table in tables for note in table.notes),
    )


def categories_of(column: Column) -> list[str]:
    return sorted(set(column.names()[0]), key=natural_order)


def places_in(column: Column, categories: Sequence[str]) -> Array:
    """Return each row's index among the categories, or -1."""
    index, (names, codes) = {name: at for at, name in enumerate(categories)}, column.names()
    return np.array([index.get(name, -1) for name in names])[codes]


def inputs_of(table: Table, features: Sequence[int], categories: Categories) -> Array:
    """Return the model's inputs for each row. A category's input is 1 in its rows, and else 0."""
    if not any(categories):
        return table.numbers(features)
    width = sum(len(names) if names else 1 for names in categories)
    check_width(width)
    check_size("the rows, with an input for each category", 4 * width * len(table))
    blocks = [
        places_in(table.columns[at], names)[:, None] == np.arange(len(names))
        if names
        else table.numbers([at])
        for at, names in zip(features, categories, strict=True)
    ]
    return np.hstack(blocks, dtype=np.float32)
