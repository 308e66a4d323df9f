"""The second stage of `umlp.load`: gives a checked model its memory, and makes the Network."""

from array import array

from ..format import LARGE_MAPS
from ..kernels import address, kernel, new_state, shortcut
from ..kernels.layouts import ABSENT
from ..modules import CODE_HEAP, absolute, borrowing
from ..ops import layers_of
from ..records import ANOMALY, CLASSIFY, UNHELD, Operation, Sections, changed, count_of, labels_of
from .link import Arena, link_body, link_methods, new_memory

if False:
    from collections.abc import Callable
    from typing import Any, BinaryIO

    from ..network import Network
    from ..records import Block, Model
    from ..stream import Stream


def network_from(file: "BinaryIO", path: str, model: "Model", stream: "bool | None") -> "Network":
    """The network for a model whose weights are still in `file`, which it keeps or closes."""
    if not model.places:  # as in a file of version 1
        from .plan import plan

        model = changed(model, places=plan(model))
    if model.header.window == count_of(model.tensors[0]):  # here, where little stack is in use
        from ..ops.audio_input import audio_rule

        if model.places[0].is_bytes != UNHELD and audio_rule(model):
            kernel("audio")
    parts = memory = None
    try:
        # The arena comes first, since it may need a larger gap than any block of weights.
        memory = new_memory(model)
        placed = _in_memory(file, model, stream, memory)
        parts = placed and linked(placed, None, memory)
    except MemoryError:
        placed = None  # and leave the handler, so that what was half built can be collected
    if parts:
        file.close()
        return network_of(*parts)
    try:
        if memory and stream is not False:
            from ..stream import Stream

            kernel("streaming")
            placed, blocks = _in_file(model, memory)
            parts = linked(placed, Stream(file, absolute(path), blocks), memory)
    except MemoryError:
        pass
    if parts:
        return network_of(*parts)
    memory = placed = None
    from .footprint import heap_needed

    raise MemoryError(CODE_HEAP + heap_needed(model, stream is not False))


def _in_memory(
    file: "Any", model: "Model", stream: "bool | None", memory: bytearray
) -> "Model | None":
    """The model with its weights in RAM or in ROMFS, or None if it is to be streamed."""

    def copy(at: int, size: int) -> "Block":
        block = bytearray(size)
        file.seek(at)
        file.readinto(block)
        return block

    try:
        mapped = memoryview(file)
    except TypeError:  # only a file in ROMFS can be mapped
        if stream:
            return None
    else:
        if address(mapped) % 4 == 0:
            return _in_blocks(model, lambda at, size: mapped[at : at + size], memory)
        if stream is not False:
            return None
    return _in_blocks(model, copy, memory)


def _in_file(model: "Model", memory: bytearray) -> "tuple[Model, list[range]]":
    """The model with its weights and any large maps as ranges of its file, and those ranges."""
    model = _in_blocks(model, lambda at, size: range(at, at + size), memory)
    at, sections, blocks = model.sections_at, list(model.sections), []
    for index, maps in enumerate(sections[:2]):
        if len(maps) > LARGE_MAPS:
            sections[index] = range(at, at + len(maps))
            blocks.append(sections[index])
        at += len(maps)
    for operation in model.operations:
        blocks += operation.blocks
    return changed(model, sections=Sections(*sections)), blocks


def _in_blocks(model: "Model", take: "Callable[[int, int], Block]", memory: bytearray) -> "Model":
    """The model with each layer's weights cut into the blocks that it asks for."""
    operations = []
    for layer in layers_of(model):
        kind, activation, sources, settings, (weights,) = layer.operation
        at, blocks = weights.start, []
        for size in layer.block_sizes():
            blocks.append(take(at, size))
            at += size
        layer.operation = Operation(kind, activation, sources, settings, blocks)
        for index, block in enumerate(blocks):
            layer.converted(block, index, True, memory)  # the arena is idle as yet
        operations.append(layer.operation)
    return changed(model, operations=operations)


def linked(model: "Model", stream: "Stream | None", memory: bytearray) -> "tuple[Any, Arena, Any]":
    """Link a model whose weights have their place. Return its state, arena and methods."""
    state, arena = new_state(), Arena(model, memory, stream)
    return state, arena, link_methods(state, arena, link_body(state, arena))


def network_of(state: object, arena: Arena, methods: "dict[str, list[Any]]") -> "Network":
    """The Network that users see. The code that linked it is dropped, to make room for its own."""
    borrowing.drop("umlp.ops")
    borrowing.drop("umlp.runtime.link")

    from ..network import Network, Runner

    net, model, stream = Network(), arena.model, arena.stream
    header = model.header
    runner = net.runner = Runner(count_of(model.tensors[0]), stream, state)
    runner.link_to(arena, methods)
    net.reset()
    net.inputs, net.outputs = runner.inputs, count_of(model.tensors[-1])
    net.task, net.window, net.threshold = header.task, header.window, header.threshold
    if model.places[0].is_bytes == UNHELD:  # a clip, which may be too long for the header
        net.window = net.inputs
    classes = max(net.outputs, 2) if net.task == CLASSIFY else net.outputs
    net.labels = labels_of(model) or range(classes)
    if net.task == ANOMALY:
        net.score_unit = 1 / net.outputs / 4 ** model.tensors[header.compared].fraction
    net.streamed = stream is not None
    runner.bad_answer = "out must be an array('f') of %d" % net.outputs
    net.result = array("h", bytes(2 * net.outputs))
    for name, parameter, default in (  # each method, its second parameter, and that one's default
        ("classify", ABSENT, None),
        ("forward", ABSENT, net.result),
        ("predict", "out", ABSENT),
        ("compare", "totals", ABSENT),
    ):
        if name in runner.programs:
            setattr(net, name, shortcut(runner, name, getattr(net, name), parameter, default))
    return net
