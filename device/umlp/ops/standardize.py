"""A mean and a gain for each feature: what they need, and the kernel step that applies them."""

import struct

from ..kernels import kernel
from ..model.queries import count_of
from ..model.records import LINEAR

if False:
    from collections.abc import Iterator

    from ..kernels.state import Step
    from ..model.records import Block, Operation, Tensor
    from . import Slot

_LARGEST_SHIFT = 30


class Layer:
    SOURCES = 1
    SETTINGS_SIZE = 4
    takes_bytes = gives_bytes = False

    def __init__(self, operation: "Operation", sources: "list[Tensor]", target: "Tensor") -> None:
        self.operation, self.source, self.target = operation, sources[0], target
        self.period, self.shift = struct.unpack("<HH", operation.settings)
        self.count = count_of(target)

    def is_sound(self) -> bool:
        return bool(
            self.period > 0
            and self.count % self.period == 0
            and count_of(self.source) == self.count
            and self.shift <= _LARGEST_SHIFT
            and self.operation.activation == LINEAR
        )

    def block_sizes(self) -> "list[int]":
        return [4 * self.period]

    def converted(self, block: "Block", index: int, in_place: bool) -> "Block":
        return block

    def scratch_size(self) -> int:
        return 0

    def steps(self, sources: "list[Slot]", target: "Slot", scratch: memoryview) -> "Iterator[Step]":
        buffers = sources[0].memory, target.memory, self.operation.blocks[0]
        sizes = self.count // self.period, self.period, self.shift
        yield (kernel("standardize").standardize,) + buffers + sizes
