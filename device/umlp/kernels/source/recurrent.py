"""An LSTM's or a GRU's steps, beside the dense ones. docs/developers/recurrent.md has the sums."""

from .arithmetic import look_up
from .intrinsics import (
    Record,
    i32,
    load_i16,
    load_i32,
    load_u8,
    load_u16,
    multiply_q16,
    saturate_signed,
    shift_right_unsigned,
    step,
    store_8,
    store_16,
    store_32,
    unrolled,
)
from .state import AGAIN, DONE

FAINT = 11357  # log(256), with 11 fraction bits: from here on, sigmoid(-z) is nearly exp(-z)


class Loop(Record):
    reading: i32


class Clear(Record):
    target: int
    size: int


@step
def clear(job: Clear) -> int:
    for at in range(job.target, job.target + job.size, 4):
        store_32(at, 0)
    return DONE


class Repeat(Record):
    loop: Loop
    readings: int


@step
def repeat(job: Repeat) -> int:
    """Have the program that this ends run once for each reading."""
    reading = job.loop.reading + 1
    job.loop.reading = reading
    return AGAIN if reading < job.readings else DONE


class Copy(Record):
    loop: Loop
    size: int
    source: int
    source_stride: int
    target: int
    target_stride: int


@step
def copy(job: Copy) -> int:
    """Copy bytes between two places that move on with each reading."""
    reading, size = job.loop.reading, job.size
    source = job.source + reading * job.source_stride
    target = job.target + reading * job.target_stride
    if size & 3:
        for index in range(size):
            store_8(target, load_u8(source, index), index)
    else:
        for at in range(source, source + size, 4):
            store_32(target, load_i32(at))
            target += 4
    return DONE


class Finish(Record):
    sums: int
    count: int
    records: int
    shift: int


@step
def finish(job: Finish) -> int:
    """Turn a dense layer's sums into its `z` where they lie, with no clamp."""
    biases, shift = job.records, job.shift
    multipliers = biases + 4 * job.count
    # An odd count does one row too many, within the padding that each buffer has.
    for sums in range(job.sums, job.sums + 4 * job.count, 8):
        for row in unrolled(2):
            scaled = multiply_q16(load_i32(sums, row), load_u16(multipliers, row))
            store_32(sums, (scaled + load_i32(biases, row)) >> shift, row)
        biases, multipliers = biases + 8, multipliers + 4
    return DONE


class Cell(Record):
    sums: int
    """What the reading gives each gate: all of one gate's units, and then the next's."""
    distance: int
    """How much further on lies what the hidden values give them."""
    gate_size: int
    memory: int
    hidden: int
    logistic: int
    exponential: int
    limit: int
    """Of the memory."""
    low: int
    high: int
    """These two are the limits of the hidden values."""


@step
def lstm_memory(job: Cell) -> int:
    memory = job.memory
    for admit in range(job.sums, job.sums + job.gate_size, 4):
        keep = admit + job.gate_size
        kept = _gated(job, _tanh(job, _z(job, keep + job.gate_size)) << 4, _z(job, admit))
        kept += _gated(job, load_i32(memory), _z(job, keep))
        store_32(memory, max(min(kept, job.limit), -job.limit))
        memory += 4
    return DONE


@step
def lstm_hidden(job: Cell) -> int:
    memory, hidden, gate = job.memory, job.hidden, job.sums + 3 * job.gate_size
    for show in range(gate, gate + job.gate_size, 4):
        value = _gated(job, _tanh(job, (load_i32(memory) + 64) >> 7), _z(job, show))
        store_16(hidden, max(min(value, job.high), job.low))
        memory, hidden = memory + 4, hidden + 2
    return DONE


@step
def gru(job: Cell) -> int:
    memory, hidden = job.memory, job.hidden
    for keep in range(job.sums, job.sums + job.gate_size, 4):
        candidate = _tanh(job, _z(job, keep + 2 * job.gate_size)) << 4
        kept = candidate + _gated(job, load_i32(memory) - candidate, _z(job, keep))
        store_32(memory, kept)
        store_16(hidden, max(min(kept >> 4, job.high), job.low))
        memory, hidden = memory + 4, hidden + 2
    return DONE


@step
def reset_before(job: Cell) -> int:
    """Apply a GRU's reset gate to the hidden values, which `gru` then writes anew."""
    hidden, gate = job.hidden, job.sums + job.gate_size
    for at in range(gate, gate + job.gate_size, 4):
        store_16(hidden, _gated(job, load_i16(hidden), _z(job, at)))
        hidden += 2
    return DONE


@step
def reset_after(job: Cell) -> int:
    """Apply a GRU's reset gate to what the hidden values give the candidate."""
    gate = job.sums + job.gate_size
    for at in range(gate, gate + job.gate_size, 4):
        term = at + job.gate_size + job.distance
        store_32(term, _gated(job, load_i32(term), _z(job, at)))
    return DONE


def _z(job: Cell, at: int) -> int:
    return load_i32(at) + load_i32(at + job.distance)


def _gated(job: Cell, value: int, z: int) -> int:
    """Give value * sigmoid(z). A gate that is nearly shut or open has 23 fraction bits."""
    size = shift_right_unsigned(abs(z), 1)
    if size > FAINT:
        part = (multiply_q16(value, look_up(job.exponential, size - FAINT)) + 64) >> 7
    else:
        tail = look_up(job.logistic, size)
        part = multiply_q16(value, tail - (tail >> 15))
    return part if z < 0 else value - part


def _tanh(job: Cell, z: int) -> int:
    z = saturate_signed(z, 16)
    value = 32768 - look_up(job.logistic, abs(z))
    return -value if z < 0 else value
