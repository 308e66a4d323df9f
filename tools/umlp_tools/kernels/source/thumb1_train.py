"""The update loop for Cortex-M0, compiled with umlp/kernels/viper_train.py."""

from viper import ptr16, ptr32

from .intrinsics import inner_loop, sxth


@inner_loop("update")
def update(weights: int, values: int, entry: int, end: int, gain: int, dither: int) -> None:
    while entry != end:
        four = ptr16(entry)[0]
        group = four + weights
        four += values
        for index in range(2):
            two = ptr32(group)[index]
            inputs = ptr32(four)[index]
            for half in range(2):
                if half:
                    weight = ((inputs >> 16) * gain + dither >> 16) + (two >> 16)
                else:
                    weight = (sxth(inputs) * gain + dither >> 16) + sxth(two)
                if sxth(weight) != weight:
                    weight = weight >> 31 ^ 32767
                ptr16(group)[2 * index + half] = weight
        entry += 2
