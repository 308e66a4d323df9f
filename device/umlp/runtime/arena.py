"""The one buffer that holds a network's tensors, and after them the layers' scratch space."""

import gc

from ..kernels import link_steps
from ..ops import Slot, size_in_arena

if False:
    from collections.abc import Iterable, Iterator
    from typing import Any

    from ..kernels.state import Step
    from ..model.records import Model
    from .stream import Stream

_STEPS_A_PROGRAM = 12


def tensors_size(model: "Model") -> int:
    placed = zip(model.tensors, model.places)
    size = max(place.at + size_in_arena(tensor, place.is_bytes) for tensor, place in placed)
    return int(size + 7) & ~7  # scratch may start with an address, and a PC's take eight bytes


class Arena:
    def __init__(self, model: "Model", memory: bytearray, stream: "Stream | None") -> None:
        self.model, self.memory, self.stream = model, memory, stream
        self.scratch = memoryview(memory)[tensors_size(model) :]
        self.owners = (memory, stream.buffer) if stream else (memory,)

    def slot(self, index: int) -> Slot:
        return Slot(self.tensor(index), self.model.places[index].is_bytes)

    def tensor(self, index: int) -> memoryview:
        place = self.model.places[index]
        size = size_in_arena(self.model.tensors[index], place.is_bytes)
        return memoryview(self.memory)[place.at : place.at + size]

    def programs(self, steps: "Iterable[Step]") -> "list[Any]":
        """Link steps that work in this arena, a few at a time so that small holes can hold them."""
        programs = []
        rest = iter(self.stream.with_reads(steps) if self.stream else steps)
        for first in rest:
            gc.collect()  # or what lasts would be scattered among the garbage
            programs.append(link_steps(_some(first, rest), self.owners))
        return programs


def _some(first: "Step", rest: "Iterator[Step]") -> "Iterator[Step]":
    yield first
    for _, step in zip(range(_STEPS_A_PROGRAM - 1), rest):
        yield step
