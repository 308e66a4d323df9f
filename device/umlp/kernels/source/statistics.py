"""Steps that use a classifier's statistics. docs/developers/format.md says how those lie.

Each takes `classes`, the address of the first class, and `width`, the values in the tensor.
"""

from .arithmetic import byte_of, divide
from .intrinsics import (
    Record,
    below,
    high_u16,
    load_i16,
    load_i32,
    load_u8,
    load_u16,
    multiply_q16,
    saturate_signed,
    saturate_unsigned,
    step,
    store_8,
    store_16,
    store_32,
)
from .learning import Rate, following
from .objects import is_small_int, small_int, value_of
from .outputs import winner
from .state import DONE, State

MOST_COUNT = 15  # which is also its mask
_LEAST_SHARE = 2048  # 1 / (MOST_COUNT + 1), with 15 fraction bits
_RATIO_SHIFT = 8  # leaves 7 fraction bits, as a distance is in bytes and a spread in halves
NOISE = 375  # gives a triangle from -255 to 255 a mean size of 8, with 12 fraction bits
_GAIN_ROOM = 6  # bits that a gain drops, so that it can be multiplied by a byte
LIFT_SHIFT = 16  # what `multiply_q16` drops
GAIN_SHIFT = LIFT_SHIFT + _GAIN_ROOM
RANDOM_BITS = 30


def _class_at(classes: int, index: int, width: int) -> int:
    """Its count. Its means come next, and each deviation lies `width` after its mean."""
    return classes + index * (1 + 2 * width)


def _share(part: int, whole: int) -> int:
    """Give part / whole with 15 fraction bits. `part` is no more than `whole`."""
    while whole >> 16:
        part >>= 1
        whole >>= 1
    return divide(part, whole, 15)


class Distance(Record):
    outputs: int
    count: int
    half: int
    classes: int
    width: int
    tensor: int
    is_bytes: int
    multiplier: int
    offset: int
    reciprocals: int
    totals: int


@step
def distance(job: Distance) -> int:
    """How far the tensor lies from the winning class, as `compare` leaves its totals."""
    width, tensor = job.width, job.tensor
    means = _class_at(job.classes, winner(job.outputs, job.count, job.half), width) + 1
    low = high = 0
    for index in range(width):
        if job.is_bytes:
            byte = load_u8(tensor, index)
        else:
            byte = byte_of(load_i16(tensor, index), job.multiplier, job.offset)
        reciprocal = load_u16(job.reciprocals, load_u8(means + width, index))
        ratio = (abs(byte - load_u8(means, index)) * reciprocal) >> _RATIO_SHIFT
        square = ratio * ratio
        low += square & 0xFFFF
        high += high_u16(square)
    store_32(job.totals, low)
    store_32(job.totals, high, 1)
    return DONE


class UpdateClass(Record):
    state: State
    class_count: int
    classes: int
    width: int
    values: int
    multiplier: int
    offset: int
    random: int


@step
def update_class(job: UpdateClass) -> int:
    """Move a class towards the tensor, if the state's answer is a class. Rounding is at random."""
    answer, width = job.state.answer, job.width
    if not is_small_int(answer) or not below(value_of(answer), job.class_count):
        return DONE
    record = _class_at(job.classes, value_of(answer), width)
    count = load_u8(record) & MOST_COUNT
    if count < MOST_COUNT:
        store_8(record, load_u8(record) + 1)
    mean_share = _share(1, count + 1)
    deviation_share = _LEAST_SHARE if count else 0  # a first sample deviates from nothing
    values, random = job.values, load_i32(job.random)
    for at in range(record + 1, record + 1 + width):
        random = following(random)
        dither, mean, deviation = random >> 15, load_u8(at), load_u8(at + width)
        away = byte_of(load_i16(values), job.multiplier, job.offset) - mean
        store_8(at, mean + ((away * mean_share + dither) >> 15))
        deviation += ((2 * abs(away) - deviation) * deviation_share + dither) >> 15
        store_8(at + width, min(deviation, 255))
        values += 2
    store_32(job.random, random)
    return DONE


class Imagine(Record):
    state: State
    classes: int
    width: int
    values: int
    base: int
    gain: int
    """With `base`, what turns sixteenths of a byte into a value."""
    random: int


@step
def imagine(job: Imagine) -> int:
    """Fill the tensor with a random sample of the state's answer, which `set_class` has checked."""
    width, values, random = job.width, job.values, load_i32(job.random)
    means = _class_at(job.classes, value_of(job.state.answer), width) + 1
    for at in range(means, means + width):
        random = following(random)
        triangle = (random >> 22) - ((random >> 14) & 255)
        noise = (triangle * load_u8(at + width) * NOISE) >> 12
        sixteenths = saturate_unsigned(16 * load_u8(at) + noise, 12)
        store_16(values, saturate_signed(job.base + multiply_q16(job.gain, sixteenths), 16))
        values += 2
    store_32(job.random, random)
    return DONE


class NextClass(Record):
    state: State
    class_count: int
    classes: int
    width: int


@step
def next_class(job: NextClass) -> int:
    """Move the state's answer on to the next class that has samples, if any other has."""
    index = value_of(job.state.answer)
    for _ in range(job.class_count):
        index = index + 1 if below(index + 1, job.class_count) else 0
        if load_u8(_class_at(job.classes, index, job.width)):
            break
    job.state.answer = small_int(index)
    return DONE


class Recentre(Record):
    values: int
    width: int
    centre: int
    multiplier: int
    offset: int
    usual_length: int
    state: State
    halvings: int
    """A byte for each class: how often to halve the step, if that is the state's answer."""
    slowing: int
    """One byte: how often to halve it in any case."""
    step_size: int


@step
def recentre(job: Recentre) -> int:
    """Replace each value by how many bytes it lies from the centre of all classes.

    The further out a sample lies, the more a step would change it, so the smaller its step size.
    """
    centre, multiplier, offset, length = job.centre, job.multiplier, job.offset, 0
    for at in range(job.values, job.values + 2 * job.width, 2):
        away = byte_of(load_i16(at), multiplier, offset)
        away -= byte_of(load_i16(centre), multiplier, offset)
        store_16(at, away)
        length += away * away
        centre += 2
    halvings = load_u8(job.halvings, value_of(job.state.answer)) + load_u8(job.slowing)
    store_32(job.step_size, _share(job.usual_length, job.usual_length + length) >> halvings)
    return DONE


class Distill(Record):
    state: State
    held: int
    """A byte for each class."""
    outputs: int
    targets: int
    count: int


@step
def distill(job: Distill) -> int:
    """Make an older layer's outputs the targets, if the state's answer is a class that is held."""
    if load_u8(job.held, value_of(job.state.answer)):
        for row in range(job.count):
            store_16(job.targets, load_i16(job.outputs, row), row)
    return DONE


class Hinge(Record):
    outputs: int
    targets: int
    count: int
    one: int
    zero: int


@step
def hinge(job: Hinge) -> int:
    """Move a label's targets out to any plain scores that lie beyond them, which is no mistake."""
    for row in range(job.count):
        target, output = load_i16(job.targets, row), load_i16(job.outputs, row)
        if target == (job.one if output > target else job.zero):
            store_16(job.targets, output, row)
    return DONE


class UpdateRows(Record):
    weights: int
    rows: int
    row_size: int
    biases: int
    bias_shift: int
    """What turns a weight times a value into the units of a bias."""
    targets: int
    outputs: int
    may_move: int
    """A byte for each row."""
    width: int
    offsets: int
    centre: int
    step_size: int
    weight_rate: Rate
    bias_rate: Rate
    random: int


@step
def update_rows(job: UpdateRows) -> int:
    """After `recentre`, move rows of the last layer towards their targets.

    A weight moves by its input's distance from the centre, and the bias undoes the effect of that
    at the centre. So a step changes least what the classes have in common.
    """
    for row in range(job.rows):
        miss = saturate_signed(load_i16(job.targets, row) - load_i16(job.outputs, row), 16)
        if miss and load_u8(job.may_move, row):
            _update_row(job, row, miss * load_i32(job.step_size))
    return DONE


def _update_row(job: UpdateRows, row: int, error: int) -> None:
    """`_strengths` in learn/rehearsal_setup.py allows for these shifts, and derives them."""
    weights, shift = job.weights + row * job.row_size, job.weight_rate.shift
    gain = multiply_q16(error, job.weight_rate.multiplier) >> _GAIN_ROOM
    lift = multiply_q16(error, job.bias_rate.multiplier) >> job.bias_rate.shift
    bias, random = saturate_signed(load_i32(job.biases, row) + lift, 31), load_i32(job.random)
    for index in range(job.width):
        random = following(random)
        change = (gain * load_i16(job.offsets, index) + (random >> (RANDOM_BITS - shift))) >> shift
        old = load_i16(weights, index)
        new = saturate_signed(old + saturate_signed(change, 16), 16)
        store_16(weights, new, index)
        at_centre = ((new - old) * load_i16(job.centre, index)) >> job.bias_shift
        bias = saturate_signed(bias - at_centre, 31)
    store_32(job.biases, bias, row)
    store_32(job.random, random)
