"""Reads the tables of umlp/model/curves.py."""

from .intrinsics import load_u16

_END = 12 * 2048 - 1


def look_up(table: int, position: int) -> int:
    """The curve at position / 2048, between the two nearest points."""
    position = min(position, _END)
    point = table + 2 * (position >> 7)
    before = load_u16(point)
    return before - (((before - load_u16(point, 1)) * (position & 127)) >> 7)
