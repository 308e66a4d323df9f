"""Turns a network's last tensor into the answer that the caller asked for."""

from .arithmetic import divide, look_up
from .intrinsics import (
    Record,
    address_of,
    high_u16,
    i32,
    load_i16,
    load_i32,
    load_u16,
    multiply_q16,
    size_of,
    step,
    store_16,
    store_32,
)
from .objects import array_items, single_bits, small_int
from .state import BAD_ANSWER, DONE, State


class Choose(Record):
    state: State
    values: int
    count: int
    half: int
    """What a lone output must exceed to mean class 1. With more outputs, none can."""


@step
def choose(job: Choose) -> int:
    """Answer with the index of the first highest value."""
    index = winner(job.values, job.count, job.half)
    job.state.answer = small_int(index)
    return DONE


def winner(values: int, count: int, half: int) -> int:
    best, best_at = load_i16(values), values
    for at in range(values + 2, values + 2 * count, 2):
        value = load_i16(at)
        if value > best:
            best, best_at = value, at
    index = (best_at - values) >> 1
    if best > half:
        index = 1
    return index


class Softmax(Record):
    values: int
    count: int
    table: int
    shift: int
    """What gives the values 11 fraction bits."""


@step
def softmax(job: Softmax) -> int:
    """Replace values by their probabilities, with 15 fraction bits."""
    start, end = job.values, job.values + 2 * job.count
    best = -32768
    for at in range(start, end, 2):
        best = max(best, load_i16(at))
    total = 0
    for at in range(start, end, 2):
        power = look_up(job.table, (best - load_i16(at)) << job.shift)
        store_16(at, power)
        total += power
    shift = 15
    while total >> 16:
        total >>= 1
        shift += 1
    reciprocal = divide(32768, total, 15)
    for at in range(start, end, 2):
        share = (load_u16(at) * reciprocal) >> shift
        store_16(at, share - (share >> 15))  # one becomes 32767
    return DONE


class OutputMap(Record):
    base: i32
    gain: i32
    exponent: i32


class Unscale(Record):
    values: int
    count: int
    maps: int
    maps_size: int
    floats: int


@step
def unscale(job: Unscale) -> int:
    """Turn values into 32-bit floats in real units."""
    scaling, maps_end = OutputMap(job.maps), job.maps + job.maps_size
    target = job.floats
    for at in range(job.values, job.values + 2 * job.count, 2):
        fixed = scaling.base + multiply_q16(scaling.gain, load_i16(at))
        store_32(target, single_bits(fixed, -scaling.exponent))
        target += 4
        scaling = OutputMap(address_of(scaling) + size_of(OutputMap))
        if address_of(scaling) == maps_end:
            scaling = OutputMap(job.maps)
    return DONE


class Compare(Record):
    values: int
    others: int
    count: int
    totals: int


@step
def compare(job: Compare) -> int:
    """Leave the sum of squared differences as totals[0] + 65536 * totals[1]."""
    others = job.others
    low = high = 0
    for at in range(job.values, job.values + 2 * job.count, 2):
        difference = load_i16(at) - load_i16(others)
        square = difference * difference
        low += square & 0xFFFF
        high += high_u16(square)
        others += 2
    store_32(job.totals, low)
    store_32(job.totals, high, 1)
    return DONE


class Deliver(Record):
    state: State
    source: int
    typecode: int
    item_size: int
    count: int


@step
def deliver(job: Deliver) -> int:
    """Copy items to the caller's array. It is looked at anew, since Python can resize it."""
    state = job.state
    target = array_items(state.answer, job.typecode, job.item_size, job.count, state.known)
    if target == 0:
        return BAD_ANSWER
    source, size = job.source, job.item_size * job.count
    for at in range(source, source + (size & ~3), 4):
        store_32(target, load_i32(at))
        target += 4
    if size & 2:
        store_16(target, load_u16(source + size - 2))
    return DONE
