"""A source's latest values, from this call and earlier ones: its state, and the steps."""

import struct

from ..kernels import kernel
from .byte_layer import EitherLayer

if False:
    from collections.abc import Iterator

    from ..kernels.layouts import Step

SETTINGS = "<BBh"  # bits, a spare byte, and the integer that comes before the first call


class Layer(EitherLayer):
    SETTINGS_SIZE = 4
    has_state = True

    def unpack(self, settings: bytes) -> None:
        super().unpack(settings)
        self.fill = struct.unpack(SETTINGS, settings)[2]

    def is_safe(self) -> bool:
        fits = 0 <= self.fill < 256 if self.bits == 8 else self.fill > -32768
        return bool(fits and self.outputs > self.inputs)

    def state_size(self) -> int:
        return int((self.outputs - self.inputs) * self.bits // 8)

    def initial_state(self) -> bytes:
        return bytes(self.operation.settings[2 : 2 + self.bits // 8])

    def byte_steps(
        self, sources: "list[memoryview]", target: memoryview, room: memoryview
    ) -> "Iterator[Step]":
        copy, old, new = kernel("history").copy, len(self.state), self.inputs * self.bits // 8
        yield copy, self.state, target, old
        yield copy, sources[0], target[old:], new
        yield copy, target[new:], self.state, old
