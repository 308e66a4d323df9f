"""Appends the readings that a board prints to a CSV file, without disturbing the board."""

import csv
import math
import re
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Self, TextIO

from umlp_host.errors import UmlpError

from .link.console import Console

_SETTLE_SECONDS = 0.2  # a line that arrives sooner may have lost its start
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_LONGEST_LINE = 1 << 20


def printed_lines(console: Console, seconds: float | None) -> Iterator[tuple[float, str]]:
    """Each whole line that the board prints, with the time at which it came."""
    start = time.monotonic()
    partial, is_whole = b"", None
    while time.monotonic() < start + (seconds or math.inf):
        if not (data := console.read()):
            continue
        now = time.monotonic()
        is_whole = now > start + _SETTLE_SECONDS if is_whole is None else is_whole
        *lines, partial = (partial[-_LONGEST_LINE:] + data).split(b"\n")
        for line in lines:
            if is_whole:
                yield now, line.decode(errors="replace").strip()
            is_whole = True


class Recorder:
    """A blank or unreadable line ends a recording, so that no window spans the gap."""

    def __init__(self, path: Path, label: str) -> None:
        is_formula = label.startswith(tuple("=+-@")) and not _NUMBER.fullmatch(label)
        if not label.strip() or not label.isprintable() or is_formula:
            raise UmlpError(f"{label!r} cannot be a label: start it with a letter or a digit")
        self._path, self._label = path, label
        self._width = _readings_in(path)
        self._file: TextIO | None = None
        self._names: list[str] = []
        self._early: list[tuple[float, list[str]]] = []  # until the width is known
        self._previous: float | None = None  # when this recording's last reading came
        self._intervals, self._seconds = 0, 0.0
        self.readings = self.recordings = 0
        self.skipped: list[str] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._file:
            self._file.close()

    @property
    def rate(self) -> float | None:
        """Readings a second, within recordings."""
        return self._intervals / self._seconds if self._seconds else None

    def add(self, when: float, line: str) -> None:
        cells = re.findall(r"[^\s,;]+", line.strip("()[]"))
        if self._width:
            self._add(when, cells)
            return
        # One line could be a message or damaged, so two in a row must agree.
        before = next((earlier for _, earlier in reversed(self._early) if earlier), [])
        self._early.append((when, cells))
        if len(before) == len(cells) and _is_reading(before) and _is_reading(cells):
            self._width = len(cells)
            for early in self._early:
                self._add(*early)

    def check(self) -> None:
        """Fail if nothing was recorded, saying what came instead."""
        if self.readings:
            return
        others = self.skipped + [",".join(cells) for _, cells in self._early if cells]
        if not others:
            raise UmlpError("the board printed nothing: reset it, so that its main.py runs")
        wanted = f"{self._width} numbers, as in {self._path}" if self._width else "numbers"
        raise UmlpError(f"the board printed {others[-1][:60]!r}, and not lines of {wanted}")

    def _add(self, when: float, cells: list[str]) -> None:
        if _is_reading(cells) and len(cells) == self._width:
            self._write(when, cells)
            return
        self._previous = None
        is_header = len(cells) == self._width == len(set(cells)) and not self.readings
        if is_header and all(map(str.isidentifier, cells)):
            self._names = cells
        elif cells and cells != self._names:
            self.skipped.append(",".join(cells))

    def _write(self, when: float, cells: list[str]) -> None:
        rows = [[*cells, self._label]]
        if self._previous is None:
            self.recordings += 1
            rows.insert(0, [])
        else:
            self._intervals += 1
            self._seconds += when - self._previous
        if self._file is None:
            self._file = self._path.open("a", encoding="utf-8", newline="")
            if not self._file.tell():
                rows[0] = [*(self._names or (f"x{n + 1}" for n in range(len(cells)))), "label"]
            elif not self._path.read_bytes().endswith(b"\n"):
                rows.insert(0, [])
        csv.writer(self._file, lineterminator="\n").writerows(rows)
        self._file.flush()
        self._previous = when
        self.readings += 1


def _is_reading(cells: list[str]) -> bool:
    return bool(cells) and all(map(_NUMBER.fullmatch, cells))


def _readings_in(path: Path) -> int:
    """How many readings a row of the file holds; 0 for a new file."""
    if not path.parent.is_dir():
        raise UmlpError(f"there is no folder {path.parent}")
    content = path.read_bytes() if path.exists() else b""
    if not content:
        return 0
    lines = content.decode("utf-8-sig", errors="replace").strip().splitlines() or [""]
    header, last = csv.reader([lines[0], lines[-1]])
    if header[-1:] != ["label"] or len(last) != len(header):
        raise UmlpError(
            f"{path} is not comma-separated with a last column named label, as `umlp record` "
            "writes it: record to another file"
        )
    return len(header) - 1
