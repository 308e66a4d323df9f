"""Arithmetic that several families of kernels share."""

from .intrinsics import RV32, below, load_u16, saturate_unsigned

_END = 12 * 2048 - 1


def look_up(table: int, position: int) -> int:
    """Give a curve of ops/curve_tables.py at position / 2048, between its two nearest points."""
    position = min(position, _END)
    point = table + 2 * (position >> 7)
    before = load_u16(point)
    return before - (((before - load_u16(point, 1)) * (position & 127)) >> 7)


def byte_of(value: int, multiplier: int, offset: int) -> int:
    """Give the byte that the arena holds for a 16-bit value."""
    if not RV32:
        return saturate_unsigned((value * multiplier + offset) >> 15, 8)
    byte = (value * multiplier + offset) >> 15
    if below(255, byte):  # it cannot saturate, and has a register to spare for the limit
        byte = 0 if byte < 0 else 255
    return byte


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
