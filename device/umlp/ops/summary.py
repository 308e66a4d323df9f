"""Statistics of each mel band over a clip: what they need, and the steps that gather them."""

from ..kernels import kernel
from ..kernels.layouts import BAND_STATISTICS, BAND_TOTALS_BYTES
from . import audio_input, frame_sizes, mel  # noqa: F401 (mel needs them, and nesting takes stack)

if False:
    from array import array
    from collections.abc import Iterator
    from typing import Any

    from ..kernels.layouts import Step
    from ..records import Model
    from . import Slot


class Layer(mel.Layer):
    KERNELS = ("mel",)
    CODE_SIZE = 7000

    def unpack(self, settings: bytes) -> None:
        super().unpack(settings)
        self.rows, self.extra_steps = BAND_STATISTICS, 0

    def scratch_size(self) -> int:
        return self._gathering_size(1) + super().scratch_size()

    def reading_steps(
        self, state: object, model: "Model", target: "Slot", scratch: memoryview
    ) -> "Iterator[Any]":
        steps, listener = kernel("mel"), self.listener(model, 1)
        row, summarize = self._gathering(listener, scratch, target.memory, self.frames, 1)
        frame, tables = scratch[self._gathering_size(1) :], self.operation.blocks[0]
        yield steps.begin, state, 0, listener, target.memory, 1
        listen = steps.listen, state, listener, frame, self.inputs, tables, row
        yield [listen, summarize, (kernel("summary").until_whole, listener)]

    def live(
        self, listener: "array[int]", features: "array[int]", hop: int
    ) -> "tuple[Any, tuple[Step, ...], int]":
        spacing = hop // self.settings.hop if hop < self.inputs else self.frames
        clips = (self.frames + spacing - 1) // spacing
        memory = memoryview(bytearray(self._gathering_size(clips)))
        row, summarize = self._gathering(listener, memory, features, spacing, clips)
        return row, (summarize,), 0

    def _gathering_size(self, clips: int) -> int:
        """The bytes of a row of bands, with room to spare for alignment, and of the totals."""
        return int(self.settings.bands * (4 + BAND_TOTALS_BYTES * clips))

    def _gathering(
        self, listener: "array[int]", memory: memoryview, features: "Any", spacing: int, clips: int
    ) -> "tuple[memoryview, Step]":
        """Give the place for a frame's bands, and the step that takes them from there."""
        buffers = listener, memory, memory[self._gathering_size(0) :], features
        return memory, (kernel("summary").summarize,) + buffers + (self.frames, spacing, clips)
