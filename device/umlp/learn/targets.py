"""What a sample's outputs should have been: from a caller's `y` to what a kernel takes."""

import struct
from math import log

from ..records import ANOMALY, SIGMOID
from ..runner import as_floats

if False:
    from array import array
    from typing import Any

    from ..runner import Runner

_CLASS_TYPES = (int, bool, str, type(None))


class Targets:
    """aiming.py makes one, and links the programs that set `values` from a step's answer."""

    runner: "Runner"
    count: int
    one: float
    """What stands for 1 in the last layer's integers."""
    is_entropy: bool
    misses: bytearray
    """Where a step leaves each target less its output, as 32-bit numbers."""
    values: memoryview
    for_classes: "Any" = None
    class_step: "Any"
    """The one step of that program."""
    for_reals: "Any" = None
    number: "list[float]"
    """Holds a lone real target."""
    labels: "list[str] | None" = None
    are_numbers = False
    """Whether some label is a number that is also another class's index."""

    def program_for(self, y: "Any") -> "Any":
        """What sets `values` from this kind of `y`, if that has been linked."""
        return self.for_classes if self._is_class(y) else self.for_reals

    def answer_for(self, y: "Any") -> "Any":
        """`y` as that program takes it."""
        if self.runner.model.header.task == ANOMALY:
            return None
        if self._is_class(y):
            return self._index_of(y)
        if type(y) in _CLASS_TYPES or type(y) is float:
            self.number[0] = y
            return self.number
        return y

    def as_floats(self, y: "Any") -> "array[float]":
        """For targets that the kernel would not take as they were."""
        floats = as_floats(y, self.count)
        if any(value != value for value in floats):
            raise ValueError("a value is NaN or not a number")
        return floats

    def loss(self) -> float:
        is_sigmoid = self.runner.model.operations[-1].activation == SIGMOID
        total, least = 0.0, 0.5 / self.one
        for index in range(self.count):
            (miss,) = struct.unpack_from("<i", self.misses, 4 * index)
            (target,) = struct.unpack_from("<h", self.values, 2 * index)
            y, t = (target - miss) / self.one, target / self.one
            if not self.is_entropy:
                total += (y - t) ** 2 / 2
            elif is_sigmoid:
                total -= t * log(max(y, least)) + (1 - t) * log(max(1 - y, least))
            elif t:
                total -= t * log(max(y, least))
        return total

    def _is_class(self, y: "Any") -> bool:
        return bool(self.for_classes) and type(y) in _CLASS_TYPES

    def _index_of(self, y: "Any") -> int:
        classes = max(self.count, 2)
        if type(y) is str and self.labels and y in self.labels:
            return self.labels.index(y)
        if type(y) is int and self.are_numbers:
            raise ValueError('these classes are named by numbers: use step(x, "%d")' % y)
        if type(y) is str or y is None or not 0 <= y < classes:
            raise ValueError("y must be a label or a class from 0 to %d" % (classes - 1))
        return int(y)
