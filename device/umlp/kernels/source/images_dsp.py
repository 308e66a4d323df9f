"""For Cortex-M4, M7 and M33, which keep the top of a product and saturate in a cycle each."""

from .intrinsics import load_i32, multiply_high, saturate_unsigned


def scaling_at(scalings: int, index: int) -> tuple[int, int]:
    return load_i32(scalings, 2 * index) << 8, 0


def scaled(total: int, multiplier: int, highest: int) -> int:
    return saturate_unsigned(multiply_high(total, multiplier), 8)


def scaled_by(total: int, scalings: int, index: int) -> int:
    multiplier, highest = scaling_at(scalings, index)
    return scaled(total, multiplier, highest)
