"""A model that runs on a board, and how its rows cross the link."""

import struct
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from umlp import server
from umlp.format import UNFINISHED
from umlp_host import Model, UmlpError
from umlp_host.batches import batches
from umlp_host.data.labels import name_of
from umlp_host.model.graph import has_bytes, has_state
from umlp_host.model.integer_model import NO_SCORE
from umlp_host.ops.shared.byte_operation import ByteInteger

from .channel import Channel
from .files import Files, progress
from .model_file import Stored

_WEIGHT_SECONDS = 5e-5  # a generous time for one multiply-add in plain Python on a slow board
_NATIVE_WEIGHT_SECONDS = 5e-6
_TRAINING_COST = 4
_REHEARSALS = 10  # of each class in a step, at most
_RECALLS = 100
_WHOLE = {b"B": "u1", b"b": "i1", b"h": "<i2"}
_FOR_FLOATS = _WHOLE | {b"f": "<f4"}
_FOR_INTEGERS = _WHOLE | {b"i": "<i4", b"q": "<i8"}
_WHOLE_NUMBERS = {
    "B": "pixels must be whole numbers from 0 to 255",
    "h": "audio must be whole numbers from -32768 to 32767",
}
_LARGE_IMAGE = 1024  # values
_REQUEST_BYTES = 1024
_REPLY_BYTES = 512
_SMALL_OBJECTS = 4000  # with the gaps between them


def row_seconds(model: Model) -> float:
    """The longest that a board may take to run `model` once."""
    work = sum(layer.sizes.multiply_adds + layer.sizes.inputs for layer in model.layers)
    needs_native_code = has_bytes(model.layers)
    return work * (_NATIVE_WEIGHT_SECONDS if needs_native_code else _WEIGHT_SECONDS)


@dataclass(frozen=True)
class Timing:
    microseconds: float
    allocated: int
    """Bytes of heap that a call takes."""


class Network:
    """Like umlp_host.Model, but each result comes from the same method on the board.

    For a model with state, the rows of each call are consecutive steps from a reset.
    """

    def __init__(self, channel: Channel, files: Files, path: str, stored: Stored) -> None:
        self.path, self.model = path, stored.model
        self.content = stored.content
        """The bytes of the board's file."""
        self._channel, self._files = channel, files
        self._is_loaded = self._is_closed = False
        self._added: tuple[str, ...] = ()
        self._only_type = only_type(self.model)
        self._row_seconds = row_seconds(self.model)
        self._load_seconds = files.seconds_for(2 * len(self.content))
        self.streamed, self.heap = self._load()
        """Whether the board reads the weights from the file, and the bytes of RAM that it holds."""

    @property
    def labels(self) -> tuple[str, ...]:
        """With any classes that have been added, and not yet saved."""
        return self.model.labels + self._added

    def close(self) -> None:
        self._is_closed = True

    def forward(self, x: ArrayLike) -> NDArray[np.int16]:
        return self.run(x, "forward")["forward"]

    def classify(self, x: ArrayLike) -> NDArray[np.intp]:
        return self.run(x, "classify")["classify"]

    def predict(self, x: ArrayLike) -> NDArray[np.float32]:
        return self.run(x, "predict")["predict"]

    def score(self, x: ArrayLike) -> NDArray[np.float64]:
        return self.run(x, "score")["score"]

    def run(self, x: ArrayLike, *methods: str) -> dict[str, NDArray[Any]]:
        """The results of several methods, by name, for one transfer of the rows."""
        rows = self.model.checked(x)
        results = self.run_patterns(np.atleast_2d(rows), *methods)
        return results if rows.ndim == 2 else {name: results[name][0] for name in results}

    def run_patterns(self, rows: NDArray[Any], *methods: str) -> dict[str, NDArray[Any]]:
        """Like `run`, but the board repeats a row that is shorter than the model's input."""
        if len(methods) > 1 and has_state(self.model.layers):  # each would take a step of its own
            return {name: self.run_patterns(rows, name)[name] for name in methods}
        outputs = len(self.labels) if self._added else self.model.outputs
        forms = (f"({outputs},)<i2", f"({outputs},)<f4", "<u2", "<f4")
        fields = zip(server.METHODS, forms, strict=True)
        record = np.dtype([field for field in fields if field[0] in methods])
        header = struct.pack(server.RUN, self._bits(methods), rows.shape[1])
        seconds = self._row_seconds * max(1, len(methods))
        lines = packed(rows, self._only_type)
        replies = self._stream("run", header, lines, len(rows), seconds, record.itemsize)
        results = np.frombuffer(b"".join(replies), record)
        widened = {"classify": np.intp, "score": np.float64}
        return {
            name: results[name].astype(widened.get(name, record[name].base)) for name in methods
        }

    def time(self, method: str, row: NDArray[Any], calls: int, as_list: bool = False) -> Timing:
        """The mean cost of a call. `row` keeps its type: uint8, int16 or float32."""
        request = struct.pack(server.BENCH, self._bits([method]), as_list, calls)
        request += row.dtype.char.encode() + row.tobytes()
        microseconds, allocated = self._open.ask("bench", request, self._row_seconds * (calls + 2))
        return Timing(microseconds / calls, allocated)

    def profile(self, row: NDArray[Any], calls: int) -> list[float]:
        """Each operation's mean microseconds."""
        request = struct.pack("<H", calls) + row.dtype.char.encode() + row.tobytes()
        seconds = self._load_seconds + self._row_seconds * calls
        return [total / calls for total in self._open.ask("profile", request, seconds)]

    def start_training(
        self,
        rate: float | None = None,
        last: int | None = None,
        batch: int = 1,
        seed: int = 1,
        rehearse: bool = True,
    ) -> None:
        """The arguments are those of the board's Trainer."""
        if rate is not None and not 0 < rate <= 1000:
            raise UmlpError("the rate must be above 0 and at most 1000")
        request = struct.pack(server.TRAIN, rate or 0, last or 0, batch, seed, rehearse)
        channel = self._open
        self.forget()  # if this fails, the board is left with no model loaded
        channel.ask("train", request, self._preparing_seconds)
        self._is_loaded = True

    def add_class(self, name: str) -> None:
        """After `start_training`, as the board's Trainer does."""
        self._open.ask("grow", name.encode(), self._preparing_seconds)
        self._added += (name,)

    def recall(self) -> NDArray[np.float32]:
        """After `start_training`: each class's recall, on imagined samples."""
        seconds = self._row_seconds + _RECALLS * self._imagining_seconds
        return np.frombuffer(b"".join(self._open.exchange([("recall", b"")], seconds)), "<f4")

    def learn(self, x: ArrayLike, y: ArrayLike | None) -> float:
        """A step for each row, in order; `y` holds labels, classes or targets. Gives mean loss."""
        rows = self.model.checked(x)
        by_class = self.model.description.task != "regress"
        is_anomaly = self.model.description.task == "anomaly"  # which ignores its class
        y = np.zeros(len(rows), int) if is_anomaly else np.asarray(y)
        width = 1 if by_class else self.model.outputs
        if rows.ndim != 2 or not len(rows) or y.size != len(rows) * width:
            raise UmlpError(f"learning needs rows of inputs, and {width} in y for each")
        targets = y.reshape(-1, width)
        if not by_class:
            targets = targets.astype(np.float32)
        elif not is_anomaly:
            targets = _classes(self.labels, targets)
        lines = map(bytes.__add__, packed(rows, self._only_type), packed(targets))
        seconds = (self._row_seconds + _REHEARSALS * self._imagining_seconds) * _TRAINING_COST
        replies = self._stream("step", bytes([by_class]), lines, len(rows), seconds)
        return float(np.frombuffer(b"".join(replies), "<f4").sum()) / len(rows)

    def save(self, threshold: float | None = None) -> None:
        """Replace the board's file, and `model`, with what the board has learned."""
        request = struct.pack("<f", self.model.threshold if threshold is None else threshold)
        self._open.ask("save", request, self._load_seconds + self._row_seconds)
        self.forget()
        self.content = self._files.fetch(self.path)
        self.model = Model.from_bytes(self.content)

    def forget(self) -> None:
        """End training. Later calls use the board's file."""
        self._is_loaded, self._added = False, ()

    @contextmanager
    def beside(self, model: Model) -> Iterator["Network"]:
        """Load a part of this model in its place, from a file that is removed afterwards."""
        path, content = self.path + ".part", model.to_bytes()
        self.forget()
        self._write(path, content)
        try:
            yield Network(self._channel, self._files, path, Stored(content, model))
        finally:
            self._discard(path)

    def replace(self, model: Model) -> None:
        """After `beside`: replace the board's file as its own save does, safely from a cut."""
        content = model.to_bytes()
        self._write(self.path + UNFINISHED, content)
        self._files.move(self.path + UNFINISHED, self.path)
        self.content, self.model = content, model

    def _write(self, path: str, content: bytes) -> None:
        try:
            self._files.write({path: content})
            self._files.verify(path, {path: content})
        except BaseException:
            self._discard(path)
            raise

    def _discard(self, path: str) -> None:
        with suppress(UmlpError):  # a failed link must not hide what went wrong first
            self._files.remove(path)

    @property
    def _preparing_seconds(self) -> float:
        return 2 * (self._load_seconds + self._row_seconds * _TRAINING_COST)

    @property
    def _imagining_seconds(self) -> float:
        """The longest that a board may take to imagine and classify one sample of every class."""
        classes, width = len(self.labels), self.model.layers[-1].sizes.inputs
        return _WEIGHT_SECONDS * classes * (classes + 1) * width if self.model.statistics else 0

    @property
    def _open(self) -> Channel:
        if self._is_closed:
            raise UmlpError(f"the board no longer has {self.path} loaded: open it again")
        if not self._is_loaded:
            self._load()
        return self._channel

    def _load(self) -> tuple[bool, int]:
        model = self.model
        sizes = model.inputs, model.outputs, longest_request(model), longest_reply(model)
        request = struct.pack(server.LOAD, *sizes)
        streamed, heap = self._channel.ask("load", request + self.path.encode(), self._load_seconds)
        self._is_loaded = True
        return streamed, heap

    def _bits(self, methods: Iterable[str]) -> int:
        task = self.model.description.task
        for name in methods:
            if name == "score" and not self.model.has_score:
                raise UmlpError(NO_SCORE)
            if name not in server.METHODS or (name == "classify" and task != "classify"):
                raise UmlpError(f"a model whose task is {task} has no method {name!r}")
        return sum(1 << bit for bit, name in enumerate(server.METHODS) if name in methods)

    def _stream(
        self,
        name: str,
        header: bytes,
        lines: Iterable[bytes],
        count: int,
        seconds: float,
        result_bytes: int = 0,
    ) -> Iterator[bytes]:
        fitting = longest_reply(self.model) // max(result_bytes, 1)
        most = max(1, min(fitting, int(8 / seconds)))
        sizes: deque[int] = deque()
        if has_state(self.model.layers):
            self._open.ask("reset", b"", self._row_seconds)

        def requests() -> Iterator[tuple[str, bytes]]:
            for batch in _batched(lines, most):
                sizes.append(len(batch))
                yield name, header + b"".join(batch)

        with progress("on the board", count, " rows") as bar:
            for reply in self._open.exchange(requests(), seconds * most):
                bar.update(sizes.popleft())
                yield reply


def _classes(labels: tuple[str, ...], y: NDArray[Any]) -> NDArray[np.int64]:
    """The index of each label or class in `y`. A number that could mean either is refused."""
    by_label = {label: index for index, label in enumerate(labels)}
    meanings: dict[str | int, int] = {index: index for index in range(len(labels))} | by_label
    given = y.ravel().tolist()
    for value in dict.fromkeys(given):
        if not isinstance(value, str) and by_label.get(text := name_of(value), value) != value:
            raise UmlpError(f"{text} could be a label or an index: give labels as text, {text!r}")
        if value not in meanings:
            raise UmlpError(f"the model has no class {value!r}")
    return np.array([meanings[value] for value in given], np.int64).reshape(y.shape)


def only_type(model: Model) -> str:
    """Return the one type code for audio or a large image, as no board holds a row of each type."""
    if model.description.kind == "audio":
        return "h"
    if model.inputs <= _LARGE_IMAGE or not isinstance(model.layers[0], ByteInteger):
        return ""
    low, high = model.input_range
    return "B" if np.abs([low, high - 255]).max() < 1 else ""


def packed(rows: NDArray[Any], only: str = "") -> Iterator[bytes]:
    """Yield each row as the code of the smallest type that holds it exactly, then its values."""
    types = _FOR_FLOATS if rows.dtype.kind == "f" else _FOR_INTEGERS
    types = {only.encode(): _WHOLE[only.encode()]} if only else types
    for block in batches(rows):
        lines = [b""] * len(block)
        left = np.arange(len(block))
        for code, dtype in types.items():
            with np.errstate(invalid="ignore"):
                cast = block[left].astype(dtype)
            exact = (cast == block[left]).all(axis=1)
            for index, row in zip(left[exact], cast[exact], strict=True):
                lines[index] = code + row.tobytes()
            left = left[~exact]
        if len(left) and only:
            raise UmlpError(_WHOLE_NUMBERS[only])
        if len(left):
            raise UmlpError("an input is too large for a 64-bit integer: pass floats")
        yield from lines


def _batched(lines: Iterable[bytes], most: int) -> Iterator[list[bytes]]:
    """Yield up to `most` lines at a time, and few enough to ask little of the board's RAM."""
    batch: list[bytes] = []
    size = 0
    for line in lines:
        if batch and (len(batch) == most or size + len(line) > _REQUEST_BYTES):
            yield batch
            batch, size = [], 0
        batch.append(line)
        size += len(line)
    if batch:
        yield batch


def longest_request(model: Model) -> int:
    """The bytes of a full request, or of one row of its largest type with its targets."""
    targets = model.outputs if model.description.task == "regress" else 1
    row = model.inputs * np.dtype(only_type(model) or "f").itemsize
    return max(_REQUEST_BYTES, row + 4 * targets) + 16


def longest_reply(model: Model) -> int:
    """The bytes of a full reply, or of every method's result for one row."""
    return max(_REPLY_BYTES, 6 * model.outputs + 6)


def server_heap(model: Model) -> int:
    """The heap that the server holds: two frames, a row of each common type, and the outputs."""
    replies = 4 if has_state(model.layers) else 1  # it keeps copies of the last two, and makes one
    frames = longest_request(model) + replies * longest_reply(model)
    row_bytes = {"": 1 + 2 + 4, "h": 2, "B": 0}[only_type(model)]
    return frames + row_bytes * model.inputs + 4 * model.outputs + _SMALL_OBJECTS
