"""A table's column, parsed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import Any

import numpy as np

from . import cells
from .dataset import Array
from .labels import distinct, name_of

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
        """From the different cells, and each row's index among them."""
        found = [cells.value(text, decimal) for text in texts]
        values = np.array([*map(cells.as_number, found)])[codes]
        is_word = np.array([isinstance(cell, str) for cell in found], bool)
        words = [cell for cell in found if isinstance(cell, str)]
        places = np.where(is_word, is_word.cumsum() - 1, -1)[codes] if words else None
        return cls(values, lambda: (texts, codes), words, places)

    @classmethod
    def of(cls, values: Array) -> "Column":
        """From one value a row, left as it is."""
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
        """Those rows, as if the file had no others."""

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
        """Whether each row holds text that passes the test."""
        if self.codes is None:
            return np.zeros(len(self), bool)
        return np.array([*map(test, self.words), False], bool)[self.codes]

    def names(self) -> Distinct:
        """The cells as names of classes or categories. Two spellings may give one name twice."""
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
        """Whether it is meant to: it has no more different words than different numbers."""
        if self.is_numeric:
            return True
        numbers = [c for c in self._some if np.isfinite(cells.as_number(c)) or _is_numeral(c)]
        return 2 * len(numbers) >= len(self._some) > 0 and not self.holds_dates

    @cached_property
    def _some(self) -> set[Any]:
        """The different cells of rows from all over the column, without the missing ones."""
        found = {self[row] for row in range(0, len(self), 1 + len(self) // 200)}
        return {cell for cell in found if not cells.is_no_reading(cell)}


def _is_numeral(cell: object) -> bool:
    return isinstance(cell, str) and bool(cells.looks_numeric(cell) or cells.other_notation(cell))


def _joined(parts: Sequence[tuple[Any, Array]]) -> tuple[Array, Array]:
    """Several lists of values as one, and their codes as indices into it. -1 stays -1."""
    offsets = np.cumsum([0] + [len(values) for values, _ in parts[:-1]])
    codes = np.concatenate([codes for _, codes in parts])
    np.add(codes, np.repeat(offsets, [len(codes) for _, codes in parts]), codes, where=codes >= 0)
    return np.concatenate([np.asarray(values, object) for values, _ in parts]), codes
