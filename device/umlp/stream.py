"""Weights that stay in their file, and pass one block at a time through one buffer.

Any program can replace or remove that file, and a filesystem then gives its space to others without
telling those who have it open. So each block is checked against its digest whenever it is read.
"""

from array import array

if False:
    from collections.abc import Iterable, Iterator
    from typing import Any

    from .kernels.layouts import Step


class Stream:
    """Reads `blocks`, which are ranges of the open `file` at `path`."""

    is_closed = False

    def __init__(self, file: "Any", path: str, blocks: "list[range]") -> None:
        from .kernels import kernel, link_steps, running

        self.file, self.path, self.blocks, self.running = file, path, blocks, running
        self.positions = array("I", [block.start for block in blocks])
        # Where the blocks lie in the last file that was saved, which may have replaced this one.
        self.saved_positions = self.positions
        self.buffer = bytearray(max([len(block) for block in blocks] + [4]))
        views = {len(block): memoryview(self.buffer)[: len(block)] for block in blocks}
        self.views = [views[len(block)] for block in blocks]
        self.steps, self.cell = kernel("streaming"), array("i", [0])
        # This program turns a size in the cell into the digest of that much of the buffer.
        self.digesting = link_steps([(self.steps.digest, self.buffer, self.cell)], ())
        self.digests = array("i", range(len(blocks)))
        for index, position in enumerate(self.positions):
            self.digests[index] = self._digest(index, position)

    def with_reads(self, steps: "Iterable[Step]") -> "Iterator[Step]":
        """Before each step that needs a block, a pause to read it, and a check that may pause.

        Pauses are numbered from 1: first one for each block's reading, then one for each check.
        """
        for step in steps:
            if isinstance(step, list):  # a stretch that repeats
                yield list(self.with_reads(step))
                continue
            for argument in step:
                if type(argument) is range:
                    index = self.blocks.index(argument)
                    expected = self.buffer, len(argument), self.digests[index]
                    yield self.steps.pause, 1 + index, 0
                    yield (self.steps.verify, 1 + len(self.blocks) + index, 0) + expected
            yield tuple(self.buffer if type(each) is range else each for each in step)

    def on_pause(self, number: int) -> None:
        index, file = number - 1, self.file
        if index >= len(self.blocks) or not file:
            self._read(index % len(self.blocks))
            return
        try:
            file.seek(self.positions[index])
            file.readinto(self.views[index])
        except OSError:
            pass  # the check comes next

    def fetch(self, block: range) -> memoryview:
        """A block's bytes, which last until the next is read."""
        index = self.blocks.index(block)
        self._read(index)
        return self.views[index]

    def reopen(self) -> None:
        file = open(self.path, "rb")  # noqa: SIM115
        self.release()
        self.file = file

    def release(self) -> None:
        """Close the file. Unless the stream `is_closed`, the next read opens it again."""
        file, self.file = self.file, None
        if file:
            file.close()

    def _read(self, index: int) -> None:
        """Bring a block into the buffer, and check it."""
        if self.is_closed:
            raise ValueError("this network has been closed")
        for is_last_try in (False, True):
            try:
                if is_last_try or not self.file:  # it may have been replaced by a copy of itself
                    self.reopen()
                for position in (self.positions[index], self.saved_positions[index]):
                    if self._digest(index, position) == self.digests[index]:
                        self.positions[index] = position
                        return
            except OSError:
                pass
        raise ValueError("the model's file has changed: load it again")

    def _digest(self, index: int, position: int) -> int:
        size = self.cell[0] = len(self.views[index])
        self.file.seek(position)
        if self.file.readinto(self.views[index]) != size:
            return -1
        self.running.run(self.digesting, None)
        return self.cell[0]
