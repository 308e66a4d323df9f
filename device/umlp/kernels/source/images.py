"""What the kernels that slide a window over an image share."""

from .intrinsics import Record, below, i32, load_i32, store_8

SCALING_SIZE = 8  # a filter's multiplier, and the least total that gives more than 255


class Geometry(Record):
    """ops/byte_layer.py makes one."""

    height: i32
    window_height: i32
    down: i32
    top: i32
    result_height: i32
    width: i32
    window_width: i32
    across: i32
    left: i32
    result_width: i32
    channels: i32
    result_channels: i32


def scaling_at(scalings: int, index: int) -> tuple[int, int]:
    return load_i32(scalings, 2 * index), load_i32(scalings, 2 * index + 1)


def scaled(total: int, multiplier: int, limit: int) -> int:
    """A number whose low byte is (total * multiplier) >> 24, clamped to 0..255."""
    if below(total, limit):
        return (total * multiplier) >> 24
    return ~total >> 31


def store_some(target: int, count: int, first: int, second: int, third: int, fourth: int) -> None:
    """Four bytes, or `count` if that is fewer."""
    store_8(target, first)
    if count >= 4:
        store_8(target, second, 1)
        store_8(target, third, 2)
        store_8(target, fourth, 3)
    elif count >= 2:
        store_8(target, second, 1)
        if count == 3:
            store_8(target, third, 2)
