"""A mean and a gain for each feature: what they need, and the kernel step that applies them."""

import struct

from ..kernels import kernel
from ..records import LINEAR
from . import BaseLayer

if False:
    from collections.abc import Iterator

    from ..kernels.layouts import Step
    from . import Slot

_LARGEST_SHIFT = 30


class Layer(BaseLayer):
    SETTINGS_SIZE = 8

    def unpack(self, settings: bytes) -> None:
        self.period, self.shift, _, _ = struct.unpack("<4H", settings)

    def is_sound(self) -> bool:
        return bool(
            self.period > 0
            and self.outputs % self.period == 0
            and self.inputs == self.outputs
            and self.shift <= _LARGEST_SHIFT
            and self.operation.activation == LINEAR
        )

    def block_sizes(self) -> "list[int]":
        return [4 * self.period]

    def steps(self, sources: "list[Slot]", target: "Slot", scratch: memoryview) -> "Iterator[Step]":
        buffers = sources[0].memory, target.memory, self.operation.blocks[0]
        sizes = self.outputs // self.period, self.period, self.shift
        yield (kernel("standardize").standardize,) + buffers + sizes
