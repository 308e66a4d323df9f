"""A model is a list of operations over tensors. See docs/developers/format.md.

Tensor 0 is the input, operation i writes tensor i + 1, and the last tensor is the output.
"""

from collections import namedtuple

if False:
    # Some of a model's bytes: in RAM, in ROM, or left at that range of its file.
    Block = bytes | bytearray | memoryview | range

# Tasks
CLASSIFY = 0
REGRESS = 1
ANOMALY = 2

# Activations
LINEAR = 0
RELU = 1
LEAKY_RELU = 2
SIGMOID = 3
TANH = 4
SOFTMAX = 5

SHARE_FRACTION = 15  # the fraction bits of what the last three give

UNHELD = 2  # a Place's `is_bytes` for an input that its operation reads from the caller

# The last two are of the file that a model was read from, and 0 if there was none.
Model = namedtuple("Model", "header sections tensors places operations checksum sections_at")
Header = namedtuple("Header", "task compared window threshold origin learned")
Sections = namedtuple("Sections", "input_maps output_maps labels notes statistics")
Tensor = namedtuple("Tensor", "height width channels fraction multiplier offset")
Place = namedtuple("Place", "at is_bytes")  # where and how the arena holds a tensor
Operation = namedtuple("Operation", "kind activation sources settings blocks")


def changed(
    model: Model,
    header: "Header | None" = None,
    sections: "Sections | None" = None,
    places: "list[Place] | None" = None,
    operations: "list[Operation] | None" = None,
) -> Model:
    """A copy with other parts. MicroPython's named tuples have no `_replace`."""
    return Model(
        header or model.header,
        sections or model.sections,
        model.tensors,
        places or model.places,
        operations or model.operations,
        model.checksum,
        model.sections_at,
    )


def count_of(tensor: Tensor) -> int:
    return int(tensor.height * tensor.width * tensor.channels)


def labels_of(model: Model) -> "list[str]":
    """The names of the classes or outputs."""
    return str(model.sections.labels, "utf-8").split("\0")[:-1]


def padded(count: int) -> int:
    """The next multiple of four."""
    return (count + 3) & ~3
