"""Writes a model in today's version of the file."""

import struct

from ..model.checksum import crc32
from ..model.layout import (
    CHECKSUM_SIZE,
    HEADER,
    MAGIC,
    OPERATION,
    OPERATION_SIZE,
    PREAMBLE,
    SECTION_COUNT,
    TENSOR,
    VERSION,
)
from ..ops import padded

if False:
    from collections.abc import Callable, Iterator
    from typing import Any, BinaryIO

    from ..model.records import Block, Model

    Piece = tuple[Block, int | None, int]


def write(file: "BinaryIO", model: "Model", stored: "Callable[..., Any] | None" = None) -> int:
    """Returns the file's checksum.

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
    return checksum


def _pieces(model: "Model", size: int) -> "Iterator[Piece]":
    for piece in _front(model, size):
        yield piece, None, 0
    for number, operation in enumerate(model.operations):
        settings, sources = operation.settings, operation.sources
        length = OPERATION_SIZE + len(settings) + sum(map(len, operation.blocks))
        first, second = (sources + (0,))[:2]
        fields = operation.activation, len(sources), len(settings), first, second
        yield struct.pack(OPERATION, operation.kind.encode(), length, *fields) + settings, None, 0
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
