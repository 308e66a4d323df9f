"""The files behind the names that a user gives."""

import glob
import gzip
import io
import os
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import Any, cast

from ..errors import UmlpError
from .labels import name_of, natural_order

Paths = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]

MAX_BYTES = 1 << 30
MAX_LINE = 1 << 20
_PEEKED, _PIECE = MAX_LINE + 1, 1 << 26


def expand(paths: Paths) -> list[Path]:
    """Each file once, with wildcards expanded, since Windows shells leave that to the program."""
    found: dict[Path, Path] = {}
    for given in [paths] if isinstance(paths, str | os.PathLike) else paths:
        name = os.path.expanduser(given)
        matches = [name] if os.path.exists(name) else glob.glob(name, recursive=True)
        if not matches:
            raise UmlpError(f"{name}: no such file or folder")
        for path in sorted(map(Path, matches), key=path_order):
            found.setdefault(path.resolve(), path)
    if not found:
        raise UmlpError("name at least one data file")
    return list(found.values())


def path_order(path: PurePath) -> list[Any]:
    """A sort key that is the same under any system's separators and form of accents."""
    return [natural_order(name_of(part)) for part in path.parts]


@contextmanager
def open_source(path: Path) -> Iterator[io.BufferedReader]:
    """A file that is unpacked as it is read, if it is gzipped. `peek` shows its start."""
    check_size(path, path.stat().st_size)
    with path.open("rb", _PEEKED) as file:
        source = cast(io.BufferedReader, file)
        if source.peek().startswith(b"\x1f\x8b"):
            source = io.BufferedReader(gzip.GzipFile(fileobj=file), _PEEKED)
        try:
            yield source
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise UmlpError(f"{path}: damaged gzip file ({error}): copy it again") from error


def read_all(path: Path, source: io.BufferedReader) -> bytes:
    pieces = []
    while piece := source.read(_PIECE):
        pieces.append(piece)
        check_size(path, sum(map(len, pieces)))
    return b"".join(pieces)


def check_size(what: object, size: int) -> None:
    if size > MAX_BYTES:
        raise UmlpError(f"{what}: over the limit of {MAX_BYTES >> 20:,} MiB: use part of the data")
