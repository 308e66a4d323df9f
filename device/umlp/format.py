"""The parts of a model file and their sizes. docs/format.md is the specification."""

from collections import namedtuple

MAGIC = b"UMLP"
VERSION = 1
MAX_LAYERS = 32
MAX_WIDTH = 16384

CLASSIFY, REGRESS, ANOMALY = range(3)
LINEAR, RELU, LEAKY_RELU, SIGMOID, TANH, SOFTMAX = range(6)

PREAMBLE = "<4sHHI"  # magic, version, layers, file size: 12 bytes
FIELDS = "<BbHfII4I"  # the header's six numbers, then the lengths of its sections: 32 bytes
SHAPE = "<HHBBbBHHii"  # 20 bytes
INPUT_MAP = "<iIHh"  # base, multiplier << 8 | exponent + 128, span, first: 12 bytes
OUTPUT_MAP = "<iii"  # base, multiplier, exponent: 12 bytes

Header = namedtuple(
    "Header",
    "task input_fraction window threshold origin learned input_maps output_maps labels notes",
)
Shape = namedtuple(
    "Shape", "inputs outputs bits activation fraction sum_shift shift leak multiplier offset"
)


def tiling(shape: Shape) -> "tuple[int, int, int]":
    """How a layer's weights are stored: (tiles, rows in a tile, bytes in a tile)."""
    rows = 1 if shape.bits == 16 else 4
    return (
        (shape.outputs + rows - 1) // rows,
        rows,
        (shape.inputs + 3) // 4 * rows * shape.bits // 2,
    )


def layer_size(shape: Shape) -> int:
    """Bytes of weights and row records."""
    tiles, _, size = tiling(shape)
    return tiles * size + records_size(shape)


def records_size(shape: Shape) -> int:
    """Bytes of a layer's 32-bit biases and, after them, its 16-bit row multipliers."""
    return int(6 * shape.outputs + 3 & ~3)


def output_fraction(shape: Shape) -> int:
    """Fraction bits of a layer's values once its activation has been applied."""
    return 15 if shape.activation >= SIGMOID else int(shape.fraction)


def labels(header: Header) -> "list[str]":
    """The names of the classes or outputs."""
    return str(header.labels, "utf-8").split("\0")[:-1]
