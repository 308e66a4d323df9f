"""What the operations share that compute with bytes or with 16-bit values."""

from ..records import RELU
from .byte_layer import ByteLayer

if False:
    from collections.abc import Iterator

    from ..kernels.layouts import Step
    from . import Slot


class EitherLayer(ByteLayer):
    """Its first byte of settings is 8 or 16, and `byte_steps` gets tensors of that width."""

    is_slow = False

    def unpack(self, settings: bytes) -> None:
        self.bits = settings[0]
        self.takes_bytes = self.gives_bytes = self.bits == 8

    def is_sound(self) -> bool:
        if self.bits == 8:
            return super().is_sound()
        return self.bits == 16 and self.operation.activation <= RELU and self.is_safe()

    def scratch_size(self) -> int:
        return super().scratch_size() if self.bits == 8 else self.room()

    def steps(self, sources: "list[Slot]", target: "Slot", scratch: memoryview) -> "Iterator[Step]":
        if self.bits == 8:
            return super().steps(sources, target, scratch)
        return iter(self.byte_steps([slot.memory for slot in sources], target.memory, scratch))
