"""The kernel steps of backpropagation through a network's trainable layers."""

import struct
from math import frexp

from .format import CLASSIFY, LINEAR, SIGMOID, SOFTMAX, output_fraction
from .kernels import kernel
from .layer import leak, runs
from .linking import softmax_step, zeros
from .rows import input_fraction
from .trainable import weight_fraction

if False:
    from collections.abc import Iterator, Sequence
    from typing import Any

    from .kernels import Step, Values
    from .network import Layer, Network

learning: "Any" = __import__(kernel.__name__ + "_train", None, None, ("run",))

# How many bits the squared lengths in `restrain` may take at the default rate. A classifier's
# probabilities move by at most a quarter of what `z` does, and forgive a step too far.
_ALLOWANCE, _CLASSES_ALLOWANCE = 6, 10


class Plan:
    """Trains the layers of `net` from index `first` on."""

    _sizes: "Values" = None

    def __init__(self, net: "Network", first: int, seed: int, restrained: bool) -> None:
        self.net, self.first = net, first
        layers = net.layers[first:]
        if restrained:
            self._sizes = zeros("i", 12)
        # The errors' fraction bits, the random number generator, two rates a layer, then `misses`.
        self.state = zeros("i", 8 + 8 * len(layers) + 4 * net.outputs)
        self.state[1] = seed * 2654435761 & 0x3FFFFFFF
        # Each layer's deltas and their fraction bits, in whole words.
        self.deltas = zeros("h", 2 * sum(layer.shape.outputs + 1 for layer in layers) + 2 & ~3)

    def misses(self) -> "Values":
        """The last step's targets less its outputs, with 14 more fraction bits."""
        return memoryview(self.state)[-self.net.outputs :]

    def set_rate(self, rate: float) -> None:
        mantissa, exponent = frexp(rate)
        multiplier, shift = round(mantissa * 16384), 14 - exponent
        for index, layer in enumerate(self.net.layers[self.first :]):
            shape, inputs = layer.shape, input_fraction(self.net, self.first + index)
            to_gain = 16 + weight_fraction(shape, inputs) - inputs
            to_bias = shape.fraction + shape.shift
            rates = multiplier, shift - to_gain, multiplier * self.net.biased, shift - to_bias
            struct.pack_into("4h", self.state, 8 + 8 * index, *rates)

    def backward(self, targets: "Values", is_entropy: bool) -> "Iterator[Step]":
        """Find each layer's deltas, last layer first."""
        net, errors = self.net, self.net.sums
        values, shape = net.activated, net.layers[-1].shape
        if shape.activation == SOFTMAX:
            yield softmax_step(net, learning.softmax, shape)
        for into in (self.misses(), errors):
            yield learning.subtract, targets, values, into, shape.outputs, self.state
        if shape.activation == SOFTMAX and not is_entropy:
            yield learning.centre, errors, values, shape.outputs
        gained = output_fraction(shape) + 14  # fraction bits since the last deltas
        for index in range(len(net.layers) - 1, self.first - 1, -1):
            layer, deltas = net.layers[index], self._deltas_of(index)
            shape, count = layer.shape, layer.shape.outputs
            # Cross-entropy's derivative cancels that of the output's activation.
            if shape.activation != LINEAR and not (is_entropy and values is net.activated):
                yield learning.slope, errors, values, count, shape.activation, leak(shape)
                gained -= 1
            yield learning.normalize, errors, deltas, count, self.state, gained
            if index > self.first:
                groups, shift = shape.inputs + 3 >> 2, frexp(count)[1]
                yield learning.clear, errors, 4 * groups
                for block, row, rows, _ in runs(layer):
                    part = deltas[row:]
                    yield learning.spread, block, part, errors, rows, groups, shift
                gained = weight_fraction(shape, input_fraction(net, index)) - shift
                values = net.values[index]
            if self._sizes:
                yield from self._restraint(index)

    def update(self, layers: "Sequence[Layer]") -> "Iterator[Step]":
        """Move the weights of `layers`, the trained ones or copies of them, by the deltas."""
        net, state, gains = self.net, self.state, self.net.sums
        for index, layer in enumerate(layers):
            count, deltas = layer.shape.outputs, self._deltas_of(self.first + index)
            rates = memoryview(state)[2 + 2 * index :]
            yield learning.descend, deltas, count, rates, state, gains, layer.blocks[-1]
            inputs = net.values[self.first + index]
            yield learning.list_wide, inputs, net.work, layer.shape.inputs + 3 >> 2
            for block, row, rows, size in runs(layer):
                yield learning.update, block, net.work, memoryview(gains)[row:], rows, size, state

    def _restraint(self, index: int) -> "Iterator[Step]":
        net, sizes, deltas = self.net, self._sizes, self._deltas_of(index)
        shape, squared = net.layers[index].shape, 2 * input_fraction(net, index) - 14
        is_last = int(index == len(net.layers) - 1)
        if net.task == CLASSIFY and net.layers[-1].shape.activation in (SIGMOID, SOFTMAX):
            allowance = _CLASSES_ALLOWANCE
        else:  # a hidden layer should not try to mend every one of many outputs
            allowance = _ALLOWANCE - (0 if is_last else frexp(net.outputs)[1])
        bias_input = 1 << min(squared, 29) if squared > 0 else 0
        yield learning.measure, net.values[index], shape.inputs, bias_input, sizes
        yield learning.measure, deltas, shape.outputs, 0, memoryview(sizes)[1:]
        yield learning.restrain, deltas, shape.outputs, sizes, allowance + squared, is_last

    def _deltas_of(self, index: int) -> "Values":
        before = self.net.layers[self.first : index]
        return memoryview(self.deltas)[sum(layer.shape.outputs + 1 for layer in before) :]
