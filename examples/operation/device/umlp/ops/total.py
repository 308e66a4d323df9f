"""The sum of two tensors: what it needs, and the kernel step that computes it."""

from ..kernels import kernel
from ..records import LINEAR, count_of
from . import BaseLayer

if False:
    from collections.abc import Iterator

    from ..kernels.layouts import Step
    from . import Slot

_LARGEST_SHIFT = 15


class Layer(BaseLayer):
    SOURCES = 2
    SETTINGS_SIZE = 4  # a shift for each source, and two spare bytes

    def unpack(self, settings: bytes) -> None:
        self.shifts = settings[0], settings[1]

    def is_sound(self) -> bool:
        """The kernel checks nothing, so whatever passes here must be safe to run."""
        return (
            all(count_of(source) == self.outputs for source in self.sources)
            and max(self.shifts) <= _LARGEST_SHIFT
            and self.operation.activation == LINEAR
        )

    def steps(self, sources: "list[Slot]", target: "Slot", scratch: memoryview) -> "Iterator[Step]":
        first, second = (source.memory for source in sources)
        add_up, (first_shift, second_shift) = kernel("total").add_up, self.shifts
        yield add_up, first, second, target.memory, self.outputs, first_shift, second_shift
