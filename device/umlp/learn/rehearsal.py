"""Keeps a classifier from forgetting the classes that it is not being shown.

While the samples are a fair mix, steps are ordinary backpropagation. Otherwise only the last layer
learns, and after each real sample it practises on samples that are imagined from every class's
statistics. rehearsal_setup.py links the programs.

Imagined samples are tidier than real ones, so aiming them at their labels would make a rare class
commoner. A rare class is therefore *held*: its imagined samples aim at what a copy of the last
layer, from before the rehearsal, gives for them. Only if its real samples show that it has moved do
they aim at its label, and then they count only for its share. A model that ends in plain
scores is more easily upset, so its every class is held.
"""

import struct
from math import frexp

from ..kernels.layouts import RATE_FORMAT
from . import MULTIPLIER_BITS

if False:
    from typing import Any

    from ..network import Runner
    from . import Practice

_FAIR_PER_BIT = 3  # a shuffled round seldom shows a class more often, for each bit of their number
_HEAD_START = 4  # samples of the rarest class, so that the first few do not decide
_MOST_TOTAL = 64  # once every class has more, all are halved, so that old rounds fade
_QUICK_STEPS = 64  # after that many, a class's steps halve each time that their number doubles
_FULL_RATE = 0.01
_MOST_SHIFT = 30
_TRIALS = 100  # for each class, in `recall`


class Mix:
    """Judges whether samples come shuffled, and in about the shares that the model expects.

    It counts them in rounds. A round ends when every class has been shown.
    """

    def __init__(self, rarities: bytes, shown: bytearray) -> None:
        self._rarities, self.shown = rarities, shown
        self._shares = [1 << (max(rarities) - rarity) for rarity in rarities]
        self._fair_most = _FAIR_PER_BIT * frexp(len(rarities))[1]
        self._allowed = [0] * len(rarities)  # how much more often each may be shown in this round
        self._totals = [_HEAD_START * share for share in self._shares]  # in recent rounds
        self._whole, self._last, self._streak = sum(self._shares), 0, 0
        self._is_fair = self._was_fair = False

    def is_lopsided(self) -> bool:
        return not (self._is_fair and self._was_fair)

    def count(self, y: int) -> None:
        if all(self.shown):
            self._start_round()
        self.shown[y] = 1
        self._totals[y] += 1
        self._allowed[y] -= 1
        self._streak = self._streak + 1 if y == self._last else 1
        self._last, others = y, self._whole - self._shares[y]
        is_sorted = self._streak * others > self._fair_most * self._whole
        if is_sorted or self._allowed[y] < 0:
            self._is_fair = False

    def _start_round(self) -> None:
        totals, fades = self._totals, min(self._totals) > _MOST_TOTAL
        least = most = totals[0] << self._rarities[0]  # as if all classes were as common
        for y in range(len(totals)):
            evened = totals[y] << self._rarities[y]
            least, most = min(least, evened), max(most, evened)
            self.shown[y], self._allowed[y] = 0, self._fair_most * self._shares[y]
            if fades:
                totals[y] //= 2
        self._was_fair, self._is_fair = self._is_fair, most <= 2 * least


class Rehearsal:
    """Takes the steps of a lopsided mix."""

    def __init__(self, practice: "Practice", observe: "list[Any]") -> None:
        """`observe` goes forward from a real sample, and moves its class's statistics."""
        self._practice, self._observe = practice, observe
        self.mix, self._count = Mix(practice.rarities, practice.shown), len(practice.rarities)
        self._class_size = len(practice.classes) // self._count
        self._remembered = bytearray(len(practice.classes) if practice.remember else 0)
        self._whole_of_it = "%ds" % len(self._remembered)  # copying by a slice would allocate
        self._steps, self._is_remembered = [0] * self._count, False

    def step(self, runner: "Runner", x: "Any", answer: int) -> None:
        """Learn from a real sample whose targets are set, and then from imagined ones."""
        practice = self._practice
        if practice.remember and not self._is_remembered:
            self._hold_classes(runner, practice.remember)
        runner.run(self._observe, x, answer)
        y = answer % self._count
        self.mix.count(y)
        if practice.held[y] and self._has_moved(y):
            practice.held[y], practice.halvings[y] = 0, practice.rarities[y]
        # Long steps and an extra turn teach a class quickly, but would leave its borders astray.
        steps = self._steps[y] = min(self._steps[y] + 1, 4 * _QUICK_STEPS)
        practice.slowing[0] = (steps >= _QUICK_STEPS) + steps // (2 * _QUICK_STEPS)
        runner.run(practice.learn, None, y)
        runner.run(practice.practise_evenly if practice.slowing[0] else practice.practise, None, y)

    def note_ordinary_step(self, answer: int) -> None:
        self.mix.count(answer % self._count)
        self._is_remembered = False

    def set_rate(self, rate: float) -> None:
        """Shorten these steps too, if the rate is lower than the default."""
        for record, strength in self._practice.rates:
            mantissa, exponent = frexp(strength * min(rate / _FULL_RATE, 1))
            shift = max(MULTIPLIER_BITS - exponent, 0)
            multiplier = round(mantissa * (1 << MULTIPLIER_BITS)) >> max(shift - _MOST_SHIFT, 0)
            struct.pack_into(RATE_FORMAT, record, 0, multiplier, min(shift, _MOST_SHIFT))

    def recall(self, runner: "Runner") -> "list[float]":
        """Return, for each class, the share of its imagined samples that the network gets right."""
        practice = self._practice
        shares, resumed = [], practice.random[0]
        for y in range(self._count):
            practice.random[0] = y  # the same samples every time, so that two results compare
            trials = range(_TRIALS if practice.classes[y * self._class_size] else 0)
            right = sum(1 for _ in trials if runner.run(practice.examine, None, y) == y)
            shares.append(right / _TRIALS)
        practice.random[0] = resumed
        return shares

    def _hold_classes(self, runner: "Runner", remember: "list[Any]") -> None:
        practice = self._practice
        runner.run(remember, None, None)
        struct.pack_into(self._whole_of_it, self._remembered, 0, practice.classes)
        for y in range(self._count):
            practice.held[y], practice.halvings[y] = practice.to_hold[y], 0
        self._is_remembered = True

    def _has_moved(self, y: int) -> bool:
        """Whether a class's means have moved by over two thirds of its deviations, on average."""
        now, then, width = self._practice.classes, self._remembered, self._class_size // 2
        means, moved, deviations = y * self._class_size + 1, 0, 0
        for at in range(means, means + width):
            moved += abs(now[at] - then[at])
            deviations += then[at + width]  # in half bytes
        return 3 * moved > deviations
