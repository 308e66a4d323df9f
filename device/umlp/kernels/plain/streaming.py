"""../source/streaming.py in plain Python. Digests are never stored, so they need not be alike."""

from ..layouts import DONE
from . import MOST

if False:
    from typing import Any

_PIECE = 128


def pause(number: int, spare: int) -> int:
    return number


def verify(number: int, spare: int, block: "Any", size: int, expected: int) -> int:
    return DONE if _digest_of(block, size) == expected else number


def digest(block: "Any", cell: "Any") -> None:
    cell[0] = _digest_of(block, cell[0])


def _digest_of(block: "Any", size: int) -> int:
    # Built-in functions, since an ESP8266 has no crc32 and a loop over the bytes is slow.
    total, view = 0, memoryview(block)[:size]
    for at in range(0, size, _PIECE):
        piece = bytes(view[at : at + _PIECE])
        total = (total * 31 + (hash(piece) << 12) + sum(piece)) & MOST
    return total
