"""For Cortex-M0, where a signed halfword takes two instructions to load."""

from .intrinsics import load_i32, low_i16


def pair16(weights: int, values: int, half: int) -> int:
    two_weights, two_values = load_i32(weights, half), load_i32(values, half)
    return low_i16(two_weights) * low_i16(two_values) + (two_weights >> 16) * (two_values >> 16)
