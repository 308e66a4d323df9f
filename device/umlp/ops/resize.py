"""Bilinear resizing: what it needs, and the kernel step that computes it."""

from ..kernels import kernel
from ..records import padded
from .byte_layer import EitherLayer

if False:
    from collections.abc import Iterator

    from ..kernels.layouts import Step

SETTINGS = "<2B2x"  # bits, and which parts of the two images line up
CENTRES, STARTS, CORNERS = 0, 1, 2
LONGEST_SIDE = 8192  # so that positions fit a small integer


def positions(alignment: int, given: int, made: int) -> "tuple[int, int, int]":
    """Along one side: the first result's position in the source, their spacing, and the limit."""
    spans = (given - 1, max(made - 1, 1)) if alignment == CORNERS else (given, made)
    spacing = ((spans[0] << 16) + spans[1] // 2) // spans[1]
    return (spacing - 65536) // 2 if alignment == CENTRES else 0, spacing, (given - 1) << 16


class Layer(EitherLayer):
    SETTINGS_SIZE = 4

    def unpack(self, settings: bytes) -> None:
        super().unpack(settings)
        self.alignment = settings[1]

    def is_safe(self) -> bool:
        source, target = self.source, self.target
        fits = max(source[:2] + target[:2]) <= LONGEST_SIDE
        return bool(fits and source.channels == target.channels and self.alignment <= CORNERS)

    def room(self) -> int:
        return padded(2 * self.source.width * self.source.channels)

    def byte_steps(
        self, sources: "list[memoryview]", target: memoryview, room: memoryview
    ) -> "Iterator[Step]":
        resize, channels = kernel("resize"), self.source.channels
        step: Step = (resize.resize_bytes if self.bits == 8 else resize.resize_values, sources[0])
        step += target, room, channels, self.source.width * channels
        for given, made in zip(self.source[:2], self.target[:2]):
            step += (made,) + positions(self.alignment, given, made)
        yield step
