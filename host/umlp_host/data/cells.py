"""What the text in a table's cell stands for."""

import math
import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from .dataset import Array
from .labels import name_of

_NUMBER = re.compile(r"\s*[-+\N{MINUS SIGN}]?(\d+([.,\uff0e]\d+)*\.?|[.,]\d+)([eE][-+]?\d+)?\s*")
_DATE = re.compile(
    r"\W?(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?([-/])\d\d?\2\d{2,4}|\d\d?\.\d\d?\.\d{4}"
    r"|\d\d?[- ][^\W\d]{3,}[- ]\d{2,4}|([^\W\d]{3,},? )+ ?\d\d?,? \d\d|\d+:\d\d)"
)
_READING = re.compile(r"([\]>]\s*-?[\d.]+|\s-?\d+\.\d+)\s*$")
_QUANTITY = re.compile(r"(\W{0,3}|[A-Z]{3} )\d[\d.,\s]*\D{0,8}")
_MISSING = re.compile(r"|\?|[-+]?(nan|inf)|#?n/a|#[\w/]+[!?]", re.IGNORECASE)
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}([,.\s']\d{3})+([.,]\d+)?")
# What float() needs. It would read "1_2" as 12.
_SPELLING = {
    ".": str.maketrans("\N{MINUS SIGN}_", "-!"),
    ",": str.maketrans("\N{MINUS SIGN}_,.", "-!.,"),
}


def looks_numeric(cell: str) -> bool:
    """Whether it could be a number, under any decimal mark."""
    return bool(_NUMBER.fullmatch(cell)) or has_thousands(cell)


def is_date(cell: object) -> bool:
    """Whether it is a date or a time of day, with no reading after it."""
    return isinstance(cell, str) and bool(_DATE.match(cell.strip()) and not _READING.search(cell))


def is_missing(cell: object) -> bool:
    return isinstance(cell, str) and bool(_MISSING.fullmatch(cell.strip()))


def is_quantity(cell: object) -> bool:
    """Whether it is a number with a unit or a currency sign."""
    return isinstance(cell, str) and bool(_QUANTITY.fullmatch(cell))


def has_thousands(cell: str) -> bool:
    """Whether it could be a number with its thousands set apart."""
    return bool(_THOUSANDS.fullmatch(cell.strip()))


def numbers(cells: Sequence[str], decimal: str) -> Array | None:
    """The cells as floats, unless one is no finite number."""
    try:
        spelled = "\0".join(cells).translate(_SPELLING[decimal]).split("\0")
        values = np.array(spelled, np.float64)
    except ValueError:
        return None
    return values if np.isfinite(values).all() else None


def value(cell: str, decimal: str) -> float | str:
    try:
        number = float(unicodedata.normalize("NFKC", cell).translate(_SPELLING[decimal]))
    except ValueError:
        return name_of(cell)
    return number if math.isfinite(number) else name_of(cell)


def fault(cell: object) -> str:
    """Why a cell is no use as a number."""
    if not isinstance(cell, str):
        return f"holds {cell:g}, which is too large or NaN"
    if not cell:
        return "is empty"
    if has_thousands(cell):
        return f"holds {cell!r}, which may have a thousands separator: save numbers without one"
    if looks_numeric(cell):
        return f"holds {cell!r}: fused cells, or a decimal mark unlike the rest of the file's"
    return f"holds {cell[:40]!r}, which is not a number"
