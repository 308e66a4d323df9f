"""A board's filesystem."""

import struct
import zlib
from collections.abc import Mapping

from umlp_host.errors import UmlpError

from .channel import Channel
from .facts import Facts
from .progress import progress

Digest = tuple[int, int]
"""A file's size and CRC-32."""
Listing = dict[str, Digest | None]
"""By full path; None for a folder."""

_WINDOW_BITS = 10
_CHUNK = 1 << _WINDOW_BITS
_INFLATING_HEAP = 24_000  # a heap with less free has few gaps of a chunk's size
_LARGE_MODEL = 300_000


def digest(content: bytes) -> Digest:
    return len(content), zlib.crc32(content)


class Files:
    def __init__(self, channel: Channel, facts: Facts) -> None:
        self._channel = channel
        self._inflates = facts.can_inflate and facts.free_heap > _INFLATING_HEAP
        self._byte_seconds = 2e-5 if facts.has_crc32 else 1e-3

    def seconds_for(self, size: int) -> float:
        """The longest that the board may take to read or write, and checksum, this many bytes."""
        return size * self._byte_seconds

    def listing(self, path: str, about_bytes: int = 0) -> Listing:
        """Everything at or under `path`."""
        return dict(self._channel.ask("list", path.encode(), self.seconds_for(about_bytes)))

    def size(self, path: str) -> int | None:
        """None if there is no such file."""
        entry = self.listing(path, _LARGE_MODEL).get(path)
        return entry and entry[0]

    def space(self, path: str) -> tuple[int, int]:
        """The size of a block, and the number free."""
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
        entry = self.listing(path, _LARGE_MODEL).get(path)
        if entry is None:
            raise UmlpError(f"the board has no file {path}")
        return self.read(path, 0, entry[0])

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
        """Files or whole folders, in order, if they are there.

        Each file has its own request, since an STM32 can take seconds to erase for one.
        """
        names = [name for path in paths for name in self.listing(path, _LARGE_MODEL)]
        list(self._channel.exchange(("remove", name.encode()) for name in names))

    def _appending(self, chunk: bytes) -> tuple[str, bytes]:
        packed = zlib.compress(chunk, 9, _WINDOW_BITS)
        # A smaller saving would not pay for the time that inflating takes.
        pays = self._inflates and len(packed) < 0.85 * len(chunk)
        return ("inflate", packed) if pays else ("append", chunk)
