"""Cuts a result that lies on its source into bands of rows, which are written one after another.

A band touches no row that it or a later band reads. So a kernel may work in any order within it.
"""

import struct

from ..records import Operation, Tensor
from .byte_layer import WINDOW, WindowLayer, is_series

if False:
    from collections.abc import Iterator

    from ..kernels.layouts import Step
    from . import Slot
    from .byte_layer import Axis

MOST_BANDS = 6  # each is a step to hold, and prepares again the rows that it shares
_LEAST_ROWS = 2  # a band of one could pass for a series, whose weights lie otherwise


class BandedLayer(WindowLayer):
    """One whose result may lie on its source."""

    def passes(self, offset: int) -> int:
        return len(self._bands(offset))

    def steps(self, sources: "list[Slot]", target: "Slot", scratch: memoryview) -> "Iterator[Step]":
        [source] = self.operation.sources
        if not self.overwrites(source):
            return super().steps(sources, target, scratch)
        parts = []
        for rows in self._bands(self.offset_from(source)):
            band, read, written = self.band(rows, sources[0].memory, target.memory)
            parts.append(band.byte_steps([read], written, scratch))
        return (step for part in parts for step in part)

    def band(
        self, rows: range, read: memoryview, written: memoryview
    ) -> "tuple[BandedLayer, memoryview, memoryview]":
        """The layer that gives only these rows of the result, and its parts of the two tensors."""
        size, window, stride, before, places = WindowLayer.axes(self)[0]
        start = rows.start * stride - before
        stop = start + (len(rows) - 1) * stride + window
        first, end = max(start, 0), min(stop, size)
        side = int(is_series(self.source.height, self.window))  # 0 for height, and 1 for width
        fields, source, target = list(self.window), list(self.source), list(self.target)
        fields[4 + 2 * side : 6 + 2 * side] = [first - start, stop - end]
        source[side], target[side] = end - first, len(rows)
        kind, activation, sources, settings, blocks = self.operation
        settings = struct.pack(WINDOW, *fields) + settings[2 * len(fields) :]
        operation = Operation(kind, activation, sources, settings, blocks)
        band = type(self)(operation, [Tensor(*source)], Tensor(*target))
        read = read[first * (self.inputs // size) :]
        written = written[rows.start * (self.outputs // places) :]
        return band, read[: band.inputs], written[: band.outputs]

    def _bands(self, offset: int) -> "list[range]":
        return bands(WindowLayer.axes(self)[0], self.inputs, self.outputs, offset)


def bands(rows: "Axis", inputs: int, outputs: int, offset: int) -> "list[range]":
    """The bands along the `rows` of a result that starts `offset` bytes after its source.

    There are none if the result cannot lie there.
    """
    sizes, height = (inputs // rows.size, outputs // rows.places), rows.places
    after = (height - 1) * rows.stride + rows.window - rows.before - rows.size
    if sizes[0] % 4 or sizes[1] % 4 or max(rows.before, after) >= rows.window:
        return []  # a band would not be aligned, or might read nothing but padding
    return _from_one_end(rows, sizes, rows.before, -offset) or [
        range(height - band.stop, height - band.start)
        for band in _from_one_end(rows, sizes, after, offset + outputs - inputs)
    ]


def _from_one_end(rows: "Axis", sizes: "tuple[int, int]", padding: int, lead: int) -> "list[range]":
    """Bands as tall as is safe, counted from the end where the result juts out by `lead` bytes."""
    source_row, result_row = sizes
    found: list[range] = []
    done = 0
    while len(found) < MOST_BANDS:
        spent = max(done * rows.stride - padding, 0) * source_row
        stop = (lead + spent) // result_row
        if stop >= rows.places:
            return found + [range(done, rows.places)]
        stop = min(stop, rows.places - _LEAST_ROWS)
        if stop - done < _LEAST_ROWS:
            break
        found.append(range(done, stop))
        done = stop
    return []
