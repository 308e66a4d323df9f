"""The raw REPL of an emulated board.

mpremote polls with sleeps and waits for flow control. This UART never loses a byte, so neither is
needed, and a call takes milliseconds.
"""

import os
import re
import select
import time

_RAW = b"raw REPL; CTRL-B to exit\r\n>"
_FAULT = re.compile(rb"\r\nFATAL: .*\n")


class Crash(Exception):
    """The interpreter hung, met a CPU fault or was killed by a signal."""


class Repl:
    def __init__(self, serial):
        self._serial = serial
        self._heard = bytearray()
        self._exchange(b"", b">>> ")
        self._exchange(b"\x01", _RAW)

    def soft_reset(self):
        self._exchange(b"\x04", b"soft reboot\r\n")
        self._exchange(b"", _RAW)

    def execute(self, code, timeout):
        """Returns what the code printed, and its traceback if any."""
        # Raw-paste mode compiles as it reads, so the text takes no room on the heap.
        self._exchange(b"\x05A\x01" + code.encode() + b"\x04", b"\x04", timeout)
        printed, traceback = (self._exchange(b"", b"\x04", timeout) for _ in range(2))
        self._exchange(b"", b">")
        return _text(printed), _text(traceback)

    def _exchange(self, request, ending, timeout=30):
        deadline = time.monotonic() + timeout
        while (end := self._heard.find(ending)) < 0 or request:
            remaining = max(0, deadline - time.monotonic())
            writers = [self._serial] if request else []
            readable, writable, _ = select.select([self._serial], writers, [], remaining)
            if writable:
                request = request[os.write(self._serial, request[:1024]) :]
            if readable:
                self._heard += os.read(self._serial, 65536)
            if _FAULT.search(self._heard):
                raise Crash(f"the board crashed:\n{_text(self._heard[-2000:])}")
            if not remaining:
                raise Crash(f"no answer in {timeout} s:\n{_text(self._heard[-2000:])}")
        reply = bytes(self._heard[:end])
        del self._heard[: end + len(ending)]
        return reply


def _text(printed):
    return printed.decode(errors="replace").replace("\r\n", "\n")
