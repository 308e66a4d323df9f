"""The two forms in which the arena holds a tensor: 16-bit values, or a byte for each."""

from .intrinsics import saturate_unsigned


def byte_of(value: int, multiplier: int, offset: int) -> int:
    return saturate_unsigned((value * multiplier + offset) >> 15, 8)
