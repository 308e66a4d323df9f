"""Reports each word or sound once, though several overlapping samples hold it."""

from array import array

from .records import CLASSIFY

if False:
    from collections.abc import Sequence

    from .network import Network, Sample

_ABOVE_GUESSING = 0.3  # of probability: with less, the network has heard nothing that it knows


class Spotter:
    """Takes each of a `Window`'s samples in turn.

    A sound lasts while the network favours some class that is not to be ignored. Its
    probabilities are added up. When it ends, or after `looks` samples, the best class is reported
    if it is ahead of the next by `lead`. Then nothing is reported until the sound has ended.
    """

    def __init__(
        self, net: "Network", lead: float = 0.7, ignore: "Sequence[str]" = (), looks: int = 4
    ) -> None:
        if net.task != CLASSIFY or net.outputs < 2:
            raise ValueError("needs a classifier with an output for each class")
        if not 0 < lead < looks:
            raise ValueError("lead must be above 0, and less than looks")
        for label in ignore:
            if label not in net.labels:
                raise ValueError("the model has no label %s" % label)
        self._net, self._lead, self._looks, self._ignore = net, lead, looks, ignore
        self._take_classes()

    def _take_classes(self) -> None:
        net = self._net
        self._wanted = [at for at, label in enumerate(net.labels) if label not in self._ignore]
        self._favoured = 1 / net.outputs + _ABOVE_GUESSING
        self._chances = array("f", bytes(4 * net.outputs))
        self._totals = array("f", bytes(4 * net.outputs))
        self.reset()

    def reset(self) -> None:
        """Forget the sound so far."""
        self._seen, self._is_reported = 0, False

    def add(self, sample: "Sample") -> "str | int | None":
        """The label of a sound that has now been recognised, or else None."""
        if len(self._chances) != self._net.outputs:  # a Trainer has added a class
            self._take_classes()
        chances, totals = self._net.predict(sample, self._chances), self._totals
        for at in self._wanted:
            if chances[at] >= self._favoured:
                break
        else:
            found = self._report() if self._seen else None
            self.reset()
            return found
        for at in range(len(totals)):
            totals[at] = totals[at] + chances[at] if self._seen else chances[at]
        self._seen += 1
        return self._report() if self._seen >= self._looks else None

    def _report(self) -> "str | int | None":
        if self._is_reported:
            return None
        totals = self._totals
        second, best = sorted(range(len(totals)), key=lambda at: totals[at])[-2:]
        self._is_reported = best in self._wanted and totals[best] - totals[second] >= self._lead
        return self._net.labels[best] if self._is_reported else None
