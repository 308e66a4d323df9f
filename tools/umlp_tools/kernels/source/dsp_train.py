"""The update loop for Cortex-M4, M7 and M33, compiled with umlp/kernels/viper_train.py."""

from viper import ptr32

from .intrinsics import inner_loop, qadd16, smlabb, smlatb, top_halves


@inner_loop("update")
def update(weights: int, entry: int, end: int, gain: int, dither: int) -> None:
    while entry != end:
        group = weights + ptr32(entry)[0]
        for pair in range(2):
            inputs = ptr32(entry)[1 + pair]
            two = ptr32(group)[pair]
            changes = top_halves(smlatb(inputs, gain, dither), smlabb(inputs, gain, dither))
            ptr32(group)[pair] = qadd16(two, changes)
        entry += 12
