"""A training step, and all else that a Trainer does with its session once that is linked."""

import struct
from math import frexp, log

from ..kernels.layouts import BAD_ANSWER, RATE_BYTES, RATE_FORMAT
from ..network import as_floats
from . import MULTIPLIER_BITS, NO_STATISTICS

if False:
    from typing import Any

    from ..network import Runner, Sample
    from . import Session, Targets

_CLASS_TYPES = (int, bool, str, type(None))


def take_step(runner: "Runner", session: "Session", x: "Sample", y: "Any") -> None:
    """Set the targets from `y`, go forward from `x`, and go backward to move the weights."""
    check_current(session)
    rehearsal, batch = session.rehearsal, session.batch
    answer = set_targets(runner, session.targets, y)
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
    check_current(session)
    if not session.rehearsal:
        raise ValueError(NO_STATISTICS + ", or rehearse is False")
    return session.rehearsal.recall(runner)


def check_current(session: "Session") -> None:
    if not session.programs:
        raise ValueError("a newer Trainer has taken over")


def set_rate(session: "Session", rate: float) -> None:
    """Write the rate as each layer's steps take it, which is a multiplier and a shift."""
    mantissa, exponent = frexp(rate / session.options.batch)
    multiplier = round(mantissa * (1 << MULTIPLIER_BITS))
    for index, fraction in enumerate(session.fractions):
        if fraction is not None:
            shift = MULTIPLIER_BITS - exponent - fraction
            struct.pack_into(RATE_FORMAT, session.rates, RATE_BYTES * index, multiplier, shift)
    if session.rehearsal:
        session.rehearsal.set_rate(rate)
    session.rate = rate


def set_targets(runner: "Runner", targets: "Targets", y: "Any") -> "Any":
    """Set the targets from a caller's `y`. For a classifier, return the kernels' name for it.

    That is the class's index. `find_class` in kernels/source/learning.py names a list's class.
    """
    if not targets.for_reals:  # an anomaly model's targets are its own inputs
        return None
    if targets.for_classes and type(y) in _CLASS_TYPES:
        targets.programs, y = targets.for_classes, _index_of(targets, y)
    else:
        targets.programs = targets.for_reals
        if type(y) in _CLASS_TYPES or type(y) is float:
            targets.number[0], y = y, targets.number
    answer = runner.run(targets.programs, None, y)
    if answer == BAD_ANSWER:  # the kernel would not take the numbers as they were
        floats = as_floats(y, targets.count)
        if any(value != value for value in floats):
            raise ValueError("a value is NaN or not a number")
        answer = runner.run(targets.programs, None, floats)
    if answer == BAD_ANSWER:
        raise ValueError("a target is beyond what this network can output (output_range)")
    return answer


def loss(targets: "Targets") -> float:
    """Return the loss on the last sample."""
    total, least = 0.0, 0.5 / targets.one
    for index in range(targets.count):
        (miss,) = struct.unpack_from("<i", targets.misses, 4 * index)
        (target,) = struct.unpack_from("<h", targets.values, 2 * index)
        y, t = (target - miss) / targets.one, target / targets.one
        if not targets.is_entropy:
            total += (y - t) ** 2 / 2
        elif targets.is_sigmoid:
            total -= t * log(max(y, least)) + (1 - t) * log(max(1 - y, least))
        elif t:
            total -= t * log(max(y, least))
    return total


def _index_of(targets: "Targets", y: "Any") -> int:
    classes = max(targets.count, 2)
    if type(y) is str and y in targets.labels:
        return targets.labels.index(y)
    if type(y) is int and targets.are_numbers:
        raise ValueError('these classes are named by numbers: use step(x, "%d")' % y)
    if type(y) is str or y is None or not 0 <= y < classes:
        raise ValueError("y must be a label or a class from 0 to %d" % (classes - 1))
    return int(y)


class Batch:
    """Holds updates back until it is full. `link_batch` in batch_setup.py links its programs."""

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
