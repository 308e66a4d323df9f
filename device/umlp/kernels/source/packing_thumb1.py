"""For Cortex-M0, which has no register to spare for a mask."""

from .intrinsics import high_u16, rev16, shift_right_unsigned

LARGE_ROOM = 0xFFFFFF // 255


def with_small(a: int, b: int, c: int, d: int, four: int, x: int) -> tuple[int, int, int, int]:
    """`a` is even + 256 * odd, and `b` is odd + 256 * even, both wrapping at 32 bits."""
    b += rev16(four) * x
    return a + four * x, b, c, d


def even_and_odd(a: int, b: int) -> tuple[int, int]:
    mixed = a - (b << 8)  # even * (1 - 65536)
    even = mixed + (mixed << 16)
    return even, b - (even << 8)


def with_large(a: int, b: int, c: int, d: int, four: int, x: int) -> tuple[int, int, int, int]:
    """Three totals have just the 96 bits that four sums of 24 need."""
    c += high_u16(four) * x
    return with_small(a, b, c, d, four, x)


def large_sums(a: int, b: int, c: int, d: int) -> tuple[int, int, int, int]:
    """even is s0 + (s2 << 16), odd is s1 + (s3 << 16), and c is s2 + (s3 << 8).

    A sum's low byte is enough to part it from its neighbour, which then tells its next byte.
    """
    even, odd = even_and_odd(a, b)
    s0 = (even - (c << 16)) & 0xFFFFFF
    s2_low = high_u16(even - s0)
    rest = shift_right_unsigned(c - s2_low, 8)  # s3, plus 256 times the top byte of s2
    s1 = (odd - (rest << 16)) & 0xFFFFFF
    s2 = s2_low + (((rest - high_u16(odd - s1)) & 0xFF00) << 8)
    return s0, s1, s2, shift_right_unsigned(c - s2, 8)
