"""The inference steps in plain Python: the specification that the faster kernels must equal.

A step is a tuple of one of these functions and its arguments, and a program is a list of steps.
docs/format.md gives the arithmetic. A `group` is four neighbouring inputs.
"""

from array import array
from math import floor, ldexp
from struct import unpack_from

from . import DECLINED

if False:
    from collections.abc import Iterable

    from . import Block, Program, Step, Values

_LIMIT = 0x3FFFFFFF


class Workspace:
    """What one step leaves for the next."""

    def __init__(self, groups: int) -> None:
        self.x: Values = array("h")
        self.inputs = array("h", bytes(8 * groups))
        self.active = array("H")


def workspace(narrow_groups: int, wide_groups: int) -> Workspace:
    """Room for layers with up to this many groups of inputs."""
    return Workspace(max(narrow_groups, wide_groups))


def spare(work: Workspace) -> "Values":
    """A place for a narrow layer's 16-bit inputs, which computing the layer overwrites."""
    return work.inputs


def address(block: "Block") -> int:
    """Zero: nothing here needs its buffers aligned."""
    return 0


def link(work: Workspace, steps: "Iterable[Step]") -> "Program":
    return work, list(steps)


def run(program: "Program", x: object) -> int:
    """Take the steps in turn. Returns the first negative result, or else the last."""
    work, steps = program
    work.x = x
    for step in steps:
        result = step[0](*step[1:]) or 0
        if result < 0:
            break
    work.x = None
    return result


def locate(work: Workspace, count: int, pixels: int) -> int:
    """Check the run's argument. With `pixels`, a kernel may skip the next two steps for bytes."""
    kinds = (bytes, bytearray, array, memoryview, list, tuple)
    return 0 if type(work.x) in kinds and len(work.x) == count else DECLINED


def scale(work: Workspace, maps: "Block", maps_size: int, values: "Values", count: int) -> int:
    """Turn readings into 16-bit values. Returns how many were out of range."""
    clipped = 0
    for index in range(count):
        base, packed, span, first = unpack_from("<iIHh", maps, 12 * index % maps_size)
        exponent = (packed & 255) - 128
        reading = work.x[index]
        if type(reading) is int:
            fixed = reading << exponent if exponent > 0 else reading >> -exponent
        elif type(reading) is not float or reading != reading:
            return DECLINED
        else:
            # A tiny negative reading rounds down to -1, even if scaling it underflows.
            fixed = floor(max(-2e9, min(ldexp(reading, exponent), 2e9))) or -(reading < 0)
        distance = clamp(fixed, -_LIMIT - 1, _LIMIT) - base
        clipped += not 0 <= distance <= span
        values[index] = first + (clamp(distance, 0, span) * (packed >> 8) >> 15)
    return clipped


def narrow(values: "Values", work: Workspace, groups: int, multiplier: int, offset: int) -> None:
    """Turn 16-bit values into a narrow layer's 7-bit inputs."""
    for column in range(4 * groups):
        work.inputs[column] = clamp(values[column] * multiplier + offset >> 16, 0, 127)


def list_narrow(work: Workspace, groups: int, stride: int) -> None:
    """Note which inputs are not zero. A tile takes `stride` bytes for each group."""
    inputs = work.inputs
    work.active = array("H", (column for column in range(4 * groups) if inputs[column]))


def list_wide(values: "Values", work: Workspace, groups: int) -> None:
    """Take a wide layer's inputs, and note which are not zero."""
    for column in range(4 * groups):
        work.inputs[column] = values[column]
    list_narrow(work, groups, 8)


def dot8(
    weights: "Block", sums: "Values", tiles: int, work: Workspace, tile_size: int, sum_shift: int
) -> None:
    inputs = work.inputs
    start = -128 * sum(inputs[column] for column in work.active)  # takes out the weights' offset
    for tile in range(tiles):
        first = tile * tile_size
        sum0 = sum1 = sum2 = sum3 = start
        for column in work.active:
            at, level = first + (column >> 2) * 12 + column, inputs[column]
            sum0 += weights[at] * level
            sum1 += weights[at + 4] * level
            sum2 += weights[at + 8] * level
            sum3 += weights[at + 12] * level
        _store_tile(sums, tile, (sum0, sum1, sum2, sum3), sum_shift)


def dot4(
    weights: "Block", sums: "Values", tiles: int, work: Workspace, tile_size: int, sum_shift: int
) -> None:
    inputs = work.inputs
    start = -8 * sum(inputs[column] for column in work.active)
    for tile in range(tiles):
        first = tile * tile_size
        sum0 = sum1 = sum2 = sum3 = start
        for column in work.active:
            at, level = first + (column & ~3) + column, inputs[column]
            rows01, rows23 = weights[at], weights[at + 4]
            sum0 += (rows01 & 15) * level
            sum1 += (rows01 >> 4) * level
            sum2 += (rows23 & 15) * level
            sum3 += (rows23 >> 4) * level
        _store_tile(sums, tile, (sum0, sum1, sum2, sum3), sum_shift)


def dot16(
    weights: "Block", sums: "Values", rows: int, work: Workspace, row_size: int, sum_shift: int
) -> None:
    inputs = work.inputs
    for row in range(rows):
        numbers = unpack_from("<%dh" % (row_size // 2), weights, row * row_size)
        total = 0
        for column in work.active:
            total += numbers[column] * inputs[column]
        sums[row] = clamp(total >> sum_shift, -_LIMIT - 1, _LIMIT)


def finish(
    sums: "Values", records: "Block", values: "Values", count: int, shift: int, leak: int
) -> None:
    """Rescale each row's sum and add its bias. Below zero the slope is `leak` / 65536."""
    for row in range(count):
        (bias,) = unpack_from("<i", records, 4 * row)
        (multiplier,) = unpack_from("<H", records, 4 * count + 2 * row)
        z = (sums[row] * multiplier >> 16) + bias >> shift
        values[row] = clamp(z * leak >> 16 if z < 0 else z, -32767, 32767)


def squash(values: "Values", count: int, table: "Values", tanh: int) -> None:
    """Apply sigmoid or tanh in place. One table serves both: tanh(z) = 2 * sigmoid(2z) - 1."""
    for index in range(count):
        z = values[index]
        tail = _look_up(table, abs(z))
        if tanh:
            y = tail - 32768 if z < 0 else 32768 - tail
        else:
            y = tail >> 1 if z < 0 else 32768 - (tail >> 1)
        values[index] = clamp(y, -32767, 32767)


def choose(values: "Values", count: int, half: int) -> int:
    """The index of the first highest value; of a single value, whether it is above `half`."""
    if count == 1:
        return int(values[0] > half)
    return list(values).index(max(values))


def softmax(values: "Values", shares: "Values", count: int, table: "Values", shift: int) -> None:
    best = max(values)
    powers = [_look_up(table, best - value << shift) for value in values]
    total, excess = sum(powers), 15
    while total >> 16:
        total >>= 1
        excess += 1
    for index in range(count):
        shares[index] = min(powers[index] * ((1 << 30) // total) >> excess, 32767)


def unscale(work: Workspace, maps: "Block", maps_size: int, values: "Values", count: int) -> int:
    """Write real units into the run's argument, which must be an array('f')."""
    out = work.x
    if type(out) not in (array, memoryview) or type(out[0]) is not float:
        return DECLINED
    for index in range(count):
        base, gain, exponent = unpack_from("<iii", maps, 12 * index % maps_size)
        out[index] = ldexp(base + (values[index] * gain >> 16), -exponent)
    return 0


def compare(values: "Values", others: "Values", count: int, totals: "Values") -> None:
    """Leave the sum of squared differences as totals[0] + (totals[1] << 16)."""
    total = sum((values[index] - others[index]) ** 2 for index in range(count))
    totals[0], totals[1] = total & 0xFFFF, total >> 16


def clamp(value: int, low: int, high: int) -> int:
    return low if value < low else high if value > high else value


def _store_tile(sums: "Values", tile: int, totals: "tuple[int, ...]", shift: int) -> None:
    for row in range(4):
        total = totals[row] << shift
        if not -_LIMIT <= total <= _LIMIT:  # a file that breaks the format's promise wraps
            total = (total + (1 << 31) & 0xFFFFFFFF) - (1 << 31)
        sums[4 * tile + row] = total


def _look_up(table: "Values", position: int) -> int:
    position = min(position, 12 * 2048 - 1)
    before, after = table[position >> 7], table[(position >> 7) + 1]
    return int(before - ((before - after) * (position & 127) >> 7))
