"""Finishes a save that lost power within FAT's rename, which deletes the old file first."""

import os
import struct

from ..model.layout import PREAMBLE, PREAMBLE_SIZE

UNFINISHED = ".new"  # ends the name of a file that is being saved


def recover(path: str) -> str:
    """Gives the file's absolute path."""
    if not exists(path) and exists(path + UNFINISHED) and _is_whole(path + UNFINISHED):
        os.rename(path + UNFINISHED, path)
    return absolute(path)


def exists(path: str) -> bool:
    try:
        return bool(os.stat(path))
    except OSError:
        return False


def absolute(path: str) -> str:
    """So that it names the same file after `os.chdir`."""
    return path if path.startswith("/") else os.getcwd().rstrip("/") + "/" + path


def _is_whole(path: str) -> bool:
    """A first save may have been cut at any time before the rename."""
    with open(path, "rb") as file:
        start = file.read(PREAMBLE_SIZE)
        size = file.seek(0, 2)
    return len(start) == PREAMBLE_SIZE and struct.unpack(PREAMBLE, start)[-1] == size
