"""Gathers a sensor's readings into the samples that a model was trained on."""

from array import array

from .kernels import kernel

if False:
    from collections.abc import Sequence

    from .kernels import Values
    from .network import Network

if kernel.__name__.endswith("plain"):
    from .kernels import plain_window as _steps
else:
    from .kernels import viper_window as _steps  # type: ignore[no-redef]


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
        rows = rows or net.window
        if rows < 1 or net.inputs % rows:
            raise ValueError("give rows=, the readings in a sample")
        if trigger is None:
            if hold_off or watch is not None or (hop is not None and hop < 1):
                raise ValueError("hop must be 1 or more; watch and hold_off need a trigger")
        elif hop is not None or hold_off < 0 or not trigger > 0:
            raise ValueError("a trigger must be above 0, with no hop and no negative hold_off")
        hop = hop or rows
        channels: int = net.inputs // rows
        self.channels = channels
        self.sample: Values = array("f", bytes(4 * net.inputs))
        self._level = None if trigger is None else array("f", [trigger])
        watch = range(channels) if watch is None else watch
        if not 0 <= min(watch) <= max(watch) < channels:
            raise ValueError(f"watch channels from 0 to {channels - 1}")
        self._watched = array("H", iter(watch))
        self._size: int = net.inputs
        self._kept = max(rows - hop, 0) * channels
        self._pause = max(hop - rows, hold_off)
        self.reset()

    def reset(self) -> None:
        """Forget the readings so far, as after a gap in them."""
        self._filled = self._waiting = 0

    def add(self, reading: "Sequence[float]") -> bool:
        """Take a value for each channel. If True, `sample` is whole until the next call."""
        channels, sample, at = self.channels, self.sample, self._filled
        if len(reading) != channels:
            raise ValueError(f"expected {channels} values, got {len(reading)}")
        if at == self._size:
            self._filled = at = self._kept
            self._waiting = self._pause
            _steps.keep_last(sample, at, self._size)
        if self._waiting:
            self._waiting -= 1
            return False
        _steps.store(sample, at, reading, channels)
        if not at and self._level:
            watched = self._watched
            if not _steps.reaches(sample, watched, len(watched), self._level):
                return False
        self._filled = at = at + channels
        return at == self._size
