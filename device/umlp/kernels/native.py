"""The workspace of the viper and machine-code kernels.

Its words: the run's argument (2), the address of its items (2), their kind and size, the bytes in
the list of groups, the sum of the listed inputs, and nine facts about this firmware's objects. The
list starts at byte 72, with an entry for each group of four inputs that are not all zero: 12
bytes for a narrow layer, and 2 for a wide one.
"""

import struct
from array import array

if False:
    from . import Values

_WORD = struct.calcsize("P")
PAD = 8 * _WORD - 32


def workspace(narrow_groups: int, wide_groups: int) -> "Values":
    # An array of objects, so that viper can find out where the run's argument is.
    work = array("O", range((84 + max(12 * narrow_groups, 2 * wide_groups)) // _WORD))
    for index, kind in enumerate((bytes, bytearray, array, memoryview, list, tuple, float)):
        # id() would lose the top bit of an address.
        struct.pack_into("4s", work, 32 + 4 * index, array("O", [kind]))
    tiny = 1 / (1 << 29)
    box = (struct.calcsize("Pd") - 8, ord("d")) if 1 + tiny > 1 else (_WORD, ord("f"))
    struct.pack_into("II", work, 60, *box)
    return work


def spare(work: "Values") -> "Values":
    return memoryview(work)[72 // _WORD :]
