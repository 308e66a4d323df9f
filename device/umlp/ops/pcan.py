"""Noise reduction and gain control: each band's state, and the kernel step."""

import struct

from ..kernels import kernel
from ..records import LINEAR
from . import BaseLayer

if False:
    from collections.abc import Iterator

    from ..kernels.layouts import Step
    from . import Slot

SETTINGS = "<HH"


class Layer(BaseLayer):
    SETTINGS_SIZE = 4
    has_state = True

    def unpack(self, settings: bytes) -> None:
        self.bands, self.shift = struct.unpack(SETTINGS, settings)

    def is_sound(self) -> bool:
        return bool(
            self.bands > 0
            and self.inputs % self.bands == 0
            and self.inputs == self.outputs
            and self.shift < 32
            and self.operation.activation == LINEAR
        )

    def state_size(self) -> int:
        return int(4 * self.bands)

    def steps(self, sources: "list[Slot]", target: "Slot", scratch: memoryview) -> "Iterator[Step]":
        buffers = sources[0].memory, target.memory, self.state
        sizes = self.inputs // self.bands, self.bands, self.shift
        yield (kernel("pcan").pcan,) + buffers + sizes + (0, 0)
