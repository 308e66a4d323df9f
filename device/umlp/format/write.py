"""Writes a model in today's version of the file, and saves a network safely."""

import os
import struct
from array import array

from ..kernels.layouts import STATE_LEARNED
from ..modules import absolute
from ..ops import layer_class, layer_of
from ..records import Header, changed, count_of, padded
from . import (
    CHECKSUM_SIZE,
    HEADER,
    MAGIC,
    OPERATION,
    OPERATION_SIZE,
    PREAMBLE,
    SECTION_COUNT,
    TENSOR,
    UNFINISHED,
    VERSION,
    exists,
    recover,
)
from .checksum import crc32

if False:
    from collections.abc import Callable, Iterator
    from typing import Any, BinaryIO

    from ..network import Runner
    from ..records import Block, Model

    Piece = tuple[Block, int | None, int]


def save(runner: "Runner", path: str, threshold: float, _: None) -> None:
    """Write the runner's model so that a power cut leaves the earlier file or the new one."""
    if runner.batch:
        runner.batch.finish(runner)
    model, stream = runner.model, runner.stream
    for operation in model.operations:  # here, where little stack is in use
        layer_class(operation.kind)
    old = model.header
    # The origin tells a PC that this file is a board's own work, and what it grew from.
    origin = old.origin or model.checksum
    learned = min(old.learned + runner.state[STATE_LEARNED], 0xFFFFFFFF)
    header = Header(old.task, old.compared, old.window, threshold, origin, learned)
    positions = array("I", stream.positions if stream else ())

    # A trained network's heap may have no gap for a block. No tensor of bytes outlasts a call.
    spare = memoryview(runner.memory)[:0]
    for tensor, (at, is_bytes) in zip(model.tensors, model.places):
        if is_bytes == 1 and count_of(tensor) > len(spare):
            spare = memoryview(runner.memory)[at : at + count_of(tensor)]

    def stored(piece: "Block", operation: "int | None", index: int) -> "Block":
        if stream and type(piece) is range:
            positions[stream.blocks.index(piece)] = file.seek(0, 1)
            return stream.fetch(piece)
        if operation is None:
            return piece
        return layer_of(model, operation).converted(piece, index, False, spare)  # type: ignore[no-any-return]

    recover(path)
    try:
        with open(path + UNFINISHED, "wb") as file:
            write(file, changed(model, header), stored)
    except BaseException:
        if exists(path + UNFINISHED):
            os.remove(path + UNFINISHED)
        raise
    if stream:  # its file may be the one that is about to go
        stream.saved_positions = positions
        if not exists(stream.path):  # it was renamed while open
            stream.path = absolute(path)
        stream.release()
    os.rename(path + UNFINISHED, path)
    if stream and not stream.is_closed:
        stream.reopen()


def write(file: "BinaryIO", model: "Model", stored: "Callable[..., Any] | None" = None) -> None:
    """Write the whole file.

    `stored(piece, operation, index)` gives the bytes of a piece that is not yet as files have it.
    It is called just before they are written. For a block it is told whose it is, and which.
    """
    size = sum(len(piece) for piece, _, _ in _pieces(model, 0)) + CHECKSUM_SIZE
    checksum = 0
    for piece, operation, index in _pieces(model, size):
        content: Any = stored(piece, operation, index) if stored else piece
        file.write(content)
        checksum = crc32(content, checksum)
    file.write(struct.pack("<I", checksum))


def _pieces(model: "Model", size: int) -> "Iterator[Piece]":
    for piece in _front(model, size):
        yield piece, None, 0
    for number, operation in enumerate(model.operations):
        settings, sources = operation.settings, operation.sources
        pairs = sources + (0,) * (len(sources) % 2)
        further = len(pairs) - 2
        length = OPERATION_SIZE + 2 * further + len(settings) + sum(map(len, operation.blocks))
        fields = operation.kind.encode(), length, operation.activation, len(sources), len(settings)
        yield struct.pack(OPERATION + "H" * further, *(fields + pairs)) + settings, None, 0
        for index, block in enumerate(operation.blocks):
            yield block, number, index


def _front(model: "Model", size: int) -> "Iterator[Block]":
    yield struct.pack(PREAMBLE, MAGIC, VERSION, len(model.operations), size)
    yield struct.pack(HEADER, *model.header)
    yield struct.pack(SECTION_COUNT, len(model.sections))
    for section in model.sections:
        yield struct.pack("<I", len(section))
    for tensor, place in zip(model.tensors, model.places):
        yield struct.pack(TENSOR, *(tuple(tensor) + tuple(place)))
    for section in model.sections:
        yield section
        yield bytes(padded(len(section)) - len(section))
