"""Runs and trains a model at a PC's request, on the REPL's port or on a UART."""

import gc
import struct
import time
from array import array

import umlp

from .modules import borrowing
from .remote.frames import respond
from .remote.storage import Storage, text

if False:
    from typing import Any

LOAD = "<4I"  # inputs, outputs, and bytes in the longest request and reply to come
RUN = "<BI"  # a bit for each of METHODS, and the values sent for each row
BENCH = "<BBH"  # the same bits, whether to pass the row as a list, and the number of calls
TRAIN = "<fHHIB"  # rate (0 for the default), layers to tune (0 for all), batch, seed, rehearse
METHODS = ("forward", "predict", "classify", "score")


def serve(uart: "Any" = None) -> None:
    """Answer a PC: on a machine.UART if one is given, or else on the REPL's port."""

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
    _outbox = bytearray()

    def load(self, request: memoryview) -> object:
        """Whether the model is streamed, and the heap that it holds."""
        inputs, outputs, asked, answered = struct.unpack_from(LOAD, request)
        self._path = text(request[16:])
        self._unload()
        # Taken first: the model can be streamed if it then does not fit, and these cannot.
        if asked > len(self.inbox):
            self.inbox = bytearray(asked)
        if answered > len(self._outbox):
            self._outbox = bytearray(answered)
        # A clip of audio comes only as "h", and a large image only as bytes.
        for code in "fhB" if asked > 4 * inputs else "h" if asked > 2 * inputs else "":
            self._array(code, inputs)
        self._array("f", outputs, "outputs")
        before = _heap_in_use()
        self._net = umlp.load(self._path)
        return self._net.streamed, _heap_in_use() - before

    def run(self, request: memoryview) -> "bytes | memoryview":
        methods, values = struct.unpack_from(RUN, request)
        calls = self._calls(methods)
        reals, at, end = self._array("f", self._net.outputs, "outputs"), 5, 0
        while at < len(request):
            row, at = self._row(request, at, values, self._net.inputs)
            for name, call, form in calls:
                result = call(row, reals) if name == "predict" else call(row)
                struct.pack_into(form, self._outbox, end, result)
                end += struct.calcsize(form)
        reply = memoryview(self._outbox)[:end]
        # A request for a lost memoryview is carried out again, which would move the state on.
        return bytes(reply) if self._net.runner.states else reply

    def reset(self, _: memoryview) -> None:
        self._net.reset()

    def bench(self, request: memoryview) -> object:
        """Microseconds that the calls took, and bytes that one of them allocated."""
        methods, as_list, count = struct.unpack_from(BENCH, request)
        inputs = self._net.inputs
        call, row = self._calls(methods)[0][1], self._row(request, 4, inputs, inputs)[0]
        row = list(row) if as_list else row
        call(row)
        before = _heap_in_use()
        call(row)
        allocated = gc.mem_alloc() - before  # type: ignore[attr-defined]
        start = time.ticks_us()  # type: ignore[attr-defined]
        for _ in range(count):
            call(row)
        return time.ticks_diff(time.ticks_us(), start), allocated  # type: ignore[attr-defined]

    def profile(self, request: memoryview) -> object:
        """Microseconds that each operation took, in that many calls."""
        (count,), inputs = struct.unpack_from("<H", request), self._net.inputs
        row = self._row(request, 2, inputs, inputs)[0]
        with borrowing:
            from . import kernels, ops  # noqa: F401
            from .runtime.profile import microseconds

            times = microseconds(self._net.runner, row, count)
        return tuple(times)

    def train(self, request: memoryview) -> None:
        """Start from the model's file."""
        rate, last, batch, seed, rehearse = struct.unpack(TRAIN, request)
        self._unload()
        from .train import Trainer

        # Streaming is slower, but keeps layers out of RAM while their wider copies are made.
        for stream in (None, True):
            try:
                self._net = umlp.load(self._path, stream)
                options = rate or None, last or None, batch, None, seed, bool(rehearse)
                self._trainer = Trainer(self._net, *options)
                return
            except MemoryError:
                self._unload()
                if stream:
                    raise

    def grow(self, name: memoryview) -> None:
        self._trainer.add_class(text(name))

    def recall(self, _: memoryview) -> bytes:
        return bytes(array("f", self._trainer.recall()))

    def step(self, request: memoryview) -> bytes:
        """Learn from each row, which its class or its targets follow. Gives the summed loss."""
        inputs, targets = self._net.inputs, 1 if request[0] else self._net.outputs
        loss, at = 0.0, 1
        while at < len(request):
            row, at = self._row(request, at, inputs, inputs)
            target, at = self._row(request, at, targets, targets, "outputs")
            # A class goes by its label, since the label "1" need not be class 1.
            self._trainer.step(row, self._net.labels[target[0]] if request[0] else target)
            loss += self._trainer.loss
        return struct.pack("<f", loss)

    def save(self, threshold: memoryview) -> None:
        """Also frees the heap, so that the file can be read."""
        self._net.threshold = struct.unpack("<f", threshold)[0]
        self._net.save(self._path)
        self._unload()

    def _unload(self) -> None:
        if self._net:
            self._net.close()
        self._net = self._trainer = None
        self._arrays: dict[tuple[str, int, str], Any] = {}
        gc.collect()

    def _calls(self, methods: int) -> "list[tuple[str, Any, str]]":
        """Each chosen method's name, the method, and how its result is packed."""
        outputs = self._net.outputs
        forms = ("%ds" % (2 * outputs), "%ds" % (4 * outputs), "<H", "<f")
        return [
            (name, getattr(self._net, name), forms[bit])
            for bit, name in enumerate(METHODS)
            if methods >> bit & 1
        ]

    def _row(
        self, request: memoryview, at: int, count: int, length: int, use: str = ""
    ) -> "tuple[Any, int]":
        """A type code and `count` values as an array, repeated up to `length`, and their end."""
        code = chr(request[at])
        if code not in "Bbhfiq" or not 0 < count <= length:
            raise ValueError("bad row")
        size = struct.calcsize(code)
        sent = request[at + 1 : at + 1 + count * size]
        if len(sent) < count * size:
            raise ValueError("row cut short")
        if code == "B" and count == length > len(self.inbox) // 2:  # an image, too large to copy
            return sent, at + 1 + count
        row = self._array(code, length, use)
        for start in range(0, length, count):
            struct.pack_into("%ds" % (min(count, length - start) * size), row, start * size, sent)
        return row, at + 1 + len(sent)

    def _array(self, code: str, length: int, use: str = "") -> "Any":
        key = code, length, use
        if key not in self._arrays:
            self._arrays[key] = array(code, bytes(length * struct.calcsize(code)))
        return self._arrays[key]


def _heap_in_use() -> int:
    gc.collect()
    return int(gc.mem_alloc())  # type: ignore[attr-defined]
