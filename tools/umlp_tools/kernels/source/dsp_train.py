"""The update loop for Cortex-M4, M7 and M33, compiled with umlp/kernels/viper_train.py."""

from viper import ptr16, ptr32

from .intrinsics import inner_loop, qadd16, smlabb, smlatb, top_halves


@inner_loop("update")
def update(weights: int, values: int, entry: int, end: int, gain: int, dither: int) -> None:
    while entry != end:
        four = ptr16(entry)[0]
        group = four + weights
        four += values
        for pair in range(2):
            inputs = ptr32(four)[pair]
            two = ptr32(group)[pair]
            changes = top_halves(smlatb(inputs, gain, dither), smlabb(inputs, gain, dither))
            ptr32(group)[pair] = qadd16(two, changes)
        entry += 2
