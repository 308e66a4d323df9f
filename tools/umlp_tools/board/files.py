"""A board's filesystem: the requests that read and change it, and the room that files take."""

import struct
import sys
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from tqdm import tqdm

from umlp_host.errors import UmlpError

from .channel import Channel
from .errors import EINVAL, EISDIR, NO_DEVICE, BoardError
from .firmware import Facts

Digest = tuple[int, int]
"""A file's size and CRC-32."""
Listing = dict[str, Digest | None]
"""By full path; None for a folder."""

_WINDOW_BITS = 10
_CHUNK = 1 << _WINDOW_BITS
_INFLATING_HEAP = 24_000  # a heap with less free has few gaps of a chunk's size
_LARGE_MODEL = 300_000
_LITTLEFS_FOLDER = 2  # blocks
_LITTLEFS_INLINE = 128  # a file this short lies in its folder's own blocks
_LITTLEFS_POINTERS = 8  # the bytes of each block that link a file's blocks, on average
_STM32_INTERNAL_BLOCK = 512


def digest(content: bytes) -> Digest:
    return len(content), zlib.crc32(content)


class Files:
    """The board's files, through a running server."""

    def __init__(self, channel: Channel, facts: Facts) -> None:
        self._channel = channel
        self._inflates = facts.can_inflate and facts.free_heap > _INFLATING_HEAP
        self._byte_seconds = 2e-5 if facts.has_crc32 else 1e-3

    def seconds_for(self, size: int) -> float:
        """The longest that the board may take to read or write, and checksum, this many bytes."""
        return size * self._byte_seconds

    def listing(self, path: str, about_bytes: int = 0) -> Listing:
        """List everything at or under `path`."""
        return dict(self._channel.ask("list", path.encode(), self.seconds_for(about_bytes)))

    def size(self, path: str) -> int | None:
        """Return a file's size, or None if there is no such file."""
        entry = self.listing(path, _LARGE_MODEL).get(path)
        return entry and entry[0]

    def space(self, path: str) -> tuple[int, int]:
        """Return the size of a block, and the number that are free."""
        volume = self._channel.ask("space", path.encode())
        return volume[1], volume[4]

    def read(self, path: str, offset: int, size: int) -> bytes:
        end = offset + size
        requests = (
            ("read", struct.pack("<IH", at, min(_CHUNK, end - at)) + path.encode())
            for at in range(offset, end, _CHUNK)
        )
        content = bytearray()
        with progress("fetching", size, "B") as bar:
            for chunk in self._channel.exchange(requests):
                content += chunk
                bar.update(len(chunk))
        return bytes(content)

    def fetch(self, path: str) -> bytes:
        size = self.size(path)
        if size is None:
            raise UmlpError(f"the board has no file {path}")
        return self.read(path, 0, size)

    def write(self, contents: Mapping[str, bytes]) -> None:
        requests, sizes = [], []
        for path, content in [*contents.items(), ("", b"")]:
            chunks = [content[at : at + _CHUNK] for at in range(0, len(content), _CHUNK)]
            requests += [("create", path.encode()), *map(self._appending, chunks)]
            sizes += [0, *map(len, chunks)]
        with progress("flashing", sum(sizes), "B") as bar:
            replies = self._channel.exchange(requests, self.seconds_for(_CHUNK))
            for _, size in zip(replies, sizes, strict=True):
                bar.update(size)

    def verify(self, path: str, contents: Mapping[str, bytes]) -> None:
        """Have the board read back `contents`, which lie under `path`."""
        stored = self.listing(path, sum(map(len, contents.values())))
        for name, content in contents.items():
            if stored.get(name) != digest(content):
                raise UmlpError(
                    f"{name} did not read back as written: the board's flash may be bad"
                )

    def make_folder(self, path: str) -> None:
        self._channel.ask("folder", path.encode())

    def move(self, source: str, target: str) -> None:
        self._channel.ask("move", f"{source}\0{target}".encode())

    def remove(self, *paths: str) -> None:
        """Remove files or whole folders, in order, if they are there.

        Each file has its own request, since an STM32 can take seconds to erase for one.
        """
        names = [name for path in paths for name in self.listing(path, _LARGE_MODEL)]
        list(self._channel.exchange(("remove", name.encode()) for name in names))

    def _appending(self, chunk: bytes) -> tuple[str, bytes]:
        packed = zlib.compress(chunk, 9, _WINDOW_BITS)
        # A smaller saving would not pay for the time that inflating takes.
        pays = self._inflates and len(packed) < 0.85 * len(chunk)
        return ("inflate", packed) if pays else ("append", chunk)


@dataclass(frozen=True)
class Volume:
    """The filesystem that holds the board's lib folder: its kind, and what files cost there."""

    block: int
    free: int
    """In bytes, as all room here is."""
    is_fat: bool
    has_lib: bool
    """Known only on littlefs. On FAT a folder takes too little to matter."""
    platform: str

    @classmethod
    def of(cls, files: Files, facts: Facts) -> "Volume":
        block, free = files.space(facts.root + "/")
        if not block:
            raise BoardError(NO_DEVICE)
        # No call gives a filesystem's kind on every version, but only FAT forbids such a name.
        is_fat = _error_opening(files, facts.root + "/umlp?") == EINVAL
        has_lib = _error_opening(files, facts.root + "/lib") == EISDIR
        if has_lib:
            free += _LITTLEFS_FOLDER  # `os.statvfs` counts each folder's blocks twice
        return cls(block, block * max(free, 0), is_fat, has_lib, facts.platform)

    @property
    def survives_power_cuts(self) -> bool:
        """FAT rewrites its tables in place. An STM32 erases many blocks to write one of its own."""
        is_internal = self.platform == "pyboard" and self.block == _STM32_INTERNAL_BLOCK
        return not (self.is_fat or is_internal)

    @property
    def folder(self) -> int:
        """The room that a folder takes."""
        return self.block if self.is_fat else _LITTLEFS_FOLDER * self.block

    def room(self, sizes: Iterable[int]) -> int:
        """The room that files of these sizes take, in whole blocks."""
        if self.is_fat:
            return self.block * sum(-(-size // self.block) for size in sizes)
        held = self.block - _LITTLEFS_POINTERS
        return self.block * sum(-(-size // held) for size in sizes if size > _LITTLEFS_INLINE)

    def room_for(self, files: Mapping[str, bytes]) -> int:
        """The room that these files take, with their folders."""
        return self.room(map(len, files.values())) + self.folder * len(folders_of(files))


def folders_of(files: Mapping[str, bytes]) -> list[str]:
    """List the folders that hold these files, each before those inside it."""
    return sorted({path[:at] for path in files for at, each in enumerate(path) if each == "/"})


def _error_opening(files: Files, path: str) -> int | None:
    try:
        files.read(path, 0, 1)
    except BoardError as error:
        return error.errno
    return None


def progress(what: str, total: int, unit: str) -> "tqdm[Any]":
    """Make a progress bar on stderr, which shows only once a job has lasted a second."""
    return tqdm(
        desc=what,
        total=total,
        unit=unit,
        unit_scale=unit == "B",
        delay=1,
        mininterval=0.1 if sys.stderr.isatty() else 5,
        leave=False,
    )
