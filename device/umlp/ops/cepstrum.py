"""The cosine transform of each frame: what it needs, and the kernel step that computes it."""

import struct

from ..kernels import kernel
from ..model.bands import MOST_BANDS
from ..model.queries import count_of
from ..model.records import LINEAR
from . import padded

if False:
    from collections.abc import Iterator

    from ..kernels.state import Step
    from ..model.records import Block, Operation, Tensor
    from . import Slot

_LARGEST_SHIFT = 30


class Layer:
    SOURCES = 1
    SETTINGS_SIZE = 8
    takes_bytes = gives_bytes = False

    def __init__(self, operation: "Operation", sources: "list[Tensor]", target: "Tensor") -> None:
        self.operation, self.source, self.target = operation, sources[0], target
        self.bands, self.coefficients, self.shift = struct.unpack("<HHi", operation.settings)
        self.frames = count_of(self.source) // (self.bands or 1)

    def is_sound(self) -> bool:
        return bool(
            0 < self.coefficients <= self.bands <= MOST_BANDS
            and count_of(self.source) == self.frames * self.bands
            and count_of(self.target) == self.frames * self.coefficients
            and 0 <= self.shift <= _LARGEST_SHIFT
            and self.operation.activation == LINEAR
        )

    def block_sizes(self) -> "list[int]":
        return [padded(2 * self.coefficients * self.bands)]

    def converted(self, block: "Block", index: int, in_place: bool) -> "Block":
        return block

    def scratch_size(self) -> int:
        return 0

    def steps(self, sources: "list[Slot]", target: "Slot", scratch: memoryview) -> "Iterator[Step]":
        buffers = sources[0].memory, target.memory, self.operation.blocks[0]
        sizes = self.frames, self.bands, self.coefficients, self.shift
        yield (kernel("cepstrum").cepstrum,) + buffers + sizes
