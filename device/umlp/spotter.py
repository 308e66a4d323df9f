"""Reports each word or sound once, though several overlapping samples hold it."""

from array import array

if False:
    from collections.abc import Sequence

    from .network import Network
    from .runtime.runner import Sample


class Spotter:
    """Takes each of a `Window`'s samples in turn.

    A sound lasts while the network gives some class at least `threshold`. It is reported as the
    class that was likeliest over its first `looks` samples, unless that is a label to `ignore`.
    """

    def __init__(
        self,
        net: "Network",
        threshold: float = 0.8,
        ignore: "Sequence[str]" = (),
        looks: int = 3,
    ) -> None:
        if not 0.5 < threshold <= 1 or looks < 1:
            raise ValueError("threshold must be above 0.5 and at most 1, and looks 1 or more")
        for label in ignore:
            if label not in net.labels:
                raise ValueError("the model has no label %s" % label)
        self._net, self._threshold, self._ignore, self._looks = net, threshold, ignore, looks
        self._chances = array("f", bytes(4 * net.outputs))
        self.reset()

    def reset(self) -> None:
        """Forget the sound so far."""
        self._seen = 0  # samples of the present sound
        self._best, self._best_chance = 0, 0.0

    def add(self, sample: "Sample") -> "str | int | None":
        """The label of a sound that has now been recognised, or else None."""
        chances = self._net.predict(sample, self._chances)
        likeliest = max(range(len(chances)), key=lambda at: chances[at])
        label = self._net.labels[likeliest]
        if chances[likeliest] < self._threshold or label in self._ignore:
            found = self._net.labels[self._best] if 0 < self._seen < self._looks else None
            self.reset()
            return found
        if chances[likeliest] > self._best_chance:
            self._best, self._best_chance = likeliest, chances[likeliest]
        self._seen += 1
        return self._net.labels[self._best] if self._seen == self._looks else None
