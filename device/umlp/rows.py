"""Reads a layer back as its file stores it, or row by row, wherever its weights now are."""

from array import array
from math import ldexp
from struct import pack_into, unpack_from

from .format import layer_size, output_fraction, tiling
from .layer import flip

if False:
    from collections.abc import Iterator, Sequence

    from .kernels import Block
    from .network import Network

HALF_WIDENED = "memory ran out while widening this network: load it again"


def stored_block(net: "Network", layer: int, index: int) -> "Block":
    """One block as in a file. A streamed block lasts only until the next is read."""
    blocks = net.layers[layer].blocks
    block = blocks[index]
    if net.stream and net.stream.place(block, 1):
        before = sum(layer_size(earlier.shape) for earlier in net.layers[:layer])
        net.stream.read(block, net.stream.start + before + sum(map(len, blocks[:index])))  # type: ignore[arg-type]
    elif not block:
        raise ValueError(HALF_WIDENED)
    elif net.layers[layer].flipped and block is not blocks[-1]:
        block = bytearray(block)
        flip(block)
    return block


def stored_section(net: "Network", section: "Block") -> "Block":
    """One of the header's sections, read from the file if a stream left it there."""
    at = net.stream and net.stream.place(section, 0)
    if net.stream and at:
        section = bytearray(len(section))
        net.stream.read(memoryview(section), at)
    return section


def input_fraction(net: "Network", layer: int) -> int:
    return output_fraction(net.layers[layer - 1].shape) if layer else int(net.header.input_fraction)


def integer_rows(
    net: "Network", layer: int, consume: bool = False
) -> "Iterator[tuple[Sequence[int], int, int, int]]":
    """For each row, (weights, gain, power, bias) such that, of the 16-bit inputs `v`,

    z = sum(weights * v) * gain / 2**power + bias / 2**shape.shift

    Each row overwrites the last. With `consume`, the layer's blocks are freed one by one.
    """
    shape = net.layers[layer].shape
    _, rows, size = tiling(shape)
    records = bytes(stored_block(net, layer, -1))
    numbers = array("h", bytes(2 * shape.inputs))
    row = 0
    for index in range(len(net.layers[layer].blocks) - 1):
        block = stored_block(net, layer, index)
        if consume:
            net.layers[layer].blocks[index] = bytearray()  # type: ignore[index]
        for place in range(min(len(block) // size * rows, shape.outputs - row)):
            (bias,) = unpack_from("<i", records, 4 * row)
            (gain,) = unpack_from("<H", records, 4 * shape.outputs + 2 * row)
            row += 1
            if shape.bits == 16:
                pack_into("%ds" % (2 * shape.inputs), numbers, 0, memoryview(block)[place * size :])
                yield numbers, gain, 16 + shape.sum_shift + shape.shift, bias
            else:
                _read_narrow_row(numbers, block, place // 4 * size, place & 3, shape.bits)
                bias += (sum(numbers) * (shape.offset >> 16) << shape.sum_shift) * gain >> 16
                yield numbers, gain * shape.multiplier, 32 - shape.sum_shift + shape.shift, bias


def weights(net: "Network", layer: int) -> "list[array[float]]":
    layer = range(len(net.layers))[layer]
    to_real = input_fraction(net, layer) - net.layers[layer].shape.fraction
    real = []
    for row, gain, power, _ in integer_rows(net, layer):
        step = ldexp(gain, to_real - power)
        real.append(array("f", [weight * step for weight in row]))
    return real


def biases(net: "Network", layer: int) -> "array[float]":
    layer = range(len(net.layers))[layer]
    shape = net.layers[layer].shape
    rows = integer_rows(net, layer)
    return array("f", (ldexp(row[3], -shape.shift - shape.fraction) for row in rows))


def _read_narrow_row(into: "array[int]", block: "Block", tile: int, row: int, bits: int) -> None:
    start, nibble = (tile + 4 * row, 0) if bits == 8 else (tile + 2 * (row & 2), 4 * (row & 1))
    gap, mask, zero = 2 * bits - 4, (1 << bits) - 1, 1 << bits - 1
    for column in range(len(into)):
        into[column] = (block[start + (column >> 2) * gap + column] >> nibble & mask) - zero
