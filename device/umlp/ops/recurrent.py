"""An LSTM or a GRU: dense layers for its gates, linked once and repeated for each reading."""

import struct
from array import array

from ..kernels import kernel
from ..records import LINEAR, SHARE_FRACTION, Operation, Tensor, padded
from . import BaseLayer, Slot, dense
from .curve_tables import EXPONENTIAL, LOGISTIC

if False:
    from collections.abc import Iterator
    from typing import Any

    from ..records import Block

# The cells. A GRU's reset gate acts before or after the product with its hidden values.
LSTM = 0
GRU_RESET_AFTER = 1
GRU_RESET_BEFORE = 2

# The cell, three flags, the inputs of a reading, the units, and the limits of the hidden values and
# of the memory. The settings of up to three dense layers follow.
SETTINGS = "<4B2H2hi"
MOST_MEMORY = 0x3FFFFFFF

_OWN_SETTINGS_SIZE = 16
_LOOP_SIZE = 8
_TABLES = array("H", LOGISTIC), array("H", EXPONENTIAL)  # which all the layers share


def hidden_requantization(low: int, high: int) -> "tuple[int, int]":
    """The multiplier and offset that spread hidden values over 7 bits, with zero on a step."""
    multiplier = min((127 << 16) // max(high - low, 1), 32767)
    return multiplier, ((32768 - low * multiplier) & -65536) + 32768


class Layer(BaseLayer):
    SETTINGS_SIZE = 40
    KERNELS = ("dense",)
    CODE_SIZE = 6300
    is_slow = True

    def unpack(self, settings: bytes) -> None:
        fields = struct.unpack_from(SETTINGS, settings)
        self.cell, self.gives_sequence, self.is_reversed, self.has_state = fields[:4]
        self.channels, self.units, self.low, self.high, self.limit = fields[4:]
        self.readings = self.inputs // max(self.channels, 1)
        source, units = self.source, self.units
        reading = Tensor(1, 1, self.channels, source.fraction, source.multiplier, source.offset)
        hidden = Tensor(1, 1, units, SHARE_FRACTION, *hidden_requantization(self.low, self.high))
        # One dense layer weighs the reading, and the others the hidden values.
        gates = ((4, 4), (3, 3), (3, 2, 1))[min(self.cell, GRU_RESET_BEFORE)]
        self.parts = []
        for index, count in enumerate(gates):
            at = _OWN_SETTINGS_SIZE + dense.Layer.SETTINGS_SIZE * index
            own = Operation(
                "dense", LINEAR, (0,), settings[at : at + dense.Layer.SETTINGS_SIZE], []
            )
            target = Tensor(1, 1, count * units, 0, 0, 0)
            self.parts.append(dense.Layer(own, [hidden if index else reading], target))
        self.takes_bytes = self.parts[0].takes_bytes

    def is_sound(self) -> bool:
        return bool(
            self.cell <= GRU_RESET_BEFORE
            and self.operation.activation == LINEAR
            and self.inputs == self.readings * self.channels
            and self.outputs == self.units * (self.readings if self.gives_sequence else 1)
            and -32767 <= self.low <= 0 <= self.high
            and 0 <= self.limit <= MOST_MEMORY
            and all(part.is_sound() for part in self.parts)
        )

    def block_sizes(self) -> "list[int]":
        return [size for part in self.parts for size in part.block_sizes()]

    def state_size(self) -> int:
        """Each unit's memory as 32 bits, and then its hidden value."""
        return 6 * padded(self.units)

    def scratch_size(self) -> int:
        """The loop's count, the state, one reading, and the dense layers' own scratch."""
        ends = [at + part.scratch_size() for at, part in zip(self._starts(), self.parts)]
        return int(_LOOP_SIZE + self.state_size() + 2 * padded(self.channels) + max(ends))

    def converted(self, block: "Block", index: int, in_place: bool, spare: "Any") -> "Block":
        for part in self._with_blocks():
            if index < len(part.operation.blocks):
                break
            index -= len(part.operation.blocks)
        return part.converted(block, index, in_place, spare)

    def steps(self, sources: "list[Slot]", target: Slot, scratch: memoryview) -> "Iterator[Any]":
        own, (source, is_bytes) = kernel("recurrent"), sources[0]
        loop, end = scratch, _LOOP_SIZE + self.state_size()
        state = memoryview(self.state) if self.has_state else scratch[_LOOP_SIZE:]
        hidden, hidden_size = state[4 * padded(self.units) :], 2 * self.units
        reading, size = scratch[end:], self.channels * (1 if is_bytes else 2)
        yield own.clear, loop, end
        stretch = [(own.copy, loop, size) + self._walk(source, size) + (reading, 0)]
        work = reading[2 * padded(self.channels) :]
        stretch.extend(self._cell_steps(Slot(reading, is_bytes), state, hidden, work))
        give = own.copy, loop, hidden_size, hidden, 0
        if self.gives_sequence:
            stretch.append(give + self._walk(target.memory, hidden_size))
        yield stretch + [(own.repeat, loop, self.readings)]
        if not self.gives_sequence:
            yield give + (target.memory, 0)

    def _cell_steps(
        self, reading: Slot, memory: memoryview, hidden: memoryview, work: memoryview
    ) -> "Iterator[Any]":
        own, starts = kernel("recurrent"), self._starts()
        limits = self.limit, self.low, self.high
        cell = (work, starts[1], 4 * self.units, memory, hidden) + _TABLES + limits
        for index, part in enumerate(self._with_blocks()):
            if index == 2:
                yield (own.reset_before,) + cell
            sums = work[starts[index] :]
            source = Slot(hidden, False) if index else reading
            # A dense layer's own last step would clamp each part of a gate's sum to 16 bits.
            yield from list(part.steps([source], Slot(sums, False), sums))[:-1]
            yield own.finish, sums, part.outputs, part.operation.blocks[-1], part.shift
        ends = (own.lstm_memory, own.lstm_hidden), (own.reset_after, own.gru), (own.gru,)
        for step in ends[self.cell]:
            yield (step,) + cell

    def _starts(self) -> "tuple[int, int, int]":
        """Where each dense layer's scratch starts. It may overlap the lists of those before."""
        second = 4 * padded(self.parts[0].outputs)
        return 0, second, second + 8 * self.units

    def _walk(self, sequence: memoryview, size: int) -> "tuple[memoryview, int]":
        """Where the first reading to be taken lies, and how far it is to the next."""
        if self.is_reversed:
            return sequence[size * (self.readings - 1) :], -size
        return sequence, size

    def _with_blocks(self) -> "list[dense.Layer]":
        """The dense layers, each with its share of the blocks."""
        start = 0
        for part in self.parts:
            end = start + len(list(part.block_sizes()))
            part.operation.blocks[:], start = self.operation.blocks[start:end], end
        return self.parts
