"""Writing a file without endangering the one that it replaces."""

import errno
import os
import secrets
import shutil
from collections.abc import Sequence
from pathlib import Path

from .errors import UmlpError

# Matplotlib signs a PNG, an SVG and a PDF. A JPEG has only the 120 dots an inch of umlp's plots.
_PLOT_MARKS = (b"https://matplotlib.org", b"JFIF\0\1\1\1\0\x78\0\x78")


def check_folder(path: Path) -> None:
    """Refuse now what would fail only after the work."""
    if not (path.exists() or _followed(path).parent.is_dir()):
        raise UmlpError(f"{path}: there is no such folder")
    if path.is_dir() or path.is_block_device():
        raise UmlpError(f"{path} is a folder or a disk: name a file")
    if path.exists() and not os.access(path, os.W_OK):
        raise UmlpError(f"{path} is read-only")


def holds_data(path: Path) -> bool:
    """Whether writing to `path` would replace anything."""
    return path.is_file() and path.stat().st_size > 0


def starts_with(path: Path, *signatures: bytes) -> bool:
    with path.open("rb") as file:
        return file.read(max(map(len, signatures))).startswith(signatures)


def check_plot_destination(path: Path, data: Sequence[Path]) -> None:
    """Refuse to replace anything but an earlier plot. `data` are the files and folders in use."""
    if not holds_data(path):
        return
    places = {_followed(path), *_followed(path).parents}
    if any(_followed(source) in places for source in data):
        raise UmlpError(f"{path} is among the data: give --plot another name")
    content = path.read_bytes()
    if not any(mark in content for mark in _PLOT_MARKS):
        raise UmlpError(f"{path} exists and is not a plot: give --plot another name")


def write_atomically(path: Path, content: bytes) -> None:
    """A failure leaves the old file whole. Links, devices and pipes are written through."""
    try:
        if path.is_block_device() or (path.exists() and not os.access(path, os.W_OK)):
            raise OSError(errno.EACCES, os.strerror(errno.EACCES))
        if path.exists() and not path.is_file():
            path.write_bytes(content)
        else:
            _replace(_followed(path), content)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error


def _followed(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _replace(path: Path, content: bytes) -> None:
    # A fixed name could be that of a user's file, or be in use by another run.
    unfinished = path.with_name(f"umlp-{secrets.token_hex(8)}.unfinished")
    try:
        with unfinished.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, unfinished)
        unfinished.replace(path)  # only now: Windows cannot rename an open file
    finally:
        unfinished.unlink(missing_ok=True)
