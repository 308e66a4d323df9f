"""Holds updates back until a batch is full, in whichever of two ways takes less memory.

Either each sample's inputs and deltas are kept and applied at the end, or each update goes to a
copy of the weights that replaces them at the end. Both give the same weights.
"""

from ..kernels import kernel, link_steps
from ..ops.dense import Layer
from ..records import Operation
from .lesson import Batch

if False:
    from typing import Any

    from .backward import Backward

_OVERHEAD = 128  # bytes that a kept buffer costs beyond its values


def batch_for(backward: "Backward", size: int) -> Batch:
    def link(steps: "Any") -> "Any":
        return link_steps(steps, backward.owners)

    def copying(sources: "list[Any]", targets: "list[Any]") -> "Any":
        return link((kernel("learning").copy, a, b, len(a)) for a, b in zip(sources, targets))

    weights = _blocks(backward.layers)
    sample = backward.tensors[:-1] + [backward.all_deltas]
    if size * sum(len(part) + _OVERHEAD for part in sample) < sum(map(len, weights)):
        kept = [[bytearray(len(part)) for part in sample] for _ in range(size)]
        update = link(backward.update(backward.layers))
        at_end = [each for slot in kept for each in (copying(slot, sample), update)]
        return Batch(size, [[copying(sample, slot)] for slot in kept], at_end)
    copies = [_copy_of(layer) for layer in backward.layers]
    update = link(backward.update(copies))
    first = [copying(weights, _blocks(copies)), update]  # a rehearsal may have moved the weights
    return Batch(size, [first, [update]], [copying(_blocks(copies), weights)])


def _blocks(layers: "list[Layer]") -> "list[Any]":
    return [block for layer in layers for block in layer.operation.blocks]


def _copy_of(layer: Layer) -> Layer:
    kind, activation, sources, settings, blocks = layer.operation
    operation = Operation(kind, activation, sources, settings, list(map(bytearray, blocks)))
    return Layer(operation, [layer.source], layer.target)
