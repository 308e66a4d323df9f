"""A board's serial port and its REPL. Only this module knows mpremote, whose API is unstable."""

import errno
import io
import struct
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, redirect_stdout, suppress
from typing import Any

import serial
from mpremote.transport import TransportError
from mpremote.transport_serial import SerialTransport
from serial.tools import list_ports

from umlp.remote.frames import GREETING

from .errors import LinkError
from .virtual import VirtualBoard

WAKE_SECONDS = 7.0  # a board that resets on opening is deaf at first
BOOT_SECONDS = 20.0  # boot.py may join a network
PATIENCE_SECONDS = 60.0  # erasing flash or compiling can keep a board silent for long
REPLY_SECONDS = 2.0
_POLL_SECONDS = 0.05
_KNOCK_SECONDS = 0.25
_RAW_PROMPT = b"raw REPL; CTRL-B to exit\r\n>"
_GREETED = GREETING.rstrip(b"\n")  # a text stream ends it with CR LF
_NO_REPL = "its REPL does not answer as MicroPython's does"
FIND_LIB = "import sys;sys.path.append('/lib')\n"  # a few builds leave it out
ENDED = b"\x04>"  # how the raw REPL's output ends


class _Transport(SerialTransport):  # type: ignore[misc]
    resetting = False

    def read_until(self, _: int, ending: bytes, *args: Any, **kwargs: Any) -> bytes:
        # mpremote's own sleeps between bytes, and waits forever on a board that keeps printing.
        # Only the wait for the prompt after a reset has boot.py in it.
        booting = self.resetting and ending.endswith(b"exit\r\n")
        deadline = time.monotonic() + (BOOT_SECONDS if booting else REPLY_SECONDS)
        data = bytearray()
        while not data.endswith(ending) and time.monotonic() < deadline:
            byte = self.serial.read(1)
            if not byte and data.endswith(b"\n>"):
                break  # the prompt has come, with a damaged banner
            data += byte
        if booting and time.monotonic() >= deadline:
            raise LinkError(
                f"{self.device_name} gave no prompt within {BOOT_SECONDS:.0f} s of a soft reset: "
                "let boot.py run to its end, and move any loop to main.py"
            )
        self.resetting = data.endswith(b"soft reboot\r\n")
        return bytes(data)


class Console:
    """An open serial port, and the means to run code at the REPL behind it."""

    def __init__(self, device: str) -> None:
        self.device = device
        self.needs_hard_reset = False
        """OpenMV's firmware runs main.py only after a hard reset."""
        self._interrupted = False
        try:
            self._transport = _Transport(device, timeout=_POLL_SECONDS)
        except (TransportError, ValueError) as error:
            raise _why_unopened(device) from error
        self._serial = self._transport.serial
        self._limit_writes(WAKE_SECONDS)

    def read(self) -> bytes:
        """Return what has arrived, which is nothing if the port stays silent for a moment."""
        with self._unplugging():
            return bytes(self._serial.read(self._serial.in_waiting or 1))

    def write(self, data: bytes) -> None:
        with self._unplugging():
            self._serial.write(data)

    def wake(self) -> bool:
        """Stop the running program. False if a server answers instead of a REPL, as on a UART."""
        deadline = time.monotonic() + WAKE_SECONDS
        heard, pause, greetings = b"", _POLL_SECONDS, 0
        while time.monotonic() < deadline:
            self.write(b"\x03\x01\n")  # Ctrl-C, Ctrl-A, and the end of a line for a server
            answer = self._listen(pause, _RAW_PROMPT, _GREETED)
            heard, pause = heard[-64:] + answer, _KNOCK_SECONDS
            greetings += _GREETED in answer
            # One greeting could come from a server on the REPL's port that missed the Ctrl-C.
            if _RAW_PROMPT in heard or greetings == 2:
                self._interrupted = _RAW_PROMPT in heard
                self._limit_writes(PATIENCE_SECONDS)  # a busy board on USB takes no bytes
                return self._interrupted
        if heard:
            raise LinkError(
                f"{self.device} sends data but gives no MicroPython prompt: check that it runs "
                "MicroPython, and that main.py does not catch KeyboardInterrupt in its loop"
            )
        raise LinkError(
            f"no answer from {self.device}: check that it is a board running MicroPython, "
            "then reset it and try again"
        )

    def launch(self, code: str) -> str | None:
        """Soft-reset the board and run `code`. None once a server greets; else what went wrong."""
        if not self._start(code):
            return _NO_REPL
        deadline = time.monotonic() + PATIENCE_SECONDS
        heard = b""
        while _GREETED not in (heard := heard + self._listen(REPLY_SECONDS, ENDED, _GREETED)):
            if ENDED in heard or time.monotonic() > deadline:
                return last_words(heard)
            self.write(b"\n")  # a server whose greeting was lost gives it again
        return None

    def run(self, code: str, seconds: float) -> str:
        """Soft-reset the board and run `code` to its end. Gives the last line that it printed."""
        if not self._start(code):
            return _NO_REPL
        return last_words(self._listen(PATIENCE_SECONDS + seconds, ENDED))

    def is_stopped_by(self, code: str) -> bool:
        """Soft-reset the board and run brief `code`. True if the board then hangs or restarts."""
        return not self._start(code) or ENDED not in self._listen(REPLY_SECONDS, ENDED, b">>> ")

    def resume(self) -> None:
        """Stop the server and soft-reset from the friendly REPL, which starts main.py."""
        if not self._interrupted:
            return
        with suppress(LinkError):
            self._limit_writes(REPLY_SECONDS)
            self.write(b"\x03")
            self._listen(_KNOCK_SECONDS, ENDED)
            if self.needs_hard_reset:
                self.write(b"\x03import machine;machine.reset()\x04")
                self._listen(_KNOCK_SECONDS, b"OK")
                return
            self.write(b"\x03\x02")
            if b">>> " in self._listen(_KNOCK_SECONDS, b">>> "):
                self.write(b"\x04")
                self._listen(_KNOCK_SECONDS, b"soft reboot\r\n")

    def close(self) -> None:
        with suppress(OSError):  # an unplugged port has no DTR to clear
            self._transport.close()
        self._serial.close()

    def _limit_writes(self, seconds: float) -> None:
        if not self.device.lower().startswith("rfc2217:"):  # for which pyserial has no timeout
            with self._unplugging():
                self._serial.write_timeout = seconds

    def _start(self, code: str) -> bool:
        with self._unplugging(), redirect_stdout(io.StringIO()):  # mpremote prints its failures
            self._serial.timeout = REPLY_SECONDS
            try:
                self._transport.use_raw_paste = True
                self._transport.enter_raw_repl(soft_reset=True)
                self._transport.exec_raw_no_follow(FIND_LIB + code)
            except (TransportError, struct.error):
                return False
            finally:
                self._serial.timeout = _POLL_SECONDS
        return True

    def _listen(self, seconds: float, *endings: bytes) -> bytes:
        deadline = time.monotonic() + seconds
        heard = b""
        while time.monotonic() < deadline and not any(ending in heard for ending in endings):
            heard = heard[-1024:] + self.read()
        return heard

    @contextmanager
    def _unplugging(self) -> Iterator[None]:
        try:
            yield
        except serial.SerialTimeoutException as error:
            raise LinkError(
                f"{self.device} stopped answering: reset the board and try again"
            ) from error
        except OSError as error:
            raise LinkError(f"lost {self.device}, so check its cable: {error}") from error


def last_words(output: bytes) -> str:
    """Return the last line that a program printed before its end, such as its exception."""
    lines = output.partition(ENDED)[0].replace(b"\x04", b"").decode(errors="replace").splitlines()
    return lines[-1] if lines else "no answer"


def attached_ports() -> dict[str, str]:
    """List each USB serial port, with what it says about itself. None is opened."""
    return {
        port.device: f"{port.manufacturer or ''} {port.product or port.description}".strip()
        for port in sorted(list_ports.comports())
        if port.vid is not None
    }


@contextmanager
def open_console(port: str) -> Iterator[Console]:
    """Open a user's PORT: a device name, a pyserial URL, "auto" or "virtual"."""
    with ExitStack() as stack:
        if port == "virtual":
            port = stack.enter_context(VirtualBoard()).port
        yield stack.enter_context(closing(Console(_only_board() if port == "auto" else port)))


def _why_unopened(device: str) -> LinkError:
    # mpremote hides the cause, so fail once more to see it.
    try:
        serial.serial_for_url(device, exclusive=True).close()
    except (OSError, ValueError) as error:
        code = getattr(error, "errno", None)
        # Windows refuses access to a port that is open, and pyserial gives that only as text.
        if code in (errno.EAGAIN, errno.EBUSY) or "PermissionError(13" in str(error):
            return LinkError(f"{device} is busy: close Thonny, or whichever program has it open")
        if code in (errno.EACCES, errno.EPERM):
            return LinkError(
                f"no permission to use {device}: on Linux, run "
                "`sudo usermod -aG dialout $USER`, then log out and in"
            )
        if code == errno.ENOENT or "FileNotFoundError(2" in str(error):
            return LinkError(f"there is no port {device}: `umlp boards` lists the ports")
        return LinkError(f"cannot open {device} as a serial port: {error}")
    return LinkError(f"{device} was busy a moment ago: try again")


def _only_board() -> str:
    found = attached_ports()
    if not found:
        raise LinkError(
            "no board found: plug one in with a cable that carries data, name its port with "
            "--port, or use --port virtual"
        )
    if len(found) > 1:
        listing = "".join(f"\n  {device}  {about}" for device, about in found.items())
        raise LinkError(f"several boards are attached, so choose one with --port:{listing}")
    return next(iter(found))
