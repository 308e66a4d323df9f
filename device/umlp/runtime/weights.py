"""Gives a model's weights their place: in RAM, where they are in ROMFS, or in a stream."""

import gc

from ..kernels import address
from ..model.queries import changed
from ..model.records import Operation
from ..ops import layers_of

if False:
    from collections.abc import Callable
    from typing import Any, BinaryIO

    from ..model.records import Block, Model


def in_memory(file: "BinaryIO", model: "Model", stream: "bool | None") -> "Model | None":
    """The model with its weights in RAM or in place, or None if it is to be streamed."""
    try:
        mapped = memoryview(file)  # type: ignore[arg-type]
    except TypeError:  # only a file in ROMFS can be mapped
        return None if stream else _copied(file, model)
    if address(mapped) % 4 == 0:
        return _in_blocks(model, lambda at, size: mapped[at : at + size])
    return _copied(file, model) if stream is False else None


def in_file(model: "Model") -> "Model":
    return _in_blocks(model, lambda at, size: range(at, at + size))


def _copied(file: "Any", model: "Model") -> "Model":
    def copy(at: int, size: int) -> "Block":
        block = bytearray(size)
        file.seek(at)
        file.readinto(block)
        return block

    model = _in_blocks(model, copy)
    for layer in layers_of(model):
        for index, block in enumerate(layer.operation.blocks):
            layer.converted(block, index, True)
    return model


def _in_blocks(model: "Model", take: "Callable[[int, int], Block]") -> "Model":
    """The model with each layer's weights cut into the blocks that it asks for."""
    operations = []
    for layer in layers_of(model):
        kind, activation, sources, settings, (weights,) = layer.operation
        gc.collect()
        at, blocks = weights.start, []
        for size in layer.block_sizes():
            blocks.append(take(at, size))
            at += size
        operations.append(Operation(kind, activation, sources, settings, blocks))
    return changed(model, operations=operations)
