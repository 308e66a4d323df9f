"""The wide inner loop for Cortex-M0, where a signed halfword takes two instructions to load."""

from viper import ptr16, ptr32

from .intrinsics import inner_loop, sxth


@inner_loop("dot16")
def dot16(weights: int, values: int, entry: int, end: int, low: int, high: int) -> None:
    while entry != end:
        four = ptr16(entry)[0]
        group = four + weights
        four += values
        for index in range(2):
            two = ptr32(group)[index]
            inputs = ptr32(four)[index]
            pair = sxth(two) * sxth(inputs) + (two >> 16) * (inputs >> 16)
            low += pair
            high += pair >> 16
        entry += 2
