"""What a Trainer keeps from one step to the next. preparing.py makes it."""

from collections import namedtuple

from .rates import Rates
from .targets import Targets

if False:
    from typing import Any

    from .rehearsal import Rehearsal

# `first` is the first layer to train. `is_restrained` goes with the default rate.
Choices = namedtuple("Choices", "first batch is_entropy is_restrained seed rehearses")


class Batch:
    """Holds updates back until it is full. batching.py links its programs."""

    def __init__(self, size: int, after_sample: "list[Any]", at_end: "list[Any]") -> None:
        """The last of `after_sample` serves for all later samples too."""
        self._size, self.count, self._after_sample = size, 0, after_sample
        self._after_last = after_sample[-1] + at_end

    def programs_for_sample(self) -> "Any":
        """What takes in the sample whose deltas have just been found."""
        place, self.count = self.count, (self.count + 1) % self._size
        if self.count == 0:
            return self._after_last
        return self._after_sample[min(place, len(self._after_sample) - 1)]


class Lesson:
    batch: "Batch | None" = None
    rehearsal: "Rehearsal | None" = None
    programs: "list[Any]"
    """A step: set the targets, go forward, then go backward and move the weights."""
    misses: "Any"
    """The part of going backward that the loss needs, for a rehearsal's real sample."""
    step: "Any"
    """The quickest way to take one."""

    def __init__(self, targets: Targets, rates: Rates) -> None:
        self.targets, self.rates = targets, rates
