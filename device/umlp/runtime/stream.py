"""Weights that stay in their file, and pass one block at a time through one buffer.

Any program can replace or remove that file, and a filesystem then gives its space to others without
telling those who have it open. So each block is checked against its digest whenever it is read.
"""

if False:
    from array import array
    from collections.abc import Iterable, Iterator
    from typing import Any

    from ..kernels.state import Step


class Stream:
    """streaming.py makes one."""

    file: "Any"
    path: str
    blocks: "list[range]"
    sizes: "array[int]"
    positions: "array[int]"
    """Where each block is now. Saving over the file moves them."""
    digests: "array[int]"
    buffer: bytearray
    cell: "array[int]"
    digesting: "Any"
    """The program that turns a size in the cell into the digest of that much of the buffer."""
    run: "Any"
    steps: "Any"
    """The streaming kernels."""

    def with_reads(self, steps: "Iterable[Step]") -> "Iterator[Step]":
        """Before each step that needs a block, a pause to read it, and a check that may pause.

        Pauses are numbered from 1: first one for each block's reading, then one for each check.
        """
        for step in steps:
            for argument in step:
                if type(argument) is range:
                    index = self.blocks.index(argument)
                    expected = self.buffer, self.sizes[index], self.digests[index]
                    yield self.steps.pause, 1 + index, 0
                    yield (self.steps.verify, 1 + len(self.blocks) + index, 0) + expected
            yield tuple(self.buffer if type(each) is range else each for each in step)

    def on_pause(self, number: int) -> None:
        index, file = number - 1, self.file
        if index >= len(self.blocks) or not file:
            self.read(index % len(self.blocks))
            return
        try:
            file.seek(self.positions[index])
            file.readinto(self.buffer, self.sizes[index])
        except OSError:
            pass  # the check comes next

    def read(self, index: int) -> None:
        """Bring a block into the buffer, and check it."""
        if not self.file:
            raise ValueError("this network has been closed")
        for is_last_try in (False, True):
            try:
                if is_last_try:  # the file may have been replaced by a copy of itself
                    self.reopen()
                if self.digest(index) == self.digests[index]:
                    return
            except OSError:
                pass
        raise ValueError("the model's file has changed: load it again")

    def fetch(self, block: range) -> memoryview:
        """A block's bytes, which last until the next is read."""
        self.read(self.blocks.index(block))
        return memoryview(self.buffer)[: len(block)]

    def digest(self, index: int) -> int:
        size = self.cell[0] = self.sizes[index]
        self.file.seek(self.positions[index])
        if self.file.readinto(self.buffer, size) != size:
            return -1
        self.run(self.digesting, None)
        return self.cell[0]

    def reopen(self) -> None:
        file = open(self.path, "rb")  # noqa: SIM115
        self.close()
        self.file = file

    def close(self) -> None:
        if self.file:
            self.file.close()
        self.file = None
