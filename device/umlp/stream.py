"""Runs a network whose weights stay in its file, one block at a time through one buffer."""

from array import array

from .kernels import kernel
from .network import Network

if False:
    from collections.abc import Iterable

    from .kernels import Program, Step, Values

_CHANGED = "the model's file has changed: load it again"


class Stream:
    """Stands in for the kernel's `link` and `run`. Streamed layers are a network's first ones."""

    def __init__(self, path: str, start: int, largest: int) -> None:
        self.start = start
        self.buffer = memoryview(bytearray(largest))
        self._views: dict[int, memoryview] = {}
        self._sections: list[tuple[memoryview, int]] = []
        self.follow(path)

    def follow(self, path: str) -> None:
        """Read from this file from now on."""
        self.file = open(path, "rb")  # noqa: SIM115
        self._path, self._checksum, self._saves = path, self._last_word(), Network.saves

    def block(self, size: int) -> memoryview:
        """Where a layer's block of this size will be read to."""
        return self._views.setdefault(size, self.buffer[:size])

    def section(self, size: int, at: int) -> memoryview:
        """The same for a part of the file before the layers."""
        self._sections.append((self.buffer[:size], at))
        return self._sections[-1][0]

    def place(self, word: object, block_at: int) -> int:
        """Where in the file `word` is, `block_at` if it is a block, or 0 if it is not streamed."""
        for view, at in self._sections:
            if view is word:
                return at
        return block_at if type(word) is memoryview and self._views.get(len(word)) is word else 0

    def read(self, view: memoryview, at: int) -> None:
        if self._saves != Network.saves:  # a replaced file stays open, and its space is used again
            self.file.close()
            self.file = open(self._path, "rb")  # noqa: SIM115
            if self._last_word() != self._checksum:
                raise ValueError(_CHANGED)
            self._saves = Network.saves
        self.file.seek(at)
        if self.file.readinto(view) != len(view):
            raise ValueError(_CHANGED)

    def link(self, work: "Values", steps: "Iterable[Step]") -> "Program":
        """Cut the steps before each one that reads from the file."""
        parts, views, places = [], [], array("I")
        part: list[Step] = []
        block_at = self.start
        for step in steps:
            for word in step:
                at = self.place(word, block_at)
                if at:
                    parts.append(kernel.link(work, part))
                    part = []
                    views.append(word)
                    places.append(at)
                    block_at += len(word) * (at == block_at)
            part.append(step)
        parts.append(kernel.link(work, part))
        return parts, views, places

    def run(self, program: "Program", x: object) -> int:
        parts, views, places = program
        result: int = kernel.run(parts[0], x)
        for index in range(len(views)):
            if result < 0:
                break
            self.read(views[index], places[index])
            result = kernel.run(parts[index + 1], x)
        return result

    def _last_word(self) -> bytes:
        self.file.seek(-4, 2)
        return self.file.read(4)
