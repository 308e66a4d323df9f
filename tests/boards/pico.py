"""MicroPython's own Pico firmware on an emulated RP2040: `with Pico() as pico: pico.port`."""

import os
import pty
import struct
import subprocess
import tempfile
import textwrap
import tty
from contextlib import ExitStack, closing
from pathlib import Path
from unittest import mock

from umlp_tools.board.console import Console

from .flash import Littlefs
from .machines import built
from .repl import Crash

CYCLES_PER_MICROSECOND = 125
_EMULATOR = Path(__file__).parent / "rp2" / "emulator.mjs"
_FLASH = Littlefs(1408 * 1024, write_bytes=256)
_ASKS = b"press Ctrl-C"
_STATUS = struct.Struct("<2I")


class _Console(Console):
    _heard = b""

    def read(self):
        arrived = super().read()
        self._heard = self._heard[-len(_ASKS) :] + arrived
        if _ASKS in self._heard:
            self._heard = b""
            self.write(b"\x03")
        return arrived


class Pico:
    """A new board with two cores, and these `files`. Its USB console is the serial port `port`."""

    def __init__(self, files=None):
        folder = built("pico/recipe").parent
        with ExitStack() as stack:
            self._status = stack.enter_context(tempfile.NamedTemporaryFile(buffering=0))
            self._status.write(bytes(_STATUS.size))
            image = stack.enter_context(tempfile.NamedTemporaryFile(buffering=0))
            image.write(_FLASH.adding(_FLASH.empty(), files or {}))
            board_end, host_end = pty.openpty()
            stack.callback(os.close, host_end)  # held open, so that programs can come and go
            tty.setraw(host_end)
            self.port = os.ttyname(host_end)
            with open(board_end, "rb") as console:
                self.process = subprocess.Popen(
                    ["node", _EMULATOR, folder, self._status.name, image.name],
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

    def run(self, code, seconds=10):
        """Run `code` after a soft reset, and return the last line that it printed.

        Whenever it prints "press Ctrl-C", that is pressed.
        """
        with self.keeping_time(), closing(_Console(self.port)) as console:
            console.wake()
            return console.run(textwrap.dedent(code), seconds)

    def seconds(self):
        """How long the board has run, by its own clock."""
        return self._read_status()[0] / 1000

    def thread_stack(self):
        """The most bytes of stack that the latest thread has used, with its interrupts."""
        return self._read_status()[1]

    def keeping_time(self):
        """A context in which this process's time-outs run on the board's clock.

        The emulator is slower than a chip, by as much as the machine is loaded. On this clock, a
        time-out runs out only if it would have on a real Pico.
        """
        return mock.patch("time.monotonic", self.seconds)

    def _read_status(self):
        if (status := self.process.poll()) is not None:
            raise Crash(f"the Pico has stopped with status {status}: {self.process.stderr.read()}")
        return _STATUS.unpack(os.pread(self._status.fileno(), _STATUS.size, 0))
