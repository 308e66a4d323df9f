"""Turns a model's layers into programs: lists of kernel steps, each with its arguments."""

import gc

from ..kernels import kernel
from ..kernels.state import SAMPLE
from ..model.queries import count_of
from ..ops import Slot, layers_of
from .arena import Arena

if False:
    from collections.abc import Iterator
    from typing import Any

    from ..kernels.state import Step
    from ..model.records import Model
    from .runner import Runner

# input_map(0, 255, 0, 32640) gives 128 times a byte, and this multiplier gives the byte back.
_PIXEL_MAP = b"\0\0\0\0\x88\0\x40\0\0\xff\0\0"
_PIXEL_MULTIPLIER = 256


def link_body(runner: "Runner", model: "Model") -> "tuple[Arena, list[Any]]":
    """A new arena, and the programs that take a sample from its readings to the last tensor."""
    layers = layers_of(model)
    gc.collect()
    arena = Arena(model, layers, runner.stream)
    return arena, arena.programs(_body(runner.state, arena, layers))


def _body(state: object, arena: Arena, layers: "list[Any]") -> "Iterator[Step]":
    model = arena.model
    slots = [Slot(arena.tensor(i), place.is_bytes) for i, place in enumerate(model.places)]
    first, maps, is_bytes = model.tensors[0], model.sections.input_maps, slots[0].is_bytes
    scaling = first.multiplier, first.offset
    is_pixels = int(maps == _PIXEL_MAP and (not is_bytes or scaling == (_PIXEL_MULTIPLIER, 0)))
    target = slots[0].memory, count_of(first), is_bytes
    yield (kernel("calls").take, state, SAMPLE, maps, len(maps)) + target + scaling + (is_pixels,)
    for index, layer in enumerate(layers):
        sources = [slots[source] for source in layer.operation.sources]
        yield from layer.steps(sources, slots[index + 1], arena.scratch)
