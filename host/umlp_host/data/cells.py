"""What the text in a table's cell stands for."""

import math
import re
from collections.abc import Sequence

import numpy as np

from .dataset import Array
from .labels import distinct, name_of

_NUMBER = re.compile(r"\s*[-+\N{MINUS SIGN}]?(\d+([.,]\d+)*\.?|[.,]\d+)([eE][-+]?\d+)?\s*")
_DATE = re.compile(
    r"\W?(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?([-/])\d\d?\2\d{2,4}|\d\d?\.\d\d?\.\d{4}"
    r"|\d\d?[- ][^\W\d]{3,}[- ]\d{2,4}|([^\W\d]{3,},? )+ ?\d\d?,? \d\d|\d+:\d\d)"
)
_MISSING = re.compile(r"|\?|[-+]?(nan|inf)|#?n/a|#[\w/]+[!?]", re.IGNORECASE)
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}([,.\s']\d{3})+([.,]\d+)?")
_TRUTHS = {"true": 1.0, "false": 0.0}
# What float() needs. It would read "1_2" as 12.
_SPELLING = {
    ".": str.maketrans("\N{MINUS SIGN}_", "-!"),
    ",": str.maketrans("\N{MINUS SIGN}_,.", "-!.,"),
}


def looks_numeric(cell: str) -> bool:
    """Whether it could be a number, under any decimal mark."""
    return bool(_NUMBER.fullmatch(cell))


def is_date(cell: object) -> bool:
    """Whether it starts with a date or a time of day."""
    return isinstance(cell, str) and bool(_DATE.match(cell.strip()))


def is_missing(cell: object) -> bool:
    return isinstance(cell, str) and bool(_MISSING.fullmatch(cell.strip()))


def may_group_thousands(cell: str) -> bool:
    return bool(_THOUSANDS.fullmatch(cell.strip()))


def parse(cells: Sequence[str], decimal: str) -> Array:
    """A column: float64 if every cell is a number, else objects, a float or a str each."""
    try:
        spelled = "\0".join(cells).translate(_SPELLING[decimal]).split("\0")
        numbers = np.array(spelled, np.float64)
        if np.isfinite(numbers).all():
            return numbers
    except ValueError:
        pass
    return parse_text(np.array(cells, object), decimal)


def parse_text(cells: Array, decimal: str) -> Array:
    """Like `parse`, for a column that is likely to hold few different texts, or else dates."""
    if is_date(cells[0]):
        return cells
    found, codes = distinct(cells)
    values = [_value(cell, decimal) for cell in found]
    return np.array(values, object if str in map(type, values) else np.float64)[codes]


def is_text(column: Array) -> Array:
    """Which cells of a parsed column hold no number."""
    return np.fromiter((isinstance(cell, str) for cell in column), bool, len(column))


def to_floats(column: Array) -> Array:
    """A parsed column with True and False as 1 and 0, and other text as NaN."""
    if column.dtype != object:
        return column
    found, codes = distinct(column)
    values = [_TRUTHS.get(c.casefold(), np.nan) if isinstance(c, str) else c for c in found]
    return np.array(values)[codes]


def holds_numbers(column: Array) -> bool:
    """Whether a parsed column is meant to, whatever damage it has."""
    start = column[:100]
    is_number = np.isfinite(to_floats(start)).any()
    return bool(is_number or any(looks_numeric(c) or may_group_thousands(c) for c in start))


def fault(cell: object) -> str:
    """Why a cell is no use as a number."""
    if not isinstance(cell, str):
        return f"holds {cell:g}, which is too large or NaN"
    if not cell:
        return "is empty"
    if may_group_thousands(cell):
        return f"holds {cell!r}, which may have a thousands separator: save numbers without one"
    if looks_numeric(cell):
        return f"holds {cell!r}: fused cells, or a decimal mark unlike the rest of the file's"
    return f"holds {cell[:40]!r}, which is not a number"


def _value(cell: str, decimal: str) -> float | str:
    try:
        number = float(cell.translate(_SPELLING[decimal]))
    except ValueError:
        return name_of(cell)
    return number if math.isfinite(number) else name_of(cell)
