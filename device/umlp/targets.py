"""What a sample's outputs should have been, in the last layer's own integers."""

import struct
from math import ldexp, log

from .encode import input_map
from .format import ANOMALY, CLASSIFY, OUTPUT_MAP, REGRESS, SIGMOID, SOFTMAX, output_fraction
from .kernels import kernel
from .linking import zeros
from .network import retry
from .rows import stored_section

if False:
    from typing import Any

    from .kernels import Values
    from .network import Network

_CLASS_TYPES = (int, bool, str, type(None))
_SHARES = (SIGMOID, SOFTMAX)


class Targets:
    _program: "Any" = None

    def __init__(self, net: "Network", is_entropy: bool) -> None:
        self._net, self.is_entropy, count = net, is_entropy, net.outputs
        self.values = net.values[0] if net.task == ANOMALY else zeros("h", 2 * count)
        self._one = min(int(ldexp(1, output_fraction(net.layers[-1].shape))), 32767)
        self._class, self._classes = 0, count if net.task == CLASSIFY and count > 1 else 0
        if net.task == REGRESS:
            self._link()

    def set(self, y: "Any") -> None:
        """Take a class's index or label, targets in real units, or nothing for an anomaly model."""
        if type(y) is int and 0 <= y < self._classes and self._class >= 0:
            values = self.values
            values[self._class] = 0
            values[y] = self._one
            self._class = y
        elif self._net.task == CLASSIFY and type(y) in _CLASS_TYPES:
            self._set_class(y)
        elif self._net.task != ANOMALY:
            self._set_real(y)

    def _set_class(self, y: "Any") -> None:
        labels, values = self._net.labels, self.values
        if type(y) is str and type(labels) is list and y in labels:
            y = labels.index(y)
        if type(y) is str or y is None or not 0 <= y < len(labels):
            raise ValueError("y must be a label or a class from 0 to %d" % (len(labels) - 1))
        if len(values) == 1:
            # Only a probability's classes part at one half. Any other output's part at zero.
            is_share = self._net.layers[-1].shape.activation in _SHARES
            values[0] = y * self._one - (0 if is_share else self._one >> 1)
        else:
            for index in range(len(values)):
                values[index] = self._one * (index == y)
            self._class = int(y)

    def _set_real(self, y: "Any") -> None:
        if not self._program:  # most classifiers never need it
            self._link()
        if type(y) in _CLASS_TYPES or type(y) is float:
            self._number[0] = y
            y = self._number
        self._class = -1  # no longer one-hot
        clipped = kernel.run(self._program, y)
        if clipped < 0:
            clipped = retry(kernel.run, self._program, y, self._net.outputs)
        if clipped:
            raise ValueError(
                "a target is beyond what this network can output (create's output_range)"
            )

    def _link(self) -> None:
        net, count = self._net, self._net.outputs
        self._number = [0]
        # Each output map, inverted.
        self._maps = maps = bytearray(stored_section(net, net.header.output_maps))
        for at in range(0, len(maps), 12):
            base, gain, exponent = struct.unpack_from(OUTPUT_MAP, maps, at)
            low, high = (ldexp(base + side * abs(gain) // 2, -exponent) for side in (-1, 1))
            maps[at : at + 12] = input_map(low, high, -32767, 32767)
        locate = (kernel.locate, net.work, count, 0)
        scale = (kernel.scale, net.work, maps, len(maps), self.values, count)
        self._program = kernel.link(net.work, [locate, scale])

    def loss(self, misses: "Values") -> float:
        shape = self._net.layers[-1].shape
        one = ldexp(1, output_fraction(shape))
        total = 0.0
        for miss, target in zip(misses, self.values):
            y, t = (target - (miss >> 14)) / one, target / one
            if not self.is_entropy:
                total += (y - t) ** 2 / 2
            elif shape.activation == SIGMOID:
                total -= t * log(max(y, 0.5 / one)) + (1 - t) * log(max(1 - y, 0.5 / one))
            elif t:
                total -= t * log(max(y, 0.5 / one))
        return total
