"""Makes a model's sections: its labels, and the maps between real units and 16-bit values."""

import struct
from math import floor, frexp, ldexp

from .layout import INPUT_MAP, OUTPUT_MAP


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
