"""Tells what the text in a table's cell stands for."""

import math
import re
import unicodedata
from functools import lru_cache

from .labels import name_of

_NUMBER = re.compile(r"\s*[-+\N{MINUS SIGN}]?(\d+([.,\uff0e]\d+)*\.?|[.,]\d+)([eE][-+]?\d+)?\s*")
_DATE = re.compile(
    r"\W?(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?([-/])\d\d?\2\d{2,4}|\d\d?\.\d\d?\.\d{4}"
    r"|\d\d?[- ][^\W\d]{3,}[- ]\d{2,4}|([^\W\d]{3,},? )+ ?\d\d?,? \d\d|\d+:\d\d"
    r"|\d\d\.\d\d\.\d\d$)"
)
_READING = re.compile(r"([\]>]\s*-?[\d.]+|\s-?\d+\.\d+)\s*$")
_QUANTITY = re.compile(r"(\W{0,3}|[A-Z]{3} )\d[\d.,\s]*\D{0,8}")
_MISSING = re.compile(r"|\?|[-+]?(nan|inf)|#?n/a|#[\w/]+[!?]", re.IGNORECASE)
NO_READING = ("NA", "None", "null", "NULL", "ovf", "-")  # Arduino prints "ovf" for overflow
_TRUTHS = {"true": 1.0, "false": 0.0}
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}([,.\s']\d{3})+([.,]\d+)?")
# What float() needs. It would read "1_2" as 12.
_SPELLING = {
    ".": str.maketrans("\N{MINUS SIGN}_", "-!"),
    ",": str.maketrans("\N{MINUS SIGN}_,.", "-!.,"),
}


@lru_cache(1 << 14)  # finding a layout asks about each cell several times
def looks_numeric(cell: str) -> bool:
    """Tell whether a cell could be a number, under any decimal mark."""
    return bool(_NUMBER.fullmatch(cell)) or has_thousands(cell)


def is_date(cell: object) -> bool:
    """Tell whether a cell is a date or a time of day, with no reading after it."""
    return isinstance(cell, str) and bool(_DATE.match(cell.strip()) and not _READING.search(cell))


def is_missing(cell: object) -> bool:
    return isinstance(cell, str) and bool(_MISSING.fullmatch(cell.strip()))


def is_no_reading(cell: object) -> bool:
    """Tell whether a cell stands for a missing number, though it could name a class."""
    return is_missing(cell) or cell in NO_READING


def is_quantity(cell: object) -> bool:
    """Tell whether a cell is a number with a unit or a currency sign."""
    return isinstance(cell, str) and bool(_QUANTITY.fullmatch(cell))


def starts_with_number(cell: str) -> bool:
    return bool(re.match(r"(\W{0,3}|[A-Z]{3} )\d", cell))


def other_notation(cell: str) -> str:
    """Return why a number's notation could be misread, or "" if it could not."""
    if re.fullmatch(r"\(\d[\d.,]*\)|\d[\d.,]*-", cell):
        return "may be negative: save numbers with the minus sign first"
    return "may have a thousands separator: save numbers without one" if has_thousands(cell) else ""


def has_thousands(cell: str) -> bool:
    """Tell whether a cell could be a number with its thousands set apart."""
    return bool(_THOUSANDS.fullmatch(cell.strip()))


def value(cell: str, decimal: str) -> float | str:
    try:
        number = float(unicodedata.normalize("NFKC", cell).translate(_SPELLING[decimal]))
    except ValueError:
        return name_of(cell)
    return number if math.isfinite(number) else name_of(cell)


def as_number(cell: float | str) -> float:
    return _TRUTHS.get(cell.casefold(), math.nan) if isinstance(cell, str) else cell
