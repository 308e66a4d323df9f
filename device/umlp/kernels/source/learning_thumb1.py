"""For Cortex-M0, where a signed halfword takes two instructions to load."""

from .intrinsics import load_i32, low_i16, saturate_signed, store_16, unrolled


def update_group(weights: int, inputs: int, gain: int, dither: int) -> None:
    for pair in unrolled(2):
        two_weights, two_inputs = load_i32(weights, pair), load_i32(inputs, pair)
        low = ((low_i16(two_inputs) * gain + dither) >> 16) + low_i16(two_weights)
        store_16(weights, saturate_signed(low, 16), 2 * pair)
        high = (((two_inputs >> 16) * gain + dither) >> 16) + (two_weights >> 16)
        store_16(weights, saturate_signed(high, 16), 2 * pair + 1)
