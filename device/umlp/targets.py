"""What a sample's outputs should have been, in the last layer's own integers."""

import struct
from math import ldexp, log

from .encode import input_map
from .format import ANOMALY, CLASSIFY, OUTPUT_MAP, SIGMOID, output_fraction
from .kernels import kernel
from .linking import zeros
from .network import retry

if False:
    from typing import Any

    from .network import Network


class Targets:
    def __init__(self, net: "Network") -> None:
        self._net, count = net, net.outputs
        self.values = net.values[0] if net.task == ANOMALY else zeros("h", 2 * count)
        self._one = min(int(ldexp(1, output_fraction(net.layers[-1].shape))), 32767)
        self._class = 0
        self._number = [0]
        # Each output map, inverted.
        self._maps = maps = bytearray(net.header.output_maps)
        for at in range(0, len(maps), 12):
            base, gain, exponent = struct.unpack_from(OUTPUT_MAP, maps, at)
            low, high = (ldexp(base + side * abs(gain) // 2, -exponent) for side in (-1, 1))
            maps[at : at + 12] = input_map(low, high, -32767, 32767)
        locate = (kernel.locate, net.work, count, 0)
        scale = (kernel.scale, net.work, maps, len(maps), self.values, count)
        self._program = kernel.link(net.work, [locate, scale])

    def set(self, y: "Any") -> None:
        net, values, kind = self._net, self.values, type(y)
        if kind is int and net.task == CLASSIFY:
            if not 0 <= y < len(net.labels):
                raise ValueError("the class must be from 0 to %d" % (len(net.labels) - 1))
            if net.outputs == 1:
                values[0] = y * self._one
                return
            if self._class < 0:  # the last targets were not one-hot
                for index in range(net.outputs):
                    values[index] = 0
            values[self._class] = 0
            values[y] = self._one
            self._class = y
        elif net.task == ANOMALY:
            pass  # its inputs are its targets
        elif kind is bool:
            self.set(int(y))
        elif kind is str or y is None:
            if net.task != CLASSIFY or y not in list(net.labels):
                raise ValueError("y must be a class or targets, not %r" % y)
            self.set(net.labels.index(y))
        else:
            if kind is int or kind is float:
                self._number[0] = y
                y = self._number
            self._class = -1
            clipped = kernel.run(self._program, y)
            if clipped < 0:
                clipped = retry(kernel.run, self._program, y, net.outputs)
            if clipped:
                raise ValueError("a target is beyond what this network can output")

    def loss(self, is_entropy: bool) -> float:
        shape = self._net.layers[-1].shape
        one = ldexp(1, output_fraction(shape))
        total = 0.0
        for output, target in zip(self._net.activated, self.values):
            y, t = output / one, target / one
            if not is_entropy:
                total += (y - t) ** 2 / 2
            elif shape.activation == SIGMOID:
                total -= t * log(max(y, 0.5 / one)) + (1 - t) * log(1 - y)
            elif t:
                total -= t * log(max(y, 0.5 / one))
        return total
