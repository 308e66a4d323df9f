"""The requests that flashing needs. With frames.py, it is pasted into a board with no umlp."""

import gc
import io
import os
import struct
import sys

from .checksum import crc32
from .frames import respond

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Storage:
    inbox = bytearray(1032)  # holds the request being answered, and grows if it must
    _file: "Any" = None

    def facts(self, _: memoryview) -> object:
        about = sys.implementation
        gc.collect()
        return (
            getattr(about, "_mpy", 0),
            sys.platform,
            about.version[:3],
            getattr(about, "_machine", ""),
            sys.path,
            os.getcwd(),
            gc.mem_free(),  # type: ignore[attr-defined]
            _has("binascii", "crc32"),
            _has("deflate", "DeflateIO"),
        )

    def space(self, path: memoryview) -> object:
        return os.statvfs(text(path))

    def list(self, path: memoryview) -> object:
        return {name: None if folder else _digest(name) for name, folder in _walk(text(path))}

    def read(self, request: memoryview) -> bytes:
        offset, count = struct.unpack_from("<IH", request)
        with open(text(request[6:]), "rb") as file:
            file.seek(offset)
            return file.read(count)

    def create(self, path: memoryview) -> None:
        """Close the file being written, and start another if a path is given."""
        file, self._file = self._file, None
        if file:
            file.close()
        if path:
            self._file = open(text(path), "wb")  # noqa: SIM115

    def append(self, data: memoryview) -> None:
        self._file.write(data)

    def inflate(self, data: memoryview) -> None:
        self._file.write(__import__("deflate").DeflateIO(io.BytesIO(data)).read())

    def folder(self, path: memoryview) -> None:
        os.mkdir(text(path))

    def move(self, paths: memoryview) -> None:
        os.rename(*text(paths).split("\0"))

    def remove(self, path: memoryview) -> None:
        for name, folder in _walk(text(path)):
            (os.rmdir if folder else os.remove)(name)

    def on_console(self) -> None:
        """Answer on the REPL's port until Ctrl-C."""
        binary = getattr(sys.stdin, "buffer", None)
        write: Any = getattr(sys.stdout, "buffer", sys.stdout).write
        respond(binary.readline if binary else _read_byte, write, self)


def text(data: memoryview) -> str:
    return str(data, "utf-8")


def _has(module: str, name: str) -> bool:
    try:
        return hasattr(__import__(module), name)
    except ImportError:
        return False


def _read_byte(_: int) -> bytes:
    # On a text stream, only readinto leaves bytes that are not UTF-8 alone.
    byte = bytearray(1)
    return bytes(byte[: sys.stdin.readinto(byte)])  # type: ignore[union-attr]


def _walk(path: str) -> "list[tuple[str, bool]]":
    """Everything at or under `path`, each folder after its contents."""
    try:
        folder = os.stat(path)[0] & 0x4000 > 0
    except OSError:
        return []
    found = []
    for name in os.listdir(path) if folder else ():
        found += _walk(path + "/" + name)
    found.append((path, folder))
    return found


def _digest(path: str) -> "tuple[int, int]":
    size = crc = 0
    with open(path, "rb") as file:
        while True:
            piece = file.read(512)
            if not piece:
                return size, crc
            size += len(piece)
            crc = crc32(piece, crc)
