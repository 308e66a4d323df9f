"""Keeps a classifier from forgetting the classes that it is not being shown.

A round ends when every class has been shown. While rounds hold a fair mix, steps are ordinary
backpropagation. Otherwise only the last layer learns, and after each real sample it practises on
samples that are imagined from every class's statistics. rehearsing.py links the programs.

A rare class must stay rare. Until it is shown it is held: its imagined samples aim at the
probabilities from before the lesson. Otherwise they aim at the class, but count only for its share.
For the same reason a mix is fair if it is shuffled, and has about the proportions that it had in
earlier rounds. Only a new class must come as often as the others, since ordinary steps would be
slow to teach it.
"""

import struct
from math import frexp

if False:
    from array import array
    from typing import Any

    from ..runner import Runner

_MOST_TOTAL = 4096  # then all are halved, so that old rounds fade
_FULL_RATE = 0.01
_MULTIPLIER_BITS = 14
_MOST_SHIFT = 30
_TRIALS = 100  # for each class, in `recall`
_FAIR_PER_BIT = 3  # a shuffled round seldom shows a class more often, for each bit of their number
_RATE = "<hh"  # the kernel's Rate record


class Rehearsal:
    observe: "list[Any]"
    """Goes forward from a real sample, and moves its class's statistics."""
    learn: "list[Any]"
    """Moves the last layer by that sample."""
    practice_after: "list[list[Any]]"
    """For each class of real sample: moves it by imagined ones, of each class in turn."""
    set_class: "list[Any]"
    examine: "list[Any]"
    """Classifies an imagined one."""
    classes: memoryview
    class_size: int

    def __init__(self, count: int, random: "array[int]", has_new_class: bool) -> None:
        self.shown = bytearray(count)  # whether each class has been, in this round
        self.held = bytearray(count)  # whether it is rare, and has never been
        self._fair_most, self._has_new_class = _FAIR_PER_BIT * frexp(count)[1], has_new_class
        self._totals = [1] * count  # how often each has been, in all rounds
        self._allowed = [0] * count  # how much more often each may be, in this one
        self._missing = self._last = self._streak = 0
        self._random = random
        self._is_fair = self._was_fair = False

    def is_needed(self) -> bool:
        return not (self._is_fair and self._was_fair)

    def step(self, runner: "Runner", x: "Any", y: int) -> None:
        runner.run(self.observe, x, y)
        self.note(y)
        runner.run(self.learn, None, None)
        runner.run(self.practice_after[y], None, y)
        runner.run(self.set_class, None, y)  # the loss needs the real sample's targets again

    def note(self, y: int) -> None:
        """Count a real sample of that class."""
        if not self._missing:
            self._start_round()
        if not self.shown[y]:
            self.shown[y], self.held[y] = 1, 0
            self._missing -= 1
        self._totals[y] += 1
        self._allowed[y] -= 1
        self._streak = self._streak + 1 if y == self._last else 1
        self._last, total = y, sum(self._totals)
        is_sorted = self._streak > self._fair_most * total // (total - self._totals[y])
        if is_sorted or self._allowed[y] < 0:
            self._is_fair = False

    def _start_round(self) -> None:
        totals = self._totals
        self._missing, self._was_fair, self._is_fair = len(totals), self._is_fair, True
        rarest, fades = min(totals), max(totals) > _MOST_TOTAL
        for y in range(len(totals)):
            usual = rarest if self._has_new_class else totals[y]
            self.shown[y], self._allowed[y] = 0, self._fair_most * usual // rarest
            if fades:
                totals[y] = (totals[y] + 1) // 2

    def rates_for(self, strengths: "list[float]") -> "list[bytearray]":
        """Records that `set_rate` fills in. At the full rate they stand for those strengths."""
        records = [bytearray(struct.calcsize(_RATE)) for _ in strengths]
        self._rates = list(zip(records, strengths))
        return records

    def set_rate(self, rate: float) -> None:
        """A lower rate than the default shortens these steps too."""
        for record, strength in self._rates:
            mantissa, exponent = frexp(strength * min(rate / _FULL_RATE, 1))
            shift = max(_MULTIPLIER_BITS - exponent, 0)
            multiplier = round(mantissa * (1 << _MULTIPLIER_BITS)) >> max(shift - _MOST_SHIFT, 0)
            struct.pack_into(_RATE, record, 0, multiplier, min(shift, _MOST_SHIFT))

    def recall(self, runner: "Runner") -> "list[float]":
        """For each class, the share of its imagined samples that the network gets right."""
        shares, resumed = [], self._random[0]
        for y in range(len(self.shown)):
            self._random[0] = y  # the same samples every time, so that two results compare
            trials = range(_TRIALS if self.classes[y * self.class_size] else 0)
            shares.append(
                sum(1 for _ in trials if runner.run(self.examine, None, y) == y) / _TRIALS
            )
        self._random[0] = resumed
        return shares
