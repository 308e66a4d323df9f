"""Turns text or a workbook into a Table. pandas parses it, once other lines are blanked."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from bs4 import UnicodeDammit

from ..errors import UmlpError, listed
from ..extras import require
from ..model.description import Description
from . import cells
from .cells import looks_numeric
from .clock import prefix_times
from .dataset import Array
from .files import MAX_LINE, WORKBOOKS, foreign_format, is_json, read_all, read_recording
from .labels import name_of
from .layout import Layout, find_layout
from .table import Column, Distinct, Table

BLOCK = 400_000
"""Bytes parsed at once for each column: few enough for a narrow table to stay in cache."""

_ENCODINGS = ["utf-8", "windows-1252", "latin-1"]  # after any byte-order mark; the last never fails
_HEAD_LINES, _HEAD_BYTES, _FEWEST_HEAD_LINES = 100, 1 << 15, 12
_WIDE = 100  # columns
_TOTALS = ("total", "totals", "grand total", "sum", "average", "mean")
_CONTROLS = re.compile(rb"[\0-\x08\x0e-\x1f]")  # a tenth of random bytes are these
_TYPES = {"text": "category", "date": object}

_WRAPPED_ROWS = (
    re.compile(rb"(?m)^\d\d:\d\d:\d\d\.\d+ -> (.*)"),  # by Arduino's serial monitor
    re.compile(rb"(?m)^[(\[]([-\d.].*,.*)[)\]]\r?$"),  # by print(reading)
)
_VALUE = r": *([^\s,:]+)"
_PAIR = re.compile(rf"([^\W\d][^:,\t]{{0,40}}){_VALUE}(?:[,\s]+|$)")


class _Block(NamedTuple):
    columns: list[Column]
    lines: Array
    garbled: Array


def parse_table(path: Path, source: io.BufferedReader, model: Description) -> Table:
    """Parse a text file or workbook. `model` describes the model that it is for, if one exists."""
    if is_json(path):
        return _edge_impulse_table(path)
    if path.suffix.lower() in WORKBOOKS:
        content = _first_sheet(path, read_all(path, source))
    else:
        _check_line(path, source.peek())  # before the rest of an endless one is read
        content = read_all(path, source)
    decoded = UnicodeDammit(content or b"\n", user_encodings=_ENCODINGS)
    is_utf8, notes = decoded.original_encoding == "utf-8", []
    text = decoded.markup if is_utf8 else str(decoded.unicode_markup).encode()
    if decoded.original_encoding in _ENCODINGS[1:]:
        notes.append(f"{path} is not UTF-8, so it was read as Windows-1252.")
    del content, decoded
    if re.search(rb"\r(?!\n)", text[: 1 << 16]):  # lines are counted by their "\n"
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    line_times, text = prefix_times(text), _unwrapped(text)
    _refuse_binary(path, text[:_HEAD_BYTES])
    head = _head(path, text)
    try:
        text, layout = _plotted(head, text) or (text, find_layout(head, text, model))
    except UmlpError as error:
        raise UmlpError(f"{path}: {error}") from error
    if any(map(cells.looks_numeric, layout.names)) and not model.columns:
        notes.append(f"{path}: took {listed(layout.names, 5)} for a header, not for a row.")
    if layout.skipped:
        numbers = ", ".join(str(at + 1) for at in layout.skipped)
        notes.append(f"{path}: skipped the text above the data on line {numbers}.")

    blocks = list(_blocks(path, text, layout))
    if not any(len(block.lines) for block in blocks):
        raise UmlpError(f"{path}: it holds no rows of data")
    parts, lines, garbled = zip(*blocks, strict=True)
    columns = [Column.join(column) for column in zip(*parts, strict=True)]
    table = Table.of(path, columns, np.concatenate(lines), layout.names)
    table = replace(
        table, garbled=np.concatenate(garbled), notes=tuple(notes), line_times=line_times
    )
    table.garbled[-1] |= not text.endswith(b"\n") and _ends_in_cut_word(columns[-1])
    _refuse_totals(table)
    table = table.without(_repeats_header(table))
    return _without_comments(table) if b"#" in text else table


def _refuse_binary(path: Path, start: bytes) -> None:
    """Stop at a file that is no text. A serial capture may hold a little noise, and padding."""
    start = start.rstrip(b"\0")
    if len(_CONTROLS.findall(start)) > max(8, len(start) / 25):
        raise UmlpError(foreign_format(path))


def _check_line(path: Path, start: bytes) -> None:
    if len(start) > MAX_LINE and not re.search(rb"[\r\n]", start[:MAX_LINE]):
        raise UmlpError(f"{path}: a line is over the limit of 1 MiB: save one sample a line")


def _head(path: Path, text: bytes) -> list[str]:
    """Return enough lines to show the layout."""
    file = io.BytesIO(text)
    lines = [file.readline(MAX_LINE + 1) for _ in range(_HEAD_LINES)]
    _check_line(path, max(lines, key=len))
    enough = lines if sum(map(len, lines)) < _HEAD_BYTES else lines[:_FEWEST_HEAD_LINES]
    return b"".join(enough).decode().split("\n")


def _blocks(path: Path, text: bytes, layout: Layout) -> Iterator[_Block]:
    """Yield the data, parsed in pieces of whole rows."""

    def line_end(at: int) -> int:
        _check_line(path, text[at : at + MAX_LINE + 1])
        return text.find(b"\n", at) + 1 or len(text)

    start, line = 0, layout.start + 1
    for _ in range(layout.start):
        start = line_end(start)
    while start < len(text):
        end = line_end(start + BLOCK * min(layout.width, _WIDE))
        if text.find(b'"', start, end) >= 0 and _count(text[start:end], '"') % 2:
            # It may end inside a quoted cell.
            end = line_end(max(end, text.find(b'"', end, end + MAX_LINE)))
        piece = memoryview(text)[start:end]
        lines = range(line, line + _count(piece[:-1], "\n") + 1)
        yield _parse(piece, lines, layout)
        start, line = end, lines.stop


def _count(text: bytes | memoryview, character: str) -> int:
    """Count a character, several times faster than `bytes.count` does."""
    return int(np.count_nonzero(np.frombuffer(text, np.uint8) == ord(character)))


def _parse(piece: bytes | memoryview, lines: range, layout: Layout) -> _Block:
    text = bytes(piece)  # the columns keep only the view
    types = {at: _TYPES[kind] for at, kind in enumerate(layout.kinds) if kind in _TYPES}
    garbled = np.zeros(len(lines), bool)
    try:
        frame = _frame(text, layout, types)
        is_regular = b"\0" not in text and _is_regular(frame, len(lines), layout.width)
    except pd.errors.ParserError:
        is_regular = False
    if not is_regular:
        piece = text = _only_rows(text.removesuffix(b"\n") + b"\n", layout, garbled)
        frame = _frame(text, layout, types)
    is_row = frame[layout.width - 1].notna().to_numpy()
    if not is_row.all():
        is_row = frame.notna().to_numpy().any(axis=1) | garbled
        frame = frame[is_row]
    columns = [
        _column(series, kind, layout.decimal, partial(_written, piece, layout, at, is_row))
        for kind, (at, series) in zip(layout.kinds, frame.items(), strict=False)
    ]
    return _Block(columns, np.flatnonzero(is_row) + lines.start, garbled[is_row])


def _frame(text: bytes, layout: Layout, types: dict[int, Any], **options: Any) -> Any:
    """Parse a row for each line. One with too few cells is padded; too many are an error."""
    # The first row is ours. It gives pandas the width, with any separators that end each line,
    # and stops it from taking text for numbers or truths.
    row = [b"x" if at in types else b"0" for at in range(layout.width)]
    separator, first = layout.separator.encode(), io.BytesIO(text).readline().rstrip(b"\r\n")
    ending = first[len(first.rstrip(separator)) :][:_WIDE]
    is_padded = separator == b" " or separator + b" " in first or b'"' in text
    return pd.read_csv(
        io.BytesIO(b"".join([separator.join(row), ending, b"\n", text])),
        sep=layout.separator,
        decimal=layout.decimal,
        header=None,
        dtype=types if types and layout.width < _WIDE else None,  # it costs per column
        skipinitialspace=is_padded,  # slower, so only where it matters
        skip_blank_lines=False,
        keep_default_na=False,
        na_values=[""],
        low_memory=False,  # or it would miss an overlong row at the start of a chunk
        **options,
    ).iloc[1:]


def _is_regular(frame: Any, lines: int, width: int) -> bool:
    """Tell whether each line surely was one whole row, or blank."""
    if len(frame) != lines or any(frame[at].notna().any() for at in frame.columns[width:]):
        return False
    is_short = frame[width - 1].isna().to_numpy()
    return not (is_short.any() and frame[is_short].notna().to_numpy().any())


def _only_rows(text: bytes, layout: Layout, garbled: Array) -> bytes:
    """Put each whole row on one line, blank the other lines, and mark those that are `garbled`."""
    mark = re.escape(layout.separator.encode())
    padding, least = (b"", b"+") if layout.separator == " " else (b" *+", b"*")
    in_quotes, plain = rb'"(?:[^"\0]|"")*+"' + padding, rb'(?!")[^%s\r\n\0]%s+' % (mark, least)
    cell = rb" *+(?:%s|%s)" % (in_quotes, plain)
    row = rb"%s(?:%s%s){%d}" % (cell, mark, cell, layout.width - 1)
    kept: list[bytes] = []
    for whole, other in re.findall(rb"(%s)[%s \t]*+\r?\n|(.*)\n" % (row, mark), text):
        is_comment = other.startswith(b"#") and not other.startswith(b"#N/A")
        garbled[len(kept)] = not is_comment and bool(other.strip(b" \t\r" + mark[-1:]))
        kept += [whole.replace(b"\n", b" "), *[b""] * whole.count(b"\n")]
    return b"\n".join([*kept, b""])


def _column(series: Any, kind: str, decimal: str, written: Any) -> Column:
    if kind == "date":
        return Column.of(series.to_numpy(object, na_value=""))
    if series.dtype.kind not in "if":
        return Column.parse(*_spelled(series), decimal)
    values = series.to_numpy(np.float64)
    is_empty = np.isnan(values)
    return Column(values, written, [""], np.where(is_empty, 0, -1) if is_empty.any() else None)


def _spelled(series: Any) -> Distinct:
    codes, found = series.factorize()
    texts = [*map(str, found.tolist())]
    return (texts, codes) if codes.min(initial=0) == 0 else (["", *texts], codes + 1)


def _written(text: bytes | memoryview, layout: Layout, at: Any, rows: Array) -> Distinct:
    """Return how a column of numbers is spelled."""
    return _spelled(_frame(bytes(text), layout, {at: "category"}, usecols=[at])[at][rows])


def _ends_in_cut_word(column: Column) -> bool:
    """Tell whether the last cell is only the start of the one above, as in a stopped capture."""
    last = column[-1]
    if not isinstance(last, str) or column.holds_dates:
        return False
    before = column[-2] if len(column) > 1 else ""
    if not (last and isinstance(before, str) and before.startswith(last)):
        return False
    return bool(column.has(last.__eq__).sum() == 1 and column.has(before.__eq__).sum() > 1)


def _repeats_header(table: Table) -> Array:
    """Mark the rows that repeat the header, which a logger writes each time that it starts."""
    named = [(n, c) for n, c in zip(table.names, table.columns, strict=False) if n]
    named = [(name, column) for name, column in named if not cells.looks_numeric(name)]
    if not named or any(column.is_numeric for _, column in named):
        return np.zeros(len(table), bool)
    return np.asarray(np.all([column.has(name.__eq__) for name, column in named], axis=0))


def _without_comments(table: Table) -> Table:
    """Drop the rows that start with #, unless that is part of a name such as "#1"."""
    first, notes = table.columns[0], []
    # A spreadsheet's #N/A is a missing cell, and no comment.
    is_comment = first.has(lambda word: word.startswith("#") and not cells.is_missing(word))
    if (is_comment | table.garbled).all() or not is_comment.any():
        return table
    others = first.take(np.flatnonzero(~is_comment))
    marked = sorted({first[row] for row in np.flatnonzero(is_comment).tolist()})
    has_names = not (others.holds_numbers or others.holds_dates)
    if has_names and not others.has({word.lstrip("# ") for word in marked}.__contains__).any():
        is_comment = first.has(lambda word: word.startswith("# "))
        if names := [word for word in marked if not word.startswith("# ")]:
            notes.append(f"Read {names[0]!r} as a name. For a comment, put a space after the #.")
    if len(skipped := table.lines[is_comment]):
        notes.append(
            f"{table.paths[0]}: skipped {len(skipped):,} of {len(table):,} rows as # comments,"
            f" the first on line {skipped[0]}."
        )
    return replace(table.without(is_comment), notes=(*table.notes, *notes))


def _refuse_totals(table: Table) -> None:
    column = table.columns[0]
    word = name_of(column[-1]).casefold().rstrip(":")
    if word in _TOTALS and len(table) > 1 and column.has(column[-1].__eq__).sum() == 1:
        raise UmlpError(f"{table.where(-1)}: a row of totals is not a sample: delete it")


def _unwrapped(text: bytes) -> bytes:
    """Return the text without what a terminal, a serial monitor or Markdown puts round rows."""
    if b"\x1b" in text:
        text = re.sub(rb"\x1b\[[\d;]*m", b"", text)
    if b"```" in text[:4096]:
        text = re.sub(rb"(?m)^```\w*", b"", text)
    for wrapped in _WRAPPED_ROWS:
        if wrapped.search(text, 0, 4096):
            text = wrapped.sub(rb"\1", text)
    return text


def _plotted(head: list[str], text: bytes) -> tuple[bytes, Layout] | None:
    """Return plain rows, if most lines are like "x:1,y:2", for Arduino's serial plotter."""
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


def _first_sheet(path: Path, content: bytes) -> bytes:
    """Return a workbook's first sheet as CSV."""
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


def _edge_impulse_table(path: Path) -> Table:
    """Read a recording in Edge Impulse's JSON. Its readings count as lines."""
    names, values, rate, _ = read_recording(path)
    lines = np.arange(len(values)) + 1
    table = Table.of(path, [*map(Column.of, values.T)], lines, names)
    return replace(table, line_times=lines / rate if rate else None)
