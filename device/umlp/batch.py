"""Holds updates back until a batch is full, in whichever of two ways takes less memory.

Either each sample's inputs and deltas are kept and applied at the end, or each update goes to a
copy of the weights that replaces them at the end. Both give the same weights.
"""

from .kernels import kernel
from .linking import zeros
from .network import Layer
from .planning import Plan, learning

if False:
    from .kernels import Program, Values

_OVERHEAD = 96  # bytes that a kept buffer costs beyond its values


class Batch:
    def __init__(self, plan: Plan, size: int) -> None:
        net = plan.net
        layers = net.layers[plan.first :]
        blocks = [block for layer in layers for block in layer.blocks]
        sample = net.values[plan.first : -1] + [plan.deltas]

        def copying(sources: "list[Values]", targets: "list[Values]", item: int) -> "Program":
            pairs = zip(sources, targets)
            return kernel.link(net.work, [(learning.copy, a, b, item * len(a)) for a, b in pairs])

        if size * sum(2 * len(values) + _OVERHEAD for values in sample) < sum(map(len, blocks)):
            self._held = [[zeros("h", 2 * len(values)) for values in sample] for _ in range(size)]
            update = kernel.link(net.work, plan.update(layers))
            self._after_sample = [copying(sample, slot, 2) for slot in self._held]
            self._at_end = [p for slot in self._held for p in (copying(slot, sample, 2), update)]
        else:
            copies = [Layer(layer.shape, list(map(bytearray, layer.blocks))) for layer in layers]
            self._held = [[block for layer in copies for block in layer.blocks]]
            self._after_sample = [kernel.link(net.work, plan.update(copies))]
            self._at_end = [copying(self._held[0], blocks, 1)]
        self.size, self._count = size, 0

    def add(self) -> None:
        """Take in the sample whose deltas have just been found."""
        learning.run(self._after_sample[self._count % len(self._after_sample)], None)
        self._count += 1
        if self._count == self.size:
            self._count = 0
            for program in self._at_end:
                learning.run(program, None)
