"""Finds the readings in a block of any length, for steps that take it a part at a time."""

from .intrinsics import Record, i32
from .objects import BYTE, NOT_A_SEQUENCE, OBJECTS, SHORT, Sequence, Tuple, locate
from .state import Known

# Statuses, like those of state.py. ../../window.py acts on them.
BAD_BLOCK = -3
NEEDS_FLOATS = -4

ANY_LENGTH = 0


class Cursor(Record):
    at: i32
    """How many of the block's values have been taken."""
    left: i32
    bits: i32
    """If the block is the memory of little-endian samples, their width. Otherwise 0."""


def open_block(block: int, count: int, bits: int, known: Known) -> tuple[int, int, int, int]:
    """What it holds, the distance between values, the address of the first, and how many there are.

    Unless `count` is ANY_LENGTH, it must have that many, and they are numbers whatever `bits` says.
    """
    length = count
    if count == ANY_LENGTH and (block & 3) == 0:
        is_tuple = Tuple(block).type == known.tuple_type
        length = Tuple(block).length if is_tuple else Sequence(block).length
    kind, size, items = locate(block, length, known)
    if count != ANY_LENGTH or kind == NOT_A_SEQUENCE:
        return kind, size, items, length
    if bits == 0:
        return NOT_A_SEQUENCE if size == 1 else kind, size, items, length
    width, length = bits >> 3, length * size
    if kind == OBJECTS or (length & (width - 1)) != 0 or (items & 1 and width > 1):
        return NOT_A_SEQUENCE, 0, 0, 0
    if width == 1:
        return BYTE, 1, items, length
    return SHORT, width, items + width - 2, length >> (width >> 1)  # the top 16 bits of each
