"""Takes a caller's readings, in any form and in raw units, into a tensor. No float is computed."""

from .arithmetic import byte_of
from .intrinsics import (
    WORD,
    Record,
    address_of,
    below,
    i16,
    i32,
    load_i8,
    load_i16,
    load_i32,
    load_u8,
    load_u16,
    load_word,
    shift_right_unsigned,
    size_of,
    step,
    store_8,
    store_16,
    store_32,
    u16,
)
from .objects import (
    BYTE,
    DOUBLE,
    NOT_A_SEQUENCE,
    OBJECTS,
    SHORT,
    SIGNED,
    SIGNED_BYTE,
    SINGLE,
    TOP_BYTE,
    UNSIGNED_SHORT,
    is_packed,
    is_small_int,
    locate,
    small_int,
    unpacked,
    value_of,
)
from .state import BAD_ANSWER, BAD_SAMPLE, DONE, SAMPLE_FIELD, Known, State

MOST_FIXED = 0x3FFFFFFF
_NOT_A_NUMBER = 2048  # as a power, which no number has
_FAILED = -1
_PACKED = 3  # a kind of item, beside those of objects.py
LENT = 2  # as `is_pixels`: the next step reads bytes where they lie


class InputMap(Record):
    base: i32
    gain_and_exponent: i32
    span: u16
    first: i16


class Take(Record):
    state: State
    field: int
    """Which of the state's objects holds the readings."""
    maps: int
    maps_size: int
    target: int
    count: int
    as_bytes: int
    multiplier: int
    offset: int
    is_pixels: int
    """Whether scaling would make each byte 128 times itself, and the tensor's byte equal to it."""


@step
def take(job: Take) -> int:
    """Try the quick loop for the readings' kind, if there is one, and then the general one."""
    readings = load_word(address_of(job.state), job.field)
    kind, size, items = locate(readings, job.count, job.state.known)
    clipped = _FAILED
    if kind == BYTE:
        if job.is_pixels:
            clipped = _take_pixels(job, items)
        elif job.as_bytes:
            clipped = _scale_quickly(job, items, True, False, 1)
    elif kind == OBJECTS and job.as_bytes:  # a table's row, as most callers give it
        clipped = _scale_quickly(job, items, False, True, 1)
    elif kind == OBJECTS or kind == SINGLE:
        clipped = _scale_quickly(job, items, False, kind == OBJECTS, job.as_bytes)
    if clipped == _FAILED and kind != NOT_A_SEQUENCE:
        clipped = _scale(job, items, size, kind)
    if clipped == _FAILED:
        return BAD_SAMPLE if job.field == SAMPLE_FIELD else BAD_ANSWER
    job.state.clipped = small_int(clipped)
    return DONE


def _take_pixels(job: Take, item: int) -> int:
    target = job.target
    if job.is_pixels == LENT:
        pass
    elif not job.as_bytes:
        for at in range(item, item + job.count):
            store_16(target, load_u8(at) << 7)
            target += 2
    elif item & 3:
        return _FAILED
    else:
        for at in range(item, item + job.count, 4):
            store_32(target, load_i32(at))
            target += 4
    return 0


def _scale(job: Take, item: int, size: int, kind: int) -> int:
    """Put each reading through its map, and return how many lay beyond their map's range."""
    end, known = item + size * job.count, job.state.known
    target, multiplier, offset, as_bytes = job.target, job.multiplier, job.offset, job.as_bytes
    scaling, maps_end, clipped = InputMap(job.maps), job.maps + job.maps_size, 0
    while item != end:
        reading, is_read = any_item(item, kind, _exponent(scaling.gain_and_exponent), known)
        if not is_read:
            break
        base, span = scaling.base, scaling.span
        distance = reading - base
        if below(span, distance):
            distance = 0 if distance < 0 else span
            clipped += 1
        value = _value(distance, scaling.gain_and_exponent, scaling.first)
        target = _put(target, value, as_bytes, multiplier, offset)
        item, scaling = item + size, InputMap(address_of(scaling) + size_of(InputMap))
        if address_of(scaling) == maps_end:
            scaling = InputMap(job.maps)
    return clipped if item == end else _FAILED


def _scale_quickly(job: Take, item: int, are_bytes: bool, are_objects: bool, as_bytes: int) -> int:
    """As `_scale`, for bytes or single floats. It gives up at an unusual one, or one to clip."""
    target, multiplier, offset = job.target, job.multiplier, job.offset
    maps_end, single_type = job.maps + job.maps_size, job.state.known.single_type
    end = target + (job.count if as_bytes else 2 * job.count)
    while target != end:  # the maps repeat a whole number of times
        scaling = InputMap(job.maps)
        while True:
            gain_and_exponent = scaling.gain_and_exponent
            if are_bytes:
                reading, item = load_u8(item), item + 1
                exponent = _exponent(gain_and_exponent)
                if not below(exponent, 23):
                    break
                reading <<= exponent
            else:
                if are_objects:
                    thing, item = load_word(item), item + WORD
                    if thing & 3:
                        break
                    its_type, reading = load_word(thing), load_i32(thing + WORD)
                    if its_type != single_type:
                        break
                else:
                    reading, item = load_i32(item), item + 4
                if reading:
                    power = (reading >> 23) & 255
                    shift = 150 + 128 - (power + (gain_and_exponent & 255))
                    power -= 1
                    if not below(power, 254) or not below(shift, 32):  # too large, or too small
                        break
                    reading -= power << 23  # leaves the sign, and the mantissa with its leading 1
                    if reading < 0:
                        reading = -0x80000000 - reading
                    reading >>= shift
            base, span, first = scaling.base, scaling.span, scaling.first
            distance = reading - base
            if below(span, distance):
                break
            value = _value(distance, gain_and_exponent, first)
            target = _put(target, value, as_bytes, multiplier, offset)
            scaling = InputMap(address_of(scaling) + size_of(InputMap))
            if address_of(scaling) == maps_end:
                break
        if address_of(scaling) != maps_end:
            return _FAILED
    return 0


def _exponent(gain_and_exponent: int) -> int:
    return (gain_and_exponent & 255) - 128


def _value(distance: int, gain_and_exponent: int, first: int) -> int:
    return first + ((distance * (gain_and_exponent >> 8)) >> 15)


def _put(target: int, value: int, as_bytes: int, multiplier: int, offset: int) -> int:
    """Store a value, and return where the next goes."""
    if as_bytes:
        store_8(target, byte_of(value, multiplier, offset))
        target += 1
    else:
        store_16(target, value)
        target += 2
    return target


def any_item(item: int, kind: int, exponent: int, known: Known) -> tuple[int, bool]:
    """Give floor(reading * 2**exponent), saturated to 31 bits, and whether it could be read."""
    number, power = _number_and_power(item, kind, known)
    if power == _NOT_A_NUMBER:
        return 0, False
    return fixed_point(number, exponent + power), True


def fixed_point(number: int, exponent: int) -> int:
    if exponent < 0:
        return number >> min(-exponent, 8 * WORD - 1)
    if exponent <= 30 and below((number >> (30 - exponent)) + 1, 2):  # it fits
        return number << exponent
    if number == 0:
        return 0
    return MOST_FIXED if number > 0 else -MOST_FIXED - 1


def _number_and_power(item: int, kind: int, known: Known) -> tuple[int, int]:
    """Any item as number * 2**power."""
    if kind == SHORT:
        return load_i16(item), 0
    if kind == OBJECTS:
        thing = load_word(item)
        if is_small_int(thing):
            return value_of(thing), 0
        if is_packed(thing):
            kind = _PACKED
        elif load_word(thing) == known.single_type:
            item, kind = thing + WORD, SINGLE
        elif load_word(thing) == known.double_type:
            item, kind = thing + value_of(known.double_offset), DOUBLE
        else:
            return 0, _NOT_A_NUMBER
    if kind == SINGLE or kind == _PACKED:
        bits = load_i32(item)
        return single_parts(unpacked(bits, known) if kind == _PACKED else bits)
    if kind == DOUBLE:
        return _double(load_i32(item, 1), load_i32(item))
    return other_integer(item, kind)


def single_parts(bits: int) -> tuple[int, int]:
    number, power = bits & 0x7FFFFF, (bits >> 23) & 255
    if below(power - 1, 254):
        number += 0x800000
    elif power == 0:
        power = 1
    elif number == 0:  # infinity
        number, power = 1, 1024
    else:
        return 0, _NOT_A_NUMBER
    return -number if bits < 0 else number, power - 150


def _double(high: int, low: int) -> tuple[int, int]:
    """The top 31 bits of the mantissa are all that can count. The rest only round down."""
    number = ((high & 0xFFFFF) << 10) | shift_right_unsigned(low, 22)
    rest, power = low & 0x3FFFFF, (high >> 20) & 2047
    if power == 2047 and (number | rest) != 0:
        return 0, _NOT_A_NUMBER
    if power != 0:
        number += 1 << 30
    if high < 0:
        number = -number - 1 if rest else -number
    return number, power - 1053


def other_integer(item: int, kind: int) -> tuple[int, int]:
    """Give an integer of any kind but SHORT as number * 2**power."""
    if kind == BYTE or kind == TOP_BYTE:
        return load_u8(item), 0 if kind == BYTE else 8
    if kind == SIGNED_BYTE:
        return load_i8(item), 0
    if kind == UNSIGNED_SHORT:
        return load_u16(item), 0
    number = load_i32(item)
    if number < 0 and (kind & SIGNED) == 0:
        return shift_right_unsigned(number, 1), 1
    return number, 0
