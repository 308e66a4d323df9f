"""Reads a layer back as its file stores it, or row by row, wherever its weights now are."""

from array import array
from math import ldexp
from struct import unpack_from

from .format import layer_size, output_fraction, tiling
from .layer import flip

if False:
    from collections.abc import Iterator, Sequence

    from .kernels import Block
    from .network import Network


def stored_block(net: "Network", layer: int, index: int) -> "Block":
    """One block as in a file. A streamed block lasts only until the next is read."""
    blocks = net.layers[layer].blocks
    block = blocks[index]
    if net.stream and net.stream.owns(block):
        before = sum(layer_size(earlier.shape) for earlier in net.layers[:layer])
        net.stream.file.seek(net.stream.start + before + sum(map(len, blocks[:index])))
        net.stream.read(block)
    elif not block:
        raise ValueError("memory ran out while widening this network: load it again")
    elif net.layers[layer].flipped and block is not blocks[-1]:
        block = bytearray(block)
        flip(block, net.work)
    return block


def input_fraction(net: "Network", layer: int) -> int:
    return output_fraction(net.layers[layer - 1].shape) if layer else int(net.header.input_fraction)


def integer_rows(
    net: "Network", layer: int, consume: bool = False
) -> "Iterator[tuple[Sequence[int], int, int, int]]":
    """For each row, (weights, gain, power, bias) such that, of the 16-bit inputs `v`,

    z = sum(weights * v) * gain / 2**power + bias / 2**shape.shift

    With `consume`, the layer's blocks are freed one by one.
    """
    shape = net.layers[layer].shape
    _, rows, size = tiling(shape)
    records = bytes(stored_block(net, layer, -1))
    row = 0
    for index in range(len(net.layers[layer].blocks) - 1):
        block = stored_block(net, layer, index)
        if consume:
            net.layers[layer].blocks[index] = bytearray()
        for place in range(min(len(block) // size * rows, shape.outputs - row)):
            gain, bias = unpack_from("<ii", records, 8 * row)
            row += 1
            if shape.bits == 16:
                numbers = unpack_from("<%dh" % shape.inputs, block, place * size)
                yield numbers, gain, 16 + shape.sum_shift + shape.shift, bias
            else:
                levels = _narrow_row(block, place // 4 * size, place & 3, shape.inputs, shape.bits)
                bias += (sum(levels) * (shape.offset >> 16) << shape.sum_shift) * gain >> 16
                yield levels, gain * shape.multiplier, 32 - shape.sum_shift + shape.shift, bias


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


def _narrow_row(block: "Block", tile: int, row: int, inputs: int, bits: int) -> "list[int]":
    if bits == 8:
        start = tile + 4 * row
        return [block[start + (column >> 2) * 12 + column] - 128 for column in range(inputs)]
    start, nibble = tile + 2 * (row & 2), 4 * (row & 1)
    return [(block[start + (column & ~3) + column] >> nibble & 15) - 8 for column in range(inputs)]
