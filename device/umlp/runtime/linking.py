"""Turns a model's layers into programs: lists of kernel steps, each with its arguments."""

import gc

from ..kernels import kernel
from ..kernels.state import SAMPLE
from ..model.queries import count_of
from ..ops import layer_of, layers_of, takes_readings
from .arena import Arena, tensors_size

if False:
    from collections.abc import Iterable, Iterator
    from typing import Any

    from ..kernels.state import Step
    from ..model.records import Model
    from .runner import Runner

# input_map(0, 255, 0, 32640) gives 128 times a byte, and this multiplier gives the byte back.
_PIXEL_MAP = b"\0\0\0\0\x88\0\x40\0\0\xff\0\0"
_PIXEL_MULTIPLIER = 256
_LENT = 2  # as in kernels/source/inputs.py


def arena_size(model: "Model") -> int:
    """The tensors, and scratch for any one layer. Outputs pass through it too, as floats."""
    scratch = 4 * max(count_of(model.tensors[-1]), 2)
    for layer in layers_of(model):
        scratch = max(scratch, layer.scratch_size())
    return tensors_size(model) + scratch


def new_memory(model: "Model") -> bytearray:
    size = arena_size(model)
    gc.collect()
    return bytearray(size)


def link_body(runner: "Runner", model: "Model", memory: bytearray) -> "list[Any]":
    """The programs that take readings to the last tensor."""
    arena = Arena(model, memory, runner.stream)
    indexes, programs = range(len(model.operations)), []
    # Python runs between programs, and so do the callbacks that are waiting.
    for layer in layers_of(model):
        runner.pauses |= hasattr(layer, "is_slow")
    for run in zip(indexes) if runner.pauses else [indexes]:
        programs += arena.programs(steps_of(runner.state, arena, run))
    return programs


def steps_of(state: object, arena: Arena, indexes: "Iterable[int]") -> "Iterator[Step]":
    """Those of some operations. The first operation's start from the readings."""
    for index in indexes:
        layer = layer_of(arena.model, index)
        if takes_readings(layer):
            input_map = arena.model.sections.input_maps
            yield from layer.reading_steps(state, input_map, arena.slot(1), arena.scratch)
            continue
        if index == 0:
            yield _take(state, arena, layer)
        sources = [arena.slot(source) for source in layer.operation.sources]
        yield from layer.steps(sources, arena.slot(index + 1), arena.scratch)


def _take(state: object, arena: Arena, reader: "Any") -> "Step":
    tensor, maps = arena.model.tensors[0], arena.model.sections.input_maps
    memory, is_bytes = arena.slot(0)
    scaling = tensor.multiplier, tensor.offset
    pixels = int(maps == _PIXEL_MAP and (not is_bytes or scaling == (_PIXEL_MULTIPLIER, 0)))
    if pixels and is_bytes and hasattr(reader, "borrows_pixels"):
        pixels = _LENT if reader.borrows_pixels(state, arena.model) else pixels
    step = kernel("calls").take, state, SAMPLE, maps, len(maps), memory, count_of(tensor), is_bytes
    return step + scaling + (pixels,)
