"""The inference steps in viper. plain.py says what each computes; native.py lays out `work`.

The host also compiles this file to machine code, so it keeps to what that compiler takes: ints,
`if`, `while`, and pointers with a constant index. It also avoids what viper miscompiles on boards:
unary operators (until MicroPython 1.29), and stores at any index but 0 (Xtensa, in 1.25).

Hot sums read `a = term + a` because viper keeps only the left operand in a register.
Buffers arrive as addresses. `pad` is 32 on a 64-bit PC and 0 on a board: `v << pad >> pad` gives
a loaded word its sign, and `ptr32(a)[0] | ptr32(a + gap)[0] << pad` loads a pointer.
"""

import micropython
from micropython import const

from .native import PAD, spare, workspace  # noqa: F401
from .viper_run import address, link, run  # noqa: F401

if False:
    from viper import ptr8, ptr16, ptr32, uint

_DECLINED = const(-1)
_SKIP = const(-2)

# Offsets in `work`.
_ITEMS = const(8)
_KIND = const(16)
_ITEM_SIZE = const(20)
_LIST_SIZE = const(24)
_TOTAL = const(28)
_BYTES_TYPE = const(32)
_BYTEARRAY_TYPE = const(36)
_ARRAY_TYPE = const(40)
_MEMORYVIEW_TYPE = const(44)
_LIST_TYPE = const(48)
_TUPLE_TYPE = const(52)
_FLOAT_TYPE = const(56)
_FLOAT_OFFSET = const(60)
_FLOAT_KIND = const(64)
_LIST = const(72)

# A kind is an array's typecode, or one of the first two.
_PIXELS = const(1)
_BOXED = const(2)
_UNSIGNED_BYTE = const(66)
_DOUBLE = const(100)
_SINGLE = const(102)
_SHORT = const(104)
_LOWER_CASE = const(32)

_CURVE_END = const(12 * 2048 - 1)


@micropython.viper
def locate(work: int, count: int, pixels: int) -> int:
    # The layouts are those of py/objarray.h, objstr.h, objlist.h and objtuple.h.
    pad = int(PAD)
    gap = pad >> 3
    word = 4 + gap
    x = ptr32(work)[0] | ptr32(work + gap)[0] << pad
    ptr32(work)[0] = 0  # or the collector would keep the input alive
    if x & 3:
        return _DECLINED
    x_type = ptr32(x)[0]
    kind = _BOXED
    size = word
    if x_type == ptr32(work + _TUPLE_TYPE)[0]:
        length = ptr32(x + word)[0]
        items = x + 2 * word
    else:
        skipped = 0
        if x_type == ptr32(work + _BYTES_TYPE)[0] or x_type == ptr32(work + _BYTEARRAY_TYPE)[0]:
            kind = _UNSIGNED_BYTE
            size = 1
        elif x_type == ptr32(work + _ARRAY_TYPE)[0] or x_type == ptr32(work + _MEMORYVIEW_TYPE)[0]:
            kind = ptr8(x + word)[0] & 127
            if kind == 1:  # a view of a bytearray
                kind = _UNSIGNED_BYTE
            letter = kind | _LOWER_CASE
            if letter == _SINGLE or letter == 105 or letter == 108 + gap * 64:  # f, i, 32-bit l
                size = 4
            elif letter == _SHORT:
                size = 2
            elif letter == 98:  # b
                size = 1
            elif letter == _DOUBLE:
                size = 8
            else:
                return _DECLINED
            if x_type == ptr32(work + _MEMORYVIEW_TYPE)[0]:
                skipped = int(uint(ptr32(x + word)[0]) >> 8) * size
        elif x_type != ptr32(work + _LIST_TYPE)[0]:
            return _DECLINED
        length = ptr32(x + 2 * word)[0]
        items = (ptr32(x + 3 * word)[0] | ptr32(x + 3 * word + gap)[0] << pad) + skipped
    if length != count:
        return _DECLINED
    ptr32(work + _ITEMS + gap)[0] = items >> pad
    ptr32(work + _ITEMS)[0] = items
    if pixels and kind == _UNSIGNED_BYTE and items & 3 == 0:
        ptr32(work + _KIND)[0] = _PIXELS
        return _SKIP
    ptr32(work + _KIND)[0] = kind
    ptr32(work + _ITEM_SIZE)[0] = size
    return 0


@micropython.viper
def scale(work: int, maps: int, maps_size: int, values: int, count: int) -> int:
    pad = int(PAD)
    gap = pad >> 3
    items = ptr32(work + _ITEMS)[0] | ptr32(work + _ITEMS + gap)[0] << pad
    ptr32(work + _ITEMS)[0] = 0
    size = ptr32(work + _ITEM_SIZE)[0]
    items_kind = ptr32(work + _KIND)[0]
    end = values + 2 * count
    maps_end = maps + maps_size
    record = maps
    clipped = 0
    while values != end:
        item = items
        items += size
        kind = items_kind
        if kind == _BOXED:
            item = ptr32(item)[0] | ptr32(item + gap)[0] << pad
            if item & 1 == 0:
                if item & 2 or ptr32(item)[0] != ptr32(work + _FLOAT_TYPE)[0]:
                    return _DECLINED
                item += ptr32(work + _FLOAT_OFFSET)[0]
                kind = ptr32(work + _FLOAT_KIND)[0]
        # The scaled reading is number * 2**exponent.
        exponent = ptr8(record)[4] - 128
        if kind == _SINGLE:
            bits = ptr32(item)[0] << pad >> pad
            number = bits & 0x7FFFFF | 0x800000
            power = bits >> 23 & 255
            if uint(power - 1) > uint(253):
                number = (bits & 0x7FFFFF) << 1
                if power:
                    if number:
                        return _DECLINED
                    number = power = 1024  # infinity
            exponent += power - 150
            bits >>= 31
            number = (number ^ bits) - bits
        elif kind == _SHORT:
            number = (ptr16(item)[0] ^ 32768) - 32768
        elif kind == _BOXED:
            number = item >> 1
        elif size == 1:
            number = ptr8(item)[0]
            if kind & _LOWER_CASE:
                number = (number ^ 128) - 128
        elif size == 2:
            number = ptr16(item)[0]
        elif kind == _DOUBLE:
            bits = ptr32(item)[1]
            rest = ptr32(item)[0]
            number = (bits & 0xFFFFF) << 10 | int(uint(rest) >> 22)
            rest &= 0x3FFFFF
            power = bits >> 20 & 2047
            if power == 2047 and number | rest:
                return _DECLINED
            if power:
                number = number + 0x20000000 + 0x20000000  # viper has no larger constants
            exponent += power - 1053
            if bits >> 31:
                number = (0 - number) - (1 if rest else 0)
        else:
            number = ptr32(item)[0]
            if kind & _LOWER_CASE:
                number = number << pad >> pad
            elif number >> 31:
                number = int(uint(number) >> 1)
                exponent += 1
        if exponent < 0:
            exponent = 0 - exponent
            if exponent > 31 + pad:
                exponent = 31 + pad
            number >>= exponent
        elif exponent <= 30 and uint((number >> 30 - exponent) + 1) < uint(2):
            number <<= exponent
        elif number:
            number = number >> 31 + pad ^ 0x3FFFFFFF
        distance = number - (ptr32(record)[0] << pad >> pad)
        span = ptr16(record)[4]
        if uint(distance) > uint(span):
            distance = 0 if distance < 0 else span
            clipped += 1
        ptr16(values)[0] = ptr16(record)[5] + (distance * (ptr32(record)[1] >> 8) >> 15)
        values += 2
        record += 12
        if record == maps_end:
            record = maps
    return clipped


@micropython.viper
def narrow(values: int, work: int, groups: int, multiplier: int, offset: int) -> int:
    # Levels are doubled, to look like pixels, and lie where the list will not overtake them.
    levels = work + _LIST + 8 * groups
    end = values + 8 * groups
    while values != end:
        level = ((ptr16(values)[0] ^ 32768) - 32768) * multiplier + offset >> 16
        if uint(level) > uint(127):
            level = 0 if level < 0 else 127
        ptr8(levels)[0] = level << 1
        values += 2
        levels += 1
    return 0


@micropython.viper
def list_narrow(work: int, groups: int, stride: int) -> int:
    # An entry is the group's offset in a tile, then x2 + (x0 << 16), then x3 + (x1 << 16).
    pad = int(PAD)
    entry = work + _LIST
    levels = entry + 8 * groups
    if ptr32(work + _KIND)[0] == _PIXELS:
        levels = ptr32(work + _ITEMS)[0] | ptr32(work + _ITEMS + (pad >> 3))[0] << pad
        ptr32(work + _ITEMS)[0] = 0
        ptr32(work + _KIND)[0] = 0
    end = levels + 4 * groups
    offset = 0
    total = 0
    while levels != end:
        four = ptr32(levels)[0]
        if four:
            four = four << 16 | int(uint(four) >> 16)
            even = four >> 1 & 0x7F007F
            odd = four >> 9 & 0x7F007F
            ptr32(entry)[0] = offset
            ptr32(entry + 4)[0] = even
            ptr32(entry + 8)[0] = odd
            entry += 12
            total += (even + odd) * 0x10001 >> 16 & 0xFFFF
        offset += stride
        levels += 4
    ptr32(work + _LIST_SIZE)[0] = entry - work - _LIST
    ptr32(work + _TOTAL)[0] = total
    return 0


@micropython.viper
def dot8(four: int, even: int, odd: int, work: int, tile_size: int, sum_shift: int) -> int:
    # Viper has registers for only its first three variables, so those parameters make way.
    weights = four
    sums = even
    tiles = odd
    # The top half of (w0 + (w2 << 16)) * (x2 + (x0 << 16)) is w0 * x0 + w2 * x2.
    pad = int(PAD)
    top = 16 + pad
    mask = 0xFF00FF
    start = 0 - (ptr32(work + _TOTAL)[0] << 7)  # takes out the weights' offset
    end = work + _LIST + ptr32(work + _LIST_SIZE)[0]
    while tiles:
        sum0 = sum1 = sum2 = sum3 = start
        entry = work + _LIST
        while entry != end:
            group = ptr32(entry)[0] + weights
            even = ptr32(entry)[1] << pad
            odd = ptr32(entry)[2] << pad
            entry += 12
            four = ptr32(group)[0]
            sum0 = int(uint((four >> 8 & mask) * odd) >> top) + sum0
            sum0 = int(uint((mask & four) * even) >> top) + sum0
            four = ptr32(group)[1]
            sum1 = int(uint((four >> 8 & mask) * odd) >> top) + sum1
            sum1 = int(uint((mask & four) * even) >> top) + sum1
            four = ptr32(group)[2]
            sum2 = int(uint((four >> 8 & mask) * odd) >> top) + sum2
            sum2 = int(uint((mask & four) * even) >> top) + sum2
            four = ptr32(group)[3]
            sum3 = int(uint((four >> 8 & mask) * odd) >> top) + sum3
            sum3 = int(uint((mask & four) * even) >> top) + sum3
        ptr32(sums)[0] = sum0 << sum_shift
        ptr32(sums + 4)[0] = sum1 << sum_shift
        ptr32(sums + 8)[0] = sum2 << sum_shift
        ptr32(sums + 12)[0] = sum3 << sum_shift
        sums += 16
        weights += tile_size
        tiles -= 1
    return 0


@micropython.viper
def dot4(eight: int, even: int, odd: int, work: int, tile_size: int, sum_shift: int) -> int:
    # As dot8, but these products are small enough to add before taking the top half.
    weights = eight
    sums = even
    tiles = odd
    pad = int(PAD)
    top = 16 + pad
    mask = 0xF000F
    start = 0 - (ptr32(work + _TOTAL)[0] << 3)
    end = work + _LIST + ptr32(work + _LIST_SIZE)[0]
    while tiles:
        sum0 = sum1 = sum2 = sum3 = start
        entry = work + _LIST
        while entry != end:
            group = ptr32(entry)[0] + weights
            even = ptr32(entry)[1] << pad
            odd = ptr32(entry)[2] << pad
            entry += 12
            eight = ptr32(group)[0]
            sum1 = int(uint((eight >> 4 & mask) * even + (eight >> 12 & mask) * odd) >> top) + sum1
            sum0 = int(uint((eight >> 8 & mask) * odd + (mask & eight) * even) >> top) + sum0
            eight = ptr32(group)[1]
            sum3 = int(uint((eight >> 4 & mask) * even + (eight >> 12 & mask) * odd) >> top) + sum3
            sum2 = int(uint((eight >> 8 & mask) * odd + (mask & eight) * even) >> top) + sum2
        ptr32(sums)[0] = sum0 << sum_shift
        ptr32(sums + 4)[0] = sum1 << sum_shift
        ptr32(sums + 8)[0] = sum2 << sum_shift
        ptr32(sums + 12)[0] = sum3 << sum_shift
        sums += 16
        weights += tile_size
        tiles -= 1
    return 0


@micropython.viper
def list_wide(values: int, work: int, groups: int) -> int:
    # An entry is the group's offset, both in a row and in the values.
    pad = int(PAD)
    ptr32(work + _ITEMS + (pad >> 3))[0] = values >> pad
    ptr32(work + _ITEMS)[0] = values
    entry = work + _LIST
    offset = 0
    end = 8 * groups
    while offset != end:
        four = values + offset
        if ptr32(four)[0] | ptr32(four)[1]:
            ptr16(entry)[0] = offset
            entry += 2
        offset += 8
    ptr32(work + _LIST_SIZE)[0] = entry - work - _LIST
    return 0


@micropython.viper
def dot16(weights: int, sums: int, rows: int, work: int, row_size: int, sum_shift: int) -> int:
    pad = int(PAD)
    values = ptr32(work + _ITEMS)[0] | ptr32(work + _ITEMS + (pad >> 3))[0] << pad
    end = work + _LIST + ptr32(work + _LIST_SIZE)[0]
    while rows:
        # `low` may wrap; `high` lacks only the carries, which are recovered from it.
        low = high = 0
        entry = work + _LIST
        while entry != end:
            offset = ptr16(entry)[0]
            group = offset + weights
            inputs = offset + values
            pair = ((ptr16(group)[0] ^ 32768) - 32768) * ((ptr16(inputs)[0] ^ 32768) - 32768)
            pair += ((ptr16(group)[1] ^ 32768) - 32768) * ((ptr16(inputs)[1] ^ 32768) - 32768)
            low += pair
            high += pair >> 16
            pair = ((ptr16(group)[2] ^ 32768) - 32768) * ((ptr16(inputs)[2] ^ 32768) - 32768)
            pair += ((ptr16(group)[3] ^ 32768) - 32768) * ((ptr16(inputs)[3] ^ 32768) - 32768)
            low += pair
            high += pair >> 16
            entry += 2
        high += low - (high << 16) >> 16
        if uint((high >> 14 + sum_shift) + 1) > uint(1):
            ptr32(sums)[0] = high >> 31 ^ 0x3FFFFFFF
        else:
            ptr32(sums)[0] = high << 16 - sum_shift | (low & 0xFFFF) >> sum_shift
        sums += 4
        weights += row_size
        rows -= 1
    return 0


@micropython.viper
def finish(sums: int, biases: int, values: int, count: int, shift: int, leak: int) -> int:
    pad = int(PAD)
    end = values + 2 * count
    multipliers = biases + 4 * count
    while values != end:
        z = ptr32(sums)[0]
        multiplier = ptr16(multipliers)[0]
        bias = ptr32(biases)[0]
        if pad:
            z = z << pad >> pad
            bias = bias << pad >> pad
        z = (z >> 16) * multiplier + ((z & 0xFFFF) * multiplier >> 16) + bias >> shift
        if leak == 0:
            if z >> 15:
                z = 0 if z < 0 else 32767
        else:
            if z < 0 and leak >> 16 == 0:
                z = (z >> 16) * leak + ((z & 0xFFFF) * leak >> 16)
            if z > 32767:
                z = 32767
            elif z < -32767:
                z = -32767
        ptr16(values)[0] = z
        sums += 4
        biases += 4
        multipliers += 2
        values += 2
    return 0


@micropython.viper
def squash(values: int, count: int, table: int, tanh: int) -> int:
    end = values + 2 * count
    while values != end:
        z = (ptr16(values)[0] ^ 32768) - 32768
        position = 0 - z if z < 0 else z
        if position > _CURVE_END:
            position = _CURVE_END
        point = table + (position >> 7 << 1)
        tail = ptr16(point)[0]
        tail -= (tail - ptr16(point)[1]) * (position & 127) >> 7
        y = 32768 - (tail if tanh else tail >> 1)
        y -= y >> 15
        if z < 0:
            y = 0 - y if tanh else tail >> 1
        ptr16(values)[0] = y
        values += 2
    return 0


@micropython.viper
def choose(values: int, count: int, half: int) -> int:
    best = (ptr16(values)[0] ^ 32768) - 32768
    if count == 1:
        return 1 if best > half else 0
    chosen = 0
    index = 1
    while index != count:
        values += 2
        value = (ptr16(values)[0] ^ 32768) - 32768
        if value > best:
            best = value
            chosen = index
        index += 1
    return chosen


@micropython.viper
def softmax(values: int, shares: int, count: int, table: int, shift: int) -> int:
    end = values + 2 * count
    best = 0
    at = values
    while at != end:
        if ptr16(at)[0] ^ 32768 > best:
            best = ptr16(at)[0] ^ 32768
        at += 2
    total = 0
    at = shares
    while values != end:
        position = best - (ptr16(values)[0] ^ 32768) << shift
        if position > _CURVE_END:
            position = _CURVE_END
        point = table + (position >> 7 << 1)
        power = ptr16(point)[0]
        power -= (power - ptr16(point)[1]) * (position & 127) >> 7
        ptr16(at)[0] = power
        total += power
        values += 2
        at += 2
    excess = 15
    while total >> 16:
        total >>= 1
        excess += 1
    # 2**30 // total by long division, since a Cortex-M0 cannot divide.
    reciprocal = 0
    rest = bit = 32768
    while bit:
        if rest >= total:
            rest -= total
            reciprocal |= bit
        rest <<= 1
        bit >>= 1
    while shares != at:
        share = ptr16(shares)[0] * reciprocal >> excess
        ptr16(shares)[0] = share - (share >> 15)
        shares += 2
    return 0


@micropython.viper
def unscale(work: int, maps: int, maps_size: int, values: int, count: int) -> int:
    pad = int(PAD)
    out = ptr32(work + _ITEMS)[0] | ptr32(work + _ITEMS + (pad >> 3))[0] << pad
    ptr32(work + _ITEMS)[0] = 0
    if ptr32(work + _KIND)[0] != _SINGLE:
        return _DECLINED
    end = values + 2 * count
    maps_end = maps + maps_size
    record = maps
    while values != end:
        value = (ptr16(values)[0] ^ 32768) - 32768
        gain = ptr32(record)[1] << pad >> pad
        fixed = (gain >> 16) * value + ((gain & 0xFFFF) * value >> 16)
        fixed += ptr32(record)[0] << pad >> pad
        if fixed:
            # The sign and exponent fields, less the one that the leading bit will add.
            top = 149 - ptr32(record)[2]
            if fixed < 0:
                fixed = 0 - fixed
                top += 256
            while fixed >> 20 == 0:
                fixed <<= 4
                top -= 4
            while fixed >> 23 == 0:
                fixed <<= 1
                top -= 1
            fixed += top << 23
        ptr32(out)[0] = fixed
        out += 4
        values += 2
        record += 12
        if record == maps_end:
            record = maps
    return 0


@micropython.viper
def compare(values: int, others: int, count: int, totals: int) -> int:
    end = values + 2 * count
    low = high = 0
    while values != end:
        square = (ptr16(values)[0] ^ 32768) - (ptr16(others)[0] ^ 32768)
        square *= square
        low += square & 0xFFFF
        high += square >> 16 & 0xFFFF
        values += 2
        others += 2
    ptr32(totals)[0] = low
    ptr32(totals + 4)[0] = high
    return 0
