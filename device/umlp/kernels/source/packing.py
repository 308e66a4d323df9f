"""Ways to multiply a word of four unsigned weights by an input, and to get the four sums back.

`with_...` adds to as many of four totals as it needs, and `..._sums` unpacks them. That is exact
until the inputs add up to more than the way's room.
"""

from .intrinsics import DSP, RV32, THUMB1, high_u16, rev16, shift_right_unsigned, uxtb16

SMALL_ROOM = 0xFFFF // 255
ENDLESS_ROOM = 1 << 23  # more than any window has, so it need not be counted
LARGE_ROOM = 0xFFFFFF // 255 if THUMB1 else ENDLESS_ROOM
MOST_LARGE_WORDS = 4 if RV32 else 2  # for which there are registers


def with_small(a: int, b: int, c: int, d: int, four: int, x: int) -> tuple[int, int, int, int]:
    """Hidden values are mostly small, so two sums can share a word as 16-bit halves."""
    if THUMB1:  # no register is spare for a mask, so a is even + 256 * odd, and b the other way
        b += rev16(four) * x
        return a + four * x, b, c, d
    if DSP:  # which picks out a word's odd bytes in one instruction
        return a + four * x, b + uxtb16(four, 8) * x, c, d
    return a + (four & 0xFF00FF) * x, b + shift_right_unsigned(four, 8) * x, c, d


def _even_and_odd(a: int, b: int) -> tuple[int, int]:
    """Give the sums of filters 0 and 2 as the halves of a word, and those of 1 and 3."""
    if THUMB1:
        mixed = a - (b << 8)  # even * (1 - 65536)
        even = mixed + (mixed << 16)
        return even, b - (even << 8)
    return a - (b << 8), b


def small_sums(a: int, b: int, c: int, d: int) -> tuple[int, int, int, int]:
    if THUMB1 or DSP:
        even, odd = _even_and_odd(a, b)
        return even & 0xFFFF, odd & 0xFFFF, high_u16(even), high_u16(odd)
    third = high_u16(a)
    odd = b - (third << 8)
    return a & 0xFFFF, odd & 0xFFFF, third, high_u16(odd)


def with_large(a: int, b: int, c: int, d: int, four: int, x: int) -> tuple[int, int, int, int]:
    """Each total gains one filter's product, and 256 times what the next total gains."""
    if THUMB1:  # instead, three totals have just the 96 bits that four sums of 24 need
        c += high_u16(four) * x
        return with_small(a, b, c, d, four, x)
    a += four * x
    four = shift_right_unsigned(four, 8)  # in place, so that it can fill the wait for a product
    b += four * x
    four = shift_right_unsigned(four, 8)
    c += four * x
    return a, b, c, d + shift_right_unsigned(four, 8) * x


def large_sums(a: int, b: int, c: int, d: int) -> tuple[int, int, int, int]:
    if THUMB1:
        return _sums_of_three(a, b, c)
    return a - (b << 8), b - (c << 8), c - (d << 8), d


def _sums_of_three(a: int, b: int, c: int) -> tuple[int, int, int, int]:
    """Unpack where even is s0 + (s2 << 16), odd is s1 + (s3 << 16), and c is s2 + (s3 << 8).

    A sum's low byte is enough to part it from its neighbour, which then tells its next byte.
    """
    even, odd = _even_and_odd(a, b)
    s0 = (even - (c << 16)) & 0xFFFFFF
    s2_low = high_u16(even - s0)
    rest = shift_right_unsigned(c - s2_low, 8)  # s3, plus 256 times the top byte of s2
    s1 = (odd - (rest << 16)) & 0xFFFFFF
    s2 = s2_low + (((rest - high_u16(odd - s1)) & 0xFF00) << 8)
    return s0, s1, s2, shift_right_unsigned(c - s2, 8)
