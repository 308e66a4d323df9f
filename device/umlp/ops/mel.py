"""A log-mel spectrogram: what it needs, and the kernel steps that compute it."""

import struct
from array import array
from collections import namedtuple

from ..kernels import kernel
from ..records import LINEAR
from . import BaseLayer
from .frame_sizes import LARGEST_OFFSET, POINT, UNPAUSED_POINTS, can_analyse, fft_size, tables_size

if False:
    from collections.abc import Iterator

    from ..kernels.state import Step
    from . import Slot

SETTINGS = "<3Hhi"  # the rate and the limits in hertz follow, which only a host reads
Settings = namedtuple("Settings", "frame hop bands floor offset")
MOST_FRAMES = 1024  # each is a step

# input_map(-32767, 32767, -32767, 32767), which leaves a 16-bit sample as it is.
_PLAIN_MAP = b"\x01\x80\xff\xff\x80\x00\x80\x00\xfe\xff\x01\x80"
_CHANGING_FIELDS = 6  # of the kernel's Listener


class Layer(BaseLayer):
    SETTINGS_SIZE = 24
    takes_readings = True

    def unpack(self, settings: bytes) -> None:
        self.settings = given = Settings(*struct.unpack_from(SETTINGS, settings))
        self.frames = (self.inputs - given.frame) // (given.hop or 1) + 1
        self.points = fft_size(given.frame) // 2

    def is_sound(self) -> bool:
        given = self.settings
        return bool(
            can_analyse(given.frame, given.hop, given.bands, self.inputs)
            and self.frames <= MOST_FRAMES
            and self.outputs == self.frames * given.bands
            and given.floor > -32768
            and abs(given.offset) <= LARGEST_OFFSET
            and self.operation.activation == LINEAR
        )

    def block_sizes(self) -> "list[int]":
        return [tables_size(self.settings.frame, self.settings.bands)]

    def scratch_size(self) -> int:
        return int(POINT * self.points + 2 * max(self.settings.frame - self.settings.hop, 0))

    def reading_steps(
        self, state: object, input_map: bytes, target: "Slot", scratch: memoryview
    ) -> "Iterator[Step]":
        steps, listener = kernel("mel"), self.listener(input_map, 0)
        buffers = self.operation.blocks[0], target.memory
        pause = int(self.frames * self.points > UNPAUSED_POINTS)
        yield steps.begin, state, 0, listener, target.memory, pause
        # The last takes the readings after the last frame, which must be numbers too.
        for _ in range(self.frames + 1):
            yield (steps.listen, state, listener, scratch, self.inputs) + buffers

    def listener(self, input_map: bytes, bits: int) -> "array[int]":
        """The kernel's record of that name."""
        given, ending = self.settings, self.ending(input_map)
        analysis = given.frame, self.points, given.bands, given.floor, given.offset
        clip = given.hop, self.inputs, self.outputs, self.outputs + len(ending)
        signature = ending[0] + (ending[1] << 15)
        scaling = (int(input_map == _PLAIN_MAP),) + struct.unpack("<iii", input_map)
        fixed = (0, 0, bits) + analysis + clip + (signature,) + scaling
        return array("i", fixed + (0,) * _CHANGING_FIELDS)

    def ending(self, input_map: bytes) -> "list[int]":
        """What follows the features in a window's sample, so that only a like model takes them."""
        low = high = 1
        for byte in self.operation.settings + input_map:
            low, high = (low * 251 + byte) % 32749, (high * 241 + byte) % 32719
        # The sample is never as long as a clip.
        return [low, high, 0] if self.outputs + 2 == self.inputs else [low, high]
