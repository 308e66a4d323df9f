"""Runs and trains a model at a PC's request, on the REPL's port or on a UART."""

import gc
import struct
import time
from array import array

import umlp

from .frames import respond
from .storage import Storage

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

RUN = "<BH"  # a bit for each of METHODS, and the values sent for each row
BENCH = "<BBH"  # the same bits, whether to pass the row as a list, and the number of calls
TRAIN = "<fHHI"  # rate, layers to tune (0 for all), batch, seed
METHODS = (("forward", ""), ("predict", ""), ("classify", "<H"), ("score", "<f"))


def serve(uart: "Any" = None) -> None:
    """Answer a PC until Ctrl-C: on a machine.UART if one is given, or else on the REPL's port."""

    def write(data: bytes) -> None:
        while data:  # a UART takes only what fits in its buffer
            data = data[uart.write(data) or 0 :]

    if uart is None:
        Server().on_console()
    else:
        respond(uart.readline, write, Server())


class Server(Storage):
    _net: "Any" = None
    _trainer: "Any" = None

    def load(self, path: bytes) -> object:
        if self._net:
            self._net.close()
        self._net = self._trainer = None
        before = _heap_in_use()
        self._net = umlp.load(path.decode())
        return self._net.streamed, _heap_in_use() - before

    def run(self, request: bytes) -> bytes:
        methods, values = struct.unpack_from(RUN, request)
        calls = self._calls(methods)
        results, at = [], 3
        while at < len(request):
            row, at = self._row(request, at, values)
            for call, form in calls:
                results.append(struct.pack(form, call(row)) if form else bytes(call(row)))
        return b"".join(results)

    def bench(self, request: bytes) -> object:
        """Microseconds that the calls took, and bytes that one of them allocated."""
        methods, as_list, count = struct.unpack_from(BENCH, request)
        call, row = self._calls(methods)[0][0], self._row(request, 4, self._net.inputs)[0]
        row = list(row) if as_list else row
        call(row)
        before = _heap_in_use()
        call(row)
        allocated = gc.mem_alloc() - before  # type: ignore[attr-defined]
        start = time.ticks_us()  # type: ignore[attr-defined]
        for _ in range(count):
            call(row)
        return time.ticks_diff(time.ticks_us(), start), allocated  # type: ignore[attr-defined]

    def train(self, request: bytes) -> None:
        from .train import Trainer

        rate, last, batch, seed = struct.unpack(TRAIN, request)
        self._trainer = Trainer(self._net, rate=rate, last=last or None, batch=batch, seed=seed)

    def step(self, request: bytes) -> bytes:
        """Learn from each row, which its class or its targets follow. Gives the summed loss."""
        loss, at = 0.0, 1
        while at < len(request):
            row, at = self._row(request, at, self._net.inputs)
            target, at = _values(request, at, 1 if request[0] else self._net.outputs)
            self._trainer.step(row, target[0] if request[0] else target)
            loss += self._trainer.loss
        return struct.pack("<f", loss)

    def save(self, path: bytes) -> None:
        self._net.save(path.decode())

    def _calls(self, methods: int) -> "list[tuple[Any, str]]":
        return [
            (getattr(self._net, name), form)
            for bit, (name, form) in enumerate(METHODS)
            if methods >> bit & 1
        ]

    def _row(self, request: bytes, at: int, count: int) -> "tuple[Any, int]":
        inputs = self._net.inputs
        if not 0 < count <= inputs:
            raise ValueError("wrong number of inputs")
        return _values(request, at, count, inputs)


def _values(request: bytes, at: int, count: int, length: int = 0) -> "tuple[Any, int]":
    """A type code and `count` values, repeated up to `length`; and where they end."""
    code = chr(request[at])
    if code not in "Bbhfiq":
        raise ValueError("unknown type of value")
    size = struct.calcsize(code)
    end = at + 1 + count * size
    if end > len(request):
        raise ValueError("row cut short")
    data = request[at + 1 : end]
    if count < length:
        data = (data * (length // count + 1))[: length * size]
    return data if code == "B" else array(code, data), end


def _heap_in_use() -> int:
    gc.collect()
    return int(gc.mem_alloc())  # type: ignore[attr-defined]
