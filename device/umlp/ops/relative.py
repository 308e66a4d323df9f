"""Each value less the highest: what it needs, and the kernel step that computes it."""

import struct

from ..kernels import kernel
from ..records import LINEAR
from . import BaseLayer

if False:
    from collections.abc import Iterator

    from ..kernels.layouts import Step
    from . import Slot


class Layer(BaseLayer):
    SETTINGS_SIZE = 4

    def unpack(self, settings: bytes) -> None:
        self.depth, self.keeps_level = struct.unpack("<HH", settings)

    def is_sound(self) -> bool:
        return (
            self.inputs == self.outputs
            and self.depth < 32768
            and self.operation.activation == LINEAR
        )

    def steps(self, sources: "list[Slot]", target: "Slot", scratch: memoryview) -> "Iterator[Step]":
        yield (
            kernel("relative").relative,
            sources[0].memory,
            target.memory,
            self.outputs,
            self.depth,
            self.keeps_level,
        )
