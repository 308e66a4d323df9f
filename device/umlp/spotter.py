"""Reports each word or sound once, though several overlapping samples hold it."""

import struct
from array import array

from .modules import borrowing
from .records import CLASSIFY, SHARE_FRACTION
from .spotter_rules import rule_for

with borrowing:  # another thread's first load may be importing this
    from .network import reading_of

if False:
    from collections.abc import Sequence

    from .network import Network, Sample


class Spotter:
    """Takes each of a `Window`'s samples in turn, and says when it has heard a class.

    It goes by the model's own threshold, or by `threshold`. For a model that stores none, or if
    given `lead` or `looks`, it goes by the best class's lead. Labels in `ignore` are not reported.
    """

    def __init__(
        self,
        net: "Network",
        lead: "float | None" = None,
        ignore: "Sequence[str]" = (),
        looks: "int | None" = None,
        threshold: "float | None" = None,
    ) -> None:
        if net.task != CLASSIFY:
            raise ValueError("needs a classifier")
        stored = reading_of(net.runner.model).get("spotting")
        self._net, self._options = net, (stored, lead, ignore, looks, threshold)
        self._take_classes()

    def _take_classes(self) -> None:
        outputs = self._net.outputs
        self._rule = rule_for(self._net.labels, outputs, *self._options)
        self._floats, self._shares = array("f", bytes(4 * outputs)), [0] * outputs
        self._halves, self._all = array("H", bytes(4 * outputs)), "%ds" % (4 * outputs)

    def reset(self) -> None:
        """Forget the sound so far."""
        self._rule.reset()

    def add(self, sample: "Sample") -> "str | int | None":
        """The label of a sound that has now been recognised, or else None."""
        if len(self._shares) != self._net.outputs:  # a Trainer has added a class
            self._take_classes()
        halves, shares = self._halves, self._shares
        struct.pack_into(self._all, halves, 0, self._net.predict(sample, self._floats))
        for at in range(len(shares)):
            shares[at] = _share(halves[2 * at], halves[2 * at + 1])
        return self._rule.add(shares)


def _share(low: int, high: int) -> int:
    """The share of the 32-bit float with these halves. Reading it as a float would allocate."""
    mantissa = (high & 0x7F | 0x80) << 16 | low
    shift = 127 + 23 - SHARE_FRACTION - (high >> 7 & 0xFF)
    size = mantissa >> min(max(shift, 0), 24)
    return -size if high >> 15 else size
