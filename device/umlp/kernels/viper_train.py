"""The training steps in viper, under the rules of viper.py. plain_train.py says what each does."""

import micropython
from micropython import const

from .native import PAD
from .viper import list_wide, softmax  # noqa: F401
from .viper_run import run  # noqa: F401

if False:
    from viper import ptr16, ptr32, uint

_ITEMS = const(8)
_LIST_SIZE = const(24)
_LIST = const(72)

_EXPONENT = const(0)
_RANDOM = const(4)

_SIGMOID = const(3)
_TANH = const(4)

_LIMIT = const(0x3FFFFFFF)
_MOST_GAIN = const(1 << 20)


@micropython.viper
def clear(errors: int, count: int) -> int:
    end = errors + 4 * count
    while errors != end:
        ptr32(errors)[0] = 0
        errors += 4
    return 0


@micropython.viper
def copy(source: int, target: int, size: int) -> int:
    end = source + size
    while source != end:
        ptr32(target)[0] = ptr32(source)[0]
        source += 4
        target += 4
    return 0


@micropython.viper
def subtract(targets: int, values: int, errors: int, count: int, state: int) -> int:
    end = values + 2 * count
    while values != end:
        ptr32(errors)[0] = (ptr16(targets)[0] ^ 32768) - (ptr16(values)[0] ^ 32768) << 14
        targets += 2
        values += 2
        errors += 4
    ptr32(state + _EXPONENT)[0] = 0
    return 0


@micropython.viper
def centre(errors: int, shares: int, count: int) -> int:
    pad = int(PAD)
    mean = 0
    at = errors
    end = errors + 4 * count
    while at != end:
        error = ptr32(at)[0] << pad >> pad
        share = ptr16(shares)[0]
        mean += (error >> 16) * share + ((error & 0xFFFF) * share >> 16)
        at += 4
        shares += 2
    while errors != end:
        ptr32(errors)[0] = ptr32(errors)[0] - mean - mean
        errors += 4
    return 0


@micropython.viper
def slope(errors: int, values: int, count: int, activation: int, leak: int) -> int:
    pad = int(PAD)
    end = values + 2 * count
    while values != end:
        error = ptr32(errors)[0] << pad >> pad
        y = (ptr16(values)[0] ^ 32768) - 32768
        if activation < _SIGMOID:
            factor = 32768 if y > 0 else leak >> 1
        elif activation == _SIGMOID:
            factor = y * (32768 - y) >> 15
        elif activation == _TANH:
            factor = 32768 - (y * y >> 15)
        else:
            factor = y
        factor -= factor >> 15
        ptr32(errors)[0] = (error >> 16) * factor + ((error & 0xFFFF) * factor >> 16)
        errors += 4
        values += 2
    return 0


@micropython.viper
def normalize(errors: int, deltas: int, count: int, state: int, fraction: int) -> int:
    pad = int(PAD)
    end = errors + 4 * count
    peak = 0
    at = errors
    while at != end:
        error = ptr32(at)[0] << pad >> pad
        peak |= 0 - error if error < 0 else error
        at += 4
    up = down = 0
    while peak >> down > 16383:
        down += 1
    while peak and peak << up < 8192:
        up += 1
    half = 1 << down >> 1
    while errors != end:
        ptr16(deltas)[0] = (ptr32(errors)[0] << pad >> pad << up) + half >> down
        errors += 4
        deltas += 2
    exponent = ptr32(state + _EXPONENT)[0] + fraction + up - down
    ptr32(state + _EXPONENT)[0] = exponent
    ptr16(deltas)[0] = exponent
    return 0


@micropython.viper
def measure(values: int, count: int, start: int, size: int) -> int:
    end = values + 2 * count
    while values != end:
        value = (ptr16(values)[0] ^ 32768) - 32768
        start += value * value >> 14
        values += 2
    bits = 0
    while start >> 4:
        start >>= 4
        bits += 4
    while start:
        start >>= 1
        bits += 1
    ptr32(size)[0] = bits
    return 0


@micropython.viper
def restrain(deltas: int, count: int, sizes: int, allowance: int, is_last: int) -> int:
    pad = int(PAD)
    end = deltas + 2 * count
    fraction = (ptr16(end)[0] ^ 32768) - 32768
    size = ptr32(sizes)[1] - fraction - fraction
    if is_last:
        ptr32(sizes + 8)[0] = size
    excess = ptr32(sizes)[0] + size - (ptr32(sizes)[2] << pad >> pad) - allowance
    if excess > 0:
        ptr16(end)[0] = fraction + excess
    return 0


@micropython.viper
def spread(weights: int, deltas: int, errors: int, rows: int, groups: int, shift: int) -> int:
    end = errors + 16 * groups
    while rows:
        delta = (ptr16(deltas)[0] ^ 32768) - 32768
        if delta:
            group = weights
            at = errors
            while at != end:
                for column in range(4):
                    weight = (ptr16(group + 2 * column)[0] ^ 32768) - 32768
                    error = ptr32(at + 4 * column)[0]
                    ptr32(at + 4 * column)[0] = error + (weight * delta >> shift)
                group += 8
                at += 16
        weights += 8 * groups
        deltas += 2
        rows -= 1
    return 0


@micropython.viper
def descend(deltas: int, count: int, rates: int, state: int, gains: int, biases: int) -> int:
    pad = int(PAD)
    end = deltas + 2 * count
    random = ptr32(state + _RANDOM)[0]
    target = gains
    is_biases = 0
    while is_biases < 2:
        multiplier = ptr16(rates)[0]
        shift = (ptr16(rates)[1] ^ 32768) + (ptr16(end)[0] ^ 32768) - 65536
        early = 0
        if shift > 30:
            early = shift - 30 if shift < 60 else 30
            shift = 30
        at = deltas
        while at != end:
            change = ((ptr16(at)[0] ^ 32768) - 32768) * multiplier
            if change:
                if shift >= 0:
                    random = random * 1664525 + 1013904223 & _LIMIT
                    change = (change >> early) + (random >> 30 - shift) >> shift
                else:
                    doublings = shift
                    while doublings and uint((change >> 29) + 1) < uint(2):
                        change += change
                        doublings += 1
            if is_biases:
                change += ptr32(target)[0] << pad >> pad
                if uint((change >> 30) + 1) > uint(1):
                    change = change >> 31 ^ _LIMIT
            ptr32(target)[0] = change
            at += 2
            target += 4
        rates += 4
        target = biases
        is_biases += 1
    ptr32(state + _RANDOM)[0] = random
    return 0


@micropython.viper
def update(weights: int, work: int, gains: int, rows: int, row_size: int, state: int) -> int:
    pad = int(PAD)
    values = ptr32(work + _ITEMS)[0] | ptr32(work + _ITEMS + (pad >> 3))[0] << pad
    end = work + _LIST + ptr32(work + _LIST_SIZE)[0]
    while rows:
        rest = ptr32(gains)[0] << pad >> pad
        if uint(rest + _MOST_GAIN) > uint(2 * _MOST_GAIN):
            rest = -_MOST_GAIN if rest < 0 else _MOST_GAIN
        while rest:
            gain = rest
            if uint(gain + 32768) >> 16:
                gain = gain >> 31 ^ 32767
            rest -= gain
            dither = ptr32(state + _RANDOM)[0] * 1664525 + 1013904223 & _LIMIT
            ptr32(state + _RANDOM)[0] = dither
            dither >>= 14
            entry = work + _LIST
            while entry != end:
                offset = ptr16(entry)[0]
                group = offset + weights
                inputs = offset + values
                for column in range(4):
                    x = (ptr16(inputs + 2 * column)[0] ^ 32768) - 32768
                    weight = (ptr16(group + 2 * column)[0] ^ 32768) - 32768
                    weight += x * gain + dither >> 16
                    if uint(weight + 32768) >> 16:
                        weight = weight >> 31 ^ 32767
                    ptr16(group + 2 * column)[0] = weight
                entry += 2
        weights += row_size
        gains += 4
        rows -= 1
    return 0
