"""A dense layer's weights: widened for training, given a new class, or read as floats."""

import gc
import struct
from array import array
from math import ldexp

from ..format import MAX_WIDTH
from ..format.sections import (
    COUNT_SIZE,
    FLOOR_SIZE,
    class_count,
    class_size,
    label_section,
    output_map,
    rarities_in,
)
from ..kernels import kernel, link_steps, running
from ..kernels.layouts import RATE_FORMAT, ROW_BYTES, ROW_FORMAT
from ..modules import MOST_CODE_HEAP
from ..ops import BLOCK, layer_of, layers_of
from ..ops.dense import SETTINGS, WIDE, Layer
from ..records import (
    SHARE_FRACTION,
    SOFTMAX,
    Model,
    Operation,
    Sections,
    Tensor,
    changed,
    labels_of,
    padded,
)
from . import bit_length, gives_probabilities, sum_power, z_fraction

if False:
    from collections.abc import Iterable, Iterator
    from typing import Any

    from ..kernels.layouts import Step
    from ..network import Runner
    from ..records import Block
    from .session import Options

_ROW_MULTIPLIER = 16384  # that of every trainable row. It takes 2 of `sum_power`.
_MOST_POWER = 26
_MOST_BIAS = 0x3FFFFFFF
_MOST_SHIFT = 30
_MOST_FRACTION = 9  # of what a new softmax reads, so that it reaches 64
_LEAST_Z_FRACTION = -4  # between these, a shift can bring `z` to what softmax takes
_MOST_Z_FRACTION = 31
_PER_LAYER = 1024  # bytes of heap, for linking
_FOR_REHEARSAL = 2000  # and for its programs


class _Reader:
    """Reads a dense layer's rows, whatever their width and wherever they lie."""

    def __init__(self, runner: "Runner", layer: Layer, copy: bytearray) -> None:
        """`copy` has room for any of its blocks."""
        self.layer, self.stream, self.copy = layer, runner.stream, copy
        self.kernels, self.is_flipped = kernel("weights"), layer.is_flipped()
        self.records = bytes(self._fetch(layer.operation.blocks[-1]))
        self.scales = bytearray(struct.pack(ROW_FORMAT, 1, 0, 0, 0) * layer.outputs)
        self.numbers = array("h", bytes(8 * layer.groups))  # one row
        for block, first, count in self.blocks():  # this leaves each row's total and peak
            _run(self.copying(block) + [self.widening(first, 0, count, self.numbers, 0)])

    def blocks(self) -> "Iterator[tuple[Block, int, int]]":
        """Yield each block of weights, with its first row and its number of rows."""
        for block, first, tiles in self.layer.runs():
            yield block, first, min(tiles * self.layer.tile_rows, self.layer.outputs - first)

    def copying(self, block: "Block") -> "list[Step]":
        """Return the steps that copy a block, in the form that files have, for `widening`."""
        steps: list[Step] = [(self.kernels.copy, self._fetch(block), self.copy, len(block))]
        if self.is_flipped:
            steps.append((kernel("dense").flip, self.copy, len(block)))
        return steps

    def widening(self, first: int, skipped: int, count: int, target: "Any", stride: int) -> "Step":
        """Return the step that scales some rows of the copied block, which starts at `first`."""
        layer, scales = self.layer, memoryview(self.scales)[ROW_BYTES * (first + skipped) :]
        source = self.copy, layer.tile_size, layer.bits, layer.inputs, skipped, count
        return (self.kernels.widen_rows,) + source + (scales, target, stride)

    def row(self, index: int) -> "tuple[int, int, int, int]":
        """Return a row's gain, power and bias, and the size of its largest weight.

        Of the 16-bit inputs v, z = sum(weights * v) * gain / 2**power + bias / 2**layer.shift.
        """
        layer, source = self.layer, self.layer.source
        (bias,) = struct.unpack_from("<i", self.records, 4 * index)
        (gain,) = struct.unpack_from("<H", self.records, 4 * layer.outputs + 2 * index)
        _, _, total, peak = struct.unpack_from(ROW_FORMAT, self.scales, ROW_BYTES * index)
        if layer.bits == WIDE:
            return gain, 16 + layer.sum_shift + layer.shift, bias, peak
        # A narrow row multiplies (v * multiplier + offset) >> 16, so gain and bias take that in.
        bias += (((total * (source.offset >> 16)) << layer.sum_shift) * gain) >> 16
        return gain * source.multiplier, 32 - layer.sum_shift + layer.shift, bias, peak

    def _fetch(self, block: "Block") -> "Any":
        return self.stream.fetch(block) if self.stream and type(block) is range else block


def _run(steps: "list[Step]") -> None:
    running.run(link_steps(steps, ()), None)


def widened(runner: "Runner", first: int) -> "tuple[Model, list[list[Step]]]":
    """Return the model with trainable layers from `first` on, and lists of steps to finish them.

    A large block in RAM is used again for its own first rows, so that narrow and wide weights never
    need room together. Only those steps overwrite it, so until they run the network is whole.
    """
    layers, in_place = list(layers_of(runner.model))[first:], []
    operations, copy = runner.model.operations[:first], _room_for_a_block(runner, layers)
    for layer in layers:
        reader = _Reader(runner, layer, copy)
        twin = _scaled_twin(reader)
        size = twin.tile_size
        gc.collect()  # or the new blocks would lie apart, with garbage between them
        cuts = [_cut(block, count, size) for block, _, count in reader.blocks()]
        for (block, row, _), pieces in zip(reader.blocks(), cuts):
            steps, skipped = reader.copying(block), 0
            for piece in pieces:
                widening = reader.widening(row, skipped, len(piece) // size, piece, size)
                if piece is block:
                    in_place += [reader.copying(block), [widening]]
                else:
                    steps.append(widening)
                twin.operation.blocks.append(piece)
                skipped += len(piece) // size
            _run(steps)
        biases = (reader.row(row)[2] << twin.shift >> layer.shift for row in range(layer.outputs))
        twin.operation.blocks.append(row_records(layer.outputs, biases))
        operations.append(twin.operation)
    return changed(runner.model, operations=operations), in_place


def wide_twin(layer: Layer, most_power: int = _MOST_POWER) -> Layer:
    """Return a trainable layer between the same tensors, with no weights yet."""
    # Weights reach 16 in a row of few inputs, and 4 in a row of many; less if inputs are large.
    fraction = 11 if layer.inputs <= 16 else 12 if layer.inputs <= 256 else 13
    fraction += max(0, 10 - layer.source.fraction)
    shifts = min(max(fraction + layer.source.fraction - z_fraction(layer), 2), most_power) - 2
    if shifts < 0:
        raise ValueError("a layer's weights are too large to train")
    settings = struct.pack(SETTINGS, WIDE, max(shifts - 8, 0), min(shifts, 8), layer.leak)
    old = layer.operation
    operation = Operation(old.kind, old.activation, old.sources, settings, [])
    return Layer(operation, [layer.source], layer.target)


def row_records(count: int, biases: "Iterable[int]") -> bytearray:
    """Return a trainable layer's last block, which has each row's bias and then its multiplier."""
    records = bytearray(padded(6 * count))
    for row, bias in enumerate(biases):
        struct.pack_into("<i", records, 4 * row, max(-_MOST_BIAS, min(bias, _MOST_BIAS)))
        struct.pack_into("<H", records, 4 * count + 2 * row, _ROW_MULTIPLIER)
    return records


def heap_to_train(model: Model, options: "Options", is_growing: bool) -> int:
    """Return an upper estimate of the free heap that a new session needs, on a 32-bit board."""
    layers, weights, reused = list(layers_of(model))[options.first :], 0, 0
    for layer in layers:
        size = 8 * layer.groups  # of a wide row
        weights += (size + 6 + ROW_BYTES) * layer.outputs
        for block in layer.operation.blocks[:-2]:  # the last rows may not fill theirs
            reused += len(block) if _is_reusable(block) else 0
    sample = sum(2 * (layer.inputs + layer.outputs) + 192 for layer in layers)
    held = sample + 6 * layers[-1].outputs + max(layer.scratch_size() for layer in layers)
    held += len(model.sections.statistics) if is_growing else weights - reused
    if options.batch > 1:
        held += min(weights, options.batch * sample) + 2048
    if options.rehearse and model.sections.statistics:
        held += _FOR_REHEARSAL + 2 * layers[-1].inputs
        if any(rarities_in(model)) or not gives_probabilities(model):  # classes are held
            held += _FOR_REHEARSAL + (size + 6) * layer.outputs + len(model.sections.statistics)
    buffers = _largest_block(layers) + 10 * max(layer.inputs for layer in layers)
    return int(MOST_CODE_HEAP + held + weights // 16 + buffers + _PER_LAYER * len(model.operations))


def _largest_block(layers: "list[Layer]") -> int:
    return max(len(block) for layer in layers for block in layer.operation.blocks[:-1])


def _room_for_a_block(runner: "Runner", layers: "list[Layer]") -> bytearray:
    """The arena holds nothing between calls, so it serves if it is large enough."""
    size = _largest_block(layers)
    return runner.memory if len(runner.memory) >= size else bytearray(size)


def _is_reusable(block: "Block") -> bool:
    """A small block is not worth the steps that one more block would cost."""
    return type(block) is bytearray and len(block) > BLOCK // 2


def _cut(block: "Any", rows: int, row_size: int) -> "list[bytearray]":
    """Return blocks for a block's rows, once they are that wide. The first may be itself."""
    pieces = [block] if _is_reusable(block) and len(block) <= rows * row_size else []
    most = max(BLOCK // row_size, 1) * row_size
    for left in range(rows * row_size - sum(map(len, pieces)), 0, -most):
        pieces.append(bytearray(min(left, most)))
    return pieces


def _scaled_twin(reader: _Reader) -> Layer:
    """Return a twin with room for the largest weight to double, and set the reader's scales."""
    most_power, rows = _MOST_POWER, range(reader.layer.outputs)
    for gain, power, _, peak in map(reader.row, rows):
        if peak * gain:
            most_power = min(most_power, power + 14 - bit_length(peak * gain))
    twin = wide_twin(reader.layer, most_power)
    for row, (gain, power, _, peak) in enumerate(map(reader.row, rows)):
        excess = max(bit_length(gain) - 15, 0)
        gain, shift = gain >> excess, power - sum_power(twin) - excess
        if not peak or shift > _MOST_SHIFT:
            gain = shift = 0
        scale = gain << max(-shift, 0), max(shift, 0)
        struct.pack_into(RATE_FORMAT, reader.scales, ROW_BYTES * row, *scale)
    return twin


# A new class


def grown(model: Model, name: str) -> Model:
    """Return a trainable classifier with one more class, and no places yet. It shares old rows."""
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
    return Model(model.header, sections, tensors, [], operations, *origin)


def _with_mean_row(layer: Layer) -> "list[Any]":
    """Return the layer's blocks with the mean row added, which cannot win until it is taught."""
    blocks, size = layer.operation.blocks[:-1], layer.tile_size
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


# For net.weights and net.biases


def real_weights(runner: "Runner", number: int, _: None, __: None) -> "list[array[float]]":
    reader, rows = _dense_reader(runner, number), []
    layer, numbers = reader.layer, reader.numbers
    for block, first, count in reader.blocks():
        _run(reader.copying(block))
        for skipped in range(count):
            _run([reader.widening(first, skipped, 1, numbers, 0)])
            gain, power = reader.row(first + skipped)[:2]
            step = ldexp(gain, layer.source.fraction - z_fraction(layer) - power)
            rows.append(array("f", [weight * step for weight in numbers[: layer.inputs]]))
    return rows


def real_biases(runner: "Runner", number: int, _: None, __: None) -> "array[float]":
    reader = _dense_reader(runner, number)
    fraction = reader.layer.shift + z_fraction(reader.layer)
    return array("f", [ldexp(reader.row(row)[2], -fraction) for row in range(reader.layer.outputs)])


def _dense_reader(runner: "Runner", number: int) -> _Reader:
    layer = [each for each in layers_of(runner.model) if each.operation.kind == "dense"][number]
    return _Reader(runner, layer, _room_for_a_block(runner, [layer]))
