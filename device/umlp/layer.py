"""One layer: its blocks of weights, and the kernel steps that compute it."""

from .curves import table
from .format import LEAKY_RELU, RELU, SIGMOID, TANH, Shape, tiling
from .kernels import kernel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from .kernels import Block, Step, Values


def block_sizes(shape: Shape) -> "Iterator[int]":
    """Runs of whole tiles, small enough for a fragmented heap, and then the row records."""
    tiles, _, size = tiling(shape)
    most = 4096 // size or 1
    for first in range(0, tiles, most):
        yield min(most, tiles - first) * size
    yield 8 * shape.outputs


def leak(shape: Shape) -> int:
    """The slope below zero, times 65536."""
    return (
        0 if shape.activation == RELU else shape.leak if shape.activation == LEAKY_RELU else 65536
    )


def flip(block: "Block", work: "Values") -> None:
    """Change 8-bit weights to or from the form that the DSP kernel reads fastest."""
    kernel.run(kernel.link(work, [(kernel.flip, block, len(block))]), None)


class Layer:
    def __init__(self, shape: Shape, blocks: "list[Block]") -> None:
        self.shape = shape
        self.blocks = blocks
        self.flipped = False

    def tune(self, work: "Values") -> None:
        """Flip the weights, if they are in RAM and the format's bound for that holds."""
        shape = self.shape
        in_ram = type(self.blocks[0]) is bytearray
        if hasattr(kernel, "flip") and shape.bits == 8 and shape.sum_shift >= 8 and in_ram:
            self.flipped = True
            for block in self.blocks[:-1]:
                flip(block, work)

    def runs(self) -> "Iterator[tuple[Block, int, int, int]]":
        """For each block of weights: the block, its first row, its tiles and a tile's bytes."""
        _, rows, size = tiling(self.shape)
        row = 0
        for block in self.blocks[:-1]:
            yield block, row, len(block) // size, size
            row += len(block) // size * rows

    def steps(
        self, work: "Values", sums: "Values", inputs: "Values", outputs: "Values"
    ) -> "list[Step]":
        shape = self.shape
        groups = shape.inputs + 3 >> 2
        steps: list[Step] = [(kernel.list_wide, inputs, work, groups)]
        dot, shift = kernel.dot16, shape.sum_shift
        if shape.bits < 16:
            steps = [
                (kernel.narrow, inputs, work, groups, shape.multiplier, shape.offset),
                (kernel.list_narrow, work, groups, 2 * shape.bits),
            ]
            dot = kernel.dot8 if shape.bits == 8 else kernel.dot4
        if self.flipped:
            steps.append((kernel.fold, work))
            dot, shift = kernel.dot8_flipped, shift - 8
        for block, row, tiles, size in self.runs():
            steps.append((dot, block, work, memoryview(sums)[row:], tiles, size, shift))
        count = shape.outputs
        steps.append(
            (kernel.finish, sums, self.blocks[-1], outputs, count, shape.shift, leak(shape))
        )
        if shape.activation in (SIGMOID, TANH):
            steps.append((kernel.squash, outputs, count, table(True), shape.activation - SIGMOID))
        return steps
