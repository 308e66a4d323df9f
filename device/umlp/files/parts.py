"""Reads the parts that every version of the file has."""

import struct

from ..model.records import Sections
from ..ops import padded
from .damage import require

if False:
    from typing import Any, BinaryIO


def read_record(file: "BinaryIO", layout: str) -> "tuple[Any, ...]":
    size = struct.calcsize(layout)
    stored = file.read(size)
    require(len(stored) == size, "size")
    return struct.unpack(layout, stored)


def read_sections(file: "BinaryIO", lengths: "tuple[int, ...]", end: int) -> Sections:
    """The last, which is the statistics, stays in the file."""
    require(sum(map(padded, lengths)) <= end - file.tell(), "size")
    sections: list[Any] = []
    for length in lengths[:-1]:
        section = bytearray(length)
        file.readinto(section)  # type: ignore[attr-defined]
        file.read(padded(length) - length)
        sections.append(section)
    start = file.tell()
    file.seek(start + padded(lengths[-1]))
    sections.append(range(start, start + lengths[-1]) or b"")
    return Sections(*sections)
