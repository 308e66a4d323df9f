"""A function of one value: what its table needs, and the kernel step that reads it."""

from ..kernels import kernel
from .byte_layer import EitherLayer

if False:
    from collections.abc import Iterator

    from ..kernels.layouts import Step

SETTINGS = "<2BH"  # bits, shift, and a spare
SHIFTS = range(6, 14)  # of a 16-bit table, which has 1,024 to 8 intervals


class Layer(EitherLayer):
    SETTINGS_SIZE = 4
    is_elementwise = True

    def unpack(self, settings: bytes) -> None:
        super().unpack(settings)
        self.shift = settings[1]

    def is_safe(self) -> bool:
        has_its_shift = self.shift == 0 if self.bits == 8 else self.shift in SHIFTS
        return self.inputs == self.outputs and has_its_shift

    def block_sizes(self) -> "list[int]":
        return [256 if self.bits == 8 else 2 * (65536 >> self.shift) + 4]

    def byte_steps(
        self, sources: "list[memoryview]", target: memoryview, room: memoryview
    ) -> "Iterator[Step]":
        lookup = kernel("lookup")
        step = lookup.translate if self.bits == 8 else lookup.interpolate
        yield step, sources[0], target, self.outputs, self.operation.blocks[0], self.shift
