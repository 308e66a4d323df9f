"""Gives a classifier one more class."""

import struct

from ..format import MAX_WIDTH
from ..format.sections import (
    COUNT_SIZE,
    FLOOR_SIZE,
    class_count,
    class_size,
    described,
    label_section,
    output_map,
)
from ..modules import MOST_CODE_HEAP
from ..ops import layer_of
from ..ops.dense import SETTINGS, WIDE, Layer
from ..records import (
    CLASSIFY,
    SHARE_FRACTION,
    SOFTMAX,
    Model,
    Operation,
    Sections,
    Tensor,
    count_of,
    labels_of,
)
from .rarity import has_rare_class
from .rows import read_rows, write_rows
from .scales import z_fraction

if False:
    from collections.abc import Iterable, Iterator

    from ..runner import Runner

_PER_INPUT = 10  # bytes of heap for a row, its totals and the new statistics
_PER_LAYER = 1024  # for linking
_MOST_FRACTION = 9  # of what a new softmax reads, so that it reaches 64
_FRACTIONS = range(-4, 32)  # those that a shift can bring to what softmax takes


def grown(runner: "Runner", name: str) -> "tuple[Model, int]":
    """A copy of the trainable model, with no places yet; and the heap that training it needs."""
    model = runner.model
    if model.header.task != CLASSIFY:
        raise ValueError("only a classifier has classes")
    labels = labels_of(model) or [str(index) for index in range(class_count(model))]
    if not name or name in labels:
        raise ValueError("a new class needs a name that no other has")
    old: Layer = layer_of(model, len(model.operations) - 1)
    if len(labels) == MAX_WIDTH or z_fraction(old) not in _FRACTIONS:
        raise ValueError("this model has no room for another class")
    new = _with_softmax(old, len(labels) + 1)
    copied = sum(new.block_sizes()) + len(model.sections.statistics) + len(runner.memory)
    if has_rare_class(model):  # rehearsal keeps a copy of the last layer
        copied += sum(new.block_sizes())
    needed = MOST_CODE_HEAP + copied + _PER_INPUT * new.inputs + _PER_LAYER * len(model.operations)
    try:
        write_rows(new, _rows(runner, old))
        statistics = model.sections.statistics and _with_empty_class(model)
    except MemoryError:
        raise MemoryError(needed)  # noqa: B904
    sections = Sections(
        model.sections.input_maps,
        output_map(0, 1 / (1 << SHARE_FRACTION)),
        label_section(labels + [name]),
        model.sections.notes,
        statistics,
    )
    tensors, operations = model.tensors[:-1] + [new.target], model.operations[:-1] + [new.operation]
    origin = model.checksum, model.sections_at
    return Model(model.header, sections, tensors, [], operations, *origin), needed


def _with_softmax(old: Layer, outputs: int) -> Layer:
    """It takes the same integer weights. Softmax picks the class that any activation would."""
    fraction = z_fraction(old)
    dropped = 0 if old.operation.activation == SOFTMAX else max(fraction - _MOST_FRACTION, 0)
    settings = struct.pack(SETTINGS, WIDE, old.sum_shift, old.shift + dropped, 0)
    operation = Operation("dense", SOFTMAX, old.operation.sources, settings, [])
    return Layer(operation, [old.source], Tensor(1, 1, outputs, fraction - dropped, 0, 0))


def _rows(runner: "Runner", old: Layer) -> "Iterator[tuple[Iterable[int], int]]":
    """The old rows and then their mean, which cannot win until it is taught."""
    totals, bias, count = [0] * old.inputs, 0, max(old.outputs, 2)
    if old.outputs == 1:  # it chose the second class when it was above zero
        yield totals, 0
    for row in read_rows(runner, old):
        yield row.weights, row.bias
        bias += row.bias
        for index, weight in enumerate(row.weights):
            totals[index] += weight
    margin = 1 << max(z_fraction(old) + old.shift, 0)  # or rounding could win it a tie
    yield ((total + count // 2) // count for total in totals), bias // count - margin


def _with_empty_class(model: Model) -> bytearray:
    """The new class has no samples, and starts with the others' mean deviations."""
    old, size, count = model.sections.statistics, class_size(model), class_count(model)
    width = count_of(model.tensors[described(model)])
    statistics = old + bytes(size)
    for at in range(COUNT_SIZE + width, size):
        deviations = (old[start + at] for start in range(FLOOR_SIZE, len(old), size))
        statistics[len(old) + at] = sum(deviations) // count
    return statistics  # type: ignore[no-any-return]
