"""A convolution: what it needs, and the kernel steps that compute it."""

import struct
from collections import namedtuple

from ..format import MAX_WIDTH
from ..kernels import kernel, link_steps, running
from ..kernels.layouts import (
    CONVOLVE_AT_ONCE,
    CONVOLVE_CENTRED_BIASES,
    CONVOLVE_EDGE,
    CONVOLVE_FILL,
    CONVOLVE_FILTERS,
    CONVOLVE_LENDER,
    CONVOLVE_LINE_ROOM,
    CONVOLVE_LINE_SIZE,
    CONVOLVE_ROOM,
    CONVOLVE_ROOM_SIZE,
    CONVOLVE_SHAPE,
    CONVOLVE_SOURCE,
    CONVOLVE_SPAN,
    CONVOLVE_TARGET,
    CONVOLVE_WEIGHTS,
    CONVOLVE_WORDS,
    ENTRY_SIZE,
    FILTER_RECORD_SIZE,
    LEAST_CENTRE,
    LINE_BYTES,
    MOST_CENTRED,
    SAMPLED,
    WINDOW_BYTES,
)
from ..records import padded
from .byte_layer import FILTER_SETTINGS, Axis, WindowLayer, is_series
from .row_bands import BandedLayer

if False:
    from collections.abc import Iterator, Sequence
    from typing import Any

    from ..kernels.layouts import Step
    from ..records import Block, Model

# A window is `count` lines of `size` bytes that lie together. Weights have `room` for each line.
Lines = namedtuple("Lines", "count size room")

_BLOCK = 10_000  # larger than other blocks, since each takes a pass over the whole source
_WIDEST_TILE = 16
_USUAL_ROOM, _MOST_ROOM = 4_000, 12_000
_UNSHARED_ROOM = 3_000  # where windows share no lines, a longer strip saves only on an ESP32
_LONG_STRIP = 8  # windows: with more, few lines would be spared a second preparing
_POINTWISE = (1, 1, 1, 1, 0, 0, 0, 0)


def weight_lines(image_height: int, window: "Sequence[int]", channels: int) -> Lines:
    """`window` is the fields of a `Window`."""
    height, width = window[:2]
    count, size = (
        (width, channels) if is_series(image_height, window) else (height, width * channels)
    )
    return Lines(count, size, size + size % 2)


def filter_runs(filters: int, lines: Lines) -> "Iterator[tuple[int, int]]":
    """The first filter of each block of weights, and how many it has."""
    most = _BLOCK // (lines.count * lines.room + FILTER_RECORD_SIZE)
    most = max(most - most % (_WIDEST_TILE if most > _WIDEST_TILE else 4), 4)
    return ((first, min(most, filters - first)) for first in range(0, filters, most))


class Layer(BandedLayer):
    SETTINGS_SIZE = 20
    CODE_SIZE = 7200
    lender: object = 0

    def unpack(self, settings: bytes) -> None:
        WindowLayer.unpack(self, settings)
        self.fill, self.is_small = struct.unpack(FILTER_SETTINGS, settings)[-2:]
        self.lines = weight_lines(self.source.height, self.window, self.source.channels)

    def is_safe(self) -> bool:
        size = self.lines.count * self.lines.size
        return bool(self.has_its_shape() and size <= MAX_WIDTH and self.fill < 256)

    def block_sizes(self) -> "Iterator[int]":
        filter_size = self.lines.count * self.lines.room + FILTER_RECORD_SIZE
        runs = filter_runs(self.target.channels, self.lines)
        return (padded(filters) * filter_size for _, filters in runs)

    def converted(self, block: "Any", index: int, in_place: bool, spare: "Any") -> "Block":
        if not self._is_paired():
            return block  # type: ignore[no-any-return]
        size = len(block)
        other = memoryview(spare if len(spare) >= size else bytearray(size))[:size]
        other[:] = block
        places = self.lines.count * self.lines.room
        pitch = size // (places + FILTER_RECORD_SIZE)
        step = kernel("convolution").pair_up, other, block, places, pitch, int(not in_place)
        running.run(link_steps([step], ()), None)
        return block if in_place else other

    def borrows_pixels(self, state: object, model: "Model") -> bool:
        """Whether it will read the caller's bytes. No Python may run after they are checked."""
        blocks, others = self.operation.blocks, model.operations[1:]
        is_one_step = len(blocks) == 1 and type(blocks[0]) is not range and not self.overwrites(0)
        if is_one_step and not any(0 in other.sources for other in others):
            self.lender = state
        return self.lender is state

    def kept(self, model: "Model") -> "list[int]":
        """Those in use, and those of 16 bits, whose padding a Trainer needs to stay zero."""
        written = self.index + 1
        read = [
            at for each in model.operations[self.index :] for at in each.sources if at < written
        ]
        return read + [written] + [at for at, each in enumerate(self.places) if not each.is_bytes]

    def room(self) -> int:
        """Enough for one window, and for a strip if that is small beside the two tensors."""
        rows, beside = self.axes()[0], (self.inputs + self.outputs) // 2
        wanted = _UNSHARED_ROOM
        if rows.window > rows.stride:
            wanted = max(self._room_for(_LONG_STRIP), _USUAL_ROOM)
        return max(self._room_for(1), min(wanted, self._room_for(rows.places), beside, _MOST_ROOM))

    def byte_steps(
        self, sources: "list[memoryview]", target: memoryview, room: memoryview
    ) -> "Iterator[Step]":
        steps, lines = kernel("convolution"), self.lines
        step = steps.convolve_pairs if self._is_paired() else steps.convolve
        job: list[object] = [0] * CONVOLVE_WORDS  # the kernel keeps the other fields for itself
        job[CONVOLVE_SHAPE], job[CONVOLVE_FILL] = self.geometry(), self.fill
        job[CONVOLVE_SOURCE], job[CONVOLVE_LENDER] = sources[0], self.lender
        job[CONVOLVE_LINE_SIZE], job[CONVOLVE_LINE_ROOM] = lines.size, lines.room
        if self._may_centre(len(room)):
            job[CONVOLVE_CENTRED_BIASES], room = room, room[self._sums_size() :]
        job[CONVOLVE_SPAN], job[CONVOLVE_AT_ONCE] = self._span(len(room)), self._at_once()
        job[CONVOLVE_EDGE], job[CONVOLVE_ROOM] = room, room[padded(lines.room) :]
        job[CONVOLVE_ROOM_SIZE] = len(room) - padded(lines.room)
        runs = filter_runs(self.target.channels, lines)
        for block, (first, filters) in zip(self.operation.blocks, runs):
            job[CONVOLVE_WEIGHTS], job[CONVOLVE_FILTERS] = block, filters
            job[CONVOLVE_TARGET] = target[first:]
            yield (step,) + tuple(job)

    def axes(self) -> "tuple[Axis, Axis]":
        rows, columns = WindowLayer.axes(self)
        if tuple(self.window) == _POINTWISE:  # then the image may as well be one column
            pixels = rows.size * columns.size
            return Axis(pixels, 1, 1, 0, pixels), Axis(1, 1, 1, 0, 1)
        return rows, columns

    def _is_paired(self) -> bool:
        """Whether its weights lie in pairs, for kernels/source/convolution_dsp.py."""
        is_in_ram = type(self.operation.blocks[0]) is bytearray
        return bool(self.is_small and is_in_ram and hasattr(kernel("convolution"), "pair_up"))

    def _may_centre(self, room: int) -> bool:
        """Whether the kernel has room to centre its inputs, and enough windows to repay that."""
        (rows, columns), lines = self.axes(), self.lines
        return bool(
            self.fill >= LEAST_CENTRE
            and lines.count * lines.size <= MOST_CENTRED
            and min(rows.places * columns.places, rows.size * columns.size) >= SAMPLED
            and room >= self._room_for(1) + self._sums_size()
            and not self._is_paired()
        )

    def _sums_size(self) -> int:
        return int(4 * padded(next(filter_runs(self.target.channels, self.lines))[1]))

    def _at_once(self) -> int:
        pairs = self.lines.count * self.lines.room // 2
        return max(count for count in (1, 3, 4, 8, 16) if pairs % count == 0)

    def _span(self, room: int) -> int:
        """The most windows that a strip can have."""
        rows = self.axes()[0]
        if rows.stride > rows.window:  # a strip would have lines that no window reads
            return 1
        lines = self.lines
        each = 4 * lines.room if self._is_paired() else LINE_BYTES + lines.size * ENTRY_SIZE
        return int(1 + (room - self._room_for(1)) // (each * rows.stride))

    def _room_for(self, span: int) -> int:
        """For a list. Two strips of 16-bit values take less."""
        rows, lines = self.axes()[0], self.lines
        count = (span - 1) * rows.stride + rows.window
        listed = (count + 1) * LINE_BYTES + (count * lines.size + 1) * ENTRY_SIZE
        return int(padded(lines.room) + WINDOW_BYTES + self._sums_size() + listed)
