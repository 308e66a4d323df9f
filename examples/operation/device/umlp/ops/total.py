"""The sum of two tensors: what it needs, and the kernel step that computes it."""

from ..kernels import kernel
from ..model.queries import count_of
from ..model.records import LINEAR

if False:
    from collections.abc import Iterator

    from ..kernels.state import Step
    from ..model.records import Operation, Tensor
    from . import Slot

_LARGEST_SHIFT = 15


class Layer:
    SOURCES = 2
    SETTINGS_SIZE = 4  # a shift for each source, and two spare bytes
    takes_bytes = gives_bytes = False  # only 16-bit values

    def __init__(self, operation: "Operation", sources: "list[Tensor]", target: "Tensor") -> None:
        self.operation, self.sources, self.target = operation, sources, target
        self.count = count_of(target)
        self.shifts = operation.settings[0], operation.settings[1]

    def is_sound(self) -> bool:
        """The kernel checks nothing, so whatever passes here must be safe to run."""
        return (
            all(count_of(source) == self.count for source in self.sources)
            and max(self.shifts) <= _LARGEST_SHIFT
            and self.operation.activation == LINEAR
        )

    def block_sizes(self) -> "list[int]":
        return []  # it has no weights

    def scratch_size(self) -> int:
        return 0

    def steps(self, sources: "list[Slot]", target: "Slot", scratch: memoryview) -> "Iterator[Step]":
        first, second = (source.memory for source in sources)
        add_up, (first_shift, second_shift) = kernel("total").add_up, self.shifts
        yield add_up, first, second, target.memory, self.count, first_shift, second_shift
