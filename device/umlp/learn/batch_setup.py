"""Links the programs of a `Batch` (step.py), which holds updates back until it is full."""

from ..kernels import kernel, link_steps
from . import copy_of

if False:
    from typing import Any

    from ..ops.dense import Layer
    from .backward import Backward

_OVERHEAD = 128  # bytes that a kept buffer costs beyond its values


def link_batch(backward: "Backward") -> "tuple[list[Any], list[Any]]":
    """Link a `Batch`'s programs, in the leaner of two ways that give the same weights.

    Either each sample's inputs and deltas are kept and applied at the end, or each update goes
    to a copy of the weights that replaces them at the end.
    """
    size, weights = backward.options.batch, _blocks(backward.layers)
    owners = backward.arena.owners
    sample = backward.tensors[:-1] + [backward.all_deltas]
    if size * sum(len(part) + _OVERHEAD for part in sample) < sum(map(len, weights)):
        kept = [[bytearray(len(part)) for part in sample] for _ in range(size)]
        update = link_steps(backward.update(backward.layers), owners)
        at_end = [each for slot in kept for each in (_copying(slot, sample, owners), update)]
        return [[_copying(sample, slot, owners)] for slot in kept], at_end
    copies = [copy_of(layer) for layer in backward.layers]
    update = link_steps(backward.update(copies), owners)
    first = [_copying(weights, _blocks(copies)), update]  # a rehearsal may have moved them
    return [first, [update]], [_copying(_blocks(copies), weights)]


def _copying(sources: "list[Any]", targets: "list[Any]", owners: "Any" = ()) -> "Any":
    """Return a program that copies each buffer to its partner."""
    steps = [(kernel("weights").copy, a, b, len(a)) for a, b in zip(sources, targets)]
    return link_steps(steps, owners)


def _blocks(layers: "list[Layer]") -> "list[Any]":
    return [block for layer in layers for block in layer.operation.blocks]
