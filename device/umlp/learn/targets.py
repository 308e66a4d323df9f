"""What a sample's outputs should have been, in the last layer's own integers."""

import struct
from math import ldexp, log

from ..kernels import kernel, link_steps
from ..kernels.state import ANSWER
from ..model.layout import MAP_SIZE, OUTPUT_MAP
from ..model.queries import count_of, labels_of
from ..model.records import ANOMALY, CLASSIFY, SIGMOID, SOFTMAX
from ..model.sections import input_map
from ..runtime.runner import as_floats
from .rows import fetch
from .scales import output_fraction

if False:
    from array import array
    from typing import Any

    from ..runtime.arena import Arena
    from ..runtime.runner import Runner

learning = kernel("learning")
calls = kernel("calls")

_CLASS_TYPES = (int, bool, str, type(None))
_MOST_TARGET = 32767


class Targets:
    """`program` sets `values` from the answer that a step is given."""

    _classes: "Any" = None  # the program for a class
    _reals: "Any" = None  # and for targets in real units
    _labels: "list[str] | None" = None
    is_plain = True
    """Whether a number can only be meant as a class's index."""

    def __init__(self, runner: "Runner", arena: "Arena", is_entropy: bool) -> None:
        model = runner.model
        self._runner, self.is_entropy = runner, is_entropy
        self._count = count = count_of(model.tensors[-1])
        self.memory = bytearray(6 * count)  # the 32-bit misses, and then the targets
        self.values = memoryview(self.memory)[4 * count :]
        if model.header.task == ANOMALY:  # it should reproduce what it was given
            self.values = arena.tensor(model.header.compared)
            self.program = link_steps([], ())
        elif model.header.task == CLASSIFY:
            self.program = self._classes = self._link_classes()
            self._read_labels()
        else:
            self.program = self._reals = self._link_reals()

    def answer_for(self, y: "Any") -> "Any":
        """`y` as a kernel takes it. This also picks the `program` for it."""
        if self._classes and type(y) in _CLASS_TYPES:
            self.program = self._classes
            return self._index_of(y)
        if self._runner.model.header.task == ANOMALY:
            return None
        self.program = self._reals = self._reals or self._link_reals()
        if type(y) in _CLASS_TYPES or type(y) is float:
            self._number[0] = y
            return self._number
        return y

    def as_floats(self, y: "Any") -> "array[float]":
        """For targets that the kernel would not take as they were."""
        floats = as_floats(y, self._count)
        if any(value != value for value in floats):
            raise ValueError("a value is NaN or not a number")
        return floats

    def misses(self) -> bytearray:
        """Where a step leaves each target less its output."""
        return self.memory

    def least_limit(self) -> int:
        """A miss that is never taken for a wild one: a quarter of the outputs' usual spread."""
        return max(min(self._one() // 4, _MOST_TARGET // 16), 16)

    def loss(self) -> float:
        model, count = self._runner.model, self._count
        one = ldexp(1, output_fraction(model))
        total = 0.0
        for index in range(count):
            (miss,) = struct.unpack_from("<i", self.memory, 4 * index)
            (target,) = struct.unpack_from("<h", self.values, 2 * index)
            y, t = (target - miss) / one, target / one
            if not self.is_entropy:
                total += (y - t) ** 2 / 2
            elif model.operations[-1].activation == SIGMOID:
                total -= t * log(max(y, 0.5 / one)) + (1 - t) * log(max(1 - y, 0.5 / one))
            elif t:
                total -= t * log(max(y, 0.5 / one))
        return total

    def _one(self) -> int:
        return min(int(ldexp(1, output_fraction(self._runner.model))), _MOST_TARGET)

    def _read_labels(self) -> None:
        labels = labels_of(self._runner.model)
        if labels:
            self._labels = labels
        for index, label in enumerate(labels):
            if _number_in(label) != index and _number_in(label) in range(len(labels)):
                self.is_plain = False

    def _index_of(self, y: "Any") -> int:
        classes = max(self._count, 2)
        if type(y) is str and self._labels and y in self._labels:
            return self._labels.index(y)
        if type(y) is int and not self.is_plain:
            raise ValueError('these classes are named by numbers: use step(x, "%d")' % y)
        if type(y) is str or y is None or not 0 <= y < classes:
            raise ValueError("y must be a label or a class from 0 to %d" % (classes - 1))
        return int(y)

    def _link_classes(self) -> "Any":
        one, zero = self._one(), 0
        # Only a probability's two classes part at one half. Any other lone output's part at zero.
        is_share = self._runner.model.operations[-1].activation in (SIGMOID, SOFTMAX)
        if self._count == 1 and not is_share:
            one, zero = one - one // 2, -(one // 2)
        step = learning.set_class, self._runner.state, self.values, self._count, one, zero
        return link_steps([step], (self.memory,))

    def _link_reals(self) -> "Any":
        """Targets are taken as readings are, through each output map in reverse."""
        runner = self._runner
        self._number = [0]
        maps = bytearray(fetch(runner, runner.model.sections.output_maps))
        for at in range(0, len(maps), MAP_SIZE):
            base, gain, exponent = struct.unpack_from(OUTPUT_MAP, maps, at)
            low, high = (ldexp(base + side * abs(gain) // 2, -exponent) for side in (-1, 1))
            maps[at : at + MAP_SIZE] = input_map(low, high, -_MOST_TARGET, _MOST_TARGET)
        as_values = 0, 0, 0, 0  # not as bytes, which have a multiplier and offset and may be pixels
        take = (calls.take, runner.state, ANSWER, maps, len(maps), self.values, self._count)
        return link_steps(
            [take + as_values, (learning.refuse_clipped, runner.state)], (self.memory,)
        )


def _number_in(label: str) -> "int | None":
    """The whole number that a label spells, if it does."""
    try:
        return int(float(label)) if float(label) % 1 == 0 else None
    except ValueError:
        return None
