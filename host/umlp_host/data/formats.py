"""Tables that are not plain rows of cells: workbooks, Edge Impulse's JSON, what boards print."""

import csv
import io
import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..errors import UmlpError
from ..extras import require
from .cells import looks_numeric
from .column import Column
from .edge_impulse import read_recording
from .labels import name_of
from .layout import Layout
from .table import Table

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")

_WRAPPED_ROWS = (
    re.compile(rb"(?m)^\d\d:\d\d:\d\d\.\d+ -> (.*)"),  # by Arduino's serial monitor
    re.compile(rb"(?m)^[(\[]([-\d.].*,.*)[)\]]\r?$"),  # by print(reading)
)
_VALUE = r": *([^\s,:]+)"
_PAIR = re.compile(rf"([^\W\d][^:,\t]{{0,40}}){_VALUE}(?:[,\s]+|$)")


def unwrapped(text: bytes) -> bytes:
    """Return the text without what a terminal, a serial monitor or Markdown puts round rows."""
    if b"\x1b[" in text:
        text = re.sub(rb"\x1b\[[\d;]*m", b"", text)
    if b"```" in text[:4096]:
        text = re.sub(rb"(?m)^```\w*", b"", text)
    for wrapped in _WRAPPED_ROWS:
        if wrapped.search(text, 0, 4096):
            text = wrapped.sub(rb"\1", text)
    return text


def plotted(head: list[str], text: bytes) -> tuple[bytes, Layout] | None:
    """If most lines are like "x:1,y:2", for Arduino's serial plotter, the plain rows of values."""
    lines = [line.strip() for line in head if line.strip()]
    rows = [_PAIR.findall(line) for line in lines if ":" in line and not _PAIR.sub("", line)]
    rows = [row for row in rows if any(looks_numeric(value) for _, value in row)]
    if 2 * len(rows) <= len(lines):
        return None
    ((names, _),) = Counter(tuple(name for name, _ in row) for row in rows).most_common(1)
    pairs = r"[, \t]+".join(re.escape(name) + _VALUE for name in names)
    found = re.findall(rf"(?m)^ *{pairs}[, \t]*\r?$|^(.*)".encode(), text)
    # Any other line gets a NUL, which marks it as garbled even if it has the right commas.
    plain = [b"\0" if other.strip() else b",".join(values) for *values, other in found]
    layout = Layout(",", ".", tuple(map(name_of, names)), ("number",) * len(names), 0, ())
    return b"\n".join(plain), layout


def first_sheet(path: Path, content: bytes) -> bytes:
    """As CSV."""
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


def edge_impulse_table(path: Path) -> Table:
    """Read a recording in Edge Impulse's JSON. Its readings count as lines."""
    names, values, rate, _ = read_recording(path)
    lines = np.arange(len(values)) + 1
    table = Table.of(path, [*map(Column.of, values.T)], lines, names)
    return replace(table, line_times=lines / rate if rate else None)
