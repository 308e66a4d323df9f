"""Reads and checks a model file up to its weights. Native code trusts what passes here."""

import struct

from .checksum import crc32
from .format import (
    ANOMALY,
    CLASSIFY,
    FIELDS,
    INPUT_MAP,
    MAGIC,
    MAX_LAYERS,
    MAX_WIDTH,
    OUTPUT_MAP,
    PREAMBLE,
    SHAPE,
    SIGMOID,
    SOFTMAX,
    TANH,
    VERSION,
    Header,
    Shape,
    labels,
    layer_size,
)

if False:
    from typing import BinaryIO


def read(file: "BinaryIO") -> "tuple[Header, list[Shape]]":
    """Check the whole file, and leave its position at the first layer's weights."""
    count, size = _check_whole(file)
    file.seek(12)
    _require(0 < count <= MAX_LAYERS and size >= 48 + 20 * count, "layer count")
    fields = struct.unpack(FIELDS, file.read(32))
    shapes = [Shape(*struct.unpack(SHAPE, file.read(20))) for _ in range(count)]
    width = shapes[0].inputs
    size -= 48 + 20 * count
    for shape in shapes:
        _require(shape.inputs == width and _is_sound(shape, shape is shapes[-1]), "layer")
        width = shape.outputs
        size -= layer_size(shape)
    _require(size == sum(length + 3 & ~3 for length in fields[6:]), "size")
    sections = []
    for length in fields[6:]:
        section = bytearray(length)
        file.readinto(section)  # type: ignore[attr-defined]
        file.read(-length & 3)
        sections.append(section)
    header = Header(*(fields[:6] + tuple(sections)))
    _check_header(header, shapes[0].inputs, width)
    return header, shapes


def _check_whole(file: "BinaryIO") -> "tuple[int, int]":
    actual = file.seek(0, 2)
    file.seek(0)
    start = file.read(12)
    if start[:4] != MAGIC:
        raise ValueError("not a umlp model")
    _require(len(start) == 12, "cut short")
    _, version, count, size = struct.unpack(PREAMBLE, start)
    if version > VERSION:
        raise ValueError("model needs a newer umlp")
    _require(actual >= size, "cut short")
    _require(version > 0 and actual == size, "size")
    file.seek(0)
    piece = bytearray(256)
    crc = 0
    for _ in range(size >> 8):
        file.readinto(piece)  # type: ignore[attr-defined]
        crc = crc32(piece, crc)
    # Any data followed by its own CRC has this CRC.
    _require(crc32(file.read(size & 255), crc) == 0x2144DF1C, "checksum")
    return count, size


def _is_sound(shape: Shape, is_last: bool) -> bool:
    inputs, outputs, bits, activation, fraction, sum_shift, shift, leak, multiplier, offset = shape
    return bool(
        0 < inputs <= MAX_WIDTH
        and 0 < outputs <= MAX_WIDTH
        and bits in (4, 8, 16)
        and activation < SOFTMAX + is_last
        and (activation not in (SIGMOID, TANH) or fraction == 11 + (activation == TANH))
        and (-4 <= fraction <= 11 if activation == SOFTMAX else -32 <= fraction <= 32)
        and sum_shift <= 16
        and shift <= 30
        and leak < 32768
        and 0 <= multiplier < 32768
        and abs(offset) <= 0x3FFFFFFF
    )


def _check_header(header: Header, inputs: int, outputs: int) -> None:
    task = header.task
    _require(task < ANOMALY or (task == ANOMALY and inputs == outputs), "task")
    _require(abs(header.input_fraction) <= 32 and inputs % (header.window or 1) == 0, "inputs")
    classes = outputs + (outputs == 1 and task == CLASSIFY)
    try:
        _require(len(labels(header)) in (0, classes), "labels")
    except UnicodeError:
        _require(False, "labels")
    for maps, width in ((header.input_maps, inputs), (header.output_maps, outputs)):
        _require(len(maps) > 0 and len(maps) % 12 == 0 and 12 * width % len(maps) == 0, "scaling")
    for at in range(0, len(header.input_maps), 12):
        base, packed, span, first = struct.unpack_from(INPUT_MAP, header.input_maps, at)
        last = first + (span * (packed >> 8) >> 15)
        _require(abs(base) <= 0x3FFFFFFF and packed >> 31 == 0, "scaling")
        _require(first > -32768 and last < 32768, "scaling")
    for at in range(0, len(header.output_maps), 12):
        base, multiplier, exponent = struct.unpack_from(OUTPUT_MAP, header.output_maps, at)
        _require(abs(base) + abs(multiplier) // 2 < 1 << 24 and abs(exponent) <= 100, "scaling")


def _require(holds: bool, what: str) -> None:
    if not holds:
        raise ValueError("damaged model: " + what)
