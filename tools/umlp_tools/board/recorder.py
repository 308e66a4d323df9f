"""Saves the readings or the audio that a board prints, without disturbing the board."""

import binascii
import csv
import io
import itertools
import math
import re
import time
import wave
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, Self, TextIO

from umlp_host.data.dataset import HIGHEST_RATE
from umlp_host.errors import UmlpError
from umlp_host.files import check_folder, holds_data, write_atomically

from .console import Console

_SETTLE_SECONDS = 0.2  # a line that arrives sooner may have lost its start
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_NAME = re.compile(r"[^\W\d][\w%°/.()\[\]-]*(?<!\.)")  # such as temp, acc.x or temp(°C)
_LONGEST_LINE = 1 << 20
_AUDIO_LINE = re.compile(
    r"(pcm (\d{1,9}) (\d{1,18}) (\d{1,18}) ([A-Za-z0-9+/=]+)) (\d{1,10})", re.ASCII
)
_SAMPLE_BYTES = 2
_SILENT = "the board printed nothing: reset it, so that its main.py runs"
_FOLDER_NAME = re.compile(r'[^.\s/\\:*?"<>|][^/\\:*?"<>|]*(?<![.\s])')  # on any system


def printed_lines(console: Console, seconds: float | None) -> Iterator[tuple[float, str]]:
    """Yield each whole line that the board prints, with the time at which it came."""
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
    """Appends readings to a CSV file.

    A blank or unreadable line ends a recording, so that no window spans the gap.
    """

    def __init__(self, path: Path, label: str) -> None:
        is_formula = label.startswith(tuple("=+-@")) and not _NUMBER.fullmatch(label)
        if not label.strip() or not label.isprintable() or is_formula:
            raise UmlpError(f"{label!r} cannot be a label: start it with a letter or a digit")
        self._path, self._label = path, label
        self._columns = _columns_in(path, label)
        self._width = len(self._columns)
        self._order = list(range(self._width))  # for each column, its place in the board's lines
        self._start = path.stat().st_size if self._columns else 0  # where this run's rows begin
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
        cells = self._cells(line)
        if self._width:
            self._add(when, cells)
            return
        # One line could be a message or damaged, so two in a row must agree.
        before = next((earlier for _, earlier in reversed(self._early) if earlier), [])
        self._early.append((when, cells))
        if len(before) == len(cells) and _is_reading(before) and _is_reading(cells):
            self._width, self._order = len(cells), list(range(len(cells)))
            for early in self._early:
                self._add(*early)

    def check(self) -> None:
        """Fail if nothing was recorded, saying what came instead."""
        if self.readings:
            return
        others = self.skipped + [",".join(cells) for _, cells in self._early if cells]
        if not others:
            raise UmlpError(_SILENT)
        wanted = f"{self._width} numbers, as in {self._path}" if self._width else "numbers"
        raise UmlpError(f"the board printed {others[-1][:60]!r}, and not lines of {wanted}")

    def _cells(self, line: str) -> list[str]:
        if line.startswith(("(", "[")):
            line = line[1:].removesuffix(")" if line[0] == "(" else "]")
        names = [name.strip(" '\"") for name in re.split(r"[,;\t]", line)]
        if self._places(names):  # the file's names, which may have spaces
            return names
        return [cell.strip("'\"") for cell in re.findall(r"[^\s,;]+", line)]

    def _places(self, names: list[str]) -> list[int] | None:
        """Where each of the file's columns is among `names`, if they are the same names."""
        for spelled in (str, str.casefold):
            theirs, ours = list(map(spelled, names)), list(map(spelled, self._columns))
            if sorted(theirs) == sorted(set(ours)) == sorted(ours):
                return list(map(theirs.index, ours))
        return None

    def _add(self, when: float, cells: list[str]) -> None:
        if _is_reading(cells) and len(cells) == self._width:
            self._write(when, cells)
            return
        self._previous = None
        is_header = len(cells) == self._width == len(set(cells)) and not self.readings
        if order := self._places(cells):
            if self.readings and not self._places(self._names) and order != self._order:
                self._reorder_written(order)
            self._names, self._order = cells, order
        elif is_header and all(map(_NAME.fullmatch, cells)) and not self._places(self._names):
            self._names = cells
        elif cells and cells != self._names:
            self.skipped.append(",".join(cells))

    def _reorder_written(self, order: list[int]) -> None:
        """The board has named its readings only now, and not in the file's order."""
        assert self._file
        self._file.close()
        content, mended = self._path.read_bytes(), io.StringIO()
        rows = csv.reader(content[self._start :].decode().split("\n")[:-1])
        csv.writer(mended, lineterminator="\n").writerows(
            row and [*(row[at] for at in order), self._label] for row in rows
        )
        write_atomically(self._path, content[: self._start] + mended.getvalue().encode())
        self._file = self._path.open("a", encoding="utf-8", newline="")

    def _check_names(self) -> None:
        is_named = self._names and self._columns not in ([], _numbered(self._width))
        if is_named and not self._places(self._names):
            raise UmlpError(
                f"the board prints {','.join(self._names)} and {self._path} holds "
                f"{','.join(self._columns)}: record to another file, or make the names agree"
            )

    def _write(self, when: float, cells: list[str]) -> None:
        rows = [[*(cells[at] for at in self._order), self._label]]
        if self._previous is None:
            self.recordings += 1
            rows.insert(0, [])
        else:
            self._intervals += 1
            self._seconds += when - self._previous
        if self._file is None:
            self._check_names()
            self._file = self._path.open("a", encoding="utf-8", newline="")
            if not self._columns:
                rows[0] = [*(self._names or _numbered(self._width)), "label"]
            elif not self._path.read_bytes().endswith(b"\n"):
                rows.insert(0, [])
        csv.writer(self._file, lineterminator="\n").writerows(rows)
        self._file.flush()
        self._previous = when
        self.readings += 1


def _is_reading(cells: list[str]) -> bool:
    return bool(cells) and all(map(_NUMBER.fullmatch, cells))


def _numbered(width: int) -> list[str]:
    """The names of readings that the board did not name."""
    return [f"x{at + 1}" for at in range(width)]


def _columns_in(path: Path, label: str) -> list[str]:
    """The names of the readings that the file holds; none for a new file."""
    check_folder(path)
    if not holds_data(path):
        return []
    text = path.read_bytes().decode("utf-8-sig", errors="replace")
    lines = text.strip().splitlines() or [""]
    try:
        header, last = (next(csv.reader([line])) for line in (lines[0], lines[-1]))
    except csv.Error:
        header = last = []
    if header[-1:] != ["label"] or len(last) != len(header) or len(header) == 1:
        raise UmlpError(
            f"{path} is not comma-separated with a last column named label, as `umlp record` "
            "writes it: record to another file"
        )
    if "\N{REPLACEMENT CHARACTER}" in text and not label.isascii():
        raise UmlpError(f"{path} is not UTF-8, so it cannot hold {label!r}: record to another file")
    return [name.strip() for name in header[:-1]]


class Block(NamedTuple):
    """One line of audio, as docs/developers/features.md defines it."""

    rate: int
    first: int
    """The place of its first sample in the recording."""
    total: int
    """The samples in the whole recording, or 0 for one that has no end."""
    samples: bytes

    @property
    def end(self) -> int:
        return self.first + len(self.samples) // _SAMPLE_BYTES

    def follows(self, other: "Block") -> bool:
        return (self.rate, self.total, self.first) == (other.rate, other.total, other.end)


def block_in(line: str) -> Block | None:
    """Return the audio in a line, or None unless it is whole and its checksum is right."""
    found = _AUDIO_LINE.fullmatch(line)
    if not found or binascii.crc32(found[1].encode()) != int(found[6]):
        return None
    try:
        block = Block(int(found[2]), int(found[3]), int(found[4]), binascii.a2b_base64(found[5]))
    except binascii.Error:
        return None
    is_sound = 0 < block.rate <= HIGHEST_RATE and len(block.samples) % _SAMPLE_BYTES == 0
    return block if is_sound else None


class AudioRecorder:
    """Writes a file for each recording, which holds only samples that followed one another.

    A clip is saved only whole. A recording with no end goes on in a new file after a gap.
    """

    def __init__(self, folder: Path, label: str) -> None:
        if not (_FOLDER_NAME.fullmatch(label) and label.isprintable()):
            raise UmlpError(f"{label!r} cannot name a folder: use letters, digits, - and _")
        self.folder = folder / label
        if any(path.exists() and not path.is_dir() for path in (folder, self.folder)):
            raise UmlpError(f"audio goes into the folder {self.folder}, and a file is in the way")
        self._blocks: list[Block] = []
        self._other_line = ""
        self.files: list[Path] = []
        self.seconds = 0.0
        self.broken = 0
        """How many pieces of clips came without the rest."""
        self.gaps = 0
        """How often samples were missing from a recording with no end."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._finish()

    def add(self, line: str) -> None:
        block = block_in(line)
        if block is None:
            self._other_line = line or self._other_line
            return
        if self._blocks and not block.follows(self._blocks[-1]):
            if not self._blocks[-1].total:
                self.gaps += 1
            self._finish()
        self._blocks.append(block)
        if block.end == block.total:
            self._finish()

    def check(self) -> None:
        """Fail if nothing was recorded, saying what came instead."""
        if self.files:
            return
        if self.broken:
            raise UmlpError("no clip arrived whole: record for longer, and check the cable")
        if self._other_line:
            raise UmlpError(f"the board printed {self._other_line[:60]!r}, and not lines of audio")
        raise UmlpError(_SILENT)

    def _finish(self) -> None:
        blocks, self._blocks = self._blocks, []
        if not blocks:
            return
        first, last = blocks[0], blocks[-1]
        if first.total and (first.first, last.end) != (0, first.total):
            self.broken += 1
            return
        self._save(b"".join(block.samples for block in blocks), first.rate)
        self.seconds += (last.end - first.first) / first.rate

    def _save(self, samples: bytes, rate: int) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        paths = (self.folder / f"{number:03}.wav" for number in itertools.count(1))
        path = next(path for path in paths if not path.exists())
        with path.open("xb") as file, wave.open(file, "wb") as sound:
            sound.setparams((1, _SAMPLE_BYTES, rate, 0, "NONE", ""))
            sound.writeframes(samples)
        self.files.append(path)
