"""Turns a model's layers into programs: lists of kernel steps, each with its arguments.

Every method runs the same *body*, which takes readings to the last tensor, and then an *ending* of
its own that makes the answer.
"""

import gc
from array import array

from ..format import MAP_SIZE
from ..kernels import kernel, link_steps
from ..kernels.layouts import LENT, STATE_SAMPLE
from ..ops import Slot, layer_class, layer_of, layers_of, size_in_arena
from ..ops.curve_tables import EXPONENTIAL, POSITION_FRACTION
from ..records import ANOMALY, CLASSIFY, SHARE_FRACTION, SIGMOID, SOFTMAX, count_of

if False:
    from collections.abc import Iterable, Iterator
    from typing import Any

    from ..kernels.layouts import Step
    from ..ops import BaseLayer
    from ..records import Model
    from ..stream import Stream

calls = kernel("calls")

_STEPS_A_PROGRAM = 12
_GROUPS_A_COLLECTION = 3
_MOST = 32767
# input_map(0, 255, 0, 32640) gives 128 times a byte, and this multiplier gives the byte back.
_PIXEL_MAP = b"\0\0\0\0\x88\0\x40\0\0\xff\0\0"
_PIXEL_MULTIPLIER = 256


class Arena:
    """The one buffer that holds a network's tensors, and its layers' scratch space."""

    pauses = False
    """Whether the body takes so long that Python should run between its operations."""

    def __init__(self, model: "Model", memory: bytearray, stream: "Stream | None") -> None:
        self.model, self.memory, self.stream = model, memory, stream
        self.scratch = memoryview(memory)[_tensors_size(model) :]
        self.owners: tuple[Any, ...] = (memory, stream.buffer) if stream else (memory,)
        self.states: dict[int, tuple[bytearray, bytes]] = {}
        """Each operation's state and what a reset fills it with. They lie apart, and outlast it."""

    def layer(self, index: int) -> "Any":
        return layer_of(self.model, index)

    def slot(self, index: int) -> Slot:
        return Slot(self.tensor(index), self.model.places[index].is_bytes)

    def tensor(self, index: int) -> memoryview:
        place = self.model.places[index]
        size = size_in_arena(self.model.tensors[index], place.is_bytes)
        return memoryview(self.memory)[place.at : place.at + size]

    def programs(self, steps: "Iterable[Step]") -> "list[Any]":
        """Link steps that work in this arena, a few at a time so that small holes can hold them.

        A list among the steps is a stretch that repeats, and so is a program of its own.
        """
        programs: list[Any] = []
        waiting: list[Step] = []
        for step in self.stream.with_reads(steps) if self.stream else steps:
            if waiting and (isinstance(step, list) or len(waiting) == _STEPS_A_PROGRAM):
                programs.append(link_steps(waiting, self.owners))
                waiting = []
            if isinstance(step, list):
                programs.append(link_steps(step, self.owners))
            else:
                waiting.append(step)
        return programs + [link_steps(waiting, self.owners)] if waiting else programs


def arena_size(model: "Model") -> int:
    """The bytes of the tensors, and of scratch for any one layer or for the outputs as floats."""
    after_all = _tensors_size(model)
    size = after_all + 4 * max(count_of(model.tensors[-1]), 2)
    for layer in layers_of(model):
        kept = layer.kept(model)
        size = max(size, (_tensors_size(model, kept) if kept else after_all) + layer.scratch_size())
    return size


def new_memory(model: "Model") -> bytearray:
    size = arena_size(model)
    gc.collect()
    return bytearray(size)


def link_body(state: object, arena: Arena) -> "list[Any]":
    """The programs that take readings to the last tensor."""
    indexes = range(len(arena.model.operations))
    if any(layer_class(each.kind).is_slow for each in arena.model.operations):  # it may be
        arena.pauses = any(layer.is_slow for layer in layers_of(arena.model))
    # Python runs between programs, and so do the callbacks that are waiting.
    groups: list[Any] = [[index] for index in indexes] if arena.pauses else [indexes]
    programs = []
    for index, group in enumerate(groups):
        if index % _GROUPS_A_COLLECTION == _GROUPS_A_COLLECTION - 1:
            gc.collect()  # or the programs would be scattered among garbage
        programs += arena.programs(kernel_steps(state, arena, group))
    return programs


def kernel_steps(state: object, arena: Arena, indexes: "Iterable[int]") -> "Iterator[Step]":
    """Yield the steps that run these operations. Operation 0 also reads and scales the input."""
    for index in indexes:
        layer = arena.layer(index)
        if layer.takes_readings:
            yield from layer.reading_steps(state, arena.model, arena.slot(1), arena.scratch)
            continue
        if index == 0:
            yield from _take(state, arena, layer)
        if layer.has_state:
            if index not in arena.states:
                arena.states[index] = bytearray(layer.state_size()), layer.initial_state()
            layer.state = arena.states[index][0]
        sources = [arena.slot(source) for source in layer.operation.sources]
        kept, scratch = layer.kept(arena.model), arena.scratch
        if kept:
            scratch = memoryview(arena.memory)[_tensors_size(arena.model, kept) :]
        yield from layer.steps(sources, arena.slot(index + 1), scratch)


def link_methods(state: object, arena: Arena, body: "list[Any]") -> "dict[str, list[Any]]":
    """The programs that each of a network's methods runs, by its name."""
    methods = {name: body + arena.programs(steps) for name, steps in _endings(state, arena)}
    if arena.states:
        from ..state import link_reset

        link_reset(state, arena, methods)
    return methods


def softmax_step(arena: Arena) -> "Step":
    last = arena.model.tensors[-1]
    shift = POSITION_FRACTION - last.fraction
    return calls.softmax, arena.tensor(-1), count_of(last), array("H", EXPONENTIAL), shift


def lone_output_half(model: "Model") -> int:
    """What a lone output must exceed to mean class 1. With more outputs, none can."""
    if count_of(model.tensors[-1]) > 1:
        return _MOST
    return 1 << (SHARE_FRACTION - 1) if model.operations[-1].activation == SIGMOID else 0


def _endings(state: object, arena: Arena) -> "Iterator[tuple[str, list[Step]]]":
    model, result, scratch = arena.model, arena.tensor(-1), arena.scratch
    count, activation = count_of(model.tensors[-1]), model.operations[-1].activation
    yield "forward", [(calls.deliver, state, result, ord("h"), 2, count)]

    maps = model.sections.output_maps
    predict = [softmax_step(arena)] if activation == SOFTMAX else []
    if model.operations[-1].kind == "join":  # each of whose sources has a map of its own
        at = 0
        for index, source in enumerate(model.operations[-1].sources):
            size, own = count_of(model.tensors[source]), memoryview(maps)[MAP_SIZE * index :]
            floats = scratch[4 * at :]
            predict.append((calls.unscale, result[2 * at :], size, own, MAP_SIZE, floats))
            at += size
    else:
        predict.append((calls.unscale, result, count, maps, len(maps), scratch))
    yield "predict", predict + [(calls.deliver, state, scratch, ord("f"), 4, count)]

    if model.header.task == CLASSIFY:
        yield "classify", [(calls.choose, state, result, count, lone_output_half(model))]
    if model.header.task == ANOMALY:
        compare = calls.compare, arena.tensor(model.header.compared), result, count, scratch
        yield "compare", [compare, (calls.deliver, state, scratch, ord("i"), 4, 2)]


def _take(state: object, arena: Arena, reader: "BaseLayer") -> "list[Step]":
    """The steps that scale the caller's readings into tensor 0."""
    tensor, maps = arena.model.tensors[0], arena.model.sections.input_maps
    memory, is_bytes = arena.slot(0)
    scaling = tensor.multiplier, tensor.offset
    pixels = int(maps == _PIXEL_MAP and (not is_bytes or scaling == (_PIXEL_MULTIPLIER, 0)))
    if pixels and is_bytes and reader.borrows_pixels(state, arena.model):
        pixels = LENT
    step: Step = (
        calls.take,
        state,
        STATE_SAMPLE,
        maps,
        len(maps),
        memory,
        count_of(tensor),
        is_bytes,
    )
    step += scaling + (pixels,)
    if arena.model.header.window == count_of(tensor):  # one channel, which may be audio
        from ..ops.audio_input import with_centring

        return with_centring(step, arena.model)
    return [step]


def _tensors_size(model: "Model", indexes: "Iterable[int]" = ()) -> int:
    """Where the last of these tensors ends, or of all."""
    size = 0
    for index in indexes or range(len(model.tensors)):
        at, is_bytes = model.places[index]
        size = max(size, at + size_in_arena(model.tensors[index], is_bytes))
    return (size + 7) & ~7  # scratch may start with an address, and a PC's take eight bytes
