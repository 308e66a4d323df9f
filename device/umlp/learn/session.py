"""A training step, and what a Trainer keeps from one step to the next. setup.py links all of it."""

import struct
from collections import namedtuple
from math import frexp, log

from ..kernels.layouts import BAD_ANSWER, RATE_BYTES, RATE_FORMAT
from ..network import as_floats

if False:
    from typing import Any

    from ..network import Runner, Sample
    from .rehearsal import Rehearsal

# `first` is the first layer to train. `is_restrained` goes with the default rate.
Options = namedtuple("Options", "first batch loss is_restrained seed rehearse")

NO_STATISTICS = "this model has no statistics to rehearse its classes from"
MULTIPLIER_BITS = 14

_CLASS_TYPES = (int, bool, str, type(None))


def take_step(runner: "Runner", session: "Session", x: "Sample", y: "Any") -> None:
    """Set the targets from `y`, go forward from `x`, and go backward to move the weights."""
    session.check_current()
    rehearsal, batch = session.rehearsal, session.batch
    answer = session.targets.set(runner, y)
    session.programs[0] = session.targets.programs[0]  # the shortcut expects this kind of `y` next
    if rehearsal and rehearsal.mix.is_lopsided() and not (batch and batch.count):
        rehearsal.step(runner, x, answer)
        return
    if runner.run(session.after_targets, x, answer) == BAD_ANSWER:
        raise ValueError(NO_STATISTICS + ": mix all its classes, or use rehearse=False")
    if rehearsal:
        rehearsal.note_ordinary_step(answer)
    if batch:
        batch.add(runner)


def recall(runner: "Runner", session: "Session", _: None, __: None) -> "list[float]":
    session.check_current()
    if not session.rehearsal:
        raise ValueError(NO_STATISTICS + ", or rehearse is False")
    return session.rehearsal.recall(runner)


class Session:
    """A Trainer's programs and their settings. A new Trainer, or `add_class`, starts another."""

    batch: "Batch | None" = None
    rehearsal: "Rehearsal | None" = None
    rate: float
    programs: "list[Any]"
    """A whole step, for the shortcut. A newer session empties the list."""
    after_targets: "list[Any]"
    """The same programs, less the first."""
    misses: "Any"
    """The part of going backward that the loss needs, for a rehearsal's real sample."""
    step: "Any"
    """The quickest way to take a step."""

    def __init__(self, targets: "Targets", fractions: "list[int | None]", batch_size: int) -> None:
        """Each layer has two `fractions`: that of a row's gain, and its bias's if that moves."""
        self.targets, self._fractions, self._batch_size = targets, fractions, batch_size
        self.rates = bytearray(RATE_BYTES * len(fractions))

    def set_rate(self, rate: float) -> None:
        """Write the rate as each layer's steps take it, which is a multiplier and a shift."""
        mantissa, exponent = frexp(rate / self._batch_size)
        multiplier = round(mantissa * (1 << MULTIPLIER_BITS))
        for index, fraction in enumerate(self._fractions):
            if fraction is not None:
                shift = MULTIPLIER_BITS - exponent - fraction
                struct.pack_into(RATE_FORMAT, self.rates, RATE_BYTES * index, multiplier, shift)
        if self.rehearsal:
            self.rehearsal.set_rate(rate)
        self.rate = rate

    def check_current(self) -> None:
        if not self.programs:
            raise ValueError("a newer Trainer has taken over")


class Targets:
    """What a sample's outputs should have been, in the last layer's own integers."""

    count: int
    one: float
    """What stands for 1 in those integers."""
    is_entropy: bool
    is_sigmoid: bool
    values: memoryview
    misses: bytearray
    """Where a step leaves each target less its output, as 32-bit numbers."""
    for_classes: "list[Any] | None" = None
    for_reals: "list[Any] | None" = None
    programs: "list[Any]"
    """Whichever of those two set the values last. Each is one program."""
    levels: "tuple[int, int]"
    """A label's targets: that of its own output, and that of the others."""
    number: "list[float]"
    """Holds a lone real target."""
    labels: "list[str] | tuple[()]" = ()
    are_numbers = False
    """Whether some label is a number that is also another class's index."""

    def set(self, runner: "Runner", y: "Any") -> "Any":
        """Set the values from a caller's `y`. For a classifier, return the kernels' name for it.

        That is the class's index. `find_class` in kernels/source/learning.py names a list's class.
        """
        if not self.for_reals:  # an anomaly model's targets are its own inputs
            return None
        if self.for_classes and type(y) in _CLASS_TYPES:
            self.programs, y = self.for_classes, self._index_of(y)
        else:
            self.programs = self.for_reals
            if type(y) in _CLASS_TYPES or type(y) is float:
                self.number[0], y = y, self.number
        answer = runner.run(self.programs, None, y)
        if answer == BAD_ANSWER:  # the kernel would not take the numbers as they were
            floats = as_floats(y, self.count)
            if any(value != value for value in floats):
                raise ValueError("a value is NaN or not a number")
            answer = runner.run(self.programs, None, floats)
        if answer == BAD_ANSWER:
            raise ValueError("a target is beyond what this network can output (output_range)")
        return answer

    def loss(self) -> float:
        total, least = 0.0, 0.5 / self.one
        for index in range(self.count):
            (miss,) = struct.unpack_from("<i", self.misses, 4 * index)
            (target,) = struct.unpack_from("<h", self.values, 2 * index)
            y, t = (target - miss) / self.one, target / self.one
            if not self.is_entropy:
                total += (y - t) ** 2 / 2
            elif self.is_sigmoid:
                total -= t * log(max(y, least)) + (1 - t) * log(max(1 - y, least))
            elif t:
                total -= t * log(max(y, least))
        return total

    def _index_of(self, y: "Any") -> int:
        classes = max(self.count, 2)
        if type(y) is str and y in self.labels:
            return self.labels.index(y)
        if type(y) is int and self.are_numbers:
            raise ValueError('these classes are named by numbers: use step(x, "%d")' % y)
        if type(y) is str or y is None or not 0 <= y < classes:
            raise ValueError("y must be a label or a class from 0 to %d" % (classes - 1))
        return int(y)


class Batch:
    """Holds updates back until it is full. `link_batch` in backward.py makes one."""

    def __init__(self, size: int, after_sample: "list[Any]", at_end: "list[Any]") -> None:
        """The last of `after_sample` serves for later samples too. `at_end` has two for each."""
        self._size, self._after_sample, self._at_end = size, after_sample, at_end
        self.count = 0

    def add(self, runner: "Runner") -> None:
        """Take in the sample whose deltas have just been found."""
        runner.run(self._after_sample[min(self.count, len(self._after_sample) - 1)], None, None)
        self.count += 1
        if self.count >= self._size:
            self.finish(runner)

    def finish(self, runner: "Runner") -> None:
        """Move the weights by the samples so far. A save does not wait until the batch is full."""
        count, self.count = self.count, 0
        for index in range(min(2 * count, len(self._at_end))):
            runner.running.run(self._at_end[index], None)
