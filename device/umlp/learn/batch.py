"""Holds updates back until a batch is full, in whichever of two ways takes less memory.

Either each sample's inputs and deltas are kept and applied at the end, or each update goes to a
copy of the weights that replaces them at the end. Both give the same weights.
"""

from ..kernels import kernel, link_steps
from ..model.records import Operation
from ..ops.dense import Layer

if False:
    from typing import Any

    from .backward import Backward

_OVERHEAD = 128  # bytes that a kept buffer costs beyond its values


class Batch:
    def __init__(self, backward: "Backward", size: int) -> None:
        def link(steps: "Any") -> "Any":
            return link_steps(steps, backward.owners)

        def copying(sources: "list[Any]", targets: "list[Any]") -> "Any":
            copy = kernel("learning").copy
            return link((copy, a, b, len(a)) for a, b in zip(sources, targets))

        weights = _blocks(backward.layers)
        sample = backward.tensors[:-1] + [backward.all_deltas]
        if size * sum(len(part) + _OVERHEAD for part in sample) < sum(map(len, weights)):
            kept = [[bytearray(len(part)) for part in sample] for _ in range(size)]
            update = link(backward.update(backward.layers))
            self._after_sample = [[copying(sample, slot)] for slot in kept]
            at_end = [each for slot in kept for each in (copying(slot, sample), update)]
        else:
            copies = [_copy_of(layer) for layer in backward.layers]
            self._after_sample = [[link(backward.update(copies))]]
            at_end = [copying(_blocks(copies), weights)]
        self._after_last = self._after_sample[-1] + at_end
        self._size, self._count = size, 0

    def programs_for_sample(self) -> "list[Any]":
        """What takes in the sample whose deltas have just been found."""
        place, self._count = self._count, (self._count + 1) % self._size
        if self._count == 0:
            return self._after_last
        return self._after_sample[place % len(self._after_sample)]


def _blocks(layers: "list[Layer]") -> "list[Any]":
    return [block for layer in layers for block in layer.operation.blocks]


def _copy_of(layer: Layer) -> Layer:
    kind, activation, sources, settings, blocks = layer.operation
    operation = Operation(kind, activation, sources, settings, list(map(bytearray, blocks)))
    return Layer(operation, [layer.source], layer.target)
