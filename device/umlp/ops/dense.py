"""A dense layer: what it needs, and the kernel steps that compute it."""

import struct
from array import array

from ..format import MAX_WIDTH
from ..kernels import kernel, link_steps, running
from ..kernels.layouts import BEYOND_LIST, GROUP_BYTES, GROUPS_BYTES, NO_LEAK, WIDE_ENTRY
from ..records import LEAKY_RELU, RELU, SIGMOID, TANH, padded
from . import BLOCK, BaseLayer
from .curve_tables import LOGISTIC

if False:
    from collections.abc import Iterator
    from typing import Any

    from ..kernels.layouts import Step
    from ..records import Block
    from . import Slot

WIDE = 16  # the bits of a weight that multiplies 16-bit values. Narrower ones multiply bytes.
SETTINGS = "<4H"  # bits, sum_shift, shift, leak


class Layer(BaseLayer):
    SETTINGS_SIZE = 8

    def unpack(self, settings: bytes) -> None:
        self.bits, self.sum_shift, self.shift, self.leak = struct.unpack(SETTINGS, settings)
        self.groups = padded(self.inputs) // 4
        self.tile_rows = 1 if self.bits == WIDE else 4
        self.tile_size = self.groups * self.tile_rows * self.bits // 2
        self.takes_bytes = self.bits != WIDE
        self.gives_bytes = self.operation.activation == RELU

    def is_sound(self) -> bool:
        return bool(
            max(self.inputs, self.outputs) <= MAX_WIDTH
            and self.bits in (4, 8, WIDE)
            and self.sum_shift <= 16
            and self.shift <= 30
            and self.leak < 32768
        )

    def block_sizes(self) -> "Iterator[int]":
        """Runs of whole tiles, and then the rows' biases and multipliers."""
        tiles = (self.outputs + self.tile_rows - 1) // self.tile_rows
        most = max(BLOCK // self.tile_size, 1)
        for first in range(0, tiles, most):
            yield min(most, tiles - first) * self.tile_size
        yield padded(6 * self.outputs)

    def scratch_size(self) -> int:
        """The rows' sums, and then the list of groups, which some kernels read past."""
        entry = WIDE_ENTRY if self.bits == WIDE else GROUP_BYTES
        return int(
            4 * padded(self.outputs) + GROUPS_BYTES + padded(entry * self.groups) + BEYOND_LIST
        )

    def converted(self, block: "Block", index: int, in_place: bool, spare: "Any") -> "Block":
        if self.is_flipped() and index < len(self.operation.blocks) - 1:
            block = block if in_place else bytearray(block)
            running.run(link_steps([(kernel("dense").flip, block, len(block))], ()), None)
        return block

    def steps(self, sources: "list[Slot]", target: "Slot", scratch: memoryview) -> "Iterator[Step]":
        sums, groups = scratch, self.list_in(scratch)
        if self.bits == WIDE:
            yield from self._wide_sums(sources[0].memory, groups, sums)
        else:
            yield from self._narrow_sums(sources[0], groups, sums)
        yield from self._finish(sums, target)

    def list_in(self, scratch: memoryview) -> memoryview:
        return scratch[4 * padded(self.outputs) :]

    def runs(self) -> "Iterator[tuple[Block, int, int]]":
        """Each block of weights, with its first row and its number of tiles."""
        row = 0
        for block in self.operation.blocks[:-1]:
            tiles = len(block) // self.tile_size
            yield block, row, tiles
            row += tiles * self.tile_rows

    def slope_below_zero(self) -> int:
        """Times 65536."""
        return {RELU: 0, LEAKY_RELU: self.leak}.get(self.operation.activation, NO_LEAK)  # type: ignore[no-any-return]

    def _wide_sums(
        self, values: memoryview, groups: memoryview, sums: memoryview
    ) -> "Iterator[Step]":
        dense, size, shift = kernel("dense"), self.tile_size, self.sum_shift
        yield dense.list_values, values, self.groups, groups
        for block, row, tiles in self.runs():
            yield dense.dot16, block, tiles, size, groups, sums[4 * row :], shift, values

    def _narrow_sums(self, slot: "Slot", groups: memoryview, sums: memoryview) -> "Iterator[Step]":
        dense, shift, source = kernel("dense"), self.sum_shift, slot.memory
        if not slot.is_bytes:
            # The bytes go at the end of the list's room, where the list will not overtake them.
            source = groups[GROUPS_BYTES + (GROUP_BYTES - 4) * self.groups :]
            scaling = self.source.multiplier, self.source.offset
            yield (dense.narrow, slot.memory, source, 4 * self.groups) + scaling
        if self.is_flipped():
            list_groups, dot = dense.list_flipped, dense.dot8_flipped
        else:
            list_groups, dot = dense.list_bytes, dense.dot8 if self.bits == 8 else dense.dot4
        yield list_groups, source, self.groups, groups, self.bits
        for block, row, tiles in self.runs():
            yield dot, block, tiles, self.tile_size, groups, sums[4 * row :], shift

    def _finish(self, sums: memoryview, target: "Slot") -> "Iterator[Step]":
        dense, activation = kernel("dense"), self.operation.activation
        rows = sums, self.outputs, self.operation.blocks[-1], self.shift, target.memory
        if target.is_bytes:
            yield (dense.finish_bytes,) + rows + (self.target.multiplier, self.target.offset)
        else:
            yield (dense.finish_values,) + rows + (self.slope_below_zero(),)
        if activation in (SIGMOID, TANH):
            table = array("H", LOGISTIC)
            yield dense.squash, target.memory, self.outputs, table, int(activation == TANH)

    def is_flipped(self) -> bool:
        """Whether its weights are flipped for a DSP core, as kernels/source/dense.py says."""
        is_in_ram = type(self.operation.blocks[0]) is bytearray
        has_flip = hasattr(kernel("dense"), "flip")
        return bool(self.bits == 8 and self.sum_shift == 8 and is_in_ram and has_flip)
