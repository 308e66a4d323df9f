"""The requests that flashing needs. With frames.py, it is pasted into a board with no umlp."""

import gc
import os
import struct
import sys

from .checksum import crc32
from .frames import respond

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Storage:
    _file: "Any" = None

    def facts(self, _: bytes) -> object:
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
            _has_crc32(),
        )

    def space(self, path: bytes) -> object:
        return os.statvfs(path.decode())

    def list(self, path: bytes) -> object:
        return {name: None if folder else _digest(name) for name, folder in _walk(path.decode())}

    def read(self, request: bytes) -> bytes:
        offset, count = struct.unpack_from("<IH", request)
        with open(request[6:].decode(), "rb") as file:
            file.seek(offset)
            return file.read(count)

    def create(self, path: bytes) -> None:
        """Close the file being written, and start another if a path is given."""
        file, self._file = self._file, None
        if file:
            file.close()
        if path:
            self._file = open(path.decode(), "wb")  # noqa: SIM115

    def append(self, data: bytes) -> None:
        self._file.write(data)

    def folder(self, path: bytes) -> None:
        os.mkdir(path.decode())

    def move(self, paths: bytes) -> None:
        os.rename(*paths.decode().split("\0"))

    def remove(self, path: bytes) -> None:
        for name, folder in _walk(path.decode()):
            (os.rmdir if folder else os.remove)(name)

    def on_console(self) -> None:
        """Answer on the REPL's port until Ctrl-C."""
        binary = getattr(sys.stdin, "buffer", None)
        write: Any = getattr(sys.stdout, "buffer", sys.stdout).write
        respond(binary.readline if binary else _read_byte, write, self)


def _has_crc32() -> bool:
    try:
        return hasattr(__import__("binascii"), "crc32")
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
