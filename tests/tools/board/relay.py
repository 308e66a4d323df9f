"""A cable with faults: a pseudo-terminal that forwards to a board's port."""

import os
import select
import threading
import time
import tty
from collections import deque


class Wire:
    """One direction. `faults` maps a byte's position to "drop", "alter", "delay" or "cut"."""

    def __init__(self):
        self.faults = {}
        self.carried = self.injected = self.overflowed = 0
        self.baud = None
        self.latency = 0.0
        self.capacity = None  # bytes that may wait to be delivered; more are dropped
        self.delay = 0.0
        self.alter = lambda byte: byte ^ 0x10
        self.is_cut = False
        self._waiting = deque()  # (when it is due, bytes)
        self._free_at = 0.0

    def take(self, data, now):
        start, self.carried = self.carried, self.carried + len(data)
        data = bytearray(data)
        for position in sorted(self.faults.keys() & range(start, self.carried), reverse=True):
            self._inject(self.faults.pop(position), data, position - start, now)
        if self.capacity:
            room = self.capacity - sum(len(piece) for _, piece in self._waiting)
            self.overflowed += len(data[room:])
            del data[room:]
        step = 16 if self.baud else 4096
        for at in range(0, len(data), step):
            piece = data[at : at + step]
            self._free_at = max(self._free_at, now) + (
                10 * len(piece) / self.baud if self.baud else 0
            )
            self._waiting.append((self._free_at + self.latency, piece))

    def due(self, now):
        data = b""
        while self._waiting and self._waiting[0][0] <= now:
            data += self._waiting.popleft()[1]
        return data

    def wait(self, now):
        return max(0, self._waiting[0][0] - now) if self._waiting else 0.02

    def _inject(self, fault, data, at, now):
        self.injected += 1
        if fault == "drop":
            del data[at]
        elif fault == "alter":
            data[at] = self.alter(data[at])
        elif fault == "delay":
            self._free_at = now + self.delay
        else:
            del data[at:]
            self.is_cut = True


class Relay:
    """`with Relay(board.port) as relay:` gives `relay.port`, `.to_board` and `.to_host`.

    `port` may also be a descriptor, which the relay then owns.
    """

    def __init__(self, port, baud=None, deaf_seconds=0.0):
        self.to_board, self.to_host = Wire(), Wire()
        self.to_board.baud = self.to_host.baud = baud
        self._deaf_seconds = deaf_seconds
        self._board = port if isinstance(port, int) else os.open(port, os.O_RDWR | os.O_NOCTTY)
        self._host, self._held_open = os.openpty()
        for descriptor in (self._board, self._held_open):
            tty.setraw(descriptor)
        for descriptor in (self._board, self._host):
            os.set_blocking(descriptor, False)
        self.port = os.ttyname(self._held_open)
        self._running = True
        self._thread = threading.Thread(target=self._run, daemon=True)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._running = False
        self._thread.join()
        os.close(self._held_open)
        os.close(self._board)

    def _run(self):
        """A cut delivers what came before it, then unplugs the host."""
        routes = {self._host: (self.to_board, self._board), self._board: (self.to_host, self._host)}
        deaf_until = time.monotonic() + self._deaf_seconds
        while self._running and not (self.to_board.is_cut or self.to_host.is_cut):
            timeout = min(wire.wait(time.monotonic()) for wire, _ in routes.values())
            ready = select.select(list(routes), [], [], timeout)[0]
            for source, (wire, target) in routes.items():
                now = time.monotonic()
                data = _read(source) if source in ready else b""
                if data and now >= deaf_until:
                    wire.take(data, now)
                _write(target, wire.due(now))
        os.close(self._host)


def _read(source):
    try:
        return os.read(source, 4096)
    except BlockingIOError:
        return b""


def _write(target, data):
    while data and select.select([], [target], [], 1)[1]:
        data = data[os.write(target, data) :]
