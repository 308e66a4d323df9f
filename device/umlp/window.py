"""Gathers a sensor's readings into the samples that a model was trained on."""

import struct
from array import array

from .modules import borrowing

with borrowing:  # another thread's first load may be importing these
    from .kernels import kernel, shortcut
    from .kernels.layouts import ABSENT, CURSOR_AT, CURSOR_LEFT, CURSOR_WIDTH, NEEDS_FLOATS
    from .network import as_floats

    borrowing.keep()

if False:
    from collections.abc import Sequence
    from typing import Any

    from .network import Network, Runner


class Window:
    """Takes readings singly or in blocks, and says when `sample` is ready for the network.

    A sample begins every `hop` readings: by default the hop of a model that listens, or else the
    whole window. With a `trigger` it begins instead at a reading whose `watch`ed channels'
    magnitudes add up to that level, though not within `hold_off` readings of the last sample's
    end. `rows` is for a model that does not record its window. With `bits`, blocks are the bytes
    of readings that wide, as `machine.I2S` gives them.

    A model with state must get every sample, so it has its own `hop`, and no block may be longer.
    """

    def __init__(
        self,
        net: "Network",
        hop: "int | None" = None,
        trigger: "float | None" = None,
        watch: "Sequence[int] | None" = None,
        hold_off: int = 0,
        rows: int = 0,
        bits: int = 0,
    ) -> None:
        with borrowing:
            from .window_setup import link

            made = link(net, hop, trigger, watch, hold_off, rows, bits)
        self._runner, self._sample, self._progress = made
        self.sample, self.channels, self.missed = self._sample, self._runner.inputs, 0
        self._start = bytes(self._progress)
        self._all = "%ds" % len(self._start)
        if type(self) is Window:  # a shortcut would pass over a subclass's own `add`
            self.add = shortcut(self._runner, "add", self.add, ABSENT, self._sample)  # type: ignore[method-assign]

    def reset(self) -> None:
        """Forget the readings so far, as after a gap in them."""
        struct.pack_into(self._all, self._progress, 0, self._start)  # with no callback in between

    def add(self, reading: "Sequence[float]") -> bool:
        """Take a value for each channel. If True, `sample` is whole until the next call."""
        return self._runner.call("add", reading, self._sample)  # type: ignore[no-any-return]

    def extend(self, block: "Any") -> bool:
        """Take any number of whole readings. If True, `sample` is the last that they completed."""
        runner = self._runner
        if "extend" not in runner.programs:
            with borrowing:
                from .window_setup import link_blocks

                kernel("blocks")  # here, where less of the stack is in use
                runner.hold(link_blocks, self._sample, self._progress, None)
        answer = runner.hold(_extend, self, block, None)
        if answer is not True and answer is not False:
            with borrowing:
                from .window_setup import refuse

                refuse(runner, answer, self._progress)
        return answer  # type: ignore[no-any-return]


def _extend(runner: "Runner", window: Window, block: "Any", _: None) -> int:
    """Give whether a sample is ready, or the status of the step that refused the block."""
    cursor, programs = window._progress, runner.programs["extend"]
    is_ready, may_convert, cursor[CURSOR_AT] = False, not cursor[CURSOR_WIDTH], 0
    while True:  # once for each frame or sample, so that callbacks are served in between
        answer: int = runner.run(programs, block, window._sample)
        if answer is True and is_ready:
            window.missed += 1
        if answer is True or answer is False:
            is_ready = is_ready or answer
            if not cursor[CURSOR_LEFT]:
                return is_ready
        elif may_convert and (answer == NEEDS_FLOATS or type(block) is array):
            block, may_convert = as_floats(block, len(block)), False
        else:
            return answer
