"""Holds updates back until a batch is full, in whichever of two ways takes less memory.

Either each sample's inputs and deltas are kept and applied at the end, or each update goes to a
copy of the weights that replaces them at the end. Both give the same weights.
"""

from .kernels import kernel
from .layer import Layer
from .network import zeros

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .kernels import Program, Step, Values

_OVERHEAD = 64  # bytes that a kept buffer costs beyond its values


class Batch:
    def __init__(
        self,
        steps: "Any",
        work: "Values",
        size: int,
        layers: "list[Layer]",
        sample: "list[Values]",
        update: "Callable[[list[Layer]], list[Step]]",
    ) -> None:
        """`sample` lists the buffers that the steps from `update` read."""
        self._run, self._size, self._count = steps.run, size, 0
        self._keep: list[Program] = []
        self._each: list[Step] = []

        def copying(sources: "list[Values]", targets: "list[Values]", item: int) -> "Program":
            pairs = zip(sources, targets)  # noqa: B905
            return kernel.link(work, [(steps.copy, a, b, item * len(a)) for a, b in pairs])

        blocks = [block for layer in layers for block in layer.blocks]
        if size * sum(2 * len(values) + _OVERHEAD for values in sample) < sum(map(len, blocks)):
            self._held = [[zeros("h", 2 * len(values)) for values in sample] for _ in range(size)]
            apply = kernel.link(work, update(layers))
            self._keep = [copying(sample, slot, 2) for slot in self._held]
            self._at_end = [p for slot in self._held for p in (copying(slot, sample, 2), apply)]
        else:
            copies = [Layer(layer.shape, [bytearray(b) for b in layer.blocks]) for layer in layers]
            self._held = [[block for layer in copies for block in layer.blocks]]
            self._each = update(copies)
            self._at_end = [copying(self._held[0], blocks, 1)]

    def each_sample(self) -> "list[Step]":
        """Steps to follow every backward pass. They are handed over, not kept."""
        steps, self._each = self._each, []
        return steps

    def advance(self) -> None:
        if self._keep:
            self._run(self._keep[self._count], None)
        self._count += 1
        if self._count == self._size:
            self._count = 0
            for program in self._at_end:
                self._run(program, None)
