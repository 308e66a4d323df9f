"""Turns a text file or a workbook into a Table."""

import codecs
import csv
import io
import itertools
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import UmlpError
from ..extras import require
from .column import Column, Distinct
from .comments import without_comments
from .dataset import Array
from .labels import distinct, name_of
from .layout import Layout, find_layout, trimmed
from .sources import Source
from .table import Table, damage

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
MAX_LINE = 1 << 20
LARGE = 2_000_000
"""Bytes. A smaller table is read in less time than pandas takes to import."""
BLOCK = 400_000
"""Bytes parsed at once for each column: few enough for a narrow table to stay in cache."""

_CACHED = 1 << 16  # bytes that numpy scans at once without leaving the cache
_WRAPPED_ROWS = (
    re.compile(rb"(?m)^\d\d:\d\d:\d\d\.\d+ -> (.*)"),  # by Arduino's serial monitor
    re.compile(rb"(?m)^[(\[]([-\d.].*,.*)[)\]]\r?$"),  # by print(reading)
)
_TOTALS = ("total", "totals", "grand total", "sum", "average", "mean")

Block = tuple[list[Column], Array]
"""Columns, and each row's line number."""


def parse_table(source: Source) -> Table:
    path = source.path
    text = _first_sheet(source) if path.suffix.lower() in WORKBOOKS else _read(source, LARGE)
    head = _head(path, text)
    try:
        layout = find_layout(head, text)
    except UmlpError as error:
        raise UmlpError(f"{path}: {error}") from error
    is_large = len(text) > LARGE or bool(source.peek())
    faults: list[str] = []
    blocks, has_hashes = [], False
    for block, line in _blocks(text, source, layout):
        has_hashes |= b"#" in block
        clean = _parse_clean(block, line, layout) if is_large else None
        blocks.append(clean or _parse_any(_decode(path, block, line), line, layout, faults))
    if faults:
        raise damage([f"{path}, {fault}" for fault in faults], len(faults))
    blocks = [block for block in blocks if len(block[1])]
    columns = [Column.join([block[0][at] for block in blocks]) for at in range(layout.width)]
    table = Table.of(path, columns, np.concatenate([block[1] for block in blocks]), layout.names)
    if has_hashes:
        table = without_comments(table)
    _refuse_totals(table)
    if not layout.skipped:
        return table
    numbers = ", ".join(str(at + 1) for at in layout.skipped)
    note = f"{path}: skipped the text above the data on line {numbers}."
    return replace(table, notes=(note, *table.notes))


def _read(source: Source, size: int) -> bytes:
    """The next whole rows."""
    text = source.read(size).removeprefix(codecs.BOM_UTF8)
    if b'"' in text and text.count(b'"') % 2:  # it ends inside a quoted cell
        text += source.read()
    if re.search(rb"\r(?!\n)", text[: 1 << 16]):  # lines are counted by their "\n"
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    for wrapped in _WRAPPED_ROWS:
        if wrapped.search(text, 0, 4096):
            text = wrapped.sub(rb"\1", text)
    return text


def _head(path: Path, text: bytes) -> list[str]:
    """Enough lines to show the layout."""
    lines = list(itertools.islice(io.BytesIO(text), 100))
    if any(len(line) > MAX_LINE for line in lines):
        raise UmlpError(f"{path}: a line is over the limit of 1 MiB: save one sample a line")
    enough = lines if sum(map(len, lines)) < 1 << 15 else lines[:12]
    return _decode(path, b"".join(enough), 1).split("\n")


def _decode(path: Path, text: bytes, line: int) -> str:
    try:
        # A NUL is valid UTF-8, but means binary data or a write that a power cut left unfinished.
        return text.replace(b"\0", b"\xff").decode()
    except UnicodeDecodeError as error:
        line += text.count(b"\n", 0, error.start)
        raise UmlpError(
            f"{path}, line {line}: not UTF-8 text:"
            " save the table as CSV UTF-8, or delete the line if it is noise"
        ) from error


def _first_sheet(source: Source) -> bytes:
    path, content = source.path, source.read()
    calamine = require("python_calamine", "sheets", "reading a workbook")
    try:
        sheet = calamine.load_workbook(io.BytesIO(content)).get_sheet_by_index(0)
    except calamine.CalamineError as error:
        raise UmlpError(f"{path}: not a readable workbook ({error}): save it again") from error
    text = io.StringIO()
    # A sheet holds 7 as 7.0, and shows it as 7.
    csv.writer(text, lineterminator="\n").writerows(
        [int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in row]
        for row in sheet.to_python(skip_empty_area=False)
    )
    return text.getvalue().encode()


def _blocks(text: bytes, source: Source, layout: Layout) -> Iterator[tuple[bytes, int]]:
    """The data in pieces that start with a row, each with the number of its first line."""
    text, line = text.split(b"\n", layout.start)[-1], layout.start + 1
    while text:
        block = text.lstrip(b"\r\n")
        yield block, line + text.count(b"\n", 0, len(text) - len(block))
        line += int(np.count_nonzero(np.frombuffer(text, np.uint8) == ord("\n")))
        text = _read(source, BLOCK * min(layout.width, 100))


def _parse_any(text: str, line: int, layout: Layout, faults: list[str]) -> Block:
    """Parse row by row, adding to `faults` the rows that do not fit."""
    reader = csv.reader(
        io.StringIO(text, None), delimiter=layout.separator, skipinitialspace=True, strict=True
    )
    rows, lines, first, width = [], [], line, layout.width
    try:
        for row in reader:
            if len(row) == width and row[-1].strip() and not _is_header(row, layout):
                rows.append(row)
                lines.append(line)
            elif (filled := trimmed(row)) and not _is_header(filled, layout):
                if len(filled) <= width <= len(row):
                    rows.append(row[:width])
                    lines.append(line)
                elif not row[0].startswith("#"):
                    shown = layout.separator.join(row)[:80]
                    faults.append(f"line {line}: {len(filled)} cells, not {width}: {shown!r}")
            line = first + reader.line_num
    except csv.Error as error:
        faults.append(f"line {line}: a stray quotation mark or an overlong cell ({error})")
    columns = [Column.parse(column, layout.decimal) for column in zip(*rows, strict=True)]
    return columns, np.array(lines, np.intp)


def _is_header(row: list[str], layout: Layout) -> bool:
    """A logger writes its header again each time that it starts."""
    names = layout.names
    return bool(names) and row[-1].strip() == names[-1] and tuple(map(name_of, row)) == names


def _parse_clean(text: bytes, line: int, layout: Layout) -> Block | None:
    """Parse with pandas, which is far faster. None if anything needs a closer look."""
    import pandas as pd

    try:
        kinds = enumerate(layout.kinds)
        frame = _frame(text, layout, dtype={at: object for at, k in kinds if k != "number"} or None)
    except ValueError:
        return None
    if b"\0" in text or (b'"' in text and len(frame) != len(text.splitlines())):
        return None
    parsed = [series.to_numpy() for _, series in frame.items()]
    is_row = pd.notna(parsed[0])
    kept = slice(None) if is_row.all() else is_row
    if len(parsed) < layout.width or any(pd.notna(v).any() for v in parsed[layout.width :]):
        return None
    columns = []
    for at, (kind, values) in enumerate(zip(layout.kinds, parsed, strict=False)):
        if kind == "text":
            codes, texts = pd.factorize(values)
            is_filled = codes >= 0
            column = Column.parse_coded(texts.tolist(), codes[kept], layout.decimal)
        elif kind == "date" or (values.dtype.kind in "if" and not np.isinf(values).any()):
            is_filled, column = pd.notna(values), Column.of(values[kept])
            if kind != "date":
                written = partial(_written, text, layout, at, column.values, kept)
                column = Column(column.values, None, written)
        else:
            return None
        if not np.array_equal(is_filled, is_row):
            return None
        columns.append(column)
    return columns, np.flatnonzero(is_row) + line


def _frame(text: bytes, layout: Layout, **options: Any) -> Any:
    import pandas as pd

    return pd.read_csv(
        io.BytesIO(text),
        sep=layout.separator,
        decimal=layout.decimal,
        header=None,
        skipinitialspace=layout.separator == " " or b'"' in text,  # slower: only if needed
        skip_blank_lines=False,
        keep_default_na=False,
        na_values=[""],
        low_memory=False,  # or it would miss an overlong row at the start of a chunk
        **options,
    )


def _written(text: bytes, layout: Layout, at: int, values: Array, rows: Array | slice) -> Distinct:
    """How a column of numbers is spelled. Parsing it again is needless for plain whole numbers."""
    has_marks = any(mark.encode() in text for mark in (layout.decimal, "+", "e", "E"))
    is_exact = np.abs(values).max(initial=0) < 2**53
    if is_exact and not has_marks and not _has_needless_zeros(text):
        return distinct(values)
    codes, texts = _frame(text, layout, usecols=[at], dtype=object)[at][rows].factorize()
    return texts.tolist(), codes


def _has_needless_zeros(text: bytes) -> bool:
    """Whether a number is spelled like "07" or "-0". A pattern would take longer than parsing."""
    characters = np.frombuffer(text, np.uint8)
    for start in range(0, len(text), _CACHED):
        piece = characters[start : start + _CACHED + 2]
        is_digit, is_zero = piece - ord("0") < 10, piece == ord("0")
        leads = is_zero[1:-1] & is_digit[2:] & ~is_digit[:-2]
        if leads.any() or (is_zero[1:] & (piece[:-1] == ord("-"))).any():
            return True
    return bool(re.match(rb"0\d", text))


def _refuse_totals(table: Table) -> None:
    column = table.columns[0]
    word = name_of(column[-1]).casefold().rstrip(":")
    if word in _TOTALS and len(table) > 1 and column[-1] not in column[:-1].tolist():
        raise damage([f"{table.where(-1)}: a row of totals is not a sample"], 1)
