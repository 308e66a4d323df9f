"""Each feature's mean over the frames: what it needs, and the kernel step that computes it."""

from ..kernels import kernel
from ..records import LINEAR
from . import BaseLayer

if False:
    from collections.abc import Iterator

    from ..kernels.layouts import Step
    from . import Slot


class Layer(BaseLayer):
    SETTINGS_SIZE = 0

    def is_sound(self) -> bool:
        frames, spare = divmod(self.inputs, self.outputs)
        return frames < 32768 and spare == 0 and self.operation.activation == LINEAR

    def steps(self, sources: "list[Slot]", target: "Slot", scratch: memoryview) -> "Iterator[Step]":
        sizes = self.inputs // self.outputs, self.outputs
        yield (kernel("average").average, sources[0].memory, target.memory) + sizes
