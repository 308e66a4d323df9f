"""A depthwise convolution: what it needs, and the kernel step that computes it."""

import struct

from ..format import MAX_WIDTH
from ..kernels import kernel
from ..kernels.layouts import DEPTHWISE_WORDS, FILTER_RECORD_SIZE
from ..records import padded
from .byte_layer import FILTER_SETTINGS, WindowLayer
from .row_bands import BandedLayer

if False:
    from collections.abc import Iterator

    from ..kernels.layouts import Step


class Layer(BandedLayer):
    SETTINGS_SIZE = 20
    CODE_SIZE = 2800

    def unpack(self, settings: bytes) -> None:
        WindowLayer.unpack(self, settings)
        self.fill = struct.unpack(FILTER_SETTINGS, settings)[-2]
        self.taps = self.window.height * self.window.width
        self.repeats = self.target.channels // self.source.channels

    def is_safe(self) -> bool:
        is_whole = self.target.channels == self.repeats * self.source.channels
        return bool(
            self.has_its_shape() and is_whole and self.taps <= MAX_WIDTH and self.fill < 256
        )

    def block_sizes(self) -> "list[int]":
        return [self.repeats * padded(self.source.channels) * (FILTER_RECORD_SIZE + self.taps)]

    def room(self) -> int:
        """A pixel of padding, and where each tap's pixel lies."""
        return int(padded(self.source.channels) + 4 * self.taps)

    def byte_steps(
        self, sources: "list[memoryview]", target: memoryview, room: memoryview
    ) -> "Iterator[Step]":
        steps = kernel("depthwise")
        step = steps.three_by_three if self._slides() else steps.any_window
        buffers = sources[0], target, self.operation.blocks[0], room
        yield self.step(step, buffers + (self.fill, self.repeats), DEPTHWISE_WORDS)

    def _slides(self) -> bool:
        """Whether it is the usual kind, which has a loop of its own."""
        window = self.window
        return bool(
            window.height == window.width == 3
            and min(self.source.height, self.source.width) >= 3
            and window.down <= 2
            and max(window.top, window.bottom, window.left, window.right) <= 1
            and (self.fill, self.repeats) == (0, 1)
        )
