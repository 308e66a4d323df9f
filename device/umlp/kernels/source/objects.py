"""Reads MicroPython's objects in place, so that a call allocates nothing.

The layouts are those of py/obj.h, objarray.h, objlist.h, objstr.h and objtuple.h.
"""

from .intrinsics import WORD, Record, i32, leading_zeros, load_word, shift_right_unsigned, size_of
from .state import Known

# What a sequence holds: an array's typecode, or one of the first two.
NOT_A_SEQUENCE = 0
OBJECTS = 2
SIGNED_BYTE = 98  # b
BYTE = 66  # B
SHORT = 104  # h
UNSIGNED_SHORT = 72  # H
SINGLE = 102  # f
DOUBLE = 100  # d
INT = 105  # i
LONG = 108  # l
TOP_BYTE = 4  # no typecode: an unsigned byte that stands for the top half of 16 bits
SIGNED = 32  # the bit that makes a typecode lower case
_BYTEARRAY = 1  # the typecode in a view of one
_PACKED_OFFSET = 0x7F800000  # MICROPY_OBJ_REPR_C takes this from a float, so that NaNs lie near 0
ANY_LENGTH = 0  # as the count of a block


class Sequence(Record):
    """A list, bytes, bytearray, array or memoryview."""

    type: int
    form: int
    """For the last two: a typecode in the low 7 bits, and from bit 8 a view's first item."""
    length: int
    items: int


class Tuple(Record):
    """Its items follow."""

    type: int
    length: int


def is_small_int(thing: int) -> bool:
    return (thing & 1) != 0


def small_int(number: int) -> int:
    return (number << 1) + 1


def value_of(small: int) -> int:
    return small >> 1


def is_a(thing: int, its_type: int) -> bool:
    """Never for a small int, or for a float on firmware that packs them into 30 bits."""
    return (thing & 3) == 0 and load_word(thing) == its_type


def is_packed(thing: int) -> bool:
    """Whether it is a 30-bit float, or else a short string, None or a bool."""
    return (thing & 3) == 2


def unpacked(thing: int, known: Known) -> int:
    """A packed object's bits as a 32-bit float. On any firmware, all but a float give a NaN."""
    bits = (thing + _PACKED_OFFSET) & ~3
    return bits | ((bits >> 2) & value_of(known.refilled_bits))


def locate(thing: int, count: int, known: Known) -> tuple[int, int, int]:
    """What a sequence of `count` items holds, the size of one, and the address of the first."""
    if thing & 3:  # not a pointer
        return NOT_A_SEQUENCE, 0, 0
    sequence = Sequence(thing)
    its_type = sequence.type
    skipped = 0
    if its_type == known.bytes_type or its_type == known.bytearray_type:
        kind, size = BYTE, 1
    elif its_type == known.list_type:
        kind, size = OBJECTS, WORD
    elif its_type == known.tuple_type:
        kind = OBJECTS if Tuple(thing).length == count else NOT_A_SEQUENCE
        return kind, WORD, thing + size_of(Tuple)
    elif its_type == known.array_type or its_type == known.memoryview_type:
        kind, size = _item_of(sequence.form & 127)
        skipped = _skipped_items(sequence, known) * size
    else:
        return NOT_A_SEQUENCE, 0, 0
    if sequence.length != count:
        kind = NOT_A_SEQUENCE
    return kind, size, sequence.items + skipped


def array_items(thing: int, typecode: int, size: int, count: int, known: Known) -> int:
    """The first item of an array or view of `count` such items, or 0 if it is not one."""
    if thing & 3:
        return 0
    array = Sequence(thing)
    if array.type != known.array_type and array.type != known.memoryview_type:
        return 0
    if (array.form & 127) != typecode or array.length != count:
        return 0
    return array.items + _skipped_items(array, known) * size


def single_bits(number: int, exponent: int) -> int:
    """The 32-bit float that is number * 2**exponent. `number` is under 2**24 in size."""
    if number == 0:
        return 0
    # The sign and exponent fields, less the one that the mantissa's leading bit will add.
    top = 149 + exponent
    if number < 0:
        number = -number
        top += 256
    gap = leading_zeros(number) - 8
    return ((top - gap) << 23) + (number << gap)


def _item_of(typecode: int) -> tuple[int, int]:
    letter = typecode | SIGNED
    if letter == SINGLE:
        return typecode, 4
    if letter == SHORT:
        return typecode, 2
    if letter == SIGNED_BYTE:
        return typecode, 1
    if letter == INT or (letter == LONG and WORD == 4):
        return typecode, 4
    if letter == DOUBLE:
        return typecode, 8
    return BYTE if typecode == _BYTEARRAY else NOT_A_SEQUENCE, 1


def _skipped_items(array: Sequence, known: Known) -> int:
    return shift_right_unsigned(array.form, 8) if array.type == known.memoryview_type else 0


class Cursor(Record):
    """Progress through a block of any length, for steps that take it a part at a time."""

    at: i32
    """How many of the block's values have been taken."""
    left: i32
    width: i32
    """If the block is the memory of little-endian samples, the bytes in each. Otherwise 0."""
    kind: i32
    """How to read such a sample. Of four bytes, only the top two are read."""
    most: i32
    """The most values that a block may have, or 0 for any number."""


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
    if width:
        length *= size
        if kind == OBJECTS or (length & (width - 1)) != 0 or (items & 1 and width > 1):
            return NOT_A_SEQUENCE, 0, 0, 0
        kind, size = cursor.kind, width
        items, length = items + max(width - 2, 0), length >> (width >> 1)
    elif size == 1:
        kind = NOT_A_SEQUENCE
    return NOT_A_SEQUENCE if 0 < cursor.most < length else kind, size, items, length
