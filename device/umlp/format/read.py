"""Reads a model file of any version up to its weights, which stay in it as ranges."""

import struct

from ..ops import layer_of
from ..ops.dense import SETTINGS
from ..records import (
    SHARE_FRACTION,
    SIGMOID,
    TANH,
    Header,
    Model,
    Operation,
    Place,
    Sections,
    Tensor,
    padded,
)
from . import (
    CHECKSUM_SIZE,
    HEADER,
    MAGIC,
    MAX_LAYERS,
    MAX_OPERATIONS,
    OPERATION,
    OPERATION_SIZE,
    PREAMBLE,
    PREAMBLE_SIZE,
    SECTION_COUNT,
    TENSOR,
    VERSION,
    require,
)

try:  # this saves importing a module
    from binascii import crc32
except ImportError:
    from .checksum import crc32

if False:
    from typing import Any, BinaryIO

_SECTIONS = 5


def read(file: "BinaryIO") -> Model:
    """The model in a file, as records of today's version. It has yet to be checked."""
    version, count, end = _read_preamble(file)
    checksum = _read_checksum(file, end)
    file.seek(PREAMBLE_SIZE)
    if version == 1:
        return _read_version_1(file, count, end, checksum)
    header = Header(*_read_record(file, HEADER))
    if _read_record(file, SECTION_COUNT)[0] != _SECTIONS:
        raise ValueError("model needs a newer umlp")
    lengths = _read_record(file, "<5I")
    tensors, places = [], []
    for _ in range(count + 1):
        fields = _read_record(file, TENSOR)
        tensors.append(Tensor(*fields[:-2]))
        places.append(Place(*fields[-2:]))
    sections_at = _position(file)
    sections = _read_sections(file, lengths, end)
    operations = [_read_operation(file, end) for _ in range(count)]
    require(_position(file) == end, "size mismatch")
    return Model(header, sections, tensors, places, operations, checksum, sections_at)


def _read_preamble(file: "BinaryIO") -> "tuple[int, int, int]":
    """The version, the number of operations, and where the checksum lies."""
    actual = file.seek(0, 2)
    file.seek(0)
    start = file.read(PREAMBLE_SIZE)
    if not start.startswith(MAGIC):
        raise ValueError("not a umlp model")
    require(len(start) == PREAMBLE_SIZE, "file cut short")
    _, version, count, size = struct.unpack(PREAMBLE, start)
    if version > VERSION:
        raise ValueError("model needs a newer umlp")
    require(actual >= size, "file cut short")
    require(version > 0 and actual == size, "size mismatch")
    require(0 < count <= MAX_OPERATIONS, "layer count")
    return version, count, size - CHECKSUM_SIZE


def _read_checksum(file: "BinaryIO", end: int) -> int:
    file.seek(0)
    piece = bytearray(512)
    crc = 0
    for _ in range(end // len(piece)):
        file.readinto(piece)  # type: ignore[attr-defined]
        crc = crc32(piece, crc)
    crc = crc32(file.read(end % len(piece)), crc)
    require(_read_record(file, "<I")[0] == crc, "checksum")
    return crc


def _read_operation(file: "BinaryIO", end: int) -> Operation:
    start = _position(file)
    name, length, activation, count, settings_size, first, second = _read_record(file, OPERATION)
    further = max(count - 1, 0) // 2 * 2
    require(OPERATION_SIZE + 2 * further + settings_size <= length <= end - start, "size mismatch")
    kind = name.rstrip(b"\0")
    require(kind.isalpha() and kind.islower(), "layer")
    sources = (first, second) + struct.unpack(b"<%dH" % further, file.read(2 * further))
    settings = file.read(settings_size)
    weights = range(_position(file), file.seek(start + length))
    return Operation(str(kind, "utf-8"), activation, sources[:count], settings, [weights])


def _read_record(file: "BinaryIO", layout: str) -> "tuple[Any, ...]":
    size = struct.calcsize(layout)
    stored = file.read(size)
    require(len(stored) == size, "size mismatch")
    return struct.unpack(layout, stored)


def _read_sections(file: "BinaryIO", lengths: "tuple[int, ...]", end: int) -> Sections:
    require(sum(map(padded, lengths)) <= end - _position(file), "size mismatch")
    sections = []
    for length in lengths:
        sections.append(bytearray(length))
        file.readinto(sections[-1])  # type: ignore[attr-defined]
        file.seek(padded(length) - length, 1)
    return Sections(*sections)


def _position(file: "BinaryIO") -> int:
    return file.seek(0, 1)  # a file under `mpremote mount` has no `tell`


def _read_version_1(file: "BinaryIO", count: int, end: int, checksum: int) -> Model:
    """Version 1 is a chain of dense layers. It has no arena, so the model has no places yet."""
    require(count <= MAX_LAYERS, "layer count")
    task, fraction, window, threshold, origin, learned = _read_record(file, "<BbHfII")
    lengths = _read_record(file, "<4I") + (0,)  # it has no statistics
    tensors, operations = [], []
    width = None
    for index in range(count):
        inputs, outputs, bits, activation, z_fraction = _read_record(file, "<HHBBb")
        sum_shift, shift, leak, multiplier, offset = _read_record(file, "<BHHii")
        require(inputs == (width or inputs) and inputs * outputs, "layer")
        tensors.append(Tensor(1, 1, inputs, fraction, multiplier, offset))
        settings = struct.pack(SETTINGS, bits, sum_shift, shift, leak)
        operations.append(Operation("dense", activation, (index,), settings, []))
        width, fraction = outputs, z_fraction
        if activation in (SIGMOID, TANH):
            require(z_fraction == (12 if activation == TANH else 11), "layer")
            fraction = SHARE_FRACTION
    tensors.append(Tensor(1, 1, width, fraction, 0, 0))
    header = Header(task, 0, window, threshold, origin, learned)
    sections_at = _position(file)
    sections = _read_sections(file, lengths, end)
    model = Model(header, sections, tensors, [], operations, checksum, sections_at)
    at = _position(file)
    for index, operation in enumerate(operations):
        layer = layer_of(model, index)
        require(layer.is_sound(), "layer")
        operation.blocks.append(range(at, at + sum(layer.block_sizes())))
        at += len(operation.blocks[0])
    require(at == end, "size mismatch")
    return model
