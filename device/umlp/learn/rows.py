"""A dense layer's weights, row by row: read from any width and place, or written to be trained."""

import gc
from array import array
from collections import namedtuple
from math import ldexp
from struct import pack_into, unpack_from

from ..ops import layers_of
from ..ops.dense import WIDE
from .scales import ROW_MULTIPLIER, z_fraction

if False:
    from collections.abc import Iterable, Iterator
    from typing import Any

    from ..ops.dense import Layer
    from ..records import Block
    from ..runner import Runner

# Of the 16-bit inputs v: z = sum(weights * v) * gain / 2**power + bias / 2**layer.shift
Row = namedtuple("Row", "weights gain power bias")

_MOST_BIAS = 0x3FFFFFFF


def fetch(runner: "Runner", block: "Block") -> "Any":
    """For whoever holds the runner: a block's bytes, wherever they are."""
    return runner.stream.fetch(block) if runner.stream and type(block) is range else block


def read_rows(runner: "Runner", layer: "Layer", consume: bool = False) -> "Iterator[Row]":
    """Each row overwrites the last. With `consume`, the layer's blocks are freed one by one."""
    blocks = layer.operation.blocks
    records = bytes(fetch(runner, blocks[-1]))
    numbers = array("h", bytes(2 * layer.inputs))
    row = 0
    for index in range(len(blocks) - 1):
        block: Any = layer.converted(fetch(runner, blocks[index]), index, False)
        if consume:
            blocks[index] = bytearray()
        rows_in_block = len(block) // layer.tile_size * layer.tile_rows
        for place in range(min(rows_in_block, layer.outputs - row)):
            (bias,) = unpack_from("<i", records, 4 * row)
            (gain,) = unpack_from("<H", records, 4 * layer.outputs + 2 * row)
            row += 1
            if layer.bits == WIDE:
                start = place * layer.tile_size
                pack_into("%ds" % (2 * layer.inputs), numbers, 0, memoryview(block)[start:])
                yield Row(numbers, gain, 16 + layer.sum_shift + layer.shift, bias)
            else:
                _read_narrow_row(
                    numbers, block, place // 4 * layer.tile_size, place % 4, layer.bits
                )
                yield _of_values(layer, numbers, gain, bias)


def write_rows(layer: "Layer", rows: "Iterable[tuple[Iterable[int], int]]") -> None:
    """Give a trainable layer its blocks, from each row's integer weights and bias."""
    sizes = list(layer.block_sizes())
    blocks, records = layer.operation.blocks, bytearray(sizes[-1])
    block, start = bytearray(), 0
    for row, (weights, bias) in enumerate(rows):
        if start == len(block):
            gc.collect()  # or the blocks would lie apart, with garbage between them
            block, start = bytearray(sizes[len(blocks)]), 0
            blocks.append(block)
        at, start = start, start + layer.tile_size
        for weight in weights:
            block[at] = weight & 255
            block[at + 1] = (weight >> 8) & 255
            at += 2
        pack_into("<i", records, 4 * row, max(-_MOST_BIAS, min(bias, _MOST_BIAS)))
        pack_into("<H", records, 4 * layer.outputs + 2 * row, ROW_MULTIPLIER)
    blocks.append(records)


def weights(runner: "Runner", number: int) -> "list[array[float]]":
    return runner.hold(_real_rows, number, _real_weights, [])  # type: ignore[no-any-return]


def biases(runner: "Runner", number: int) -> "array[float]":
    return runner.hold(_real_rows, number, _real_bias, array("f"))  # type: ignore[no-any-return]


def _real_rows(runner: "Runner", number: int, part: "Any", found: "Any") -> "Any":
    layer = [each for each in layers_of(runner.model) if each.operation.kind == "dense"][number]
    for row in read_rows(runner, layer):
        found.append(part(layer, row))
    return found


def _real_weights(layer: "Layer", row: Row) -> "array[float]":
    step = ldexp(row.gain, layer.source.fraction - z_fraction(layer) - row.power)
    return array("f", [weight * step for weight in row.weights])


def _real_bias(layer: "Layer", row: Row) -> float:
    return ldexp(row.bias, -layer.shift - z_fraction(layer))


def _of_values(layer: "Layer", numbers: "array[int]", gain: int, bias: int) -> Row:
    """A narrow row multiplies (v * multiplier + offset) >> 16. Fold that into gain and bias."""
    source = layer.source
    bias += (((sum(numbers) * (source.offset >> 16)) << layer.sum_shift) * gain) >> 16
    return Row(numbers, gain * source.multiplier, 32 - layer.sum_shift + layer.shift, bias)


def _read_narrow_row(into: "array[int]", block: "Any", tile: int, row: int, bits: int) -> None:
    """docs/developers/format.md shows how a tile lies."""
    if bits == 8:
        start, nibble, gap = tile + 4 * row, 0, 12
    else:
        start, nibble, gap = tile + 4 * (row // 2), 4 * (row % 2), 4
    mask, zero = (1 << bits) - 1, 1 << (bits - 1)
    for column in range(len(into)):
        into[column] = ((block[start + column + gap * (column >> 2)] >> nibble) & mask) - zero
