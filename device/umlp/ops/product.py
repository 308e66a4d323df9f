"""The product of two tensors: what it needs, and the kernel step that computes it."""

import struct

from ..kernels import kernel
from ..records import count_of
from .byte_layer import ByteLayer

if False:
    from collections.abc import Iterator

    from ..kernels.layouts import Step

SETTINGS = "<7i"  # repeats, run, shift, and the factors of a * b, a, b and 1
MOST_SHIFT = 30


def fits(both: int, first: int, second: int, constant: int) -> bool:
    """Whether no total can overflow."""
    return 255 * (255 * abs(both) + abs(first) + abs(second)) + abs(constant) <= 0x3FFFFFFF


class Layer(ByteLayer):
    SOURCES = 2
    SETTINGS_SIZE = 28

    @property
    def scaling(self) -> "tuple[int, ...]":
        return struct.unpack(SETTINGS, self.operation.settings)

    def is_safe(self) -> bool:
        (repeats, run, shift), count = self.scaling[:3], count_of(self.sources[1])
        is_whole = run > 0 and count % run == 0 and self.inputs == self.outputs == count * repeats
        return is_whole and 0 <= shift <= MOST_SHIFT and fits(*self.scaling[3:])

    def byte_steps(
        self, sources: "list[memoryview]", target: memoryview, room: memoryview
    ) -> "Iterator[Step]":
        product, count = kernel("product"), count_of(self.sources[1])
        step = product.multiply if count == self.outputs else product.gate
        yield (step, sources[0], sources[1], target, count) + self.scaling
