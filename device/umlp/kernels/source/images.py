"""What the kernels that slide a window over an image share."""

from .intrinsics import Record, i32, load_i32, shift_right_unsigned, store_8

SCALING_SIZE = 8  # a filter's multiplier, and the highest total that gives no more than 255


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


def scaled(total: int, multiplier: int, highest: int) -> int:
    """(total * multiplier) >> 24, clamped to 0..255."""
    byte = 0
    if total >= 0:
        byte = _product(total, multiplier, highest)
    return byte


def scaled_by(total: int, scalings: int, index: int) -> int:
    """The same. Half of all totals are negative, and need no scaling to be loaded."""
    byte = 0
    if total >= 0:
        multiplier, highest = scaling_at(scalings, index)
        byte = _product(total, multiplier, highest)
    return byte


def _product(total: int, multiplier: int, highest: int) -> int:
    return shift_right_unsigned(min(total, highest) * multiplier, 24)


def store_some(target: int, count: int, first: int, second: int, third: int, fourth: int) -> None:
    """Four bytes, or `count` if that is fewer."""
    store_8(target, first)
    if count > 1:
        store_8(target, second, 1)
        if count > 2:
            store_8(target, third, 2)
            if count > 3:
                store_8(target, fourth, 3)
