"""The two forms in which the arena holds a tensor: 16-bit values, or a byte for each."""

from .intrinsics import below, saturate_unsigned


def byte_of(value: int, multiplier: int, offset: int) -> int:
    return saturate_unsigned((value * multiplier + offset) >> 15, 8)


def divide(part: int, whole: int, bits: int) -> int:
    """Give (part << bits) // whole by long division, since some CPUs cannot divide.

    `part` is unsigned, and less than twice `whole`.
    """
    quotient, bit = 0, 1 << bits
    while bit:
        if not below(part, whole):
            part -= whole
            quotient |= bit
        part <<= 1
        bit >>= 1
    return quotient
