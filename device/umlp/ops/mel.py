"""A log-mel spectrogram: what it needs, and the kernel steps that compute it."""

import struct
from array import array
from collections import namedtuple

from ..kernels import kernel
from ..kernels.layouts import (
    LISTENER_BANDS,
    LISTENER_BASE,
    LISTENER_BYTES,
    LISTENER_COUNT,
    LISTENER_FLOOR,
    LISTENER_FRAME,
    LISTENER_HOP,
    LISTENER_IS_AUDIO,
    LISTENER_IS_POWER,
    LISTENER_LIMIT,
    LISTENER_OFFSET,
    LISTENER_POINTS,
    LISTENER_SAMPLE_SIZE,
    LISTENER_SAMPLES,
    LISTENER_SIGNATURE,
    LISTENER_SILENCE,
    POINT,
    TALLY_BYTES,
)
from ..records import LINEAR, padded
from . import BaseLayer
from .audio_input import audio_rule
from .frame_sizes import LARGEST_OFFSET, UNPAUSED_POINTS, can_analyse, fft_size, tables_size

if False:
    from collections.abc import Iterator
    from typing import Any

    from ..kernels.layouts import Step
    from ..records import Model
    from . import Slot

SETTINGS = "<3Hhi"  # the rate and the limits in hertz follow, which only a host reads
Settings = namedtuple("Settings", "frame hop bands floor offset")
MOST_FRAMES = 1024  # each is a step
# A file's count of bands has these flags too. The second says only how the tables were made.
POWER = 0x8000
SLANEY = 0x4000


class Layer(BaseLayer):
    SETTINGS_SIZE = 24
    CODE_SIZE = 5400
    takes_readings = True

    def unpack(self, settings: bytes) -> None:
        frame, hop, bands, floor, offset = struct.unpack_from(SETTINGS, settings)
        self.flags = bands & (POWER | SLANEY)
        self.settings = given = Settings(frame, hop, bands - self.flags, floor, offset)
        self.frames = self.extra_steps = (self.inputs - given.frame) // (given.hop or 1) + 1
        self.rows = self.frames  # of bands, in its result
        self.points = fft_size(given.frame) // 2

    def is_sound(self) -> bool:
        given = self.settings
        return bool(
            can_analyse(given.frame, given.hop, given.bands, self.inputs)
            and self.frames <= MOST_FRAMES
            and self.outputs == self.rows * given.bands
            and given.floor > -32768
            and abs(given.offset) <= LARGEST_OFFSET
            and self.operation.activation == LINEAR
        )

    def block_sizes(self) -> "list[int]":
        frame, _, bands = self.settings[:3]
        gains = padded(2 * bands) if self.flags & POWER else 0
        return [tables_size(frame, bands) + gains]

    def scratch_size(self) -> int:
        return int(POINT * self.points + 2 * max(self.settings.frame - self.settings.hop, 0))

    def reading_steps(
        self, state: object, model: "Model", target: "Slot", scratch: memoryview
    ) -> "Iterator[Step]":
        steps, listener = kernel("mel"), self.listener(model, 1)
        buffers = self.operation.blocks[0], target.memory
        pause = int(self.frames * self.points > UNPAUSED_POINTS)
        yield steps.begin, state, 0, listener, target.memory, pause
        # The last takes the readings after the last frame, which must be numbers too.
        for _ in range(self.frames + 1):
            yield (steps.listen, state, listener, scratch, self.inputs) + buffers

    def live(
        self, listener: "array[int]", features: "array[int]", hop: int
    ) -> "tuple[Any, tuple[Step, ...], int]":
        """Say how a window with that hop makes its `features`.

        That is where a frame's bands go, any steps that follow, and the features that a clip keeps.
        """
        return features, (), (self.frames - hop // self.settings.hop) * self.settings.bands

    def listener(self, model: "Model", tallies: int) -> "array[int]":
        """Make the kernel's record of that name, with room for so many tallies after it."""
        given, ending, rule = self.settings, self.ending(model), audio_rule(model)
        listener = array("i", bytes(LISTENER_BYTES + tallies * TALLY_BYTES))
        listener[LISTENER_FRAME] = given.frame
        listener[LISTENER_POINTS] = self.points
        listener[LISTENER_BANDS] = given.bands
        listener[LISTENER_FLOOR] = given.floor
        listener[LISTENER_OFFSET] = given.offset
        listener[LISTENER_HOP] = given.hop
        listener[LISTENER_IS_POWER] = self.flags & POWER
        listener[LISTENER_SAMPLES] = self.inputs
        listener[LISTENER_COUNT] = self.outputs
        listener[LISTENER_SAMPLE_SIZE] = self.outputs + len(ending)
        listener[LISTENER_SIGNATURE] = ending[0] + (ending[1] << 15)
        if rule:
            listener[LISTENER_IS_AUDIO] = 1
            listener[LISTENER_SILENCE], listener[LISTENER_LIMIT] = rule
        struct.pack_into("12s", listener, 4 * LISTENER_BASE, bytes(model.sections.input_maps))
        return listener

    def ending(self, model: "Model") -> "list[int]":
        """Give what follows the features in a window's sample: a signature, and `clipped`.

        Only a model with the same signature takes them.
        """
        low = high = 1
        for byte in self.operation.settings + model.sections.input_maps:
            low, high = (low * 251 + byte) % 32749, (high * 241 + byte) % 32719
        ending = [low, high, 0]
        is_like_a_clip = self.outputs + len(ending) == self.inputs
        return ending + [0] if is_like_a_clip else ending
