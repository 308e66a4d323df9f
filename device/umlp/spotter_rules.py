"""The rules by which a Spotter decides to report a class. The host runs them too.

A *look* is the network's answer for one sample. Its probabilities come as integer *shares* of
`CERTAIN`, since a board allocates every float.
"""

from math import ceil

from .records import SHARE_FRACTION

if False:
    from collections.abc import Sequence
    from typing import Any

BACKGROUND = "other"
CERTAIN = 1 << SHARE_FRACTION
_ABOVE_GUESSING = 0.3  # of probability: with less, the network has heard nothing that it knows
_LEAD, _LOOKS = 0.7, 4


def rule_for(
    labels: "Sequence[str | int]",
    outputs: int,
    stored: "Any",
    lead: "float | None" = None,
    ignore: "Sequence[str]" = (),
    looks: "int | None" = None,
    threshold: "float | None" = None,
) -> "ByThreshold | ByLead":
    """The rule for a model whose notes have `stored` as their "spotting", with these options."""
    for label in ignore:
        if label not in labels:
            raise ValueError("the model has no label %s" % label)
    names = [labels[1]] if outputs == 1 else labels  # a lone output speaks for the second class
    wanted = [at for at, name in enumerate(names) if name not in ignore]
    if stored:
        wanted = [at for at in wanted if names[at] != BACKGROUND]
    if stored and lead is None and looks is None:
        threshold = stored["threshold"] if threshold is None else threshold
        return ByThreshold(names, wanted, threshold, stored["looks"], stored["pause"])
    if threshold is not None:
        raise ValueError("a threshold is for a model that stores one, with no lead or looks")
    return ByLead(
        names, wanted, _LEAD if lead is None else lead, _LOOKS if looks is None else looks
    )


class ByThreshold:
    """Reports the likeliest class whose mean over the last `looks` is above the threshold.

    It then forgets those looks, and waits until that class has been below for `pause` more.
    """

    def __init__(
        self,
        labels: "Sequence[str | int]",
        wanted: "list[int]",
        threshold: float,
        looks: int,
        pause: int,
    ) -> None:
        if not 0 < threshold < 1:
            raise ValueError("threshold must be above 0 and below 1")
        self._labels, self._wanted, self._looks, self._pause = labels, wanted, looks, pause
        self._level, self._recent = round(threshold * CERTAIN), [0] * (len(labels) * looks)
        self._oldest = self._reported = self._waiting = 0

    def reset(self) -> None:
        self._waiting = 0
        for at in range(len(self._recent)):
            self._recent[at] = 0

    def add(self, shares: "Sequence[int]") -> "str | int | None":
        if self._waiting:
            if shares[self._reported] <= self._level:
                self._waiting -= 1
            return None
        recent, looks = self._recent, self._looks
        best, highest = -1, self._level * looks
        for at in self._wanted:
            recent[at * looks + self._oldest], total = shares[at], 0
            for look in range(at * looks, at * looks + looks):
                total += recent[look]
            if total > highest:
                best, highest = at, total
        self._oldest = (self._oldest + 1) % looks
        if best < 0:
            return None
        self.reset()
        self._reported, self._waiting = best, self._pause
        return self._labels[best]


class ByLead:
    """Adds up each class's shares while the network favours some class that is wanted.

    When that ends, or after `looks` of them, it reports the best class if that is ahead of the next
    by `lead`. Then it reports nothing until the sound has ended.
    """

    def __init__(
        self, labels: "Sequence[str | int]", wanted: "list[int]", lead: float, looks: int
    ) -> None:
        if len(labels) < 2:
            raise ValueError("needs a classifier with an output for each class")
        if not 0 < lead < looks:
            raise ValueError("lead must be above 0, and less than looks")
        self._labels, self._wanted, self._looks = labels, wanted, looks
        self._lead, self._totals = ceil(lead * CERTAIN), [0] * len(labels)
        self._favoured = ceil((1 / len(labels) + _ABOVE_GUESSING) * CERTAIN)
        self.reset()

    def reset(self) -> None:
        self._seen, self._is_reported = 0, False

    def add(self, shares: "Sequence[int]") -> "str | int | None":
        for at in self._wanted:
            if shares[at] >= self._favoured:
                break
        else:
            found = self._report() if self._seen else None
            self.reset()
            return found
        if self._is_reported:
            return None
        totals = self._totals
        for at in range(len(totals)):
            totals[at] = totals[at] + shares[at] if self._seen else shares[at]
        self._seen += 1
        return self._report() if self._seen >= self._looks else None

    def _report(self) -> "str | int | None":
        totals = self._totals
        best = totals.index(max(totals))
        if self._is_reported or best not in self._wanted:
            return None
        for at in range(len(totals)):
            if at != best and totals[best] - totals[at] < self._lead:
                return None
        self._is_reported = True
        return self._labels[best]
