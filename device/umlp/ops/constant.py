"""Values that never change, which are its weights: the steps that copy them."""

from ..kernels import kernel
from ..records import LINEAR, padded
from . import BLOCK, BaseLayer

if False:
    from collections.abc import Iterator

    from ..kernels.layouts import Step
    from . import Slot


class Layer(BaseLayer):
    SETTINGS_SIZE = 0

    def unpack(self, settings: bytes) -> None:
        self.extra_steps = 2 * self.outputs // BLOCK

    def is_sound(self) -> bool:
        return bool(self.operation.activation == LINEAR)

    def block_sizes(self) -> "Iterator[int]":
        size = padded(2 * self.outputs)
        return (min(BLOCK, size - at) for at in range(0, size, BLOCK))

    def steps(self, sources: "list[Slot]", target: "Slot", scratch: memoryview) -> "Iterator[Step]":
        for index, block in enumerate(self.operation.blocks):
            yield kernel("constant").copy, block, target.memory[BLOCK * index :], len(block)
