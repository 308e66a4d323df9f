"""Makes the parts of a model file. A board that only predicts never imports this."""

import struct
from math import floor, frexp, ldexp

from .checksum import crc32
from .format import (
    FIELDS,
    INPUT_MAP,
    MAGIC,
    OUTPUT_MAP,
    PREAMBLE,
    SHAPE,
    VERSION,
    Header,
    Shape,
    layer_size,
)

if False:
    from collections.abc import Iterable, Sequence
    from typing import BinaryIO

    Block = bytes | bytearray | memoryview


def write(
    file: "BinaryIO", header: Header, shapes: "Sequence[Shape]", blocks: "Iterable[Block]"
) -> None:
    """Write a whole model. `blocks` gives each layer's weights, then its row records."""
    sections = header[6:]
    size = 48 + sum(20 + layer_size(shape) for shape in shapes)
    size += sum(len(section) + 3 & ~3 for section in sections)
    front = [
        struct.pack(PREAMBLE, MAGIC, VERSION, len(shapes), size),
        struct.pack(FIELDS, *(header[:6] + tuple(len(section) for section in sections))),
    ]
    front += [struct.pack(SHAPE, *shape) for shape in shapes]
    for section in sections:
        front += [section, bytes(-len(section) & 3)]
    crc = 0
    for pieces in (front, blocks):
        for piece in pieces:
            file.write(piece)
            crc = crc32(piece, crc)
    file.write(struct.pack("<I", crc))


def label_section(labels: "Sequence[str]") -> bytes:
    if any("\0" in label for label in labels):
        raise ValueError("a label cannot hold a NUL character")
    return "".join(label + "\0" for label in labels).encode()


def input_map(low: float, high: float, first: int, last: int) -> bytes:
    """The record that takes readings from low..high to first..last, and saturates outside."""
    exponent = min(16 - frexp(high - low)[1], 29 - frexp(max(-low, high))[1], 127)
    base = floor(ldexp(low, exponent))
    # A span under 256 is finer than a float can tell apart, and would overflow the multiplier.
    span = max(256, min(floor(ldexp(high, exponent)) - base, 65535))
    multiplier = (last - first << 15) // span
    return struct.pack(INPUT_MAP, base, multiplier << 8 | exponent + 128, span, first)


def output_map(at_zero: float, step: float) -> bytes:
    """The record that takes the integer y to at_zero + step * y."""
    exponent = min(23 - frexp(abs(at_zero) + abs(step) * 32768)[1], 100)
    if exponent < -100:
        raise ValueError("outputs are too large for a 32-bit float")
    base, multiplier = round(ldexp(at_zero, exponent)), round(ldexp(step, exponent + 16))
    return struct.pack(OUTPUT_MAP, base, multiplier, exponent)
