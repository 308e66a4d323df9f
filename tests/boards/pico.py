"""MicroPython's own Pico firmware on an emulated RP2040: `with Pico() as pico: pico.port`."""

import os
import pty
import subprocess
import tempfile
import tty
from contextlib import ExitStack
from pathlib import Path
from unittest import mock

from .machines import built
from .repl import Crash

CYCLES_PER_MICROSECOND = 125
_EMULATOR = Path(__file__).parent / "rp2" / "emulator.mjs"
_CLOCK_BYTES = 4


class Pico:
    """A new board with empty flash. Its USB console is the serial port `port`."""

    def __init__(self):
        folder = built("pico/recipe").parent
        with ExitStack() as stack:
            self._clock = stack.enter_context(tempfile.NamedTemporaryFile())
            board_end, host_end = pty.openpty()
            stack.callback(os.close, host_end)  # held open, so that programs can come and go
            tty.setraw(host_end)
            self.port = os.ttyname(host_end)
            with open(board_end, "rb") as console:
                self.process = subprocess.Popen(
                    ["node", _EMULATOR, folder, self._clock.name],
                    stdin=console,
                    stdout=console,
                    stderr=subprocess.PIPE,
                    text=True,
                )
            stack.enter_context(self.process)
            stack.callback(self.process.kill)
            self.close = stack.pop_all().close

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def seconds(self):
        """How long the board has run, by its own clock."""
        if (status := self.process.poll()) is not None:
            raise Crash(f"the Pico has stopped with status {status}: {self.process.stderr.read()}")
        milliseconds = os.pread(self._clock.fileno(), _CLOCK_BYTES, 0)
        return int.from_bytes(milliseconds, "little") / 1000

    def keeping_time(self):
        """A context in which this process's time-outs run on the board's clock.

        The emulator is slower than a chip, by as much as the machine is loaded. On this clock, a
        time-out runs out only if it would have on a real Pico.
        """
        return mock.patch("time.monotonic", self.seconds)
