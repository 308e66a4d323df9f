"""Works out from a table's first lines how it is written, and where its data begins."""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from ..errors import UmlpError
from .cells import has_thousands, is_date, is_no_reading, looks_numeric
from .labels import LABEL_TITLES, name_of

SEPARATORS = "\t;|, "  # the earlier wins a tie
_ENOUGH_CELLS = 8  # to tell small whole numbers from readings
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


def find_layout(lines: list[str], text: bytes) -> Layout:
    """From a table's first `lines`; `text` is more of it, in case they show no decimal mark."""
    used = [separator for separator in SEPARATORS if any(separator in line for line in lines)]
    splits = {separator: _split(lines, separator) for separator in [*used, "\t"]}
    separator = max(splits, key=lambda separator: _fit(splits[separator]))
    rows = splits[separator]
    body = _body(rows)
    if not body:
        raise UmlpError("it holds no rows of data" if rows else "it is empty")
    columns = list(zip(*body.values(), strict=True))
    kinds = [*map(_kind, columns)]
    start, header = _start_and_header(rows, body, [kind == "number" for kind in kinds])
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


def trimmed(row: Row) -> Row:
    """Without the empty cells at its end."""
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
            row = trimmed(next(csv.reader([line], delimiter=separator, skipinitialspace=True)))
        except csv.Error:  # a long line is one huge cell under the wrong separator
            row = [line]
        if row:
            rows[at] = [cell.strip() for cell in row]
    return rows


def _body(rows: Rows) -> Rows:
    """The rows that hold numbers, if any do, and have the prevailing width."""
    numeric = {at: row for at, row in rows.items() if any(map(looks_numeric, row))}
    rows = rows if not numeric and len(rows) > 1 else numeric
    counts = Counter(map(len, rows.values()))
    width = max(counts, key=lambda width: (counts[width] > 1, width * counts[width]), default=0)
    return {at: row for at, row in rows.items() if len(row) == width}


def _fit(rows: Rows) -> tuple[bool, float]:
    """How well a separator does: whether it splits most rows, then its share of numbers."""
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
    if _has_numbers_for_names(body[first], [body[at] for at in later]):
        return first + 1, first
    texts = {cell for at in later for cell in body[at] if cell and not looks_numeric(cell)}
    if not any(map(looks_numeric, body[first])):  # a table of categories alone
        return (first + 1, first) if texts.isdisjoint(body[first]) else (first, None)

    def is_sound(row: Row) -> bool:
        return all(looks_numeric(c) for c, wanted in zip(row, numeric, strict=True) if wanted)

    def is_data(row: Row) -> bool:
        """True of a damaged row too, which must be reported and not taken for a title."""
        values = sum(looks_numeric(c) or is_date(c) or is_no_reading(c) for c in row if c)
        # A header may end in the name of a class, as "temp,load,fault" does.
        is_all_names = not values and len({*row} - {""}) >= len(numeric)
        return 2 * values >= len(row) or (row[-1] in texts and not is_all_names)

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
    return next((at for at in below if is_data(rows[at])), sound), header


def _has_numbers_for_names(row: Row, later: list[Row]) -> bool:
    """Whether it is a header such as "400,410,420,fruit", or pandas' "0,1,2,3"."""
    seen = {cell for other in later for cell in other}
    numbers = [cell for cell in row if looks_numeric(cell)]
    texts = {cell for cell in row if cell and not looks_numeric(cell)}
    if not later or row in later or texts & seen:
        return False
    have_fractions = all("." in "".join(other) for other in later)
    if texts and have_fractions and _rise_evenly(numbers):
        return True
    counts_up = len(row) > 3 and numbers == [*map(str, range(len(numbers)))]
    # A short row of whole numbers could count up by chance.
    stands_out = texts or len(row) > 16 or have_fractions
    return bool(counts_up and stands_out) or any(text.casefold() in LABEL_TITLES for text in texts)


def _rise_evenly(numbers: Row) -> bool:
    """Whether they are three or more whole numbers in even steps, as wavelengths may be."""
    if len(numbers) < 3 or not all(map(str.isdecimal, numbers)):
        return False
    steps = [after - before for before, after in pairwise(map(float, numbers))]
    return min(steps) == max(steps) > 0


def _names_rows(cells: tuple[str, ...], line: str) -> bool:
    """Whether it is the column of row names that R writes, and leaves out of the header."""
    is_quoted = line.startswith('"') and all(c.isdecimal() or not looks_numeric(c) for c in cells)
    counts = cells == tuple(str(at + 1) for at in range(len(cells)))
    return counts or (is_quoted and len(set(cells)) == len(cells))


def _uncommented(row: Row) -> Row:
    """A header as it was before numpy.savetxt put "# " in front of it."""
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
    """Whether pairs such as "21,05" or "-0,5" are spelled as two whole numbers would not be."""
    lines = [",".join(row) for row in rows if len(row) == 2]
    is_pairs = all(re.fullmatch(r"-?(0|[1-9]\d*),\d+", line) for line in lines)
    return is_pairs and any(re.search(r"^-0,|,0\d", line) for line in lines)


def _decimal_mark(columns: list[tuple[str, ...]], separator: str, text: bytes) -> str:
    """Where a mark may set thousands apart, the other is chosen, so that such cells are refused."""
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
