"""Two gains and a bias for each channel: what they need, and the kernel step that applies them."""

import struct

from ..kernels import kernel
from .byte_layer import EitherLayer

if False:
    from collections.abc import Iterator

    from ..kernels.layouts import Step

SETTINGS = "<2BhI2h"  # bits, shift, knee, period, low, high
MOST_SHIFT = 30


class Layer(EitherLayer):
    SETTINGS_SIZE = 12
    is_elementwise = True

    def unpack(self, settings: bytes) -> None:
        super().unpack(settings)
        fields = struct.unpack(SETTINGS, settings)
        _, self.shift, self.knee, self.period, self.low, self.high = fields

    def is_safe(self) -> bool:
        has_its_ends = (self.low, self.high) == (0, 255) or self.bits == 16
        return bool(
            self.period > 0
            and self.outputs % self.period == 0
            and self.inputs == self.outputs
            and self.shift <= MOST_SHIFT
            and -32768 < self.low <= self.high
            and has_its_ends
        )

    def block_sizes(self) -> "list[int]":
        return [8 * self.period]

    def byte_steps(
        self, sources: "list[memoryview]", target: memoryview, room: memoryview
    ) -> "Iterator[Step]":
        rescale = kernel("rescale")
        step = rescale.rescale_bytes if self.bits == 8 else rescale.rescale_values
        buffers = step, sources[0], target, self.operation.blocks[0]
        sizes = self.outputs // self.period, self.period
        yield buffers + sizes + (self.shift, self.knee, self.low, self.high)
