"""Turns a text file or a workbook into a Table."""

import csv
import io
import re
import warnings
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..errors import UmlpError
from ..extras import require
from . import cells
from .dataset import Array
from .labels import name_of
from .layout import Layout, find_layout, trimmed
from .table import Table, damage

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
BLOCK = 2_000_000
"""Characters parsed at once. A smaller table is read in less time than pandas takes to import."""

_TOTALS = ("total", "totals", "grand total", "sum", "average", "mean")

Block = tuple[list[Array], Array]
"""Columns, and each row's line number."""


def parse_table(path: Path, content: bytes) -> Table:
    is_workbook = path.suffix.lower() in WORKBOOKS
    text = _first_sheet(path, content) if is_workbook else _decode(path, content)
    if re.search(r"(?m)^[(\[][-\d.].*,.*[)\]]$", text[:4096]):  # what print(reading) writes
        text = re.sub(r"(?m)^[(\[](.*)[)\]]$", r"\1", text)
    try:
        layout = find_layout(text)
    except UmlpError as error:
        raise UmlpError(f"{path}: {error}") from error
    faults: list[str] = []
    blocks = [
        (len(text) > BLOCK and _parse_clean(block, line, layout))
        or _parse_any(block, line, layout, faults)
        for block, line in _blocks(text, layout.start)
    ]
    if faults:
        raise damage([f"{path}, {fault}" for fault in faults], len(faults))
    blocks = [block for block in blocks if len(block[1])]
    columns = [np.concatenate([block[0][at] for block in blocks]) for at in range(layout.width)]
    table = Table.of(path, columns, np.concatenate([block[1] for block in blocks]), layout.names)
    _refuse_totals(table)
    if not layout.skipped:
        return table
    numbers = ", ".join(str(at + 1) for at in layout.skipped)
    return replace(table, notes=(f"{path}: skipped the text above the data on line {numbers}.",))


def _decode(path: Path, content: bytes) -> str:
    fix = "save it as CSV UTF-8, or delete the line if it is noise"
    try:
        text = io.TextIOWrapper(io.BytesIO(content), "utf-8-sig").read()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise UmlpError(f"{path}, line {line}: not UTF-8 text: {fix}") from error
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise UmlpError(f"{path}, line {line}: a NUL character: {fix}")
    return text


def _first_sheet(path: Path, content: bytes) -> str:
    calamine = require("python_calamine", "sheets", "reading a workbook")
    try:
        sheet = calamine.load_workbook(io.BytesIO(content)).get_sheet_by_index(0)
    except calamine.CalamineError as error:
        raise UmlpError(f"{path}: not a readable workbook ({error}): save it again") from error
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(sheet.to_python(skip_empty_area=False))
    return text.getvalue()


def _blocks(text: str, start: int) -> Iterator[tuple[str, int]]:
    """Whole lines from index `start` on, each piece with the number of its first line."""
    at, line = 0, start + 1
    for _ in range(start):
        at = text.index("\n", at) + 1
    while at < len(text):
        block = text[at : text.find("\n", at + BLOCK) + 1 or len(text)]
        if '"' in block and block.count('"') % 2:  # the cut would fall inside a quoted cell
            block = text[at:]
        yield block, line
        at, line = at + len(block), line + block.count("\n")


def _parse_any(text: str, line: int, layout: Layout, faults: list[str]) -> Block:
    """Parse row by row, adding to `faults` the rows that do not fit."""
    reader = csv.reader(
        io.StringIO(text), delimiter=layout.separator, skipinitialspace=True, strict=True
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
    columns = [cells.parse(column, layout.decimal) for column in zip(*rows, strict=True)]
    return columns, np.array(lines, np.intp)


def _is_header(row: list[str], layout: Layout) -> bool:
    """A logger writes its header again each time that it starts."""
    names = layout.names
    return bool(names) and row[-1].strip() == names[-1] and tuple(map(name_of, row)) == names


def _parse_clean(text: str, line: int, layout: Layout) -> Block | None:
    """Parse with pandas, which is far faster. None if anything needs a closer look."""
    import pandas as pd

    kinds = [np.float64 if numeric else object for numeric in layout.numeric]
    try:
        with warnings.catch_warnings(action="error", category=pd.errors.ParserWarning):
            frame = pd.read_csv(
                io.BytesIO(text.encode()),
                sep=layout.separator,
                decimal=layout.decimal,
                names=range(layout.width + 1),  # one more, which only an overlong row fills
                dtype=dict(enumerate([*kinds, np.float64])),
                index_col=False,
                skipinitialspace=True,
                skip_blank_lines=False,
                keep_default_na=False,
                na_values=[""],
                low_memory=False,
            )
    except (ValueError, pd.errors.ParserWarning):
        return None
    filled = frame.notna().to_numpy()
    kept = np.flatnonzero(filled.any(axis=1))
    if not len(kept) or filled[:, -1].any() or not filled[kept, :-1].all():
        return None
    if '"' in text and len(frame) != text.count("\n") + (text[-1] != "\n"):
        return None
    columns = [column.to_numpy()[kept] for _, column in frame.items()][:-1]
    if any(column.dtype != object and np.isinf(column).any() for column in columns):
        return None
    columns = [cells.parse_text(c, layout.decimal) if c.dtype == object else c for c in columns]
    return columns, kept + line


def _refuse_totals(table: Table) -> None:
    column = table.columns[0]
    word = name_of(column[-1]).casefold().rstrip(":")
    if word in _TOTALS and len(table) > 1 and column[-1] not in column[:-1]:
        raise damage([f"{table.where(-1)}: a row of totals is not a sample"], 1)
