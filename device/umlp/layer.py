"""How a layer is cut into blocks, and the kernel steps that compute it."""

from .format import LEAKY_RELU, RELU, Shape, records_size, tiling
from .kernels import kernel

if False:
    from collections.abc import Iterator

    from .kernels import Block, Step, Values
    from .network import Layer

BLOCK = 4096


def block_sizes(shape: Shape, limit: int = BLOCK) -> "Iterator[int]":
    """Runs of whole tiles, small enough for a fragmented heap, and then the row records."""
    tiles, _, size = tiling(shape)
    most = limit // size or 1
    for first in range(0, tiles, most):
        yield min(most, tiles - first) * size
    yield records_size(shape)


def runs(layer: "Layer") -> "Iterator[tuple[Block, int, int, int]]":
    """For each block of weights: the block, its first row, its tiles and a tile's bytes."""
    _, rows, size = tiling(layer.shape)
    row = 0
    for block in layer.blocks[:-1]:
        yield block, row, len(block) // size, size
        row += len(block) // size * rows


def leak(shape: Shape) -> int:
    """The slope below zero, times 65536."""
    return {RELU: 0, LEAKY_RELU: shape.leak}.get(shape.activation, 65536)  # type: ignore[no-any-return]


def flip(block: "Block") -> None:
    """Change 8-bit weights to or from the form that the DSP kernel reads fastest."""
    work = kernel.workspace(0, 0)
    kernel.run(kernel.link(work, [(kernel.flip, block, len(block))]), None)


def tune(layer: "Layer") -> None:
    """Flip the weights, if they are in RAM and the format's bound for that holds."""
    shape, in_ram = layer.shape, type(layer.blocks[0]) is bytearray
    if hasattr(kernel, "flip") and shape.bits == 8 and shape.sum_shift >= 8 and in_ram:
        layer.flipped = True
        for block in layer.blocks[:-1]:
            flip(block)


def steps(
    layer: "Layer", work: "Values", sums: "Values", inputs: "Values", outputs: "Values"
) -> "Iterator[Step]":
    """All but sigmoid, tanh and softmax, which need a table."""
    shape = layer.shape
    groups, shift = shape.inputs + 3 >> 2, shape.sum_shift
    if shape.bits == 16:
        yield kernel.list_wide, inputs, work, groups
        dot = kernel.dot16
    else:
        yield kernel.narrow, inputs, work, groups, shape.multiplier, shape.offset
        yield kernel.list_narrow, work, groups, 2 * shape.bits
        dot = kernel.dot8 if shape.bits == 8 else kernel.dot4
    if layer.flipped:
        yield kernel.fold, work
        dot, shift = kernel.dot8_flipped, shift - 8
    for block, row, tiles, size in runs(layer):
        yield dot, block, memoryview(sums)[row:], tiles, work, size, shift
    yield kernel.finish, sums, layer.blocks[-1], outputs, shape.outputs, shape.shift, leak(shape)
