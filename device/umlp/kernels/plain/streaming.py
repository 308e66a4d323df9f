"""../source/streaming.py in plain Python. Digests are never stored, so they need not be alike."""

from . import MOST

if False:
    from typing import Any

_PIECE = 128


def pause(number: int, spare: int) -> int:
    return number


def digest(block: "Any", cell: "Any") -> None:
    # Built-in functions, since an ESP8266 has no crc32 and a loop over the bytes is slow.
    total, view = 0, memoryview(block)[: cell[0]]
    for at in range(0, len(view), _PIECE):
        piece = bytes(view[at : at + _PIECE])
        total = (total * 31 + (hash(piece) << 12) + sum(piece)) & MOST
    cell[0] = total
