"""A strided copy from each of any number of sources: its checks, and the steps that make it."""

import struct
from array import array

from ..format import MAX_ARENA
from ..kernels import kernel
from ..records import count_of
from .byte_layer import EitherLayer

if False:
    from collections.abc import Iterator

    from ..kernels.layouts import Step

    Ints = tuple[int, ...]

LOOPS = 5
# Bits, the fill, the first places in the source and the target, and each loop's count and strides.
SETTINGS = "<Hh17i"


class Layer(EitherLayer):
    SOURCES = 0
    SETTINGS_SIZE = 72

    def unpack(self, settings: bytes) -> None:
        super().unpack(settings)
        self.fill = struct.unpack_from(SETTINGS, settings)[1]

    def pieces(self) -> "Iterator[tuple[Ints, list[Ints], int]]":
        """Yield each source's first places, its loops from the outermost, and its count."""
        for index in range(len(self.sources)):
            fields = struct.unpack_from(SETTINGS, self.operation.settings, 72 * index)
            loops = [fields[at : at + 3] for at in range(4, 19, 3)]
            count = 1
            for loop in loops:
                count *= max(loop[0], 0)
            yield fields[2:4], loops, count

    def is_safe(self) -> bool:
        for (starts, loops, count), source in zip(self.pieces(), self.sources):
            if not 0 < count <= self.outputs:
                return False
            for side, size in ((1, count_of(source)), (2, self.outputs)):
                reaches = [(loop[0] - 1) * loop[side] for loop in loops]
                lowest = starts[side - 1] + sum(min(reach, 0) for reach in reaches)
                highest = lowest + sum(map(abs, reaches))
                stride = max(abs(loop[side]) for loop in loops)
                if lowest < 0 or highest >= size or stride > MAX_ARENA:
                    return False
        return bool(0 <= self.fill <= 255 if self.bits == 8 else self.fill > -32768)

    def byte_steps(
        self, sources: "list[memoryview]", target: memoryview, room: memoryview
    ) -> "Iterator[Step]":
        size = self.bits // 8
        if sum(count for _, _, count in self.pieces()) < self.outputs:
            word = array("B" if size == 1 else "h", [self.fill] * 4)
            yield _step(word, target, 4, [((self.outputs * size + 3) // 4, 0, 4)])
        for (starts, loops, _), source in zip(self.pieces(), sources):
            start, end = starts[0] * size, starts[1] * size
            loops = [(count, given * size, made * size) for count, given, made in loops]
            item, (run, given, made) = size, loops[-1]
            if given == made == size:  # neighbours move together, as far as they are aligned
                offsets = start | end | run * size
                for loop in loops[:-1]:
                    offsets |= loop[1] | loop[2]
                item = min(offsets & -offsets, 4)
                loops[-1] = run * size // item, item, item
            yield _step(source[start:], target[end:], item, loops)


def _step(source: object, target: memoryview, item: int, loops: "list[Ints]") -> "Step":
    """The longest loop goes innermost, which leaves the least time for starting it."""
    step = [kernel("gather").copy, source, target, item] + [1, 0, 0] * (LOOPS - len(loops))
    for loop in sorted(loops):
        step += loop
    return tuple(step)
