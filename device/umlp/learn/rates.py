"""The learning rate, as each trained layer's steps take it: a multiplier and a shift."""

import struct
from math import frexp

from ..ops import layers_of
from .scales import weight_fraction, z_fraction

if False:
    from ..runtime.runner import Runner

_RATE = "<hh"  # the kernel's Rate record
_RATE_SIZE = 4
_MULTIPLIER_BITS = 14


class Rates:
    def __init__(self, runner: "Runner", first: int, batch: int, rate: float) -> None:
        self._batch, self._is_biased = batch, runner.is_biased
        # For each layer, the fraction bits of a row's gain and then those of its bias.
        self._fractions = []
        for layer in list(layers_of(runner.model))[first:]:
            self._fractions.append(16 + weight_fraction(layer) - layer.source.fraction)
            self._fractions.append(z_fraction(layer) + layer.shift)
        self.memory = bytearray(_RATE_SIZE * len(self._fractions))
        self.set(rate)

    def set(self, rate: float) -> None:
        mantissa, exponent = frexp(rate / self._batch)
        for index, fraction in enumerate(self._fractions):
            is_frozen = index % 2 == 1 and not self._is_biased
            multiplier = 0 if is_frozen else round(mantissa * (1 << _MULTIPLIER_BITS))
            shift = _MULTIPLIER_BITS - exponent - fraction
            struct.pack_into(_RATE, self.memory, _RATE_SIZE * index, multiplier, shift)
        self.rate = rate

    def of_weights(self, layer: int) -> memoryview:
        return memoryview(self.memory)[_RATE_SIZE * 2 * layer :]

    def of_biases(self, layer: int) -> memoryview:
        return self.of_weights(layer)[_RATE_SIZE:]
