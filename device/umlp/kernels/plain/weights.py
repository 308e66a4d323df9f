"""../source/weights.py in plain Python."""

from struct import pack_into, unpack_from

from ..layouts import RATE_FORMAT, ROW_BYTES, ROW_FORMAT

if False:
    from typing import Any


def widen_rows(
    block: "Any",
    tile_size: int,
    bits: int,
    columns: int,
    skipped: int,
    count: int,
    rows: "Any",
    target: "Any",
    stride: int,
) -> None:
    for row in range(count):
        multiplier, shift = unpack_from(RATE_FORMAT, rows, ROW_BYTES * row)
        total = peak = 0
        for column in range((columns + 3) & ~3):
            weight = (
                _weight(block, tile_size, bits, skipped + row, column) if column < columns else 0
            )
            total, peak = total + weight, max(peak, abs(weight))
            scaled = (weight * multiplier + ((1 << shift) >> 1)) >> shift
            pack_into("<h", target, row * stride + 2 * column, scaled)
        pack_into(ROW_FORMAT, rows, ROW_BYTES * row, multiplier, shift, total, peak)


def copy(source: "Any", target: "Any", size: int) -> None:
    pack_into("%ds" % size, target, 0, source)


def _weight(block: "Any", tile_size: int, bits: int, row: int, column: int) -> "Any":
    if bits == 16:
        return unpack_from("<h", block, row * tile_size + 2 * column)[0]
    at = (row >> 2) * tile_size + 2 * bits * (column >> 2) + (column & 3)
    if bits == 8:
        return block[at + 4 * (row & 3)] - 128
    return ((block[at + 2 * (row & 2)] >> 4 * (row & 1)) & 15) - 8
