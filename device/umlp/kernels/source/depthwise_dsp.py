"""For Cortex-M4, M7 and M33. A row's first two weights share a word, and so do its inputs."""

from .depthwise import row_inputs as separate_inputs
from .depthwise import row_weights as separate_weights
from .intrinsics import low_halves, smlad


def row_weights(taps: int, row: int, overhang: int) -> tuple[int, int, int]:
    first, second, third = separate_weights(taps, row, overhang)
    return low_halves(second, first), 0, third


def row_inputs(at: int, channels: int) -> tuple[int, int, int]:
    first, second, third = separate_inputs(at, channels)
    return first | (second << 16), 0, third


def weighed(total: int, w0: int, w1: int, w2: int, x0: int, x1: int, x2: int) -> int:
    return smlad(w0, x0, total) + w2 * x2
