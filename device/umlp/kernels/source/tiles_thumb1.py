"""For Cortex-M0, which has no register to spare for a mask."""

from .intrinsics import rev16


def with_word(a: int, b: int, four: int, x: int) -> tuple[int, int]:
    """`a` is even + 256 * odd, and `b` is odd + 256 * even, both wrapping at 32 bits."""
    b += rev16(four) * x
    return a + four * x, b


def lanes_of(a: int, b: int) -> tuple[int, int]:
    mixed = a - (b << 8)  # even * (1 - 65536)
    even = mixed + (mixed << 16)
    return even, b - (even << 8)
