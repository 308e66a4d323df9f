"""Reads format version 1, a chain of dense layers, as a model of today's version."""

import struct
from collections import namedtuple

from ..model.records import SHARE_FRACTION, SIGMOID, TANH, Header, Model, Operation, Tensor
from ..ops import layer_of
from ..ops.dense import SETTINGS
from .damage import require
from .parts import read_record, read_sections

if False:
    from typing import BinaryIO

_MAX_LAYERS = 32
_Shape = namedtuple(
    "_Shape", "inputs outputs bits activation fraction sum_shift shift leak multiplier offset"
)


def read_version_1(file: "BinaryIO", count: int, end: int, checksum: int) -> Model:
    """The file has no arena, so the model has no places yet."""
    require(count <= _MAX_LAYERS, "layer count")
    task, fraction, window, threshold, origin, learned = read_record(file, "<BbHfII")
    lengths = read_record(file, "<4I") + (0,)  # it has no statistics
    tensors, operations = [], []
    width = None
    for index in range(count):
        shape = _Shape(*read_record(file, "<HHBBbBHHii"))
        require(shape.inputs == (width or shape.inputs) and shape.inputs * shape.outputs, "layer")
        tensors.append(Tensor(1, 1, shape.inputs, fraction, shape.multiplier, shape.offset))
        settings = struct.pack(SETTINGS, shape.bits, shape.sum_shift, shape.shift, shape.leak)
        operations.append(Operation("dense", shape.activation, (index,), settings, []))
        width, fraction = shape.outputs, _output_fraction(shape)
    tensors.append(Tensor(1, 1, width, fraction, 0, 0))
    header = Header(task, 0, window, threshold, origin, learned)
    sections_at = file.tell()
    sections = read_sections(file, lengths, end)
    model = Model(header, sections, tensors, [], operations, checksum, sections_at)
    at = file.tell()
    for index, operation in enumerate(operations):
        layer = layer_of(model, index)
        require(layer.is_sound(), "layer")
        operation.blocks.append(range(at, at + sum(layer.block_sizes())))
        at += len(operation.blocks[0])
    require(at == end, "size")
    return model


def _output_fraction(shape: _Shape) -> int:
    if shape.activation in (SIGMOID, TANH):
        require(shape.fraction == (12 if shape.activation == TANH else 11), "layer")
        return SHARE_FRACTION
    return int(shape.fraction)
