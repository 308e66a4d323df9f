"""Reads a model file up to its weights, which stay in it as ranges."""

import struct

from ..model.checksum import crc32
from ..model.layout import (
    CHECKSUM_SIZE,
    HEADER,
    MAGIC,
    MAX_OPERATIONS,
    OPERATION,
    OPERATION_SIZE,
    PREAMBLE,
    PREAMBLE_SIZE,
    SECTION_COUNT,
    TENSOR,
    VERSION,
)
from ..model.records import Header, Model, Operation, Place, Tensor
from .damage import require
from .parts import read_record, read_sections
from .version1 import read_version_1

if False:
    from typing import BinaryIO

_SECTIONS = 5


def read(file: "BinaryIO") -> Model:
    """checking.py comes next. A model of version 1 comes back as one of today's version."""
    version, count, end = _read_preamble(file)
    checksum = _read_checksum(file, end)
    file.seek(PREAMBLE_SIZE)
    if version == 1:
        return read_version_1(file, count, end, checksum)
    header = Header(*read_record(file, HEADER))
    if read_record(file, SECTION_COUNT)[0] != _SECTIONS:
        raise ValueError("model needs a newer umlp")
    lengths = read_record(file, "<5I")
    tensors, places = [], []
    for _ in range(count + 1):
        fields = read_record(file, TENSOR)
        tensors.append(Tensor(*fields[:-2]))
        places.append(Place(*fields[-2:]))
    sections_at = file.tell()
    sections = read_sections(file, lengths, end)
    operations = [_read_operation(file, end) for _ in range(count)]
    require(file.tell() == end, "size")
    return Model(header, sections, tensors, places, operations, checksum, sections_at)


def _read_preamble(file: "BinaryIO") -> "tuple[int, int, int]":
    """The version, the number of operations, and where the checksum lies."""
    actual = file.seek(0, 2)
    file.seek(0)
    start = file.read(PREAMBLE_SIZE)
    if not start.startswith(MAGIC):
        raise ValueError("not a umlp model")
    require(len(start) == PREAMBLE_SIZE, "cut short")
    _, version, count, size = struct.unpack(PREAMBLE, start)
    if version > VERSION:
        raise ValueError("model needs a newer umlp")
    require(actual >= size, "cut short")
    require(version > 0 and actual == size, "size")
    require(0 < count <= MAX_OPERATIONS, "layer count")
    return version, count, size - CHECKSUM_SIZE


def _read_checksum(file: "BinaryIO", end: int) -> int:
    file.seek(0)
    piece = bytearray(256)
    crc = 0
    for _ in range(end // len(piece)):
        file.readinto(piece)  # type: ignore[attr-defined]
        crc = crc32(piece, crc)
    crc = crc32(file.read(end % len(piece)), crc)
    require(read_record(file, "<I")[0] == crc, "checksum")
    return crc


def _read_operation(file: "BinaryIO", end: int) -> Operation:
    start = file.tell()
    name, length, activation, count, settings_size, first, second = read_record(file, OPERATION)
    require(OPERATION_SIZE + settings_size <= length <= end - start, "size")
    kind = name.rstrip(b"\0")
    require(kind.isalpha() and kind.islower() and count <= 2, "layer")
    settings = file.read(settings_size)
    weights = range(file.tell(), file.seek(start + length))
    return Operation(str(kind, "ascii"), activation, (first, second)[:count], settings, [weights])
