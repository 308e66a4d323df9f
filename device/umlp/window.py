"""Gathers a sensor's readings into the samples that a model was trained on."""

import struct
from array import array

from .kernels.state import ABSENT, BAD_ANSWER
from .modules import borrow, importing
from .runtime.runner import Runner

if False:
    from collections.abc import Sequence
    from typing import Any

    from .network import Network

with importing:
    from .kernels import kernel, link_steps, new_state, running, shortcut

# The fields and a status of kernels/source/cursor.py.
_AT = 0
_LEFT = 1
_BITS = 2
_NEEDS_FLOATS = -4


class Window:
    """Takes readings singly or in blocks, and says when `sample` is ready for the network.

    A sample begins every `hop` readings. With a `trigger` it begins instead at a reading whose
    `watch`ed channels' magnitudes add up to that level, though not within `hold_off` readings
    of the last sample's end. `rows` is for a model that does not record its window. With `bits`,
    blocks are the bytes of readings that wide, as `machine.I2S` gives them.
    """

    sample: "Any"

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
        is_mel = hasattr(net, "runner") and net.runner.model.operations[0].kind == "mel"
        rows, size = rows or (net.inputs if is_mel else net.window), net.inputs
        if rows < 1 or size % rows or (is_mel and rows != size):
            raise ValueError("give rows=, the readings in a sample")
        if trigger is None:
            if hold_off or watch is not None or (hop is not None and hop < 1):
                raise ValueError("hop must be 1 or more; watch and hold_off need a trigger")
        elif hop is not None or hold_off < 0 or not trigger > 0:
            raise ValueError("a trigger must be above 0, with no hop and no negative hold_off")
        if bits not in (0, 8, 16, 32):
            raise ValueError("bits must be 8, 16 or 32")
        hop, channels = hop or rows, size // rows
        watch = range(channels) if watch is None else watch
        if not 0 <= min(watch) <= max(watch) < channels:
            raise ValueError("watch channels from 0 to %d" % (channels - 1))
        self.channels, self.missed = channels, 0
        self._cursor = array("i", (0, 0, bits))
        self._runner = runner = Runner(channels, new_state(), running)
        runner.bad_answer = "window.sample has been resized: change a copy of it instead"
        runner.spare = array("f", bytes(4 * channels))
        pause = int(max(hop - rows, hold_off))
        with importing:
            if is_mel:
                timing = self._cursor, hop, pause, trigger or 0
                linked = borrow("extending", "link_features", runner, net.runner, *timing)
                self._sample, self._progress = linked
            else:
                self._link_add(size, max(rows - hop, 0) * channels, pause, trigger or 0, watch)
        if bits and not is_mel:
            runner.hold(_link_blocks, self, None, None)
        self.sample, self._start = self._sample, bytes(self._progress)
        self._all = "%ds" % len(self._start)
        if type(self) is Window:  # a shortcut would pass over a subclass's own `add`
            self.add = shortcut(runner, "add", self.add, ABSENT, self._sample)  # type: ignore[method-assign]

    def reset(self) -> None:
        """Forget the readings so far, as after a gap in them."""
        struct.pack_into(self._all, self._progress, 0, self._start)  # with no callback in between

    def add(self, reading: "Sequence[float]") -> bool:
        """Take a value for each channel. If True, `sample` is whole until the next call."""
        return self._runner.call("add", reading, self._sample)  # type: ignore[no-any-return]

    def extend(self, block: "Any") -> bool:
        """Take any number of whole readings. If True, `sample` is the last that they completed."""
        return self._runner.hold(_extend, self, block, None)  # type: ignore[no-any-return]

    def _link_add(
        self, size: int, kept: int, pause: int, trigger: float, watch: "Sequence[int]"
    ) -> None:
        runner, watched = self._runner, array("H", iter(watch))
        self._sample = array("f", bytes(4 * size))
        # Values in the sample, and readings to ignore.
        self._progress = array("i", (0, 0))
        (level,) = struct.unpack("i", struct.pack("f", trigger))
        sizes = runner.inputs, size, kept, pause
        self._add = (runner.state, self._progress) + sizes + (level, watched, len(watched))
        runner.programs["add"] = [link_steps([(kernel("window").add,) + self._add], ())]


def _link_blocks(runner: Runner, window: Window, second: None, third: None) -> None:
    with importing:
        borrow("extending", "link_blocks", runner, window._cursor, window._add, window._sample)


def _extend(runner: Runner, window: Window, block: "Any", _: None) -> bool:
    if "extend" not in runner.programs:
        _link_blocks(runner, window, None, None)
    cursor, programs = window._cursor, runner.programs["extend"]
    is_ready, may_convert, cursor[_AT] = False, True, 0
    while True:  # once for each frame or sample, so that callbacks are served in between
        answer = runner.run(programs, block, window._sample)
        if answer is True and is_ready:
            window.missed += 1
        if answer is True or answer is False:
            is_ready = is_ready or answer
            if not cursor[_LEFT]:
                return is_ready
        elif answer == BAD_ANSWER:
            raise ValueError(runner.bad_answer)
        elif cursor[_BITS]:
            raise ValueError("a block must be a buffer of whole readings, at an even address")
        elif may_convert and (answer == _NEEDS_FLOATS or type(block) is array):
            block, may_convert = _as_floats(block), False
        elif answer == _NEEDS_FLOATS:
            raise ValueError("a value is NaN or not a number")
        else:
            raise ValueError("a block must hold whole readings; for bytes, give Window its bits=")


def _as_floats(block: "Any") -> "array[float]":
    try:
        return array("f", iter(block))
    except TypeError:
        raise ValueError("a value is NaN or not a number")  # noqa: B904
