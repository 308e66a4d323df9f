"""Keeps a classifier from forgetting the classes that it is not being shown.

A round ends when every class has been shown. While rounds hold a fair mix, steps are ordinary
backpropagation. Otherwise only the last layer learns, and after each real sample it practises on
samples that are imagined from every class's statistics. rehearsing.py links the programs.
"""

import struct
from math import frexp

if False:
    from array import array
    from typing import Any

    from ..runtime.runner import Runner

_MOST_SHOWN = 255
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
    practise: "list[Any]"
    """Moves it by imagined ones, of each class in turn."""
    set_class: "list[Any]"
    examine: "list[Any]"
    """Classifies an imagined one."""
    classes: memoryview
    class_size: int

    def __init__(self, count: int, random: "array[int]") -> None:
        self.shown = bytearray(count)  # how often each class has been, in this round
        self._missing, self._fair_most = count, _FAIR_PER_BIT * frexp(count)[1]
        self._random = random
        self._is_fair, self._was_fair = True, False

    def is_needed(self) -> bool:
        return not (self._is_fair and self._was_fair)

    def step(self, runner: "Runner", x: "Any", y: int) -> None:
        runner.run(self.observe, x, y)
        self.note(y)
        runner.run(self.learn, None, None)
        runner.run(self.practise, None, y)
        runner.run(self.set_class, None, y)  # the loss needs the real sample's targets again

    def note(self, y: int) -> None:
        """Count a real sample of that class."""
        shown = self.shown
        if not self._missing:
            self._missing, self._was_fair, self._is_fair = len(shown), self._is_fair, True
            for index in range(len(shown)):
                shown[index] = 0
        if not shown[y]:
            self._missing -= 1
        shown[y] = min(shown[y] + 1, _MOST_SHOWN)
        if shown[y] > self._fair_most:
            self._is_fair = False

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
