"""A table's column, parsed."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import cells
from .dataset import Array
from .labels import distinct

_TRUTHS = {"true": 1.0, "false": 0.0}


@dataclass(frozen=True, eq=False)
class Column:
    values: Array
    """Each row's number; or, if any cell is text, the floats and strings that `codes` indexes."""
    codes: Array | None = None

    @classmethod
    def parse(cls, texts: Sequence[str], decimal: str) -> "Column":
        numbers = cells.numbers(texts, decimal)
        if numbers is not None:
            return cls(numbers)
        return cls.parse_coded(*distinct(np.array(texts, object)), decimal)

    @classmethod
    def parse_coded(cls, texts: Sequence[str], codes: Array, decimal: str) -> "Column":
        values = [cells.value(text, decimal) for text in texts]
        if str in map(type, values) or not values:
            return cls(np.array(values, object), codes)
        return cls(np.array(values)[codes])

    @classmethod
    def of(cls, values: Array) -> "Column":
        """From one value a row, left as it is."""
        if values.dtype.kind in "biuf":
            return cls(values.astype(np.float64, copy=False))
        return cls(values.astype(object, copy=False), np.arange(len(values)))

    @classmethod
    def join(cls, parts: Sequence["Column"]) -> "Column":
        if len(parts) == 1:
            return parts[0]
        values = np.concatenate([part.values for part in parts])
        if all(part.is_numeric for part in parts):
            return cls(values)
        offsets = np.cumsum([0] + [len(part.values) for part in parts])
        codes = [np.arange(len(part)) if part.codes is None else part.codes for part in parts]
        return cls(values, np.concatenate([c + at for c, at in zip(codes, offsets, strict=False)]))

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

    def distinct(self) -> tuple[list[Any], Array]:
        """The different values, and each row's index among them."""
        found, codes = distinct(self.values)
        return found, codes if self.codes is None else codes[self.codes]

    def floats(self) -> Array:
        """With True and False as 1 and 0, and other text as NaN."""
        if self.codes is None:
            return self.values
        return np.array([*map(_as_float, self.values)])[self.codes]


def _as_float(cell: Any) -> float:
    return cell if isinstance(cell, float) else _TRUTHS.get(str(cell).casefold(), np.nan)
