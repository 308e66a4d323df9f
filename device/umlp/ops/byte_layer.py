"""What the operations that read and write bytes share. No file can name this module as a kind."""

import struct
from array import array
from collections import namedtuple

from ..format import MAX_SIDE
from ..kernels import kernel
from ..kernels.layouts import (
    GEOMETRY_CHANNELS,
    GEOMETRY_HEIGHT,
    GEOMETRY_RESULT_CHANNELS,
    GEOMETRY_WIDTH,
    GEOMETRY_WORDS,
)
from ..records import RELU, count_of, padded
from . import BaseLayer

if False:
    from collections.abc import Iterable, Iterator, Sequence

    from ..kernels.layouts import Step
    from . import Slot

BYTE_MULTIPLIER = 256  # gives a byte back from 128 times itself

# A kernel's size, its strides and the padding. Settings that have one start with it.
Window = namedtuple("Window", "height width down across top bottom left right")
WINDOW = "<8H"
Axis = namedtuple("Axis", "size window stride before places")  # `before` is the padding
FILTER_SETTINGS = WINDOW + "2H"  # then the byte in the padding, and whether all sums fit 24 bits


class ByteLayer(BaseLayer):
    """A kind has `is_safe`, `room` and `byte_steps`, whichever way the arena holds its tensors."""

    KERNELS = "dense", "widening"
    takes_bytes = gives_bytes = is_slow = True
    is_elementwise = False
    """Whether a source's byte is read only for the result's byte in that place, and before it."""

    def is_safe(self) -> bool:
        """Whether its kernels can be trusted with these settings and tensors."""
        raise NotImplementedError

    def room(self) -> int:
        """The scratch space that its own steps need."""
        return 0

    def byte_steps(
        self, sources: "list[memoryview]", target: memoryview, room: memoryview
    ) -> "Iterable[Step]":
        raise NotImplementedError

    def passes(self, offset: int) -> int:
        """How many it needs if its result starts `offset` bytes after a source, and lies on it.

        With 0, the result cannot lie there.
        """
        return int(self.is_elementwise and offset == 0)

    def overwrites(self, source: int) -> bool:
        are_bytes = self.places[source].is_bytes == self.places[self.index + 1].is_bytes == 1
        offset = self.offset_from(source)
        return bool(are_bytes and -self.outputs < offset < self.inputs and self.passes(offset))

    def offset_from(self, source: int) -> int:
        """How far its result starts after that tensor."""
        return self.places[self.index + 1].at - self.places[source].at  # type: ignore[no-any-return]

    def is_sound(self) -> bool:
        keeps_bytes = (self.target.multiplier, self.target.offset) == (BYTE_MULTIPLIER, 0)
        return keeps_bytes and self.operation.activation <= RELU and self.is_safe()

    def scratch_size(self) -> int:
        """A source that is held as 16-bit values needs room for its bytes."""
        sources = zip(self.operation.sources, self.sources)
        copies = (padded(count_of(each)) for at, each in sources if not self.places[at].is_bytes)
        return sum(copies) + self.room()

    def steps(self, sources: "list[Slot]", target: "Slot", scratch: memoryview) -> "Iterator[Step]":
        buffers = []
        for slot, tensor in zip(sources, self.sources):
            if slot.is_bytes:
                buffers.append(slot.memory)
                continue
            count, scaling = count_of(tensor), (tensor.multiplier, tensor.offset)
            yield (kernel("dense").narrow, slot.memory, scratch, count) + scaling
            buffers.append(scratch)
            scratch = scratch[padded(count) :]
        yield from self.byte_steps(buffers, target.memory, scratch)
        if not target.is_bytes:
            yield kernel("widening").widen, target.memory, self.outputs


class EitherLayer(ByteLayer):
    """One whose first byte of settings is 8 or 16. `byte_steps` gets tensors of that width."""

    is_slow = False

    def unpack(self, settings: bytes) -> None:
        self.bits = settings[0]
        self.takes_bytes = self.gives_bytes = self.bits == 8

    def is_sound(self) -> bool:
        if self.bits == 8:
            return super().is_sound()
        return self.bits == 16 and self.operation.activation <= RELU and self.is_safe()

    def scratch_size(self) -> int:
        return super().scratch_size() if self.bits == 8 else self.room()

    def steps(self, sources: "list[Slot]", target: "Slot", scratch: memoryview) -> "Iterator[Step]":
        if self.bits == 8:
            return super().steps(sources, target, scratch)
        return iter(self.byte_steps([slot.memory for slot in sources], target.memory, scratch))


class WindowLayer(ByteLayer):
    """One that slides a window over an image."""

    def unpack(self, settings: bytes) -> None:
        self.window = Window(*struct.unpack_from(WINDOW, settings))
        self.is_slow = self.outputs > self.target.channels  # one place is like a dense layer

    def has_its_shape(self) -> bool:
        window, source, target = self.window, self.source, self.target
        if min(window[:4]) == 0 or window.height * window.width > MAX_SIDE:
            return False
        down = (window.top + source.height + window.bottom - window.height) // window.down
        across = (window.left + source.width + window.right - window.width) // window.across
        return bool((target.height, target.width) == (down + 1, across + 1))

    def axes(self) -> "tuple[Axis, Axis]":
        """Down, and across. A series lies in memory as one column would, which is quicker."""
        window, source, target = self.window, self.source, self.target
        rows = Axis(source.height, window.height, window.down, window.top, target.height)
        columns = Axis(source.width, window.width, window.across, window.left, target.width)
        return (columns, rows) if is_series(source.height, window) else (rows, columns)

    def geometry(self) -> "array[int]":
        """Make the `Geometry` of kernels/source/images.py, which holds each `Axis` as it is."""
        shape = [0] * GEOMETRY_WORDS
        for at, axis in zip((GEOMETRY_HEIGHT, GEOMETRY_WIDTH), self.axes()):
            shape[at : at + len(axis)] = list(axis)
        shape[GEOMETRY_CHANNELS] = self.source.channels
        shape[GEOMETRY_RESULT_CHANNELS] = self.target.channels
        return array("i", shape)

    def step(self, function: object, arguments: "Step", words: int) -> "Step":
        """Give a kernel the geometry, its arguments, and zeros for the fields that it keeps."""
        fields = (self.geometry(),) + arguments
        return (function,) + fields + (0,) * (words - len(fields))


def is_series(image_height: int, window: "Sequence[int]") -> bool:
    height, _, _, _, top, bottom, _, _ = window
    return image_height == height == 1 and top == bottom == 0
