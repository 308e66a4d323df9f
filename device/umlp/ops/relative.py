"""Each value less the highest: what it needs, and the kernel step that computes it."""

import struct

from ..kernels import kernel
from ..model.queries import count_of
from ..model.records import LINEAR

if False:
    from collections.abc import Iterator

    from ..kernels.state import Step
    from ..model.records import Operation, Tensor
    from . import Slot


class Layer:
    SOURCES = 1
    SETTINGS_SIZE = 4
    takes_bytes = gives_bytes = False

    def __init__(self, operation: "Operation", sources: "list[Tensor]", target: "Tensor") -> None:
        self.operation, self.source, self.target = operation, sources[0], target
        self.count = count_of(target)
        (self.depth,) = struct.unpack("<i", operation.settings)

    def is_sound(self) -> bool:
        return (
            count_of(self.source) == self.count
            and 0 <= self.depth < 32768
            and self.operation.activation == LINEAR
        )

    def block_sizes(self) -> "list[int]":
        return []

    def scratch_size(self) -> int:
        return 0

    def steps(self, sources: "list[Slot]", target: "Slot", scratch: memoryview) -> "Iterator[Step]":
        yield kernel("relative").relative, sources[0].memory, target.memory, self.count, self.depth
