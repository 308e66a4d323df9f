"""Pooling: what it needs, and the kernel step that computes it."""

import struct

from ..kernels import kernel
from ..kernels.layouts import POOL_WORDS
from .byte_layer import WINDOW, WindowLayer
from .row_bands import BandedLayer

if False:
    from collections.abc import Iterator

    from ..kernels.layouts import Step

SETTINGS = WINDOW + "3i"  # then whether it takes the highest, and a mean's multiplier and offset
MOST = 0x3FFFFFFF


class Layer(BandedLayer):
    SETTINGS_SIZE = 28
    CODE_SIZE = 1900

    def unpack(self, settings: bytes) -> None:
        WindowLayer.unpack(self, settings)
        self.is_max, self.multiplier, self.offset = struct.unpack(SETTINGS, settings)[-3:]

    def is_safe(self) -> bool:
        window = self.window
        return bool(
            self.has_its_shape()
            and self.source.channels == self.target.channels
            and max(window.top, window.bottom) < window.height  # so that no window is empty
            and max(window.left, window.right) < window.width
            and 0 <= self.multiplier <= MOST
            and abs(self.offset) <= MOST
        )

    def byte_steps(
        self, sources: "list[memoryview]", target: memoryview, room: memoryview
    ) -> "Iterator[Step]":
        step = kernel("pool").highest if self.is_max else kernel("pool").mean
        yield self.step(step, (sources[0], target, self.multiplier, self.offset), POOL_WORDS)
