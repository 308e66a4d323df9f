"""Backpropagation on the board. A board that only predicts never imports this."""

import struct
from math import frexp, ldexp, log

from .encode import input_map
from .format import (
    ANOMALY,
    CLASSIFY,
    LINEAR,
    OUTPUT_MAP,
    SIGMOID,
    SOFTMAX,
    Shape,
    layer_size,
    output_fraction,
)
from .kernels import kernel
from .layer import Layer, leak
from .loading import no_room
from .network import zeros
from .rows import input_fraction
from .trainable import power, widen

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from .batch import Batch
    from .kernels import Step
    from .network import Network, Sample

_steps: "Any" = __import__(kernel.__name__ + "_train", None, None, ("run",))


class Trainer:
    """Trains the last `last` layers of `net`, or all of them, by gradient descent."""

    _batch: "Batch | None" = None
    _number: "Any" = None
    _class = 0

    def __init__(
        self,
        net: "Network",
        rate: float = 0.01,
        last: "int | None" = None,
        batch: int = 1,
        loss: "str | None" = None,
        seed: int = 1,
    ) -> None:
        depth = len(net.layers)
        if last is not None and not 0 < last <= depth:
            raise ValueError("last must be from 1 to %d" % depth)
        if batch < 1:
            raise ValueError("batch must be at least 1")
        gives_shares = net.layers[-1].shape.activation in (SIGMOID, SOFTMAX)
        self._entropy = loss == "cross_entropy" if loss else gives_shares and net.task == CLASSIFY
        if loss not in (None, "squared_error") and not (self._entropy and gives_shares):
            raise ValueError("loss is squared_error or, after sigmoid or softmax, cross_entropy")
        _check_rate(rate)
        self._net = net
        self._first = depth - (last or depth)
        self._size = batch
        needed = heap_needed([layer.shape for layer in net.layers[self._first :]], batch)
        try:
            self._prepare(seed)
        except MemoryError:
            raise no_room(needed)  # noqa: B904
        self.rate = rate

    def step(self, x: "Sample", y: "int | str | float | Sample | None" = None) -> None:
        """Learn from one sample. `y` is a class, targets in real units, or None for anomalies."""
        net = self._net
        if net.layers is not self._layers:
            raise ValueError("a newer Trainer has taken over this network")
        if type(y) is int and net.task == CLASSIFY:
            self._aim_at_class(y)
        elif net.task != ANOMALY:
            self._aim_at(y)
        net.forward(x)
        _steps.run(self._program, None)
        if self._batch:
            self._batch.advance()
        net.learned += 1

    @property
    def rate(self) -> float:
        return self._rate

    @rate.setter
    def rate(self, rate: float) -> None:
        _check_rate(rate)
        self._rate = rate
        mantissa, exponent = frexp(rate / self._size)
        multiplier, shift = round(mantissa * 16384), 14 - exponent
        for index, layer in enumerate(self._layers[self._first :]):
            shape = layer.shape
            # From a real delta to a gain, and to the bias's units.
            to_gain = 16 + power(shape) + shape.fraction
            to_gain -= 2 * input_fraction(self._net, self._first + index)
            rates = multiplier, shift - to_gain, multiplier, shift - shape.fraction - shape.shift
            struct.pack_into("4h", self._state, 8 + 8 * index, *rates)

    @property
    def loss(self) -> float:
        """The loss on the last sample, before its update, until the network next runs."""
        shape = self._layers[-1].shape
        one = ldexp(1, output_fraction(shape))
        total = 0.0
        for output, target in zip(self._net.activated, self._targets):  # noqa: B905
            y, t = output / one, target / one
            if not self._entropy:
                total += (y - t) ** 2 / 2
                continue
            total -= t * log(max(y, 0.5 / one))
            if shape.activation == SIGMOID:
                total -= (1 - t) * log(1 - y)
        return total

    def _aim_at_class(self, index: int) -> None:
        targets = self._targets
        if not 0 <= index < self._classes:
            raise ValueError("the class must be from 0 to %d" % (self._classes - 1))
        if self._net.outputs == 1:
            targets[0] = index * self._one
            return
        if self._class < 0:  # the last targets were not one-hot
            for other in range(self._classes):
                targets[other] = 0
        targets[self._class] = 0
        targets[index] = self._one
        self._class = index

    def _aim_at(self, y: "Any") -> None:
        net = self._net
        if type(y) is str or y is None:
            if y not in net.labels or net.task != CLASSIFY:
                raise ValueError("y must be a class or targets, not %r" % y)
            self._aim_at_class(list(net.labels).index(y))
            return
        if type(y) is int or type(y) is float:
            self._number[0] = y
            y = self._number
        self._class = -1
        clipped = kernel.run(self._to_targets, y)
        if clipped < 0:
            clipped = net.retry(kernel.run, self._to_targets, y, net.outputs)
        if clipped:
            raise ValueError("a target is beyond what this network can output")

    def _prepare(self, seed: int) -> None:
        net, first = self._net, self._first
        layers = net.layers[:first] + [widen(net, index) for index in range(first, len(net.layers))]
        net.use(layers)
        self._layers = layers
        # The errors' fraction bits, the random number generator, then two rates a layer.
        self._state = zeros("i", 8 + 8 * (len(layers) - first))
        self._state[1] = seed * 2654435761 & 0x3FFFFFFF
        self._deltas = [zeros("h", 2 * (layer.shape.outputs + 2 & ~1)) for layer in layers[first:]]
        self._prepare_targets()
        if self._size == 1:
            steps = self._backward() + self._update(layers[first:])
        else:
            from .batch import Batch

            kept = net.values[first:-1] + self._deltas
            self._batch = Batch(_steps, net.work, self._size, layers[first:], kept, self._update)
            steps = self._backward() + self._batch.each_sample()
        self._program = kernel.link(net.work, steps)

    def _prepare_targets(self) -> None:
        net, count = self._net, self._net.outputs
        self._classes = max(count, 2)
        self._one = min(int(ldexp(1, output_fraction(net.layers[-1].shape))), 32767)
        self._targets = net.values[0] if net.task == ANOMALY else zeros("h", 2 * count)
        self._number = [0]
        self._maps = maps = bytearray(net.header.output_maps)
        for at in range(0, len(maps), 12):
            base, gain, exponent = struct.unpack_from(OUTPUT_MAP, maps, at)
            low, high = (
                ldexp(base - abs(gain) // 2, -exponent),
                ldexp(base + abs(gain) // 2, -exponent),
            )
            maps[at : at + 12] = input_map(low, high, -32767, 32767)
        steps = [
            (kernel.locate, net.work, count, 0),
            (kernel.scale, net.work, maps, len(maps), self._targets, count),
        ]
        self._to_targets = kernel.link(net.work, steps)

    def _backward(self) -> "list[Step]":
        """Steps that find each trained layer's deltas, last layer first."""
        net, state, errors = self._net, self._state, self._net.sums
        values, shape = net.activated, self._layers[-1].shape
        steps = [net.softmax_step(_steps.softmax)] if shape.activation == SOFTMAX else []
        steps.append((_steps.subtract, self._targets, values, errors, shape.outputs, state))
        if shape.activation == SOFTMAX and not self._entropy:
            steps.append((_steps.centre, errors, values, shape.outputs))
        gained = output_fraction(shape) + 14
        for index in range(len(self._layers) - 1, self._first - 1, -1):
            layer, deltas = self._layers[index], self._deltas[index - self._first]
            shape, count = layer.shape, layer.shape.outputs
            # Cross-entropy's derivative cancels that of the output's activation.
            if shape.activation != LINEAR and not (self._entropy and values is net.activated):
                steps.append((_steps.slope, errors, values, count, shape.activation, leak(shape)))
                gained -= 1
            steps.append((_steps.normalize, errors, deltas, count, state, gained))
            if index > self._first:
                groups, shift = shape.inputs + 3 >> 2, frexp(count)[1]
                steps.append((_steps.clear, errors, 4 * groups))
                for block, row, rows, _ in layer.runs():
                    part = memoryview(deltas)[row:]
                    steps.append((_steps.spread, block, part, errors, rows, groups, shift))
                gained = power(shape) + shape.fraction - input_fraction(net, index) - shift
                values = net.values[index]
        return steps

    def _update(self, layers: "Sequence[Layer]") -> "list[Step]":
        """Steps that move the weights of `layers` by the deltas."""
        net, state, gains = self._net, self._state, self._net.sums
        steps: list[Step] = []
        for index, layer in enumerate(layers):
            count, deltas = layer.shape.outputs, self._deltas[index]
            rates = memoryview(state)[2 + 2 * index :]
            inputs, groups = net.values[self._first + index], layer.shape.inputs + 3 >> 2
            steps.append((_steps.clear, gains, count))
            steps.append((_steps.descend, deltas, count, rates, state, gains, 4))
            if net.biased:
                biases = memoryview(layer.blocks[-1])[4:]
                steps.append((_steps.descend, deltas, count, rates[1:], state, biases, 8))
            steps.append((_steps.list_wide, inputs, net.work, groups))
            for block, row, rows, size in layer.runs():
                part = memoryview(gains)[row:]
                steps.append((_steps.update, block, net.work, part, rows, size, state))
        return steps


def heap_needed(shapes: "Sequence[Shape]", batch: int) -> int:
    """An upper estimate of the heap that a Trainer of these layers adds on a 32-bit board."""
    weights = sum(layer_size(Shape(*(shape[:2] + (16,) + shape[3:]))) for shape in shapes)
    sample = sum(2 * (shape.inputs + shape.outputs) + 192 for shape in shapes)
    rows_at_work = 8 * max(shape.inputs for shape in shapes)
    held = weights + min(weights, batch * sample) * (batch > 1)
    return int(held + held // 16 + sample + rows_at_work + 1024 + 512 * len(shapes))


def _check_rate(rate: float) -> None:
    if not 0 <= rate <= 1000:
        raise ValueError("rate must be from 0 to 1000")
