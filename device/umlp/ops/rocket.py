"""Fixed random convolutions of a window: what they need, and the kernel step that applies them."""

import struct

from ..kernels import kernel
from ..kernels.layouts import FILTER_FORMAT, THRESHOLDS
from ..records import LINEAR
from . import BaseLayer

if False:
    from collections.abc import Iterator

    from ..kernels.layouts import Step
    from . import Slot


class Layer(BaseLayer):
    SETTINGS_SIZE = 4
    is_slow = True

    def unpack(self, settings: bytes) -> None:
        self.channels, _ = struct.unpack("<2H", settings)
        self.filters = self.outputs // THRESHOLDS

    def is_sound(self) -> bool:
        return bool(
            self.channels > 0
            and self.inputs % self.channels == 0
            and self.outputs % THRESHOLDS == 0
            and self.operation.activation == LINEAR
        )

    def block_sizes(self) -> "list[int]":
        return [struct.calcsize(FILTER_FORMAT) * self.filters]

    def steps(self, sources: "list[Slot]", target: "Slot", scratch: memoryview) -> "Iterator[Step]":
        buffers = sources[0].memory, target.memory, self.operation.blocks[0]
        yield (kernel("rocket").rocket,) + buffers + (self.filters, self.inputs, self.channels)
