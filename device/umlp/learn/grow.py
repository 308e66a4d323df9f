"""Gives a trainable classifier one more class."""

import struct

from ..format import MAX_WIDTH
from ..format.sections import (
    COUNT_SIZE,
    FLOOR_SIZE,
    class_count,
    class_size,
    label_section,
    output_map,
)
from ..ops import layer_of
from ..ops.dense import SETTINGS, WIDE, Layer
from ..records import (
    SHARE_FRACTION,
    SOFTMAX,
    Model,
    Operation,
    Sections,
    Tensor,
    labels_of,
)
from . import z_fraction
from .weights import row_records

if False:
    from typing import Any


_MOST_FRACTION = 9  # of what a new softmax reads, so that it reaches 64
_LEAST_Z_FRACTION = -4  # between these, a shift can bring `z` to what softmax takes
_MOST_Z_FRACTION = 31


def grown(model: Model, name: str) -> Model:
    """Return a trainable classifier with one more class. It shares old rows, and old places."""
    labels = labels_of(model) or [str(index) for index in range(class_count(model))]
    if not name or name in labels:
        raise ValueError("a new class needs a name that no other has")
    old: Layer = layer_of(model, len(model.operations) - 1)
    fraction = z_fraction(old)
    if len(labels) == MAX_WIDTH or not _LEAST_Z_FRACTION <= fraction <= _MOST_Z_FRACTION:
        raise ValueError("this model has no room for another class")
    # Softmax over the same integer weights picks the class that any activation would.
    dropped = 0 if old.operation.activation == SOFTMAX else max(fraction - _MOST_FRACTION, 0)
    settings = struct.pack(SETTINGS, WIDE, old.sum_shift, old.shift + dropped, 0)
    last = Operation("dense", SOFTMAX, old.operation.sources, settings, _with_mean_row(old))
    tensors = model.tensors[:-1] + [Tensor(1, 1, len(labels) + 1, fraction - dropped, 0, 0)]
    sections = Sections(
        model.sections.input_maps,
        output_map(0, 1 / (1 << SHARE_FRACTION)),
        label_section(labels + [name]),
        model.sections.notes,
        model.sections.statistics and _with_empty_class(model),
    )
    operations, origin = model.operations[:-1] + [last], (model.checksum, model.sections_at)
    return Model(model.header, sections, tensors, model.places, operations, *origin)


def _with_mean_row(layer: Layer) -> "list[Any]":
    """Return the layer's blocks with the mean row added, which cannot win until it is taught."""
    blocks: list[Any] = layer.operation.blocks[:-1]
    size = layer.tile_size
    biases = list(struct.unpack_from("<%di" % layer.outputs, layer.operation.blocks[-1]))
    if layer.outputs == 1:  # it chose the second class when it was above zero
        blocks, biases = [bytearray(size)] + blocks, [0] + biases
    totals, mean, count = [0] * layer.inputs, bytearray(size), len(biases)
    for block in blocks:
        for at in range(0, len(block), size):
            for index, weight in enumerate(struct.unpack_from("<%dh" % layer.inputs, block, at)):
                totals[index] += weight
    for index, total in enumerate(totals):
        struct.pack_into("<h", mean, 2 * index, (total + count // 2) // count)
    margin = 1 << max(z_fraction(layer) + layer.shift, 0)  # or rounding could win it a tie
    return blocks + [mean, row_records(count + 1, biases + [sum(biases) // count - margin])]


def _with_empty_class(model: Model) -> bytearray:
    """Return the statistics with a class that has no samples, and the others' mean deviations."""
    old, size, count = model.sections.statistics, class_size(model), class_count(model)
    statistics = old + bytes(size)
    for at in range(COUNT_SIZE + size // 2, size):
        deviations = (old[start + at] for start in range(FLOOR_SIZE, len(old), size))
        statistics[len(old) + at] = sum(deviations) // count
    return statistics  # type: ignore[no-any-return]
