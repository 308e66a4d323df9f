"""MicroPython's unix port behind a pseudo-terminal, acting as a board."""

import os
import select
import signal
import subprocess
import threading
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self

from platformdirs import user_cache_path

from .. import micropython
from .errors import LinkError

FOLDER_VARIABLE = "UMLP_VIRTUAL_BOARD"
_RAW_BANNER = b"raw REPL; CTRL-B to exit\r\n"
_RAW_PROMPTS = (_RAW_BANNER, _RAW_BANNER + b">", b"\x04>")
_BANNER = b"MicroPython "
# Makes the current folder the root, then runs the scripts as a board does. The NUL says that
# Ctrl-C can now be caught, where earlier it would end the process.
_BOOT = """\
def _boot(scripts):
    import os, sys, vfs
    root = vfs.VfsPosix(os.getcwd())
    vfs.umount("/")
    vfs.mount(root, "/")
    os.chdir("/")
    sys.path[:] = ["", ".frozen", "/lib"]
    try:
        print(end="\\0")
        for name in scripts:
            if name in os.listdir():
                execfile(name, globals(), globals())
    except BaseException as error:
        sys.print_exception(error)
_boot(%r)
"""


def default_folder() -> Path:
    return Path(os.environ.get(FOLDER_VARIABLE) or user_cache_path("umlp") / "virtual-board")


class VirtualBoard:
    """`with VirtualBoard() as board: board.port`. Its files are those in `folder`."""

    def __init__(self, folder: str | os.PathLike[str] | None = None, heap: int = 8 << 20) -> None:
        self._command = [str(micropython.find()), "-X", f"heapsize={heap}", "-i", "-c"]
        self.folder = Path(folder or default_folder())
        self._repl = _Repl()

    def __enter__(self) -> Self:
        import tty

        self.folder.mkdir(parents=True, exist_ok=True)
        with ExitStack() as stack:
            self._claim_folder(stack)
            self._host, held_open = os.openpty()
            self._stopping, stop = os.pipe()
            for descriptor in (self._host, held_open, self._stopping, stop):
                stack.callback(os.close, descriptor)
            tty.setraw(held_open)
            os.set_blocking(self._host, False)
            self.port = os.ttyname(held_open)
            relay = threading.Thread(target=self._run, daemon=True)
            relay.start()
            stack.callback(relay.join)
            stack.callback(os.write, stop, b".")
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def _claim_folder(self, stack: ExitStack) -> None:
        import fcntl

        folder = os.open(self.folder, os.O_RDONLY)
        stack.callback(os.close, folder)
        try:
            fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError as error:
            raise LinkError(
                "the virtual board is busy with another command: wait for it, or name another "
                f"folder in {FOLDER_VARIABLE}"
            ) from error

    def _run(self) -> None:
        """The unix port exits on a soft reset, so start it again each time, in the same mode."""
        while self._session():
            self._copy(b"MPY: soft reboot\r\n", self._host)

    def _session(self) -> bool:
        """Run one interpreter. False once the board is to stop."""
        board, terminal = _terminal()
        scripts = ["boot.py"] if self._repl.is_raw else ["boot.py", "main.py"]
        with subprocess.Popen(
            [*self._command, _BOOT % scripts],
            cwd=self.folder,
            env={},  # with no HOME, it keeps no history file
            preexec_fn=lambda: os.login_tty(0),
            stdin=terminal,
        ) as process:
            os.close(terminal)
            try:
                return self._relay(board, process)
            finally:
                process.kill()
                os.close(board)

    def _relay(self, board: int, process: "subprocess.Popen[bytes]") -> bool:
        select.select([board], [], [])
        if _read(board, 1) != b"\0":
            return False
        repl = self._repl
        repl.restart()
        while True:
            ready = select.select([self._stopping, board, self._host], [], [])[0]
            if self._stopping in ready:
                return False
            if board in ready:
                if not (output := _read(board)):
                    return True
                self._copy(repl.shown(output), self._host)
                if repl.awaits_raw_mode:
                    self._copy(b"\x01", board)
            if self._host in ready:
                typed = os.read(self._host, 4096)
                # The terminal turns Ctrl-C into a signal, except while the raw REPL runs code.
                if b"\x03" in typed and repl.runs_raw_code:
                    process.send_signal(signal.SIGINT)
                    typed = typed.rpartition(b"\x03")[2]
                self._copy(typed, board)

    def _copy(self, data: bytes, target: int) -> None:
        """As over USB, what nobody reads is lost."""
        with suppress(OSError):  # the interpreter has just ended
            while data and select.select([self._stopping], [target], [], 1)[1]:
                data = data[os.write(target, data) :]


class _Repl:
    """Follows the REPL's mode from its output, so that raw mode can outlast a restart."""

    is_raw = False

    def restart(self) -> None:
        self._recent = b""
        self._hidden = b"" if self.is_raw else None  # until it is back in raw mode

    @property
    def awaits_raw_mode(self) -> bool:
        return self._hidden is not None and self._hidden.endswith(b">>> ")

    @property
    def runs_raw_code(self) -> bool:
        return self.is_raw and self._hidden is None and not self._recent.endswith(_RAW_PROMPTS)

    def shown(self, output: bytes) -> bytes:
        """What a board would have printed: no friendly banner on the way back to raw mode."""
        if self._hidden is not None:
            self._hidden += output
            before, banner, after = self._hidden.partition(_RAW_BANNER)
            if not banner:
                return b""
            output, self._hidden = before.rpartition(_BANNER)[0] + banner + after, None
        self._recent = self._recent[-32:] + output
        raw, friendly = self._recent.rfind(_RAW_BANNER), self._recent.rfind(b"\r\n" + _BANNER)
        if raw != friendly:
            self.is_raw = raw > friendly
        return output


def _read(board: int, count: int = 4096) -> bytes:
    with suppress(OSError):  # Linux reports the end of a terminal as an error
        return os.read(board, count)
    return b""


def _terminal() -> tuple[int, int]:
    """A pseudo-terminal that passes every byte but Ctrl-C, which interrupts."""
    import termios
    import tty

    board, terminal = os.openpty()
    tty.setraw(terminal)
    mode = termios.tcgetattr(terminal)
    mode[tty.LFLAG] |= termios.ISIG | termios.NOFLSH
    disabled = bytes([os.fpathconf(terminal, "PC_VDISABLE")])
    mode[tty.CC] = [disabled] * len(mode[tty.CC])
    mode[tty.CC][termios.VINTR] = b"\x03"
    mode[tty.CC][termios.VMIN], mode[tty.CC][termios.VTIME] = 1, 0
    termios.tcsetattr(terminal, termios.TCSANOW, mode)
    os.set_blocking(board, False)
    return board, terminal
