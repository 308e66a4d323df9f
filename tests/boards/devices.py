"""One way to run device code, whether on the unix port or on an emulated board."""

import ast
import shutil
import subprocess
import tempfile
import textwrap
from functools import cached_property
from pathlib import Path

from umlp_host import UmlpError
from umlp_tools import builder, micropython
from umlp_tools.builder.sources import sources

from .board import Board
from .flash import ROOMY
from .machines import DEFAULT_HEAP, MACHINES, ROMFS, Unavailable
from .repl import Crash, Repl

EMULATED = tuple(MACHINES)
DEVICES = ("unix", "unix-1.19", *EMULATED)
# For long tests: each other device runs the very same kernels as one of these.
EACH_KERNEL = ("unix", "m0", "m3", "m4", "rv32noasm", "xtensawin", "m0plain")


class DeviceError(Exception):
    """The code raised an exception. The message is its traceback, then what it had printed."""

    def __init__(self, traceback, printed):
        super().__init__(traceback + (f"after printing:\n{printed[-2000:]}" if printed else ""))
        self.traceback, self.printed = traceback, printed


class Device:
    """Paths are relative to the device's root, and `lib` is on its import path."""

    def __init__(self, name):
        self.name = name

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def run(self, code, heap=None, timeout=60, **options):
        """Run `code` in a fresh interpreter, and return what it printed.

        An emulated board also takes `stack`, the bytes of a thread's stack to run in.
        """
        printed, traceback = self._run(textwrap.dedent(code), heap, timeout, **options)
        if traceback:
            raise DeviceError(traceback, printed)
        return printed

    def values(self, code, **options):
        """Like `run`, but reads each printed line as a Python literal."""
        return [ast.literal_eval(line) for line in self.run(code, **options).splitlines()]

    def get(self, path):
        return self.files()[path]

    def install(self, kind="compiled"):
        """Erase all files, then install the library.

        "compiled" is what `umlp flash` sends, with every part. "source" is a copy of device/umlp,
        and "plain" is that without its viper kernels.
        """
        self.erase()
        self.put(self.library_files(kind))
        return self

    def library_files(self, kind="compiled"):
        """By their paths on the device."""
        if kind == "compiled":
            library = builder.library(self.target)
            return {f"lib/{path}": code for path, code in library.files(library.parts).items()}
        tiers = {"source": ("viper", "plain"), "plain": ("plain",)}[kind]
        return {f"lib/umlp/{path}": text.encode() for path, text in sources(*tiers).items()}

    def library(self, kind):
        """By their paths in a folder lib/umlp, where a packed library works as the __init__."""
        return {
            path.replace("lib/umlp.mpy", "__init__.mpy").removeprefix("lib/umlp/"): content
            for path, content in self.library_files(kind).items()
        }

    @cached_property
    def target(self):
        [facts] = self.values("""
            from sys import implementation as about, platform
            print((getattr(about, "_mpy", 0), platform, getattr(about, "_machine", "")))
        """)
        return builder.Target.reported(*facts)


class UnixDevice(Device):
    """A directory, and a new process for each run. Objects are twice as large as on a board."""

    def __init__(self, name, executable):
        super().__init__(name)
        self.executable = executable
        self._scratch = tempfile.TemporaryDirectory()
        self.close = self._scratch.cleanup
        self.root = Path(self._scratch.name, "root")
        self.root.mkdir()

    def erase(self):
        shutil.rmtree(self.root)
        self.root.mkdir()

    def put(self, files):
        for path, content in files.items():
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            (self.root / path).write_bytes(content)

    def files(self):
        paths = filter(Path.is_file, self.root.rglob("*"))
        return {path.relative_to(self.root).as_posix(): path.read_bytes() for path in paths}

    def _run(self, code, heap, timeout):
        try:
            done = subprocess.run(
                [self.executable, "-X", f"heapsize={heap or 8 << 20}"],
                input=code,
                cwd=self.root,
                env={"MICROPYPATH": f"{self.root}/lib"},
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=timeout,
            )
        except subprocess.TimeoutExpired as error:
            raise Crash(f"no answer in {timeout} s:\n{(error.stdout or b'')[-2000:]}") from None
        if done.returncode < 0:
            raise Crash(f"killed by signal {-done.returncode}:\n{done.stdout[-2000:]}")
        return done.stdout, done.stderr


class EmulatedDevice(Device):
    """One QEMU process, soft-reset for each run, and replaced if it crashes."""

    def __init__(self, name, filesystem=ROOMY):
        super().__init__(name)
        self.filesystem = filesystem
        self._boot({})

    def close(self):
        self.board.close()

    def erase(self):
        self._repl.soft_reset()
        self.board.put({}, erase=True)
        self.put_romfs(bytes(4))

    def put(self, files):
        self._repl.soft_reset()  # closes any file that the last run left open
        self.board.put(files)

    def put_romfs(self, image):
        """Later runs find the image's files under /rom."""
        self.board.write(self.board.ram + ROMFS, image)

    def files(self):
        return self.board.files()

    def resume(self, code, timeout=60):
        """Like `run`, but in the interpreter that the last run left."""
        printed, traceback = self._execute(textwrap.dedent(code), timeout)
        if traceback:
            raise DeviceError(traceback, printed)
        return printed

    def _run(self, code, heap, timeout, stack=None):
        self.board.set_heap(heap or DEFAULT_HEAP, stack)
        self._repl.soft_reset()
        return self._execute(code, timeout)

    def _execute(self, code, timeout):
        try:
            return self._repl.execute(code, timeout)
        except Crash:
            with self.board as crashed:
                self._boot(crashed.files())
            raise

    def _boot(self, files, cpu=None):
        self.board = Board(cpu or self.name, filesystem=self.filesystem)
        self._repl = Repl(self.board.serial)
        self.put(files)


class Esp32Device(EmulatedDevice):
    """The `xtensawin` board under an ESP32's name, so that it gets the MAC16 kernels."""

    def _boot(self, files, cpu="xtensawin"):
        super()._boot(files, cpu)
        self.board.rename_chip("ESP32")


def open_device(name):
    """One of DEVICES, or "esp32", as a context manager."""
    if name == "esp32":
        return Esp32Device(name)
    if name in EMULATED:
        return EmulatedDevice(name)
    try:
        executable = micropython.find() if name == "unix" else micropython.installed("1.19.1")
    except UmlpError as error:
        raise Unavailable(f"{name} MicroPython is not installed: run `make test`") from error
    return UnixDevice(name, executable)
