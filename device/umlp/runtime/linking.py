"""Turns a model's layers into programs: lists of kernel steps, each with its arguments."""

import gc

from ..kernels import kernel
from ..kernels.state import SAMPLE
from ..model.queries import count_of
from ..ops import layers_of, takes_readings
from .arena import Arena, tensors_size

if False:
    from collections.abc import Iterator
    from typing import Any

    from ..kernels.state import Step
    from ..model.records import Model
    from .runner import Runner

# input_map(0, 255, 0, 32640) gives 128 times a byte, and this multiplier gives the byte back.
_PIXEL_MAP = b"\0\0\0\0\x88\0\x40\0\0\xff\0\0"
_PIXEL_MULTIPLIER = 256


def arena_size(model: "Model") -> int:
    """The tensors, and scratch for any one layer. Outputs pass through it too, as floats."""
    floats = 4 * max(count_of(model.tensors[-1]), 2)
    return tensors_size(model) + max(floats, max(each.scratch_size() for each in layers_of(model)))


def link_body(runner: "Runner", model: "Model") -> "tuple[bytearray, list[Any]]":
    """A new arena's memory, and the programs that take readings to the last tensor."""
    size = arena_size(model)
    gc.collect()
    arena = Arena(model, bytearray(size), runner.stream)
    return arena.memory, arena.programs(_body(runner.state, arena))


def _body(state: object, arena: Arena) -> "Iterator[Step]":
    for index, layer in enumerate(layers_of(arena.model)):
        if takes_readings(layer):
            input_map = arena.model.sections.input_maps
            yield from layer.reading_steps(state, input_map, arena.slot(1), arena.scratch)
            continue
        if index == 0:
            yield _take(state, arena)
        sources = [arena.slot(source) for source in layer.operation.sources]
        yield from layer.steps(sources, arena.slot(index + 1), arena.scratch)


def _take(state: object, arena: Arena) -> "Step":
    tensor, maps = arena.model.tensors[0], arena.model.sections.input_maps
    memory, is_bytes = arena.slot(0)
    scaling = tensor.multiplier, tensor.offset
    is_pixels = maps == _PIXEL_MAP and (not is_bytes or scaling == (_PIXEL_MULTIPLIER, 0))
    step = kernel("calls").take, state, SAMPLE, maps, len(maps), memory, count_of(tensor), is_bytes
    return step + scaling + (int(is_pixels),)
