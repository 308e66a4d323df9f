"""A dense layer's weights: widened for training, or read as floats."""

import gc
import struct
from array import array
from math import ldexp

from ..format.sections import (
    rarities_in,
)
from ..kernels import kernel, link_steps, running
from ..kernels.layouts import RATE_FORMAT, ROW_BYTES, ROW_FORMAT
from ..modules import MOST_CODE_HEAP
from ..ops import BLOCK, layers_of
from ..ops.dense import SETTINGS, WIDE, Layer
from ..records import (
    Model,
    Operation,
    changed,
    padded,
)
from . import bit_length, gives_probabilities, sum_power, z_fraction

if False:
    from collections.abc import Iterable, Iterator
    from typing import Any

    from ..kernels.layouts import Step
    from ..network import Runner
    from ..records import Block
    from . import Options

_ROW_MULTIPLIER = 16384  # that of every trainable row. It takes 2 of `sum_power`.
_MOST_POWER = 26
_MOST_BIAS = 0x3FFFFFFF
_MOST_SHIFT = 30
_PER_LAYER = 1024  # bytes of heap, for linking
_FOR_REHEARSAL = 2000  # and for its programs


class _Reader:
    """Reads a dense layer's rows, whatever their width and wherever they lie.

    Of a row's 16-bit inputs v, z = sum(weights * v) * gain / 2**power + bias / 2**layer.shift. A
    narrow row really multiplies (v * multiplier + offset) >> 16, so its gain and bias take that in.
    """

    def __init__(self, runner: "Runner", layer: Layer, copy: bytearray) -> None:
        """`copy` has room for any of its blocks."""
        self.layer, self.stream, self.copy = layer, runner.stream, copy
        self.kernels, self.is_flipped = kernel("weights"), layer.is_flipped()
        self.input_gain, self.power = layer.source.multiplier, 32 - layer.sum_shift + layer.shift
        if layer.bits == WIDE:
            self.input_gain, self.power = 1, 16 + layer.sum_shift + layer.shift
        self.records = bytes(self._fetch(layer.operation.blocks[-1]))
        self.scales = bytearray(struct.pack(ROW_FORMAT, 1, 0, 0, 0) * layer.outputs)
        self.numbers = array("h", bytes(8 * layer.groups))  # one row
        for block, first, count in _blocks_of(layer):  # this leaves each row's total and peak
            _take_steps(self.copying(block) + [self.widening(first, 0, count, self.numbers, 0)])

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

    def multiplier(self, row: int) -> int:
        """Return a row's own multiplier. Its gain is that times `input_gain`."""
        return int(struct.unpack_from("<H", self.records, 4 * self.layer.outputs + 2 * row)[0])

    def peak(self, row: int) -> int:
        """Return the size of a row's largest weight."""
        return int(struct.unpack_from(ROW_FORMAT, self.scales, ROW_BYTES * row)[3])

    def biases(self) -> "Iterator[int]":
        layer = self.layer
        offset = 0 if layer.bits == WIDE else (layer.source.offset >> 16) << layer.sum_shift
        for row in range(layer.outputs):
            (bias,) = struct.unpack_from("<i", self.records, 4 * row)
            if offset:
                total = struct.unpack_from(ROW_FORMAT, self.scales, ROW_BYTES * row)[2]
                bias += (total * offset * self.multiplier(row)) >> 16
            yield bias

    def _fetch(self, block: "Block") -> "Any":
        return self.stream.fetch(block) if self.stream and type(block) is range else block


def _blocks_of(layer: Layer) -> "Iterator[tuple[Block, int, int]]":
    """Yield each block of a layer's weights, with its first row and its number of rows."""
    for block, first, tiles in layer.runs():
        yield block, first, min(tiles * layer.tile_rows, layer.outputs - first)


def _take_steps(steps: "list[Step]") -> None:
    running.run(link_steps(steps, ()), None)


def widened(
    runner: "Runner", first: int, room: "list[bytearray]"
) -> "tuple[Model, list[list[Step]]]":
    """Return the model with trainable layers from `first` on, and lists of steps to finish them.

    A large block in RAM is used again for its own first rows, so that narrow and wide weights never
    need room together. Only those steps overwrite it, so until they run the network is whole.
    The other new blocks come from `room`, where their sizes agree.
    """
    layers, in_place = list(layers_of(runner.model))[first:], []
    operations, copy = runner.model.operations[:first], _room_for_a_block(runner, layers)
    readers = [_Reader(runner, layer, copy) for layer in layers]
    gc.collect()  # all the new blocks come at once, or they would lie apart among garbage
    cuts = [
        [_cut(block, count, 8 * each.groups, room) for block, _, count in _blocks_of(each)]
        for each in layers
    ]
    room.clear()
    for layer, reader, layer_cuts in zip(layers, readers, cuts):
        twin = _scaled_twin(reader)
        size = twin.tile_size
        for (block, row, _), pieces in zip(_blocks_of(layer), layer_cuts):
            steps, skipped = reader.copying(block), 0
            for piece in pieces:
                widening = reader.widening(row, skipped, len(piece) // size, piece, size)
                if piece is block:
                    in_place += [reader.copying(block), [widening]]
                else:
                    steps.append(widening)
                twin.operation.blocks.append(piece)
                skipped += len(piece) // size
            _take_steps(steps)
        biases = (bias << twin.shift >> layer.shift for bias in reader.biases())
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
    """Return a buffer for any block: the idle arena, unless a Trainer needs the zeros there."""
    size, is_idle = _largest_block(layers), "step" not in runner.programs
    return runner.memory if is_idle and len(runner.memory) >= size else bytearray(size)


def _is_reusable(block: "Block") -> bool:
    """Whether a block can take wide rows. A small one is not worth the steps that it costs."""
    return type(block) is bytearray and len(block) > BLOCK // 2


def _cut(block: "Any", rows: int, row_size: int, room: "list[bytearray]") -> "list[bytearray]":
    """Return blocks for a block's rows, once they are that wide. The first may be itself."""
    pieces = [block] if _is_reusable(block) and len(block) <= rows * row_size else []
    most = max(BLOCK // row_size, 1) * row_size
    for left in range(rows * row_size - sum(map(len, pieces)), 0, -most):
        size, spare = min(left, most), room.pop(0) if room else bytearray()
        pieces.append(spare if len(spare) == size else bytearray(size))
    return pieces


def _scaled_twin(reader: _Reader) -> Layer:
    """Return a twin with room for the largest weight to double, and set the reader's scales."""
    rows = range(reader.layer.outputs)
    peak = max(reader.peak(row) * reader.multiplier(row) for row in rows) * reader.input_gain
    most_power = reader.power + 14 - bit_length(peak) if peak else _MOST_POWER
    twin = wide_twin(reader.layer, min(most_power, _MOST_POWER))
    lost = reader.power - sum_power(twin)
    for row in rows:
        gain = reader.multiplier(row) * reader.input_gain
        excess = max(bit_length(gain) - 15, 0)
        gain, shift = gain >> excess, lost - excess
        if not reader.peak(row) or shift > _MOST_SHIFT:
            gain = shift = 0
        scale = gain << max(-shift, 0), max(shift, 0)
        struct.pack_into(RATE_FORMAT, reader.scales, ROW_BYTES * row, *scale)
    return twin


# For net.weights and net.biases


def real_weights(runner: "Runner", number: int, _: None, __: None) -> "list[array[float]]":
    reader, rows = _dense_reader(runner, number), []
    layer, numbers = reader.layer, reader.numbers
    for block, first, count in _blocks_of(layer):
        _take_steps(reader.copying(block))
        for skipped in range(count):
            _take_steps([reader.widening(first, skipped, 1, numbers, 0)])
            gain = reader.multiplier(first + skipped) * reader.input_gain
            step = ldexp(gain, layer.source.fraction - z_fraction(layer) - reader.power)
            rows.append(array("f", [weight * step for weight in numbers[: layer.inputs]]))
    return rows


def real_biases(runner: "Runner", number: int, _: None, __: None) -> "array[float]":
    reader = _dense_reader(runner, number)
    fraction = reader.layer.shift + z_fraction(reader.layer)
    return array("f", [ldexp(bias, -fraction) for bias in reader.biases()])


def _dense_reader(runner: "Runner", number: int) -> _Reader:
    layer = [each for each in layers_of(runner.model) if each.operation.kind == "dense"][number]
    return _Reader(runner, layer, _room_for_a_block(runner, [layer]))
