"""A dense layer's steps. docs/developers/format.md gives the arithmetic.

A layer lists its groups of four inputs that are not all zero, walks that list to find each row's
sum, and then finishes the sums into outputs. With 4- or 8-bit weights, a tile of four rows shares
each walk.
"""

from collections.abc import Callable

from .arithmetic import byte_of, look_up
from .intrinsics import (
    DSP,
    THUMB1,
    Record,
    address_of,
    below,
    high_u16,
    i32,
    load_i16,
    load_i32,
    load_u16,
    low_i16,
    low_i32,
    multiply_q16,
    saturate_unsigned,
    shift_right_unsigned,
    size_of,
    smlad,
    smlald,
    ssub16,
    step,
    store_8,
    store_16,
    store_32,
    unrolled,
    uxtb16,
)
from .state import DONE

_MOST_SUM = 0x3FFFFFFF
NO_LEAK = 65536
WIDE_ENTRY = 2  # the bytes of an entry in the list, with 16-bit weights
BEYOND_LIST = 16  # bytes that a kernel may touch after the list


class Groups(Record):
    """The head of the list. Entries follow: each a `Group`, or for 16-bit weights a u16 offset."""

    end: int
    start: i32
    """What a sum starts from, to take out the offset that the weights are stored with."""


class Group(Record):
    offset: i32
    """Where the group's weights lie in a tile."""
    even: i32
    odd: i32


def first_entry(groups: Groups) -> int:
    return address_of(groups) + size_of(Groups)


def _following(group: Group, count: int) -> Group:
    return Group(address_of(group) + count * size_of(Group))


class Narrow(Record):
    values: int
    target: int
    count: int
    multiplier: int
    offset: int


@step
def narrow(job: Narrow) -> int:
    """Turn 16-bit values into bytes."""
    values, multiplier, offset = job.values, job.multiplier, job.offset
    for target in range(job.target, job.target + job.count):
        store_8(target, byte_of(load_i16(values), multiplier, offset))
        values += 2
    return DONE


class ListBytes(Record):
    source: int
    count: int
    """Of groups."""
    groups: Groups
    bits: int


@step
def list_bytes(job: ListBytes) -> int:
    total = _list_groups(job, 2 * job.bits, _pack_group_dsp if DSP else _pack_group)
    job.groups.start = -(total << (job.bits - 1))
    if DSP:  # whose loops read beyond the list
        after_last = Group(job.groups.end)
        after_last.offset, after_last.even, after_last.odd = 0, 0, 0
    return DONE


def _list_groups(job: ListBytes, stride: int, pack: Callable[[Group, int, int], int]) -> int:
    """A tile takes `stride` bytes for each group. Returns the total that `pack` keeps."""
    group = Group(first_entry(job.groups))
    offset = total = 0
    for at in range(job.source, job.source + 4 * job.count, 4):
        four = load_i32(at) & ~0x01010101  # only a byte's top 7 bits count
        if four:
            group.offset = offset
            total = pack(group, four, total)
            group = _following(group, 1)
        offset += stride
    job.groups.end = address_of(group)
    return total


def _pack_group(group: Group, four: int, total: int) -> int:
    """Store the inputs as x2 + (x0 << 16) and x3 + (x1 << 16), and add them up."""
    crossed = (four << 15) | shift_right_unsigned(four, 17)  # halves exchanged, and bytes halved
    even, odd = crossed & 0x7F007F, (crossed >> 8) & 0x7F007F
    group.even, group.odd = even, odd
    return total + high_u16((even + odd) * 0x10001)


class Dot(Record):
    weights: int
    count: int
    """Of tiles."""
    tile_size: int
    groups: Groups
    sums: int
    shift: int


@step
def dot8(job: Dot) -> int:
    return _each_tile(job, _tile8_dsp if DSP else _tile8, True)


@step
def dot4(job: Dot) -> int:
    return _each_tile(job, _tile4_dsp if DSP else _tile4, True)


def _each_tile(
    job: Dot, tile: Callable[[int, Group, int, int], tuple[int, int, int, int]], shifts: bool
) -> int:
    weights, tile_size, shift = job.weights, job.tile_size, job.shift if shifts else 0
    first, end, start = Group(first_entry(job.groups)), job.groups.end, job.groups.start
    for sums in range(job.sums, job.sums + 16 * job.count, 16):
        sum0, sum1, sum2, sum3 = tile(weights, first, end, start)
        store_32(sums, sum0 << shift, 0)
        store_32(sums, sum1 << shift, 1)
        store_32(sums, sum2 << shift, 2)
        store_32(sums, sum3 << shift, 3)
        weights += tile_size
    return DONE


def _tile8(weights: int, group: Group, end: int, start: int) -> tuple[int, int, int, int]:
    sum0 = sum1 = sum2 = sum3 = start
    while address_of(group) != end:
        rows, even, odd = weights + group.offset, group.even, group.odd
        group = _following(group, 1)
        sum0 = _add_row8(sum0, load_i32(rows, 0), even, odd)
        sum1 = _add_row8(sum1, load_i32(rows, 1), even, odd)
        sum2 = _add_row8(sum2, load_i32(rows, 2), even, odd)
        sum3 = _add_row8(sum3, load_i32(rows, 3), even, odd)
    return sum0, sum1, sum2, sum3


def _add_row8(total: int, four: int, even: int, odd: int) -> int:
    # One multiply makes two products: the top half of (w0 + (w2 << 16)) * (x2 + (x0 << 16)) is
    # w0 * x0 + w2 * x2.
    total += high_u16(((four >> 8) & 0xFF00FF) * odd)
    return total + high_u16((four & 0xFF00FF) * even)


def _tile4(weights: int, group: Group, end: int, start: int) -> tuple[int, int, int, int]:
    sum0 = sum1 = sum2 = sum3 = start
    while address_of(group) != end:
        rows, even, odd = weights + group.offset, group.even, group.odd
        group = _following(group, 1)
        rows01 = load_i32(rows, 0)
        sum1 += _row4(rows01, 4, even, odd)
        sum0 += _row4(rows01, 0, even, odd)
        rows23 = load_i32(rows, 1)
        sum3 += _row4(rows23, 4, even, odd)
        sum2 += _row4(rows23, 0, even, odd)
    return sum0, sum1, sum2, sum3


def _row4(eight: int, nibble: int, even: int, odd: int) -> int:
    # As with 8 bits, but these products are small enough to add before taking the top half.
    odd_weights = (eight >> (nibble + 8)) & 0xF000F
    return high_u16(odd_weights * odd + ((eight >> nibble) & 0xF000F) * even)


class ListValues(Record):
    values: int
    count: int
    """Of groups."""
    groups: Groups


@step
def list_values(job: ListValues) -> int:
    """List the groups of 16-bit values. An offset holds both in the values and in a row."""
    values, entry = job.values, first_entry(job.groups)
    for four in range(values, values + 8 * job.count, 8):
        if load_i32(four) | load_i32(four, 1):
            store_16(entry, four - values)
            entry += 2
    job.groups.end = entry
    return DONE


class WideDot(Record):
    weights: int
    count: int
    """Of rows."""
    row_size: int
    groups: Groups
    sums: int
    shift: int
    values: int


@step
def dot16(job: WideDot) -> int:
    weights, values, groups = job.weights, job.values, job.groups
    for sums in range(job.sums, job.sums + 4 * job.count, 4):
        high, low = (_row16_dsp if DSP else _row16)(
            weights, values, first_entry(groups), groups.end
        )
        shift = job.shift
        if shift_right_unsigned((high >> (14 + shift)) + 1, 1):  # too large for 31 bits
            store_32(sums, -_MOST_SUM - 1 if high < 0 else _MOST_SUM)
        else:
            store_32(sums, (high << (16 - shift)) | ((low & 0xFFFF) >> shift))
        weights += job.row_size
    return DONE


def _row16(weights: int, values: int, entry: int, end: int) -> tuple[int, int]:
    """A sum of up to 48 bits: all above its low 16, and a word that ends with those."""
    low = high = 0
    while entry != end:
        offset = load_u16(entry)
        four_weights, four_values = weights + offset, values + offset
        for half in unrolled(2):
            pair = _pair16(four_weights, four_values, half)
            low += pair
            high += pair >> 16
        entry += 2
    # `high` lacks only the carries out of the low halves. `low` has them, though it wraps.
    return high + (low_i32(low - (high << 16)) >> 16), low


def _pair16(weights: int, values: int, half: int) -> int:
    if THUMB1:  # where a signed halfword takes two instructions to load
        two_weights, two_values = load_i32(weights, half), load_i32(values, half)
        return low_i16(two_weights) * low_i16(two_values) + (two_weights >> 16) * (two_values >> 16)
    first = load_i16(weights, 2 * half) * load_i16(values, 2 * half)
    return first + load_i16(weights, 2 * half + 1) * load_i16(values, 2 * half + 1)


class FinishBytes(Record):
    sums: int
    count: int
    records: int
    """Every row's 32-bit bias, and then every row's 16-bit multiplier."""
    shift: int
    target: int
    multiplier: int
    offset: int


@step
def finish_bytes(job: FinishBytes) -> int:
    """Rescale each sum, apply ReLU and make a byte of the result."""
    sums, biases, shift = job.sums, job.records, job.shift
    multipliers = biases + 4 * job.count
    multiplier, offset = job.multiplier, job.offset
    zero = byte_of(0, multiplier, offset)
    # An odd count does one row too many, within the padding that each buffer has.
    target, end = job.target, job.target + job.count
    while below(target, end):
        for _ in unrolled(2):
            z = _rescaled(sums, multipliers, biases, shift)
            store_8(target, _relu_byte(z, multiplier, offset, zero))
            sums, multipliers, biases, target = sums + 4, multipliers + 2, biases + 4, target + 1
    return DONE


def _relu_byte(z: int, multiplier: int, offset: int, zero: int) -> int:
    byte = zero
    if DSP:
        byte = byte_of(saturate_unsigned(z, 15), multiplier, offset)
    elif z > 0:
        byte = byte_of(min(z, 32767), multiplier, offset)
    return byte


class FinishValues(Record):
    sums: int
    count: int
    records: int
    shift: int
    target: int
    leak: int
    """The slope below zero, times 65536."""


@step
def finish_values(job: FinishValues) -> int:
    """Rescale each sum, and apply ReLU, leaky ReLU or nothing."""
    sums, biases, shift, leak = job.sums, job.records, job.shift, job.leak
    multipliers = biases + 4 * job.count
    for target in range(job.target, job.target + 2 * job.count, 2):
        z = _rescaled(sums, multipliers, biases, shift)
        if z >= 0:
            z = saturate_unsigned(z, 15)
        elif leak == 0:
            z = 0
        else:
            z = max(z if leak == NO_LEAK else multiply_q16(z, leak), -32767)
        store_16(target, z)
        sums, multipliers, biases = sums + 4, multipliers + 2, biases + 4
    return DONE


def _rescaled(sums: int, multipliers: int, biases: int, shift: int) -> int:
    """A row's `z`."""
    if DSP:  # whose loads are quicker together
        total, multiplier, bias = load_i32(sums), load_u16(multipliers), load_i32(biases)
        return (multiply_q16(total, multiplier) + bias) >> shift
    scaled = multiply_q16(load_i32(sums), load_u16(multipliers))
    return (scaled + load_i32(biases)) >> shift


class Squash(Record):
    values: int
    count: int
    table: int
    is_tanh: int


@step
def squash(job: Squash) -> int:
    """Apply sigmoid or tanh in place. One table serves both: tanh(z) = 2 * sigmoid(2z) - 1."""
    table, is_tanh = job.table, job.is_tanh
    for at in range(job.values, job.values + 2 * job.count, 2):
        z = load_i16(at)
        tail = look_up(table, abs(z))
        if not is_tanh:
            tail >>= 1
        y = 32768 - tail
        y -= y >> 15  # one becomes 32767
        if z < 0:
            y = -y if is_tanh else tail
        store_16(at, y)
    return DONE


# Inner loops for a DSP core, which multiplies two pairs of halves at once. Loads stand together
# because each then takes one cycle. For the same reason a group's offset is loaded one entry early,
# which reads just past the list.


def _pack_group_dsp(group: Group, four: int, total: int) -> int:
    """Store the inputs as x0 + (x2 << 16) and x1 + (x3 << 16), and add them up."""
    even, odd = (four >> 1) & 0x7F007F, (four >> 9) & 0x7F007F
    group.even, group.odd = even, odd
    return smlad(even + odd, 0x10001, total)


def _tile8_dsp(weights: int, group: Group, end: int, start: int) -> tuple[int, int, int, int]:
    sum0 = sum1 = sum2 = sum3 = start
    offset = group.offset
    while address_of(group) != end:
        rows, even, odd = weights + offset, group.even, group.odd
        row0, row1, row2, row3 = _four_words(rows)
        offset = _following(group, 1).offset
        group = _following(group, 1)
        sum0 = smlad(uxtb16(row0, 8), odd, smlad(uxtb16(row0), even, sum0))
        sum1 = smlad(uxtb16(row1, 8), odd, smlad(uxtb16(row1), even, sum1))
        sum2 = smlad(uxtb16(row2, 8), odd, smlad(uxtb16(row2), even, sum2))
        sum3 = smlad(uxtb16(row3, 8), odd, smlad(uxtb16(row3), even, sum3))
    return sum0, sum1, sum2, sum3


def _tile4_dsp(weights: int, group: Group, end: int, start: int) -> tuple[int, int, int, int]:
    sum0 = sum1 = sum2 = sum3 = start
    offset = group.offset
    # Two groups at a time. The last may be the empty one that `list_bytes` adds.
    while below(address_of(group), end):
        for index in unrolled(2):
            rows = weights + offset
            even, odd = _following(group, index).even, _following(group, index).odd
            rows01, rows23 = load_i32(rows, 0), load_i32(rows, 1)
            offset = _following(group, index + 1).offset
            sum0 = _add_row4(sum0, rows01, 0, even, odd)
            sum1 = _add_row4(sum1, rows01, 4, even, odd)
            sum2 = _add_row4(sum2, rows23, 0, even, odd)
            sum3 = _add_row4(sum3, rows23, 4, even, odd)
        group = _following(group, 2)
    return sum0, sum1, sum2, sum3


def _add_row4(total: int, eight: int, nibble: int, even: int, odd: int) -> int:
    total = smlad(shift_right_unsigned(eight, nibble) & 0xF000F, even, total)
    return smlad(shift_right_unsigned(eight, nibble + 8) & 0xF000F, odd, total)


def _row16_dsp(weights: int, values: int, entry: int, end: int) -> tuple[int, int]:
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


# 8-bit weights in RAM are "flipped": their odd bytes are made signed, so that a half of a word is
# w0 + 256 * w1. That times x1, plus w0 * (256 * x0 - x1), is 256 times the dot product, for one
# unpacking instead of two. It suits a layer whose sums are to be shifted by 8 anyway.


class Flip(Record):
    weights: int
    size: int


if DSP:

    @step
    def flip(job: Flip) -> int:
        """Flip weights, or flip them back."""
        for at in range(job.weights, job.weights + job.size, 4):
            store_32(at, load_i32(at) ^ 0x80008000)
        return DONE

    @step
    def list_flipped(job: ListBytes) -> int:
        # Only the even weights still have their offset of 128.
        job.groups.start = -(_list_groups(job, 16, _pack_flipped) << 15)
        return DONE

    @step
    def dot8_flipped(job: Dot) -> int:
        return _each_tile(job, _tile8_flipped, False)


def _pack_flipped(group: Group, four: int, total: int) -> int:
    even, odd = (four >> 1) & 0x7F007F, (four >> 9) & 0x7F007F
    group.even, group.odd = ssub16(even << 8, odd), odd
    return smlad(even, 0x10001, total)


def _tile8_flipped(weights: int, group: Group, end: int, start: int) -> tuple[int, int, int, int]:
    sum0 = sum1 = sum2 = sum3 = start
    offset = group.offset
    for at_once in unrolled((4, 1)):
        stop = end - size_of(Group) * (at_once - 1)
        while below(address_of(group), stop):
            for index in unrolled(at_once):
                rows = weights + offset
                even, odd = _following(group, index).even, _following(group, index).odd
                row0, row1, row2, row3 = _four_words(rows)
                offset = _following(group, index + 1).offset
                sum0 = smlad(uxtb16(row0), even, smlad(row0, odd, sum0))
                sum1 = smlad(uxtb16(row1), even, smlad(row1, odd, sum1))
                sum2 = smlad(uxtb16(row2), even, smlad(row2, odd, sum2))
                sum3 = smlad(uxtb16(row3), even, smlad(row3, odd, sum3))
            group = _following(group, at_once)
    return sum0, sum1, sum2, sum3


def _four_words(at: int) -> tuple[int, int, int, int]:
    return load_i32(at, 0), load_i32(at, 1), load_i32(at, 2), load_i32(at, 3)
