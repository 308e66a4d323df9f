"""A log-mel spectrogram: what it needs, and the kernel steps that compute it."""

import struct
from array import array
from collections import namedtuple

from ..kernels import kernel
from ..model.bands import LARGEST_OFFSET, POINT, can_analyse, fft_size, tables_size
from ..model.queries import count_of
from ..model.records import LINEAR

if False:
    from collections.abc import Iterator

    from ..kernels.state import Step
    from ..model.records import Block, Operation, Tensor
    from . import Slot

SETTINGS = "<3Hhiiff"
Settings = namedtuple("Settings", "frame hop bands floor offset rate low high")
MOST_FRAMES = 1024  # each is two steps

# input_map(-32767, 32767, -32767, 32767), which leaves a 16-bit sample as it is.
_PLAIN_MAP = b"\x01\x80\xff\xff\x80\x00\x80\x00\xfe\xff\x01\x80"
_CHANGING_FIELDS = 6  # of the kernel's Listener


class Layer:
    SOURCES = 1
    SETTINGS_SIZE = 24
    takes_bytes = gives_bytes = False

    def __init__(self, operation: "Operation", sources: "list[Tensor]", target: "Tensor") -> None:
        self.operation, self.source, self.target = operation, sources[0], target
        self.settings = given = Settings(*struct.unpack(SETTINGS, operation.settings))
        self.samples, self.count = count_of(self.source), count_of(target)
        self.frames = (self.samples - given.frame) // (given.hop or 1) + 1
        self.points = fft_size(given.frame) // 2

    def is_sound(self) -> bool:
        given = self.settings
        return bool(
            can_analyse(given.frame, given.hop, given.bands, self.samples)
            and self.frames <= MOST_FRAMES
            and self.count == self.frames * given.bands
            and given.floor > -32768
            and abs(given.offset) <= LARGEST_OFFSET
            and 0 <= given.low < given.high <= given.rate
            and self.operation.activation == LINEAR
        )

    def block_sizes(self) -> "list[int]":
        return [tables_size(self.settings.frame, self.settings.bands)]

    def converted(self, block: "Block", index: int, in_place: bool) -> "Block":
        return block

    def scratch_size(self) -> int:
        return int(POINT * self.points + 2 * self.settings.frame)

    def reading_steps(
        self, state: object, input_map: bytes, target: "Slot", scratch: memoryview
    ) -> "Iterator[Step]":
        steps, listener, cursor = kernel("mel"), self.listener(input_map), array("i", (0, 0, 0))
        gather = steps.gather, state, listener, cursor, scratch, self.samples
        yield steps.begin, state, 0, listener, cursor, target.memory
        for _ in range(self.frames):
            yield gather
            yield steps.frame_bands, listener, self.operation.blocks[0], scratch, target.memory
        yield gather  # the readings after the last frame, which must be numbers too

    def listener(self, input_map: bytes) -> "array[int]":
        """The kernel's record of that name."""
        given, ending = self.settings, self.ending(input_map)
        analysis = given.frame, self.points, given.bands, given.floor, given.offset
        clip = given.hop, self.samples, self.count, self.count + len(ending)
        signature = ending[0] + (ending[1] << 15)
        scaling = (int(input_map == _PLAIN_MAP),) + struct.unpack("<3i", input_map)
        return array("i", analysis + clip + (signature,) + scaling + (0,) * _CHANGING_FIELDS)

    def ending(self, input_map: bytes) -> "list[int]":
        """What follows the features in a window's sample, so that only a like model takes them."""
        low = high = 1
        for byte in self.operation.settings + input_map:
            low, high = (low * 251 + byte) % 32749, (high * 241 + byte) % 32719
        # The sample is never as long as a clip.
        return [low, high, 0] if self.count + 2 == self.samples else [low, high]
