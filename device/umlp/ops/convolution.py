"""A convolution: what it needs, and the kernel steps that compute it."""

import struct
from collections import namedtuple

from ..model.layout import MAX_WIDTH
from . import padded
from .byte_layer import FILTER_SETTINGS, WindowLayer

if False:
    from collections.abc import Iterator

    from ..model.records import Operation, Tensor

# A window is `count` lines of `size` bytes that lie together. Weights have `room` for each line.
Lines = namedtuple("Lines", "count size room")

_BLOCK = 20_000  # larger than other blocks, since each takes a pass over the whole source
_RECORD_SIZE = 12  # a filter's bias, multiplier and limit
_WIDEST_TILE = 16


def weight_lines(height: int, width: int, channels: int) -> Lines:
    count, size = height, width * channels
    return Lines(count, size, size + size % 2)


def filter_runs(filters: int, lines: Lines) -> "Iterator[tuple[int, int]]":
    """The first filter of each block of weights, and how many it has."""
    most = _BLOCK // (lines.count * lines.room + _RECORD_SIZE)
    most = max(most - most % (_WIDEST_TILE if most > _WIDEST_TILE else 4), 4)
    return ((first, min(most, filters - first)) for first in range(0, filters, most))


class Layer(WindowLayer):
    SETTINGS_SIZE = 20

    def __init__(self, operation: "Operation", sources: "list[Tensor]", target: "Tensor") -> None:
        WindowLayer.__init__(self, operation, sources, target)
        self.fill, self.is_small = struct.unpack(FILTER_SETTINGS, operation.settings)[-2:]
        self.lines = weight_lines(self.window.height, self.window.width, self.source.channels)

    def is_safe(self) -> bool:
        size = self.lines.count * self.lines.size
        return bool(self.has_its_shape() and size <= MAX_WIDTH and self.fill < 256)

    def block_sizes(self) -> "Iterator[int]":
        filter_size = self.lines.count * self.lines.room + _RECORD_SIZE
        runs = filter_runs(self.target.channels, self.lines)
        return (padded(filters) * filter_size for _, filters in runs)
