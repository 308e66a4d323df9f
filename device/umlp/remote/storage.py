"""The requests that flashing needs. With frames.py, it is pasted into a board with no umlp."""

import gc
import io
import os
import struct
import sys

from ..format.checksum import crc32
from .frames import respond

if False:
    from collections.abc import Iterator
    from typing import Any


class Storage:
    inbox = bytearray(1032)  # holds the request being answered, and then any file being read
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
            "umlp" in sys.modules,
            _has("binascii", "crc32"),
            _has("deflate", "DeflateIO") or _has("zlib", "decompress"),
            _has("omv", "board_type"),
        )

    def space(self, path: memoryview) -> object:
        return os.statvfs(text(path))

    def list(self, path: memoryview) -> object:
        entries = []
        is_heap_small = gc.mem_alloc() + gc.mem_free() < 64000  # type: ignore[attr-defined]
        for name, folder in _walk(text(path)):
            entry = name, None if folder else _digest(name, self.inbox)
            if is_heap_small:  # entries strewn among garbage would leave the list no gap to grow in
                gc.collect()
            entries.append((repr(entry) + ",").encode())
        return entries

    def read(self, request: memoryview) -> memoryview:
        offset, count = struct.unpack_from("<IH", request)
        with open(text(request[6:]), "rb") as file:
            file.seek(offset)
            size = min(file.readinto(self.inbox), count)
        return memoryview(self.inbox)[:size]

    def create(self, path: "bytes | memoryview") -> None:
        """Close the file being written, and start another if a path is given."""
        file, self._file = self._file, None
        if file:
            file.close()
        if path:
            self._file = open(text(path), "wb")  # noqa: SIM115

    def append(self, data: memoryview) -> None:
        self._file.write(data)

    def inflate(self, data: memoryview) -> None:
        if _has("deflate", "DeflateIO"):
            self._file.write(__import__("deflate").DeflateIO(io.BytesIO(data)).read())
        else:  # before MicroPython 1.21
            self._file.write(__import__("zlib").decompress(data))

    def folder(self, path: memoryview) -> None:
        os.mkdir(text(path))

    def move(self, paths: memoryview) -> None:
        os.rename(*text(paths).split("\0"))

    def remove(self, path: memoryview) -> None:
        for name, folder in tuple(_walk(text(path))):  # a folder must not change as it is read
            (os.rmdir if folder else os.remove)(name)

    def on_console(self) -> None:
        """Answer on the REPL's port until Ctrl-C, or until the PC falls silent within a line."""
        binary = getattr(sys.stdin, "buffer", None)
        last, poll = b"\n", None
        if _has("select", "poll"):
            poll = __import__("select").poll()
            poll.register(sys.stdin, 1)

        def read(count: int) -> bytes:
            nonlocal last
            waits = 6000  # a minute. Between lines the PC may rest for as long as it likes.
            while poll and last[-1] != 10 and not poll.poll(10):
                waits -= 1
                if not waits:
                    return b""
            last = binary.readline(count) if binary else _read_byte()
            return last

        write: Any = getattr(sys.stdout, "buffer", sys.stdout).write
        try:
            respond(read, write, self)
        finally:
            self.create(b"")  # FAT would lose the blocks of a file left open


def text(data: "bytes | memoryview") -> str:
    return str(data, "utf-8")


def _has(module: str, name: str) -> bool:
    try:
        return hasattr(__import__(module), name)
    except ImportError:
        return False


def _read_byte() -> bytes:
    # On a text stream, only readinto leaves bytes that are not UTF-8 alone.
    byte = bytearray(1)
    return bytes(byte[: sys.stdin.readinto(byte)])  # type: ignore[union-attr]


def _walk(path: str, mode: int = 0) -> "Iterator[tuple[str, int]]":
    """Yield all at or under `path` and whether it is a folder, each folder after its contents."""
    if "\0" in path:  # a filesystem would stop there, and find the same folder for ever
        return
    try:
        folder = (mode or os.stat(path)[0]) & 0x4000
    except OSError:
        return
    for entry in os.ilistdir(path) if folder else ():  # type: ignore[attr-defined]
        yield from _walk(path + "/" + entry[0], entry[1])
    yield path, folder


def _digest(path: str, buffer: bytearray) -> "tuple[int, int]":
    size = crc = 0
    with open(path, "rb") as file:
        while True:
            count = file.readinto(buffer)
            if not count:
                break
            size += count
            crc = crc32(memoryview(buffer)[:count], crc)
    return size, crc
