"""The files behind the names that a user gives."""

import glob
import gzip
import io
import os
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ..errors import UmlpError
from .labels import name_of, natural_order, words

Paths = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]

MAX_BYTES = 1 << 30


def expand(paths: Paths) -> list[Path]:
    """Each file once, with wildcards expanded, since Windows shells leave that to the program."""
    found: dict[Path, Path] = {}
    for given in [paths] if isinstance(paths, str | os.PathLike) else paths:
        name = os.path.expanduser(given)
        matches = [name] if os.path.exists(name) else glob.glob(name, recursive=True)
        if not matches:
            raise UmlpError(f"{name}: no such file or folder")
        for path in map(Path, sorted(matches, key=natural_order)):
            found.setdefault(path.resolve(), path)
    if not found:
        raise UmlpError("name at least one data file")
    return list(found.values())


class Source:
    """An open file, unpacked as it is read if it is gzipped, and refused past the size limit."""

    def __init__(self, path: Path, file: io.BufferedReader) -> None:
        self.path, self._given = path, 0
        self._file = gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file

    def peek(self) -> bytes:
        return self._file.peek(8)[:8]

    def read(self, size: int | None = None) -> bytes:
        """All that is left, or else `size` bytes and the rest of the last line."""
        content = self._file.read(size or MAX_BYTES + 1)
        content += self._file.readline(MAX_BYTES) if size else b""
        self._given += len(content)
        check_size(self.path, self._given)
        return content


@contextmanager
def open_source(path: Path) -> Iterator[Source]:
    check_size(path, path.stat().st_size)
    with path.open("rb") as file:
        try:
            yield Source(path, file)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise UmlpError(f"{path}: damaged gzip file ({error}): copy it again") from error


def check_size(what: object, size: int) -> None:
    if size > MAX_BYTES:
        raise UmlpError(f"{what}: over the limit of {MAX_BYTES >> 20:,} MiB: use part of the data")


def class_of(path: Path, known: Sequence[str] = ()) -> str:
    """The class that a file is named for: its stem, or the known class among the stem's words."""
    stem = name_of(Path(path.stem if path.suffix.lower() == ".gz" else path.name).stem)
    named = [label for label in known if _words(label) in _words(stem)]
    if len({*map(_words, named)}) < len(named):  # such as Am7 and AM7: only the spelling tells
        named = [label for label in named if label in stem]
    longest = max(named, key=len, default=stem)
    is_clear = stem not in known and all(_words(label) in _words(longest) for label in named)
    return longest if is_clear else stem


def _words(name: str) -> str:
    return f" {' '.join(words(name))} "
