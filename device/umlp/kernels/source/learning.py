"""The steps of backpropagation, in integers. umlp/learn/backward.py puts them in order.

`errors` are 32-bit. `deltas` are the same errors cut to 14 bits, followed by how many fraction bits
they have. That changes from sample to sample, so that no gradient vanishes.
"""

from .dense import Groups, first_entry
from .intrinsics import (
    DSP,
    THUMB1,
    Record,
    below,
    i16,
    i32,
    leading_zeros,
    load_i16,
    load_i32,
    load_u8,
    load_u16,
    low_i16,
    multiply_q16,
    qadd16,
    saturate_signed,
    smlabb,
    smlatb,
    step,
    store_8,
    store_16,
    store_32,
    top_halves,
    unrolled,
)
from .objects import is_small_int, small_int, value_of
from .outputs import winner
from .state import BAD_ANSWER, DONE, State

_LEAKY_RELU = 2  # and 1 is ReLU, whose leak is 0
_SIGMOID = 3
_TANH = 4
MOST_GAIN = 1 << 20
LONGEST_ROUND = 100


class Carried(Record):
    """What one step of training leaves for the next."""

    fraction: i32
    """The errors' fraction bits."""
    random: i32
    last_size: i32
    """The last layer's deltas, as `restrain` measured them."""
    usual_miss: i32


# Targets


class SetClass(Record):
    state: State
    targets: int
    count: int
    one: int
    zero: int


@step
def set_class(job: SetClass) -> int:
    """Make targets of the class that is the state's answer. A lone output speaks for class 1."""
    answer, count = job.state.answer, job.count
    index = value_of(answer)
    if not is_small_int(answer) or not below(index, max(count, 2)):
        return BAD_ANSWER
    for at in range(job.targets, job.targets + 2 * count, 2):
        store_16(at, job.zero)
    if count > 1:
        store_16(job.targets, job.one, index)
    elif index == 1:
        store_16(job.targets, job.one)
    return DONE


class FindClass(Record):
    state: State
    targets: int
    count: int
    one: int
    zero: int
    half: int


@step
def find_class(job: FindClass) -> int:
    """Answer with the class that real targets favour, plus the number of classes if only weakly.

    A target that differs from that class's only by rounding becomes exactly that.
    """
    count, span = job.count, job.one - job.zero
    index = winner(job.targets, count, job.half)
    own_row, furthest = index if count > 1 else index - 1, 0
    for row in range(count):
        wanted = job.one if row == own_row else job.zero
        gap = abs(load_i16(job.targets, row) - wanted)
        furthest = max(furthest, gap)
        if gap <= span >> 10:
            store_16(job.targets, wanted, row)
    job.state.answer = small_int(index if furthest <= span >> 2 else index + max(count, 2))
    return DONE


class CountClass(Record):
    state: State
    class_count: int
    counts: int
    """A byte for each class, and then one with the most that any may reach."""


@step
def count_class(job: CountClass) -> int:
    """Stop if the state's answer has come too often, in a round that ends when every class has.

    Each round allows one more, so that chance will not stop a long, fair run.
    """
    counts, index = job.counts, value_of(job.state.answer)
    limit = counts + job.class_count
    if index >= job.class_count:
        index -= job.class_count
    if load_u8(counts, index) == load_u8(limit):
        return BAD_ANSWER
    store_8(counts, load_u8(counts, index) + 1, index)
    for at in range(counts, limit):
        if not load_u8(at):
            return DONE
    store_8(limit, min(load_u8(limit) + 1, LONGEST_ROUND))
    for at in range(counts, limit):
        store_8(at, 0)
    return DONE


class Call(Record):
    state: State


@step
def refuse_clipped(job: Call) -> int:
    """Stop if the targets that were just taken lie beyond what the network can output."""
    return DONE if job.state.clipped == small_int(0) else BAD_ANSWER


@step
def count_step(job: Call) -> int:
    state = job.state
    state.learned = small_int(value_of(state.learned) + 1)
    state.answer = state.known.none
    return DONE


# The output's errors


class Subtract(Record):
    targets: int
    values: int
    count: int
    misses: int
    errors: int
    carried: Carried
    least_limit: int


@step
def subtract(job: Subtract) -> int:
    """Each miss is target - output. Errors are the misses with 14 more fraction bits.

    An error is at most `least_limit`, or four times the recent misses if that is more.
    """
    targets, values, misses, carried = job.targets, job.values, job.misses, job.carried
    limit = max(job.least_limit, 4 * carried.usual_miss)
    largest = 0
    for errors in range(job.errors, job.errors + 4 * job.count, 4):
        miss = load_i16(targets) - load_i16(values)
        store_32(misses, miss)
        size = min(abs(miss), limit)
        largest = max(largest, size)
        store_32(errors, (-size if miss < 0 else size) << 14)
        targets, values, misses = targets + 2, values + 2, misses + 4
    carried.usual_miss += (largest - carried.usual_miss) >> 3
    carried.fraction = 0
    return DONE


class Centre(Record):
    errors: int
    shares: int
    count: int


@step
def centre(job: Centre) -> int:
    """Take out the errors' mean under `shares`: with `slope`, the derivative of softmax."""
    shares, end = job.shares, job.errors + 4 * job.count
    half_mean = 0
    for at in range(job.errors, end, 4):
        half_mean += multiply_q16(load_i32(at), load_u16(shares))
        shares += 2
    for at in range(job.errors, end, 4):
        store_32(at, load_i32(at) - 2 * half_mean)
    return DONE


# Back through a layer


class Slope(Record):
    errors: int
    values: int
    count: int
    activation: int
    leak: int


@step
def slope(job: Slope) -> int:
    """Multiply by the activation's derivative, at the cost of one fraction bit."""
    values, activation = job.values, job.activation
    below_zero = min(job.leak >> 1, 32767)
    for at in range(job.errors, job.errors + 4 * job.count, 4):
        y = load_i16(values)
        if activation <= _LEAKY_RELU:
            factor = 32767 if y > 0 else below_zero
        elif activation == _SIGMOID:
            factor = (y * (32768 - y)) >> 15
        elif activation == _TANH:
            factor = min(32768 - ((y * y) >> 15), 32767)
        else:  # softmax, after `centre`
            factor = y
        store_32(at, multiply_q16(load_i32(at), factor))
        values += 2
    return DONE


class Normalize(Record):
    errors: int
    deltas: int
    count: int
    carried: Carried
    gained: int
    """The fraction bits that the errors have gained since the last deltas."""


@step
def normalize(job: Normalize) -> int:
    """Make deltas of errors, by the shift that gives the largest 14 bits."""
    deltas, end = job.deltas, job.errors + 4 * job.count
    peak = 0
    for at in range(job.errors, end, 4):
        peak |= abs(load_i32(at))
    excess = _bits(peak) - 14 if peak else 0
    up, down = max(-excess, 0), max(excess, 0)
    half = (1 << down) >> 1
    for at in range(job.errors, end, 4):
        store_16(deltas, ((load_i32(at) << up) + half) >> down)
        deltas += 2
    job.carried.fraction += job.gained - excess
    _set_fraction(job.deltas, job.count, job.carried.fraction)
    return DONE


def _fraction_of(deltas: int, count: int) -> int:
    return load_i16(deltas, count)


def _set_fraction(deltas: int, count: int, fraction: int) -> None:
    store_16(deltas, fraction, count)


class PassBack(Record):
    weights: int
    rows: int
    deltas: int
    errors: int
    groups: int
    shift: int


@step
def pass_back(job: PassBack) -> int:
    """Add these rows' share to the errors of the layer before."""
    row, shift = job.weights, job.shift
    end = job.errors + 16 * job.groups
    for at in range(job.deltas, job.deltas + 2 * job.rows, 2):
        delta = load_i16(at)
        if delta:
            weights = row
            for errors in range(job.errors, end, 16):
                for column in unrolled(4):
                    share = (load_i16(weights, column) * delta) >> shift
                    store_32(errors, load_i32(errors, column) + share, column)
                weights += 8
        row += 8 * job.groups
    return DONE


class Restrain(Record):
    inputs: int
    input_count: int
    bias_input: int
    deltas: int
    count: int
    carried: Carried
    allowance: int
    is_last: int


@step
def restrain(job: Restrain) -> int:
    """Halve a layer's update until it would not overshoot, by giving its deltas more fraction bits.

    An update takes rate * |inputs|**2 * |deltas|**2 / |last deltas|**2 of the error away. Sizes
    here are the bits in those squares.
    """
    fraction = _fraction_of(job.deltas, job.count)
    size = _bits(_squares(job.deltas, job.count)) - 2 * fraction
    if job.is_last:
        job.carried.last_size = size
    inputs_size = _bits(job.bias_input + _squares(job.inputs, job.input_count))
    excess = inputs_size + size - job.carried.last_size - job.allowance
    if excess > 0:
        _set_fraction(job.deltas, job.count, fraction + excess)
    return DONE


def _squares(values: int, count: int) -> int:
    total = 0
    for at in range(values, values + 2 * count, 2):
        value = load_i16(at)
        total += (value * value) >> 14
    return total


def _bits(number: int) -> int:
    return 32 - leading_zeros(number)


# Moving the weights


class Rate(Record):
    """multiplier / 2**shift"""

    multiplier: i16
    shift: i16


class Descend(Record):
    deltas: int
    count: int
    rate: Rate
    carried: Carried
    totals: int


@step
def descend(job: Descend) -> int:
    """Add rate * delta to each 32-bit total, rounded at random so that small changes add up."""
    totals, random, multiplier = job.totals, job.carried.random, job.rate.multiplier
    shift = job.rate.shift + _fraction_of(job.deltas, job.count)
    early = 0
    if shift > 30:
        early, shift = min(shift - 30, 30), 30
    for at in range(job.deltas, job.deltas + 2 * job.count, 2):
        change = load_i16(at) * multiplier
        if change:
            if shift >= 0:
                random = following(random)
                change = ((change >> early) + (random >> (30 - shift))) >> shift
            else:
                change = _doubled(change, -shift)
            store_32(totals, saturate_signed(load_i32(totals) + change, 31))
        totals += 4
    job.carried.random = random
    return DONE


def _doubled(change: int, times: int) -> int:
    """It stops before it would outgrow 31 bits."""
    while times and below((change >> 29) + 1, 2):
        change += change
        times -= 1
    return change


def following(random: int) -> int:
    """Thirty random bits, of which the upper ones are good."""
    return (random * 1664525 + 1013904223) & 0x3FFFFFFF


class Update(Record):
    weights: int
    rows: int
    row_size: int
    gains: int
    inputs: int
    groups: Groups
    carried: Carried


@step
def update(job: Update) -> int:
    """Add gain * input / 65536 to each weight, rounded with one random number a row."""
    weights, inputs, groups = job.weights, job.inputs, job.groups
    for at in range(job.gains, job.gains + 4 * job.rows, 4):
        rest = load_i32(at)
        if rest:
            rest = max(-MOST_GAIN, min(rest, MOST_GAIN))
        while rest:  # more than once only for a gain that outgrows 16 bits
            gain = saturate_signed(rest, 16)
            rest -= gain
            random = following(job.carried.random)
            job.carried.random = random
            dither = random >> 14
            entry, end = first_entry(groups), groups.end
            while entry != end:
                offset = load_u16(entry)
                update_group(weights + offset, inputs + offset, gain, dither)
                entry += 2
        weights += job.row_size
    return DONE


def update_group(weights: int, inputs: int, gain: int, dither: int) -> None:
    if DSP:  # which moves two weights at once
        for pair in unrolled(2):
            two_inputs, two_weights = load_i32(inputs, pair), load_i32(weights, pair)
            changes = top_halves(smlatb(two_inputs, gain, dither), smlabb(two_inputs, gain, dither))
            store_32(weights, qadd16(two_weights, changes), pair)
    elif THUMB1:  # where a signed halfword takes two instructions to load
        for pair in unrolled(2):
            two_weights, two_inputs = load_i32(weights, pair), load_i32(inputs, pair)
            low = ((low_i16(two_inputs) * gain + dither) >> 16) + low_i16(two_weights)
            store_16(weights, saturate_signed(low, 16), 2 * pair)
            high = (((two_inputs >> 16) * gain + dither) >> 16) + (two_weights >> 16)
            store_16(weights, saturate_signed(high, 16), 2 * pair + 1)
    else:
        for column in unrolled(4):
            change = (load_i16(inputs, column) * gain + dither) >> 16
            store_16(weights, saturate_signed(load_i16(weights, column) + change, 16), column)


class Clear(Record):
    target: int
    size: int


@step
def clear(job: Clear) -> int:
    for at in range(job.target, job.target + job.size, 4):
        store_32(at, 0)
    return DONE
