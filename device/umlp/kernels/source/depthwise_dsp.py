"""For Cortex-M4, M7 and M33, where nine weights fit five words, and a row's inputs two."""

from .depthwise import nine_weights as separate_weights
from .intrinsics import load_u8, low_halves, smlabb, smlad, smlatb


def nine_weights(taps: int, overhang: int) -> tuple[int, ...]:
    a0, a1, a2, b0, b1, b2, c0, c1, c2 = separate_weights(taps, overhang)
    firsts = low_halves(a1, a0)
    return firsts, low_halves(b1, b0), low_halves(c1, c0), low_halves(b2, a2), c2, 0, 0, 0, 0


def with_row(
    weights: tuple[int, ...], at: int, channels: int, upper: int, middle: int, lower: int
) -> tuple[int, int, int]:
    a01, b01, c01, a2_b2, c2, _, _, _, _ = weights
    x0, x1, x2 = load_u8(at), load_u8(at, channels), load_u8(at, 2 * channels)
    x01 = x0 | (x1 << 16)
    lower = smlabb(c2, x2, smlad(c01, x01, lower))
    middle = smlatb(a2_b2, x2, smlad(b01, x01, middle))
    return smlabb(a2_b2, x2, smlad(a01, x01, upper)), middle, lower
