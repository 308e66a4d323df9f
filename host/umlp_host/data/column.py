"""A table's column, parsed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import cells
from .dataset import Array
from .labels import distinct

Distinct = tuple[list[Any], Array]
"""The different values, and each row's index among them."""

_TRUTHS = {"true": 1.0, "false": 0.0}


@dataclass(frozen=True, eq=False)
class Column:
    values: Array
    """Each row's number; or, if any cell is text, the floats and strings that `codes` indexes."""
    codes: Array | None
    written: Callable[[], Distinct]
    """The cells as the file spells them, which only a label needs: "2.10" is not "2.1"."""

    @classmethod
    def parse(cls, texts: Sequence[str], decimal: str) -> "Column":
        numbers = cells.numbers(texts, decimal)
        if numbers is not None:
            return cls(numbers, None, lambda: distinct(np.array(texts, object)))
        return cls.parse_coded(*distinct(np.array(texts, object)), decimal)

    @classmethod
    def parse_coded(cls, texts: list[str], codes: Array, decimal: str) -> "Column":
        values = [cells.value(text, decimal) for text in texts]
        return cls._coded(values, codes, lambda: (texts, codes))

    @classmethod
    def of(cls, values: Array) -> "Column":
        """From one value a row, left as it is."""
        if values.dtype.kind in "biuf":
            return cls(values.astype(np.float64, copy=False), None, lambda: distinct(values))
        texts = values.astype(object, copy=False)
        return cls(texts, np.arange(len(values)), lambda: distinct(texts))

    @classmethod
    def join(cls, parts: Sequence["Column"]) -> "Column":
        if len(parts) == 1:
            return parts[0]
        spellings = [part.written for part in parts]

        def written() -> Distinct:
            texts, codes = _joined([spelling() for spelling in spellings])
            found, merged = distinct(np.array(texts, object))
            return found, merged[codes]

        if all(part.is_numeric for part in parts):
            return cls(np.concatenate([part.values for part in parts]), None, written)
        coded = [(p.values, np.arange(len(p)) if p.codes is None else p.codes) for p in parts]
        return cls(*_joined(coded), written)

    @classmethod
    def _coded(cls, values: list[Any], codes: Array, written: Callable[[], Distinct]) -> "Column":
        if str in map(type, values) or not values:
            return cls(np.array(values, object), codes, written)
        return cls(np.array(values)[codes], None, written)

    def take(self, rows: Array) -> "Column":
        """Those rows, as if the file had no others."""

        def written() -> Distinct:
            return _of_rows(self.written(), rows)

        if self.is_numeric:
            return Column(self.values[rows], None, written)
        return self._coded(*_of_rows(self.distinct(), rows), written)

    def __len__(self) -> int:
        return len(self.values if self.codes is None else self.codes)

    def __getitem__(self, rows: int | slice | Array) -> Any:
        return self.values[rows if self.codes is None else self.codes[rows]]

    @property
    def is_numeric(self) -> bool:
        return self.codes is None

    @property
    def is_one_text(self) -> bool:
        return not self.is_numeric and bool((self.values == self.values[0]).all())

    @property
    def holds_dates(self) -> bool:
        return not self.is_numeric and all(map(cells.is_date, self[:: 1 + len(self) // 16]))

    @property
    def holds_numbers(self) -> bool:
        """Whether it is meant to, whatever damage it has."""
        return self.is_numeric or any(
            np.isfinite(_as_float(cell)) or cells.looks_numeric(cell) for cell in self[:100]
        )

    def distinct(self) -> Distinct:
        found, codes = distinct(self.values)
        return found, codes if self.codes is None else codes[self.codes]

    def floats(self) -> Array:
        """With True and False as 1 and 0, and other text as NaN."""
        if self.codes is None:
            return self.values
        return np.array([*map(_as_float, self.values)])[self.codes]


def _joined(parts: Sequence[tuple[Any, Array]]) -> tuple[Array, Array]:
    """Several lists of values as one, and their codes as indices into it."""
    offsets = np.cumsum([0] + [len(values) for values, _ in parts])
    codes = [codes + offset for (_, codes), offset in zip(parts, offsets, strict=False)]
    return np.concatenate([np.asarray(v, object) for v, _ in parts]), np.concatenate(codes)


def _of_rows(column: Distinct, rows: Array) -> Distinct:
    found, codes = column
    used, codes = distinct(codes[rows])
    return [found[at] for at in used], codes


def _as_float(cell: Any) -> float:
    return cell if isinstance(cell, float) else _TRUTHS.get(str(cell).casefold(), np.nan)
