"""Each channel's statistics and log bands: what they need, and the steps that compute them."""

import struct
from array import array
from collections import namedtuple

from ..kernels import kernel
from ..kernels.layouts import (
    PLAN_BANDS,
    PLAN_BYTES,
    PLAN_DEVIATION_OFFSET,
    PLAN_FLOOR,
    PLAN_FRACTION,
    PLAN_FRAME,
    PLAN_FRAMES,
    PLAN_OFFSET,
    PLAN_PEAK_OFFSET,
    PLAN_POINTS,
    PLAN_ROWS,
    PLAN_STRIDE,
    POINT,
    STATISTICS,
)
from ..records import LINEAR
from . import BaseLayer
from .frame_sizes import LARGEST_OFFSET, UNPAUSED_POINTS, can_analyse, fft_size, tables_size

if False:
    from collections.abc import Iterator

    from ..kernels.layouts import Step
    from . import Slot

SETTINGS = "<4Hhh3i"
Settings = namedtuple(
    "Settings", "channels frame hop bands floor fraction band_offset peak_offset deviation_offset"
)
MOST_ROWS = 65535
MOST_FRAMES = 1024  # in all channels: each is a step


class Layer(BaseLayer):
    SETTINGS_SIZE = 24
    CODE_SIZE = 3900
    KERNELS = ("streaming",)

    def unpack(self, settings: bytes) -> None:
        self.settings = given = Settings(*struct.unpack(SETTINGS, settings))
        self.rows = self.inputs // (given.channels or 1)
        self.frames = (self.rows - given.frame) // (given.hop or 1) + 1
        self.extra_steps = given.channels * (self.frames + 2)
        self.points = fft_size(given.frame) // 2

    def is_sound(self) -> bool:
        given = self.settings
        offsets = given.band_offset, given.peak_offset, given.deviation_offset
        return bool(
            can_analyse(given.frame, given.hop, given.bands, self.rows)
            and self.rows <= MOST_ROWS
            and self.frames * given.channels <= MOST_FRAMES
            and self.inputs == self.rows * given.channels
            and self.outputs == (STATISTICS + given.bands) * given.channels
            and abs(given.fraction) <= 32
            and given.floor > -32768
            and max(map(abs, offsets)) <= LARGEST_OFFSET
            and self.operation.activation == LINEAR
        )

    def block_sizes(self) -> "list[int]":
        return [tables_size(self.settings.frame, self.settings.bands)]

    def scratch_size(self) -> int:
        return int(POINT * self.points + 4 * self.settings.bands)

    def steps(self, sources: "list[Slot]", target: "Slot", scratch: memoryview) -> "Iterator[Step]":
        steps, given, plan = kernel("spectrum"), self.settings, self._plan()
        if given.channels * self.frames * self.points > UNPAUSED_POINTS:
            # This leaves the call to Python, which serves callbacks after every few steps.
            yield kernel("streaming").pause, 1, 0
        for channel in range(given.channels):
            readings = sources[0].memory[2 * channel :]
            features = target.memory[2 * channel * (STATISTICS + given.bands) :]
            yield steps.survey, plan, readings, scratch, features
            for frame in range(self.frames):
                start = readings[2 * given.channels * given.hop * frame :]
                yield steps.add_frame, plan, start, scratch, self.operation.blocks[0]
            yield steps.average, plan, readings, scratch, features

    def _plan(self) -> "array[int]":
        """Make the kernel's record of that name."""
        given, plan = self.settings, array("i", bytes(PLAN_BYTES))
        plan[PLAN_FRAME], plan[PLAN_POINTS] = given.frame, self.points
        plan[PLAN_BANDS], plan[PLAN_FLOOR] = given.bands, given.floor
        plan[PLAN_ROWS], plan[PLAN_STRIDE] = self.rows, 2 * given.channels
        plan[PLAN_FRAMES], plan[PLAN_FRACTION] = self.frames, given.fraction
        plan[PLAN_OFFSET], plan[PLAN_PEAK_OFFSET] = given.band_offset, given.peak_offset
        plan[PLAN_DEVIATION_OFFSET] = given.deviation_offset
        return plan
