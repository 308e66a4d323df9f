"""Ways to multiply a word of four unsigned weights by an input, and to get the four sums back.

`with_...` adds to as many of four totals as it needs, and `..._sums` unpacks them. That is exact
until the inputs add up to more than the way's room.
"""

from .intrinsics import high_u16, shift_right_unsigned

SMALL_ROOM = 0xFFFF // 255
LARGE_ROOM = 1 << 23  # more than any window has
MOST_LARGE_WORDS = 2  # for which there are registers


def with_small(a: int, b: int, c: int, d: int, four: int, x: int) -> tuple[int, int, int, int]:
    """Hidden values are mostly small, so two sums can share a word as 16-bit halves."""
    return a + (four & 0xFF00FF) * x, b + shift_right_unsigned(four, 8) * x, c, d


def even_and_odd(a: int, b: int) -> tuple[int, int]:
    """The sums of filters 0 and 2 as the halves of a word, and those of 1 and 3."""
    return a, b - (high_u16(a) << 8)


def small_sums(a: int, b: int, c: int, d: int) -> tuple[int, int, int, int]:
    even, odd = even_and_odd(a, b)
    return even & 0xFFFF, odd & 0xFFFF, high_u16(even), high_u16(odd)


def with_large(a: int, b: int, c: int, d: int, four: int, x: int) -> tuple[int, int, int, int]:
    """Each total gains one filter's product, and 256 times what the next total gains."""
    b += shift_right_unsigned(four, 8) * x
    c += shift_right_unsigned(four, 16) * x
    d += shift_right_unsigned(four, 24) * x
    return a + four * x, b, c, d


def large_sums(a: int, b: int, c: int, d: int) -> tuple[int, int, int, int]:
    return a - (b << 8), b - (c << 8), c - (d << 8), d
