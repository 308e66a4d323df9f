"""Inner loops for Cortex-M4, M7 and M33, which multiply two pairs of halves at once.

Loads stand together because each then takes one cycle. For the same reason a group's offset is
loaded one entry early, which reads just past the list.
"""

from .dense import Dot, Group, ListBytes, each_tile, following, list_groups
from .intrinsics import (
    Record,
    address_of,
    below,
    high_u16,
    load_i32,
    load_u16,
    saturate_unsigned,
    shift_right_unsigned,
    size_of,
    smlad,
    smlald,
    ssub16,
    step,
    store_32,
    unrolled,
    uxtb16,
)
from .state import DONE
from .tensors import byte_of

ROWS_AT_ONCE = 1  # loads here step their own addresses


def pack_group(group: Group, four: int, total: int) -> int:
    """Store the inputs as x0 + (x2 << 16) and x1 + (x3 << 16), and add them up."""
    even, odd = (four >> 1) & 0x7F007F, (four >> 9) & 0x7F007F
    group.even, group.odd = even, odd
    return smlad(even + odd, 0x10001, total)


def end_list(after_last: Group) -> None:
    after_last.offset, after_last.even, after_last.odd = 0, 0, 0


def tile8(weights: int, group: Group, end: int, start: int) -> tuple[int, int, int, int]:
    sum0 = sum1 = sum2 = sum3 = start
    offset = group.offset
    while address_of(group) != end:
        rows, even, odd = weights + offset, group.even, group.odd
        row0, row1, row2, row3 = _four_words(rows)
        offset = following(group, 1).offset
        group = following(group, 1)
        sum0 = smlad(uxtb16(row0, 8), odd, smlad(uxtb16(row0), even, sum0))
        sum1 = smlad(uxtb16(row1, 8), odd, smlad(uxtb16(row1), even, sum1))
        sum2 = smlad(uxtb16(row2, 8), odd, smlad(uxtb16(row2), even, sum2))
        sum3 = smlad(uxtb16(row3, 8), odd, smlad(uxtb16(row3), even, sum3))
    return sum0, sum1, sum2, sum3


def tile4(weights: int, group: Group, end: int, start: int) -> tuple[int, int, int, int]:
    sum0 = sum1 = sum2 = sum3 = start
    offset = group.offset
    # Two groups at a time. The last may be the empty one that `end_list` adds.
    while below(address_of(group), end):
        for index in unrolled(2):
            rows = weights + offset
            even, odd = following(group, index).even, following(group, index).odd
            rows01, rows23 = load_i32(rows, 0), load_i32(rows, 1)
            offset = following(group, index + 1).offset
            sum0 = _add_row4(sum0, rows01, 0, even, odd)
            sum1 = _add_row4(sum1, rows01, 4, even, odd)
            sum2 = _add_row4(sum2, rows23, 0, even, odd)
            sum3 = _add_row4(sum3, rows23, 4, even, odd)
        group = following(group, 2)
    return sum0, sum1, sum2, sum3


def _add_row4(total: int, eight: int, nibble: int, even: int, odd: int) -> int:
    total = smlad(shift_right_unsigned(eight, nibble) & 0xF000F, even, total)
    return smlad(shift_right_unsigned(eight, nibble + 8) & 0xF000F, odd, total)


def row16(weights: int, values: int, entry: int, end: int) -> tuple[int, int]:
    low = high = 0
    offset = load_u16(entry)
    for at_once in unrolled((4, 1)):
        stop = end - 2 * (at_once - 1)
        while below(entry, stop):
            for index in unrolled(at_once):
                four_weights, four_values = weights + offset, values + offset
                x01, x23 = load_i32(four_values, 0), load_i32(four_values, 1)
                w01, w23 = load_i32(four_weights, 0), load_i32(four_weights, 1)
                offset = load_u16(entry, index + 1)
                low, high = smlald(low, high, w01, x01)
                low, high = smlald(low, high, w23, x23)
            entry += 2 * at_once
    return (high << 16) | high_u16(low), low


def relu_byte(z: int, multiplier: int, offset: int, zero: int) -> int:
    return byte_of(saturate_unsigned(z, 15), multiplier, offset)


# 8-bit weights in RAM are "flipped": their odd bytes are made signed, so that a half of a word is
# w0 + 256 * w1. That times x1, plus w0 * (256 * x0 - x1), is 256 times the dot product, for one
# unpacking instead of two. It suits a layer whose sums are to be shifted by 8 anyway.


class Flip(Record):
    weights: int
    size: int


@step
def flip(job: Flip) -> int:
    """Flip weights, or flip them back."""
    for at in range(job.weights, job.weights + job.size, 4):
        store_32(at, load_i32(at) ^ 0x80008000)
    return DONE


@step
def list_flipped(job: ListBytes) -> int:
    # Only the even weights still have their offset of 128.
    job.groups.start = -(list_groups(job, 16, _pack_flipped) << 15)
    return DONE


def _pack_flipped(group: Group, four: int, total: int) -> int:
    even, odd = (four >> 1) & 0x7F007F, (four >> 9) & 0x7F007F
    group.even, group.odd = ssub16(even << 8, odd), odd
    return smlad(even, 0x10001, total)


@step
def dot8_flipped(job: Dot) -> int:
    return each_tile(job, _tile8_flipped, False)


def _tile8_flipped(weights: int, group: Group, end: int, start: int) -> tuple[int, int, int, int]:
    sum0 = sum1 = sum2 = sum3 = start
    offset = group.offset
    for at_once in unrolled((4, 1)):
        stop = end - size_of(Group) * (at_once - 1)
        while below(address_of(group), stop):
            for index in unrolled(at_once):
                rows = weights + offset
                even, odd = following(group, index).even, following(group, index).odd
                row0, row1, row2, row3 = _four_words(rows)
                offset = following(group, index + 1).offset
                sum0 = smlad(uxtb16(row0), even, smlad(row0, odd, sum0))
                sum1 = smlad(uxtb16(row1), even, smlad(row1, odd, sum1))
                sum2 = smlad(uxtb16(row2), even, smlad(row2, odd, sum2))
                sum3 = smlad(uxtb16(row3), even, smlad(row3, odd, sum3))
            group = following(group, at_once)
    return sum0, sum1, sum2, sum3


def _four_words(at: int) -> tuple[int, int, int, int]:
    return load_i32(at, 0), load_i32(at, 1), load_i32(at, 2), load_i32(at, 3)
