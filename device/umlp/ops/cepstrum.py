"""The cosine transform of each frame: what it needs, and the kernel step that computes it."""

import struct

from ..kernels import kernel
from ..records import LINEAR, padded
from . import BaseLayer
from .frame_sizes import MOST_BANDS

if False:
    from collections.abc import Iterator

    from ..kernels.layouts import Step
    from . import Slot

_LARGEST_SHIFT = 30


class Layer(BaseLayer):
    SETTINGS_SIZE = 8

    def unpack(self, settings: bytes) -> None:
        self.bands, self.coefficients, self.shift, _ = struct.unpack("<4H", settings)
        self.frames = self.inputs // (self.bands or 1)

    def is_sound(self) -> bool:
        return bool(
            0 < self.coefficients <= self.bands <= MOST_BANDS
            and self.inputs == self.frames * self.bands
            and self.outputs == self.frames * self.coefficients
            and self.shift <= _LARGEST_SHIFT
            and self.operation.activation == LINEAR
        )

    def block_sizes(self) -> "list[int]":
        return [padded(2 * self.coefficients * self.bands)]

    def steps(self, sources: "list[Slot]", target: "Slot", scratch: memoryview) -> "Iterator[Step]":
        buffers = sources[0].memory, target.memory, self.operation.blocks[0]
        sizes = self.frames, self.bands, self.coefficients, self.shift
        yield (kernel("cepstrum").cepstrum,) + buffers + sizes
