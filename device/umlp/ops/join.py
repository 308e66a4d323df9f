"""Several outputs, end to end: the steps that put them there, and that give each its own units."""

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
        for index, start, count in self._parts():
            yield kernel("join").copy, sources[index].memory, target.memory[2 * start :], 2 * count

    def unscaling(self, values: memoryview, maps: bytes, floats: memoryview) -> "Iterator[Step]":
        """Yield the steps that make floats of its target, with one map for each source."""
        for index, start, count in self._parts():
            own = memoryview(maps)[MAP_SIZE * index :], MAP_SIZE
            step = kernel("calls").unscale, values[2 * start :], count
            yield step + own + (floats[4 * start :],)

    def _parts(self) -> "Iterator[tuple[int, int, int]]":
        start = 0
        for index, tensor in enumerate(self.sources):
            yield index, start, count_of(tensor)
            start += count_of(tensor)
