"""The files behind the names that a user gives."""

import glob
import gzip
import os
import zlib
from collections.abc import Sequence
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


def read_bytes(path: Path) -> bytes:
    """A file's content, unpacked if it is gzipped."""
    check_size(path, path.stat().st_size)
    with path.open("rb") as file:
        if file.peek(2)[:2] != b"\x1f\x8b":
            return file.read()
        try:
            content = gzip.GzipFile(fileobj=file).read(MAX_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise UmlpError(f"{path}: damaged gzip file ({error}): copy it again") from error
    check_size(path, len(content))
    return content


def check_size(what: object, size: int) -> None:
    if size > MAX_BYTES:
        raise UmlpError(f"{what}: over the limit of {MAX_BYTES >> 20:,} MiB: use part of the data")


def class_of(path: Path, known: Sequence[str] = ()) -> str:
    """The class that a file is named for: its stem, or the known class among the stem's words."""
    stem = name_of(Path(path.stem if path.suffix.lower() == ".gz" else path.name).stem)
    named = [label for label in known if _words(label) in _words(stem)]
    longest = max(named, key=len, default=stem)
    is_clear = stem not in known and all(_words(label) in _words(longest) for label in named)
    return longest if is_clear else stem


def _words(name: str) -> str:
    return f" {' '.join(words(name))} "
