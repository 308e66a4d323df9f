"""A model's sections: labels, maps between real units and 16-bit values, and statistics.

A classifier's statistics say what each class looks like in the bytes that its last layer reads.
docs/developers/format.md has the layout of each.
"""

import struct
from math import floor, frexp, ldexp

from ..records import count_of
from . import INPUT_MAP, OUTPUT_MAP

if False:
    from ..records import Model

FLOOR_SIZE = 1
COUNT_SIZE = 1
MOST_COUNT = 15  # so a new sample always moves its class a sixteenth of the way, or more
RARITY_SHIFT = 4  # a class's rarity lies above its count, in the same byte

# A score is the mean of squared ratios, each a value's distance over its spread.
LEAST_SPREAD = 2
RATIO_FRACTION = 7


def input_map(low: float, high: float, first: int, last: int) -> bytes:
    """The record that takes readings from low..high to first..last, and saturates outside."""
    exponent = min(16 - frexp(high - low)[1], 29 - frexp(max(-low, high))[1], 127)
    base = floor(ldexp(low, exponent))
    # A span under 256 is finer than a float can tell apart, and would overflow the gain.
    span = max(256, min(floor(ldexp(high, exponent)) - base, 65535))
    gain = ((last - first) << 15) // span
    return struct.pack(INPUT_MAP, base, (gain << 8) | (exponent + 128), span, first)


def output_map(at_zero: float, step: float) -> bytes:
    """The record that takes the integer y to at_zero + step * y."""
    exponent = min(23 - frexp(abs(at_zero) + abs(step) * 32768)[1], 100)
    if exponent < -100:
        raise ValueError("outputs are too large for a 32-bit float")
    base, gain = round(ldexp(at_zero, exponent)), round(ldexp(step, exponent + 16))
    return struct.pack(OUTPUT_MAP, base, gain, exponent)


def label_section(labels: "list[str] | tuple[str, ...]") -> bytes:
    if any("\0" in label for label in labels):
        raise ValueError("a label cannot hold a NUL character")
    return "".join(label + "\0" for label in labels).encode()


def described(model: "Model") -> int:
    """The tensor that the statistics are of."""
    return int(model.operations[-1].sources[0])


def class_count(model: "Model") -> int:
    """A classifier's number of classes. A lone output speaks for two."""
    return max(count_of(model.tensors[-1]), 2)


def class_size(model: "Model") -> int:
    return COUNT_SIZE + 2 * count_of(model.tensors[described(model)])


def reciprocal(deviation: int, least: int) -> int:
    """One over a spread, with 16 fraction bits. `least` is the statistics' floor."""
    return 65536 // (deviation + least + LEAST_SPREAD)


def classes_in(model: "Model") -> memoryview:
    """The statistics as kernels take them."""
    return memoryview(model.sections.statistics)[FLOOR_SIZE:]


def rarities_in(model: "Model") -> bytes:
    """How often each class's share is halved, beside the commonest. It is 0 for an added class."""
    classes, size = classes_in(model), class_size(model)
    return bytes(max((classes[at] >> RARITY_SHIFT) - 1, 0) for at in range(0, len(classes), size))
