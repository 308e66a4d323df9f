"""Gathers a sensor's readings into the samples that a model was trained on."""

import struct
from array import array

from .kernels.state import ABSENT
from .modules import importing
from .runtime.runner import Runner

if False:
    from collections.abc import Sequence

    from .network import Network

with importing:
    from .kernels import kernel, link_steps, new_state, running, shortcut

    _add = kernel("window").add


class Window:
    """Takes one reading at a time, and says when `sample` is ready for the network.

    A sample begins every `hop` readings. With a `trigger` it begins instead at a reading whose
    `watch`ed channels' magnitudes add up to that level, though not within `hold_off` readings
    of the last sample's end. `rows` is for a model that does not record its window.
    """

    def __init__(
        self,
        net: "Network",
        hop: "int | None" = None,
        trigger: "float | None" = None,
        watch: "Sequence[int] | None" = None,
        hold_off: int = 0,
        rows: int = 0,
    ) -> None:
        rows, size = rows or net.window, net.inputs
        if rows < 1 or size % rows:
            raise ValueError("give rows=, the readings in a sample")
        if trigger is None:
            if hold_off or watch is not None or (hop is not None and hop < 1):
                raise ValueError("hop must be 1 or more; watch and hold_off need a trigger")
        elif hop is not None or hold_off < 0 or not trigger > 0:
            raise ValueError("a trigger must be above 0, with no hop and no negative hold_off")
        hop, channels = hop or rows, size // rows
        watch = range(channels) if watch is None else watch
        if not 0 <= min(watch) <= max(watch) < channels:
            raise ValueError("watch channels from 0 to %d" % (channels - 1))
        self.channels = channels
        self.sample = self._sample = array("f", bytes(4 * size))
        self._progress = array("i", [0, 0])  # values in the sample, and readings to ignore
        self._runner = runner = Runner(channels, new_state(), running)
        runner.bad_answer = "window.sample has been resized: change a copy of it instead"
        runner.spare = array("f", bytes(4 * channels))
        kept, pause = max(rows - hop, 0) * channels, int(max(hop - rows, hold_off))
        (level,) = struct.unpack("i", struct.pack("f", trigger or 0))
        watched = array("H", iter(watch))
        step = _add, runner.state, self._progress, channels, size, kept, pause, level
        runner.programs["add"] = [link_steps([step + (watched, len(watched))], ())]
        if type(self) is Window:  # a shortcut would pass over a subclass's own `add`
            self.add = shortcut(runner, "add", self.add, ABSENT, self._sample)  # type: ignore[method-assign]

    def reset(self) -> None:
        """Forget the readings so far, as after a gap in them."""
        self._progress[0] = self._progress[1] = 0

    def add(self, reading: "Sequence[float]") -> bool:
        """Take a value for each channel. If True, `sample` is whole until the next call."""
        return self._runner.call("add", reading, self._sample)  # type: ignore[no-any-return]
