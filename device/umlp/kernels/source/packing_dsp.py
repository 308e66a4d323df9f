"""For Cortex-M4, M7 and M33, which pick out a word's odd bytes in one instruction."""

from .intrinsics import uxtb16


def with_small(a: int, b: int, c: int, d: int, four: int, x: int) -> tuple[int, int, int, int]:
    return a + four * x, b + uxtb16(four, 8) * x, c, d


def even_and_odd(a: int, b: int) -> tuple[int, int]:
    return a - (b << 8), b
