"""The learning rate, as each trained layer's steps take it: a multiplier and a shift."""

import struct
from math import frexp

_RATE = "<hh"  # the kernel's Rate record
_RATE_SIZE = 4
_MULTIPLIER_BITS = 14


class Rates:
    rate: float

    def __init__(self, fractions: "list[int | None]", batch: int) -> None:
        """Two for each layer: the fraction bits of a row's gain, then of its bias if that moves."""
        self._fractions, self._batch = fractions, batch
        self.memory = bytearray(_RATE_SIZE * len(fractions))

    def set(self, rate: float) -> None:
        mantissa, exponent = frexp(rate / self._batch)
        multiplier = round(mantissa * (1 << _MULTIPLIER_BITS))
        for index, fraction in enumerate(self._fractions):
            if fraction is not None:
                shift = _MULTIPLIER_BITS - exponent - fraction
                struct.pack_into(_RATE, self.memory, _RATE_SIZE * index, multiplier, shift)
        self.rate = rate

    def of_weights(self, layer: int) -> memoryview:
        return memoryview(self.memory)[_RATE_SIZE * 2 * layer :]

    def of_biases(self, layer: int) -> memoryview:
        return self.of_weights(layer)[_RATE_SIZE:]
