"""Softmax of each run of values: what it needs, and the kernel step that computes it."""

import struct
from array import array

from ..format import MAX_WIDTH
from ..kernels import kernel
from ..records import LINEAR, SHARE_FRACTION
from . import BaseLayer
from .curve_tables import EXPONENTIAL

if False:
    from collections.abc import Iterator

    from ..kernels.layouts import Step
    from . import Slot

SETTINGS = "<I2H"  # classes, multiplier, shift
MOST_MULTIPLIER = 16384
MOST_SHIFT = 30


class Layer(BaseLayer):
    SETTINGS_SIZE = 8

    def unpack(self, settings: bytes) -> None:
        self.scaling = struct.unpack(SETTINGS, settings)

    def is_sound(self) -> bool:
        classes, multiplier, shift = self.scaling
        return bool(
            0 < classes <= MAX_WIDTH
            and self.outputs % classes == 0
            and self.inputs == self.outputs
            and multiplier <= MOST_MULTIPLIER
            and shift <= MOST_SHIFT
            and (self.operation.activation, self.target.fraction) == (LINEAR, SHARE_FRACTION)
        )

    def steps(self, sources: "list[Slot]", target: "Slot", scratch: memoryview) -> "Iterator[Step]":
        buffers = sources[0].memory, target.memory, array("H", EXPONENTIAL)
        runs = self.outputs // self.scaling[0]
        yield (kernel("softmax").softmax_runs,) + buffers + (runs,) + self.scaling
