"""For Cortex-M4, M7 and M33, which move two weights at once."""

from .intrinsics import load_i32, qadd16, smlabb, smlatb, store_32, top_halves, unrolled


def update_group(weights: int, inputs: int, gain: int, dither: int) -> None:
    for pair in unrolled(2):
        two_inputs, two_weights = load_i32(inputs, pair), load_i32(weights, pair)
        changes = top_halves(smlatb(two_inputs, gain, dither), smlabb(two_inputs, gain, dither))
        store_32(weights, qadd16(two_weights, changes), pair)
