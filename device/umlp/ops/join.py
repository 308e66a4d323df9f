"""Several outputs, end to end: the steps that put them there."""

from ..format import LARGE_MAPS, MAP_SIZE
from ..kernels import kernel
from ..records import LINEAR, count_of
from . import BaseLayer

if False:
    from collections.abc import Iterator

    from ..kernels.layouts import Step
    from . import Slot

MOST_SOURCES = LARGE_MAPS // MAP_SIZE  # so that even a streamed model has their maps in RAM


class Layer(BaseLayer):
    SOURCES = SETTINGS_SIZE = 0

    def unpack(self, settings: bytes) -> None:
        self.extra_steps = 2 * len(self.sources)

    def is_sound(self) -> bool:
        return bool(
            sum(map(count_of, self.sources)) == self.outputs
            and len(self.sources) <= MOST_SOURCES
            and self.operation.activation == LINEAR
        )

    def steps(self, sources: "list[Slot]", target: "Slot", scratch: memoryview) -> "Iterator[Step]":
        rest = target.memory
        for slot, tensor in zip(sources, self.sources):
            yield kernel("join").copy, slot.memory, rest, 2 * count_of(tensor)
            rest = rest[2 * count_of(tensor) :]
