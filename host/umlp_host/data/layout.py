"""Works out from a table's first lines how it is written, and where its data begins."""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice

import numpy as np

from ..errors import UmlpError
from ..model.description import Description
from .cells import (
    as_number,
    has_thousands,
    is_date,
    is_no_reading,
    looks_numeric,
    starts_with_number,
    value,
)
from .labels import LABEL_TITLES, name_of

SEPARATORS = "\t;|, "  # the earlier wins a tie
_ENOUGH_CELLS = 8  # to tell small whole numbers from readings
_UNSORTED, _SORTED, _EVEN = range(3)
_TITLES = (*LABEL_TITLES, "state", "status", "type", "kind", "category")  # which name no class
_LONG_RUN = 5  # numbers; one row in 60 has as many in order
_NO_UNIT = re.compile(r"\W*\d(?!/)|[A-Z]{3}")  # a damaged number, or a code such as ERR
_TWO_OR_ONE = (
    "may be two columns, or one with decimal commas:"
    " name both columns, or save it with decimal points"
)

Row = list[str]
Rows = dict[int, Row]
"""The lines that hold something, by index."""


@dataclass(frozen=True)
class Layout:
    separator: str
    decimal: str
    names: tuple[str, ...]
    """Empty if there is no header."""
    kinds: tuple[str, ...]
    """What each column starts with: "number", "date" or "text", such as a label."""
    start: int
    """The index of the first line of data."""
    skipped: tuple[int, ...]
    """The indices of titles and other lines that are neither header nor data."""

    @property
    def width(self) -> int:
        return len(self.kinds)


def find_layout(lines: list[str], text: bytes, model: Description) -> Layout:
    """Find the layout from a table's first `lines`. `text`, all of it, settles what they do not.

    So do the names of the columns and classes of the `model` that it is read for, if it has any.
    """
    used = [separator for separator in SEPARATORS if any(separator in line for line in lines)]
    splits = {separator: _split(lines, separator) for separator in [*used, "\t"]}
    separator = max(splits, key=lambda separator: _fit(splits[separator]))
    rows = splits[separator]
    body = _body(rows)
    if not body:
        raise UmlpError("it holds no rows of data" if rows else "it is empty")
    columns = list(zip(*body.values(), strict=True))
    (first, first_row), *later = body.items()
    if is_header := _has_numbers_for_names(first_row, [row for _, row in later], text, model):
        body, columns = dict(later), [column[1:] for column in columns]
    kinds = [*map(_kind, columns)]
    above_body = {at: row for at, row in rows.items() if at > first or not is_header}
    start, header = _start_and_header(above_body, body, [kind == "number" for kind in kinds])
    header = first if is_header else header
    names = () if header is None else tuple(map(name_of, _uncommented(rows[header])))
    above = rows.get(start - 1, [])
    if not names and len(above) == len(kinds) - 1 and _names_rows(columns[0], lines[start]):
        header, names = start - 1, ("", *map(name_of, above))
    if not names and separator != " " and above and not above[0].startswith("#"):
        _refuse_doubtful_title(above, start, body, separator)
    if not names and separator == "," and _has_decimal_tails(list(body.values())):
        raise UmlpError(f"its rows {_TWO_OR_ONE}")
    kinds += ["text"] * (len(names) - len(kinds))
    for at in (0, len(columns) - 1):  # likely classes, whose spelling matters
        if all(len(cell) < 3 and cell.isdecimal() for cell in columns[at][-_ENOUGH_CELLS:]):
            kinds[at] = "text"
    skipped = tuple(at for at in rows if at < start and at != header)
    decimal = _decimal_mark(columns, separator, text)
    return Layout(separator, decimal, names, tuple(kinds), start, skipped)


def _trimmed(row: Row) -> Row:
    """Return a row without the empty cells at its end."""
    end = len(row)
    while end and not row[end - 1].strip():
        end -= 1
    return row[:end]


def _split(lines: list[str], separator: str) -> Rows:
    rows = {}
    for at, line in enumerate(lines):
        if line.count('"') % 2:  # a stray one would hide the row's cells
            line = line.replace('"', "")
        try:
            row = _trimmed(next(csv.reader([line], delimiter=separator, skipinitialspace=True)))
        except csv.Error:  # a long line is one huge cell under the wrong separator
            row = [line]
        if row:
            rows[at] = [cell.strip() for cell in row]
    return rows


def _body(rows: Rows) -> Rows:
    """Return the rows that hold numbers, if any do, and have the prevailing width."""
    numeric = {at: row for at, row in rows.items() if any(map(looks_numeric, row))}
    rows = rows if not numeric and len(rows) > 1 else numeric
    counts = Counter(map(len, rows.values()))
    width = max(counts, key=lambda width: (counts[width] > 1, width * counts[width]), default=0)
    return {at: row for at, row in rows.items() if len(row) == width}


def _fit(rows: Rows) -> tuple[bool, float]:
    """Rate a separator: by whether it splits most rows, and then by its share of numbers."""
    body = _body(rows)
    cells = [cell for row in body.values() for cell in row]
    share = sum(map(looks_numeric, cells)) / max(1, len(cells)) * len(body)
    return len(cells) > len(body) and 8 * len(body) >= len(rows), share


def _kind(column: tuple[str, ...]) -> str:
    others = [cell for cell in column if not looks_numeric(cell)]
    if len(column) - len(others) >= max(1, sum(not is_no_reading(cell) for cell in others)):
        return "number"
    return "date" if is_date(column[-1]) else "text"


def _start_and_header(rows: Rows, body: Rows, numeric: list[bool]) -> tuple[int, int | None]:
    first, *later = body
    texts = {cell for at in later for cell in body[at] if cell and not looks_numeric(cell)}
    texts -= {"-"}
    if not any(map(looks_numeric, body[first])):  # a table of categories alone
        return (first + 1, first) if texts.isdisjoint(body[first]) else (first, None)

    def is_sound(row: Row) -> bool:
        return all(looks_numeric(c) for c, wanted in zip(row, numeric, strict=True) if wanted)

    def is_data(row: Row) -> bool:
        """Tell a row of data, even a damaged one, which must not be taken for a title."""
        values = sum(looks_numeric(c) or is_date(c) or is_no_reading(c) for c in row if c)
        # A header may end in the name of a class, as "temp,load,fault" does.
        is_all_names = not values and len({*row} - {""}) >= len(numeric)
        return 2 * values >= len(row) or (row[-1] in texts and not is_all_names)

    def is_units(row: Row) -> bool:
        """Tell a row such as "°C,-,1", which `is_data` takes for one with missing readings."""
        cells = {cell for cell, wanted in zip(row, numeric, strict=False) if wanted} - {"", "1"}
        is_damaged = any(_NO_UNIT.match(cell) or is_no_reading(cell) for cell in cells - {"-"})
        return header is not None and bool(cells) and not is_damaged and texts.isdisjoint(row)

    sound = next((at for at in body if is_sound(body[at])), first)
    above = [at for at in rows if at < sound]
    headers = [at for at in above if len(rows[at]) >= len(numeric) and not is_data(rows[at])]
    # A row of group names or of units has gaps or repeats. Between equals, units lie below the
    # header, while "key,value" details, which only a narrow table can be confused with, lie above.
    headers.sort(reverse=len(numeric) <= 2)
    header = max(
        headers,
        key=lambda at: (len(_uncommented(rows[at])) == len(numeric), len({*rows[at]} - {""})),
        default=None,
    )
    below = [at for at in above if header is None or at > header]
    return next((at for at in below if is_data(rows[at]) and not is_units(rows[at])), sound), header


def _has_numbers_for_names(row: Row, later: list[Row], text: bytes, model: Description) -> bool:
    """Tell whether a first row is a header such as "400,410,420,fruit", or pandas' "0,1,2,3".

    It is if its numbers are in an order that the other rows lack, and that chance would not give:
    a word of its own, or counting from 0, makes up for there being few.
    """
    numbers = [cell for cell in row if looks_numeric(cell)]
    words = [cell for cell in row if cell and not looks_numeric(cell)]
    if not numbers or not later:
        return False
    if len(model.columns) > 1 and {*model.columns} <= {*row} and row not in later:
        return True
    is_unlike = any(cell not in below for cell, *below in zip(row, *later, strict=True))
    if not is_unlike or any(w in model.labels or not _is_lone_word(w, text) for w in words):
        return False
    if any(word.casefold() in _TITLES for word in words):
        return True
    lacks_fractions = all(map(str.isdecimal, numbers)) and all("." in "".join(r) for r in later)
    order = _order(row)
    as_orderly = sum(_order(other) >= order for other in later)
    if len(later) < _ENOUGH_CELLS and not lacks_fractions:
        return False
    # A word is no sign where every row has a name of its own.
    below = [other[row.index(word)] for word in words for other in later]
    if words and 2 * len({cell for cell in below if not looks_numeric(cell)}) <= len(below):
        return 2 * as_orderly < len(later) and (order == _EVEN or len(numbers) >= _LONG_RUN)
    counts_from_0 = numbers == [*map(str, range(len(numbers)))]
    is_long = len(numbers) >= (_LONG_RUN if order == _EVEN else _ENOUGH_CELLS)
    return not as_orderly and (counts_from_0 or is_long)


def _is_lone_word(word: str, text: bytes) -> bool:
    """Tell whether a cell could be a column's name: it is no value, and no other cell has it."""
    is_value = is_date(word) or is_no_reading(word) or starts_with_number(word)
    cells = re.finditer(rb"%s(?!\w)" % re.escape(word.encode()), text)
    return not is_value and len([*islice(cells, 2)]) < 2


def _order(row: Row) -> int:
    """Return how orderly a row's numbers are: not at all, sorted, or rising in even steps."""
    numbers = [value(cell, "," if "," in cell else ".") for cell in row if looks_numeric(cell)]
    steps = np.diff([*map(as_number, numbers)])
    if len(steps) < 2 or not ((steps > 0).all() or (steps < 0).all()):
        return _UNSORTED
    return _EVEN if np.allclose(steps, abs(steps[0])) else _SORTED


def _names_rows(cells: tuple[str, ...], line: str) -> bool:
    """Tell whether cells are the row names that R writes, and leaves out of the header."""
    is_quoted = line.startswith('"') and all(c.isdecimal() or not looks_numeric(c) for c in cells)
    counts = cells == tuple(str(at + 1) for at in range(len(cells)))
    return counts or (is_quoted and len(set(cells)) == len(cells))


def _uncommented(row: Row) -> Row:
    """Return a header as it was before numpy.savetxt put "# " in front of it."""
    return [row[0].removeprefix("# "), *row[1:]]


def _refuse_doubtful_title(above: Row, line: int, body: Rows, separator: str) -> None:
    width = len(next(iter(body.values())))
    if len(above) > 1:
        raise UmlpError(
            f"line {line} has {len(above)} names but the rows have {width} cells:"
            " mend the header, or leave a blank line under a title"
        )
    if separator == "," and width == 2 and all(row[1].isdecimal() for row in body.values()):
        raise UmlpError(f"the rows under line {line} {_TWO_OR_ONE}")


def _has_decimal_tails(rows: list[Row]) -> bool:
    """Tell whether pairs such as "21,05" or "-0,5" are spelled unlike two whole numbers."""
    lines = [",".join(row) for row in rows if len(row) == 2]
    is_pairs = all(re.fullmatch(r"-?(0|[1-9]\d*),\d+", line) for line in lines)
    return is_pairs and any(re.search(r"^-0,|,0\d", line) for line in lines)


def _decimal_mark(columns: list[tuple[str, ...]], separator: str, text: bytes) -> str:
    """Return the decimal mark. One that may set thousands apart loses, so its cells are refused."""
    numbers = [cell for column in columns for cell in column if looks_numeric(cell)]
    commas = [cell for cell in numbers if cell.rfind(",") > cell.rfind(".")]
    points = [cell for cell in numbers if cell.rfind(".") > cell.rfind(",")]
    if not commas and not points and separator != "," and b"," in text:
        commas = [c.decode() for c in re.findall(rb"(?<![^\s;|])-?\d+,\d+(?![^\s;|])", text)]
    if separator != ";":
        return "," if len(commas) > len(points) and not all(map(has_thousands, commas)) else "."
    # Spreadsheets separate with semicolons when the comma is the decimal mark.
    is_mixed = any(
        {"." in cell for cell in c if looks_numeric(cell)} == {True, False} for c in columns
    )
    is_doubtful = is_mixed and all(map(has_thousands, points))
    return "," if len(commas) > len(points) or is_doubtful else "."
