"""Backpropagation, as kernel steps. kernels/source/learning.py has the arithmetic of each.

The last layer's errors are targets - outputs. Then, for each layer from the last to the first:

    deltas = errors * slope of the activation
    errors of the layer before = sum over rows of weights * delta

and then for each layer:

    weights += rate * delta * inputs
    bias    += rate * delta

At the default rate, `restrain` first shrinks the deltas of any layer whose step would overshoot.
"""

import struct

from ..kernels import kernel
from ..kernels.layouts import CARRIED_BYTES, CARRIED_RANDOM, RATE_BYTES
from ..ops import layers_of
from ..records import CLASSIFY, LINEAR, SOFTMAX, padded
from ..runtime.link import Arena, softmax_step
from . import (
    MOST_TARGET,
    bit_length,
    first_random,
    gives_probabilities,
    output_fraction,
    weight_fraction,
)

if False:
    from collections.abc import Iterator

    from ..kernels.layouts import Step
    from ..network import Runner
    from ..ops.dense import Layer
    from . import Session

learning = kernel("learning")
dense = kernel("dense")

_ERROR_BITS = 14  # the fraction bits that errors start with, beyond those of the outputs
_SQUARE_SHIFT = 14  # `restrain` drops this many bits of each square
_GROUP_ERRORS_SIZE = 16  # four 32-bit errors
_NO_LIMIT = 65535  # no miss is larger

# How many bits the squared lengths in `restrain` may take at the default rate. A classifier's
# probabilities move by at most a quarter of what `z` does, and forgive a step too far.
_ALLOWANCE = 6
_CLASSES_ALLOWANCE = 10


def link_backward(runner: "Runner", session: "Session") -> None:
    """Give `session` the programs that go backward through a staged runner's model."""
    arena = Arena(runner.model, runner.memory, runner.stream)
    backward = Backward(arena, session)
    if session.practice:
        session.misses = arena.programs(backward.misses())
    session.backward = arena.programs(backward.steps(runner.state))
    if session.options.batch > 1:
        from .batch_setup import link_batch

        session.batch_programs = link_batch(backward)


class Backward:
    """The backward pass of the layers from `options.first` on, which it numbers from 0."""

    def __init__(self, arena: Arena, session: "Session") -> None:
        options = session.options
        self.arena, self.model, self.options = arena, arena.model, options
        self.targets, self.rates, first = session.targets, session.rates, options.first
        self.layers: list[Layer] = list(layers_of(arena.model))[first:]
        is_classifier = self.model.header.task == CLASSIFY
        self.gives_class_probabilities = is_classifier and gives_probabilities(self.model)
        is_softmax = self.layers[-1].operation.activation == SOFTMAX
        self.softmax = [softmax_step(arena)] if is_softmax else []
        # tensors[i] is what layer i reads, and tensors[i + 1] what it writes.
        self.tensors = [arena.tensor(first + i) for i in range(len(self.layers) + 1)]
        # One buffer holds what is carried, then each layer's deltas and their fraction bits.
        sizes = [padded(2 * layer.outputs + 2) for layer in self.layers]
        self.carried = bytearray(CARRIED_BYTES + sum(sizes))
        struct.pack_into("<i", self.carried, 4 * CARRIED_RANDOM, first_random(options.seed))
        self.all_deltas = memoryview(self.carried)[CARRIED_BYTES:]
        self.deltas = [self.all_deltas[sum(sizes[:i]) :] for i in range(len(sizes))]
        arena.owners += (self.carried, self.rates, self.targets.misses)

    def steps(self, state: object) -> "Iterator[Step]":
        """Yield all that follows the forward pass. In a batch, the update comes later."""
        yield from self.find_deltas()
        if self.options.batch == 1:
            yield from self.update(self.layers)
        yield learning.count_step, state

    def find_deltas(self) -> "Iterator[Step]":
        errors, last = self.arena.scratch, len(self.layers) - 1
        yield from self.misses()
        if self.softmax and not self.targets.is_entropy:
            yield learning.centre, errors, self.tensors[-1], self.layers[-1].outputs
        gained = output_fraction(self.model) + _ERROR_BITS  # fraction bits since the last deltas
        for index in range(last, -1, -1):
            layer, deltas = self.layers[index], self.deltas[index]
            activation, outputs = layer.operation.activation, self.tensors[index + 1]
            # Cross-entropy's derivative cancels that of the output's activation.
            if activation != LINEAR and not (index == last and self.targets.is_entropy):
                leak = layer.slope_below_zero()
                yield learning.slope, errors, outputs, layer.outputs, activation, leak
                gained -= 1
            yield learning.normalize, errors, deltas, layer.outputs, self.carried, gained
            if index > 0:
                shift = bit_length(layer.outputs)  # so that the sum over the rows fits
                yield learning.clear, errors, _GROUP_ERRORS_SIZE * layer.groups
                for block, row, rows in layer.runs():
                    row_deltas = deltas[2 * row :]
                    yield learning.pass_back, block, rows, row_deltas, errors, layer.groups, shift
                gained = weight_fraction(layer) - shift
            if self.options.is_restrained:
                yield self._restraint(index)

    def update(self, layers: "list[Layer]") -> "Iterator[Step]":
        """Move the weights of `layers`, the trained ones or copies of them, by the deltas."""
        gains, carried = self.arena.scratch, self.carried
        for index, layer in enumerate(layers):
            deltas, inputs, count = self.deltas[index], self.tensors[index], layer.outputs
            biases, groups = layer.operation.blocks[-1], layer.list_in(self.arena.scratch)
            # The weights' rate, and then the biases'.
            rates = memoryview(self.rates)[2 * RATE_BYTES * index :]
            # A row's gain is rate * delta.
            yield learning.clear, gains, 4 * count
            yield learning.descend, deltas, count, rates, carried, gains
            yield learning.descend, deltas, count, rates[RATE_BYTES:], carried, biases
            yield dense.list_values, inputs, layer.groups, groups  # a zero input moves no weight
            for block, row, rows in layer.runs():
                size, row_gains = layer.tile_size, gains[4 * row :]
                yield learning.update, block, rows, size, row_gains, inputs, groups, carried

    def misses(self) -> "Iterator[Step]":
        """Leave the outputs' errors in the scratch space, and keep what the loss is made from."""
        targets, outputs, count = self.targets, self.tensors[-1], self.layers[-1].outputs
        yield from self.softmax
        limit = _NO_LIMIT
        if self.options.is_restrained and not self.gives_class_probabilities:
            # A miss within a quarter of the targets' usual spread is never taken for a wild one.
            limit = max(min(int(targets.one) // 4, MOST_TARGET // 16), 16)
        misses, errors = targets.misses, self.arena.scratch
        yield learning.subtract, targets.values, outputs, count, misses, errors, self.carried, limit

    def _restraint(self, index: int) -> "Step":
        layer, is_last = self.layers[index], index == len(self.layers) - 1
        if self.gives_class_probabilities:
            allowance = _CLASSES_ALLOWANCE
        else:  # a hidden layer should not try to mend every one of many outputs
            allowance = _ALLOWANCE - (0 if is_last else bit_length(self.layers[-1].outputs))
        # The fraction bits of the inputs' squared length, in which a bias counts as an input of 1.
        squared = 2 * layer.source.fraction - _SQUARE_SHIFT
        bias_input = 1 << min(squared, 29) if squared > 0 else 0
        return (
            learning.restrain,
            self.tensors[index],
            layer.inputs,
            bias_input,
            self.deltas[index],
            layer.outputs,
            self.carried,
            allowance + squared,
            int(is_last),
        )
