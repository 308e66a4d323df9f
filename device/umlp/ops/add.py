"""The sum of two tensors: what it needs, and the kernel step that computes it."""

import struct

from ..kernels import kernel
from ..records import count_of
from .byte_layer import ByteLayer

if False:
    from collections.abc import Iterator

    from ..kernels.layouts import Step

SETTINGS = "<3i"  # each source's multiplier, and an offset


def fits(first: int, second: int, offset: int) -> bool:
    """Whether no total can overflow."""
    return 255 * (abs(first) + abs(second)) + abs(offset) <= 0x3FFFFFFF


class Layer(ByteLayer):
    SOURCES = 2
    SETTINGS_SIZE = 12
    is_elementwise = True

    @property
    def scaling(self) -> "tuple[int, ...]":
        return struct.unpack(SETTINGS, self.operation.settings)

    def is_safe(self) -> bool:
        counts = {count_of(tensor) for tensor in self.sources + [self.target]}
        return len(counts) == 1 and fits(*self.scaling)

    def byte_steps(
        self, sources: "list[memoryview]", target: memoryview, room: memoryview
    ) -> "Iterator[Step]":
        count = self.outputs
        yield (kernel("add").add, sources[0], sources[1], target, count) + self.scaling
