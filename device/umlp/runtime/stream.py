"""Weights that stay in their file, and pass one block at a time through one buffer.

Any program can replace or remove that file, and a filesystem then gives its space to others without
telling those who have it open. So each block is checked against its digest whenever it is read.
"""

import os
from array import array

from ..kernels import kernel, link_steps, running
from ..model.layout import LARGE_MAPS
from ..model.queries import changed
from ..model.records import Sections

if False:
    from collections.abc import Iterable
    from typing import Any, BinaryIO

    from ..kernels.state import Step
    from ..model.records import Model


class Stream:
    def __init__(self, file: "BinaryIO", path: str, blocks: "list[range]") -> None:
        self.file: Any = file
        self.path = path if path.startswith("/") else os.getcwd().rstrip("/") + "/" + path
        self.blocks = blocks
        self.positions = array("I", [block.start for block in blocks])
        """Where each block is now. Saving over the file moves them."""
        self._buffer = bytearray(max(map(len, blocks)))
        self._cell = array("i", [0])
        self._digesting = link_steps([(kernel("streaming").digest, self._buffer, self._cell)], ())
        self._digests = array("i", [self._digest(number) for number in range(len(blocks))])

    def link(self, steps: "Iterable[Step]", arena: bytearray) -> "list[Any]":
        """Programs, with a block's number between them wherever a step needs it read."""
        programs: list[Any] = []
        part: list[Step] = []
        for step in steps:
            for argument in step:
                if type(argument) is range:
                    programs += [link_steps(part, (arena,))] if part else []
                    programs.append(self.blocks.index(argument))
                    part = []
            part.append(tuple(self._buffer if type(each) is range else each for each in step))
        return programs + [link_steps(part, (arena,))]

    def read(self, number: int) -> None:
        """Bring a block into the buffer."""
        if not self.file:
            raise ValueError("this network has been closed")
        try:
            if self._digest(number) == self._digests[number]:
                return
        except OSError:
            pass
        try:
            self.reopen()  # it may have been replaced by a copy of itself
            if self._digest(number) == self._digests[number]:
                return
        except OSError:
            pass
        raise ValueError("the model's file has changed: load it again")

    def fetch(self, block: range) -> memoryview:
        """A block's bytes, which last until the next is read."""
        self.read(self.blocks.index(block))
        return memoryview(self._buffer)[: len(block)]

    def reopen(self) -> None:
        file = open(self.path, "rb")  # noqa: SIM115
        self.close()
        self.file = file

    def close(self) -> None:
        if self.file:
            self.file.close()
        self.file = None

    def _digest(self, number: int) -> int:
        size = self._cell[0] = len(self.blocks[number])
        self.file.seek(self.positions[number])
        if self.file.readinto(self._buffer, size) != size:
            return -1
        running.run(self._digesting)
        return self._cell[0]


def streamed(file: "BinaryIO", path: str, model: "Model") -> "tuple[Model, Stream]":
    """For a model whose blocks are ranges: the same with any large maps left in the file too."""
    input_maps, output_maps, labels, notes = model.sections
    at, maps = model.file.sections_at, []
    for section in (input_maps, output_maps):
        maps.append(range(at, at + len(section)) if len(section) > LARGE_MAPS else section)
        at += len(section)
    blocks = [section for section in maps if type(section) is range]
    for operation in model.operations:
        blocks += operation.blocks
    sections = Sections(maps[0], maps[1], labels, notes)
    return changed(model, sections=sections), Stream(file, path, blocks)
