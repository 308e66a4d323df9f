"""For RV32, which has registers to spare for a limit, and no instruction that saturates."""

from .intrinsics import below


def byte_of(value: int, multiplier: int, offset: int) -> int:
    byte = (value * multiplier + offset) >> 15
    if below(255, byte):
        byte = 0 if byte < 0 else 255
    return byte
