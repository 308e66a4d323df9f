"""An emulated MicroPython board: `with Board("m4") as board: board.port`."""

import base64
import os
import re
import socket
import struct
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

from .flash import ROOMY
from .machines import (
    DEFAULT_HEAP,
    FLASH,
    MACHINES,
    MAX_HEAP,
    MAX_STACK,
    MIN_HEAP,
    SETTINGS,
    TRACED,
    XTENSA_ROM,
    built,
    symbol,
)

_PROMPT = b"(qemu) "


class Board:
    """A QEMU process, its serial port and its memory. `files` are in place before it boots.

    With `faults_on_native_code`, an RV32 board's CPU may not run what is in the heap.
    """

    def __init__(
        self, cpu, heap=DEFAULT_HEAP, files=None, filesystem=ROOMY, faults_on_native_code=False
    ):
        self.cpu = cpu
        self.faults_on_native_code = faults_on_native_code
        self.filesystem = filesystem
        self.elf = built(f"{cpu}.elf")
        self.ram = MACHINES[cpu].ram
        with ExitStack() as stack:
            self.scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            self._start(stack)
            self.set_heap(heap)
            self.put(files or {}, erase=True)
            self.monitor("cont")
            self.close = stack.pop_all().close

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def set_heap(self, size, stack=None):
        """Set the heap from the next reset on, and with `stack` a stack like a thread's."""
        if not MIN_HEAP <= size <= MAX_HEAP:
            raise ValueError(f"heap must be {MIN_HEAP}..{MAX_HEAP} bytes")
        if stack and stack > MAX_STACK:
            raise ValueError(f"stack must be at most {MAX_STACK} bytes")
        flash, main = self.filesystem, MACHINES[self.cpu].stack
        settings = (
            size,
            *(flash.size, flash.block_bytes, flash.mounts_at_root),
            *((stack, main.thread_margin) if stack else (main.size, main.margin)),
            self.faults_on_native_code,
        )
        self.write(self.ram + SETTINGS, struct.pack("<7I", *settings))

    def files(self):
        """Every file's content by its path, such as "lib/umlp/format.py"."""
        return self.filesystem.files(self._image())

    def put(self, files, erase=False):
        """Add files behind MicroPython's back. It must have none open, and be reset afterwards."""
        flash = self.filesystem
        if erase:
            self._ask(b"memset %#x %#x 0xff" % (self.ram + FLASH, flash.size))
        before = b"\xff" * flash.size if erase else self._image()
        after = flash.adding(flash.empty() if erase else before, files)
        for offset in range(0, flash.size, flash.block_bytes):
            block = slice(offset, offset + flash.block_bytes)
            if after[block] != before[block]:
                self.write(self.ram + FLASH + offset, after[block])

    def rename_chip(self, chip):
        """Change the chip in an Xtensa board's `sys.implementation._machine`, until `reset`."""
        own, firmware = (
            f"qemu with {self.cpu}".encode(),
            self.read(XTENSA_ROM, self.ram - XTENSA_ROM),
        )
        name = f" with {chip}".encode().rjust(len(own), b"q")
        for found in re.finditer(own, firmware):
            self.write(XTENSA_ROM + found.start(), name)

    def reset(self):
        """A hard reset, or a power cut: files survive it."""
        self.monitor("system_reset")

    def read(self, address, size):
        dump = self.scratch / "memory"
        self.monitor(f'memsave {address} {size} "{dump}"')
        return dump.read_bytes()

    def write(self, address, content):
        self._ask(b"b64write %#x %#x %s" % (address, len(content), base64.b64encode(content)))

    def monitor(self, command):
        """Run one command of QEMU's monitor."""
        self._monitor.sendall(command.encode() + b"\n")
        return _receive(self._monitor, _PROMPT).decode()

    def _image(self):
        return self.read(self.ram + FLASH, self.filesystem.size)

    def _ask(self, request):
        """The monitor cannot write memory, but QEMU's qtest protocol can."""
        self._memory.sendall(request + b"\n")
        if (reply := _receive(self._memory, b"\n")) != b"OK\n":
            raise RuntimeError(f"QEMU refused a write: {reply}")

    def _start(self, stack):
        self._monitor, monitor = map(stack.enter_context, socket.socketpair())
        self._memory, memory = map(stack.enter_context, socket.socketpair())
        options = (
            "-S -display none -nic none -serial pty -icount shift=7 -accel tcg"
            f" -chardev socket,id=monitor,fd={monitor.fileno()} -mon monitor"
            f" -chardev socket,id=memory,fd={memory.fileno()}"
            " -object qtest,id=qtest,chardev=memory,log=none"
        )
        if self.cpu in (*TRACED, "xtensawin"):
            # gc.mem_alloc() walks the whole heap, and would be most of every trace.
            start, size = symbol(self.elf, "gc_info")
            options += f" -dfilter 0+{start},{start + size}..0xffffffff"
        self.process = subprocess.Popen(
            [*MACHINES[self.cpu].qemu.split(), *options.split(), "-kernel", self.elf],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            pass_fds=[monitor.fileno(), memory.fileno()],
            text=True,
        )
        stack.enter_context(self.process)
        stack.callback(self.process.kill)
        monitor.close()
        memory.close()
        banner = self.process.stdout.readline()
        if not (found := re.search(r"/dev/pts/\d+", banner)):
            raise RuntimeError(f"QEMU did not start {self.elf}: {banner}")
        self.port = found.group()
        # Hold the pty open: after a hang-up QEMU looks for a new client only once a second.
        self.serial = os.open(self.port, os.O_RDWR | os.O_NOCTTY | os.O_NONBLOCK)
        stack.callback(os.close, self.serial)
        for link in (self._monitor, self._memory):
            link.settimeout(60)
        _receive(self._monitor, _PROMPT)


def _receive(link, ending):
    reply = bytearray()
    while not reply.endswith(ending):
        if not (chunk := link.recv(65536)):
            raise RuntimeError("QEMU has stopped")
        reply += chunk
    return bytes(reply)
