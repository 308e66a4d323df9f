"""The one buffer that holds a network's tensors, and after them the layers' scratch space."""

import gc

from ..kernels import link_steps
from ..model.queries import count_of
from ..ops import size_in_arena

if False:
    from collections.abc import Iterable
    from typing import Any

    from ..kernels.state import Step
    from ..model.records import Model
    from .stream import Stream

_STEPS_A_PROGRAM = 12


def sizes(model: "Model", layers: "list[Any]") -> "tuple[int, int]":
    """The bytes for tensors and for scratch. Outputs pass through the latter as floats."""
    placed = zip(model.tensors, model.places)
    tensors = max(place.at + size_in_arena(tensor, place.is_bytes) for tensor, place in placed)
    floats = 4 * max(count_of(model.tensors[-1]), 2)
    # A kernel may keep an address at the start of its scratch, and a PC's take eight bytes.
    return (tensors + 7) & ~7, max(floats, max(layer.scratch_size() for layer in layers))


class Arena:
    def __init__(self, model: "Model", layers: "list[Any]", stream: "Stream | None") -> None:
        tensors, scratch = sizes(model, layers)
        self.model, self.stream, self.memory = model, stream, bytearray(tensors + scratch)
        self.scratch = memoryview(self.memory)[tensors:]
        self.owners = (self.memory, stream.buffer) if stream else (self.memory,)

    def tensor(self, index: int) -> memoryview:
        place = self.model.places[index]
        size = size_in_arena(self.model.tensors[index], place.is_bytes)
        return memoryview(self.memory)[place.at : place.at + size]

    def programs(self, steps: "Iterable[Step]") -> "list[Any]":
        """Link steps that work in this arena, a few at a time so that small holes can hold them."""
        programs, some = [], []
        for step in self.stream.with_reads(steps) if self.stream else steps:
            if len(some) == _STEPS_A_PROGRAM:
                programs.append(link_steps(some, self.owners))
                some.clear()
                gc.collect()  # or what lasts would be scattered among the garbage
            some.append(step)
        return programs + [link_steps(some, self.owners)]
