"""Finds the readings in a block of any length, for steps that take it a part at a time."""

from .intrinsics import Record, i32
from .objects import NOT_A_SEQUENCE, OBJECTS, Sequence, Tuple, locate
from .state import Known

ANY_LENGTH = 0


class Cursor(Record):
    at: i32
    """How many of the block's values have been taken."""
    left: i32
    width: i32
    """If the block is the memory of little-endian samples, the bytes in each. Otherwise 0."""
    kind: i32
    """How to read such a sample. Of four bytes, only the top two are read."""


def open_block(block: int, count: int, cursor: Cursor, known: Known) -> tuple[int, int, int, int]:
    """Give a block's kind, the distance between its values, the first's address, and their number.

    Unless `count` is ANY_LENGTH, it must have that many, and they are numbers whatever the width.
    """
    length = count
    if count == ANY_LENGTH and (block & 3) == 0:
        is_tuple = Tuple(block).type == known.tuple_type
        length = Tuple(block).length if is_tuple else Sequence(block).length
    kind, size, items = locate(block, length, known)
    if count != ANY_LENGTH or kind == NOT_A_SEQUENCE:
        return kind, size, items, length
    width = cursor.width
    if width == 0:
        return NOT_A_SEQUENCE if size == 1 else kind, size, items, length
    length *= size
    if kind == OBJECTS or (length & (width - 1)) != 0 or (items & 1 and width > 1):
        return NOT_A_SEQUENCE, 0, 0, 0
    return cursor.kind, width, items + max(width - 2, 0), length >> (width >> 1)
