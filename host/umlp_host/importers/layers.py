"""Folds another framework's operations, given in order, into dense layers."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..description import Activation
from ..network import Dense, Floats, Limits
from .refusals import unsupported

_MOST_VALUES = 1 << 24  # in the input, with its batch
_UNLIMITED = 1e38  # exporters write the largest float for no limit
_MOST_GROWTH = 2  # in weights, for which a layer's time and rounding are worth saving


def one_sample(values: Floats, width: int) -> Floats:
    """The part of a whole batch's `values` that each sample has."""
    samples = values.reshape(-1, width)
    if not np.array_equal(samples[1:], samples[:-1], equal_nan=True):
        raise unsupported("a constant that differs between the samples of a batch")
    return values[:width]


class Layers:
    """`shape` is that of the tensor reached so far, with its batch dimension."""

    def __init__(self, shape: Sequence[int]) -> None:
        self.shape = tuple(map(int, shape))
        if not 0 < math.prod(self.shape) <= _MOST_VALUES:
            raise unsupported(f"an input of shape {self.shape}")
        self.layers: list[Dense] = []
        self.gives_logits = False
        """Whether the last activation is one that the source's outputs have yet to go through."""
        self._ends_in_step = False  # whether the last layer came from `affine`
        self._batch = self.shape[0]
        self._low, self._high = self._flat(-np.inf), self._flat(np.inf)
        # Gains and offsets: those before the first layer, and those not yet folded into any.
        self._leading = self._pending = self._identity()

    @property
    def width(self) -> int:
        return len(self.layers[-1].weights) if self.layers else math.prod(self.shape)

    def reshape(self, shape: Sequence[int]) -> None:
        self.shape = np.broadcast_to(0, math.prod(self.shape)).reshape(shape).shape

    def scale(self, gain: ArrayLike = 1.0, offset: ArrayLike = 0.0) -> None:
        """Multiply and add, with numpy's broadcasting."""
        self._refuse_after_log_softmax()
        shape = np.broadcast_shapes(self.shape, np.shape(gain), np.shape(offset))
        if math.prod(shape) != math.prod(self.shape):
            raise unsupported("arithmetic that repeats its input")
        self.shape, (earlier_gain, earlier_offset) = shape, self._pending
        gain = self._flat(gain)
        self._pending = earlier_gain * gain, earlier_offset * gain + self._flat(offset)

    def arithmetic(self, operator: str, constant: Floats, constant_first: bool) -> None:
        match operator, constant_first:
            case "Add", _:
                self.scale(offset=constant)
            case "Mul", _:
                self.scale(constant)
            case "Sub", True:
                self.scale(-1, constant)
            case "Sub", False:
                self.scale(offset=-constant)
            case "Div", False:
                self.scale(1 / constant)
            case _:
                raise unsupported("division by a layer's values")

    def normalize(self, mean: Floats, variance: Floats, gamma: ArrayLike, beta: ArrayLike) -> None:
        self.scale(1 / np.sqrt(variance), -mean / np.sqrt(variance))
        self.scale(gamma, beta)

    def along(self, axes: int | Sequence[int], values: ArrayLike) -> Floats:
        """`values`, shaped to broadcast along `axes`."""
        kept = {axis % len(self.shape) for axis in np.atleast_1d(axes)}
        shape = [size if axis in kept else 1 for axis, size in enumerate(self.shape)]
        array = np.asarray(values, float)
        return array.reshape(shape if array.size > 1 else ())

    def dense(self, weights: ArrayLike, bias: ArrayLike = 0.0, grid: ArrayLike = ()) -> None:
        """`weights` are shaped (outputs, inputs); `grid` is their step, or each row's."""
        self._refuse_after_log_softmax()
        matrix = np.array(weights, float)
        outputs, inputs = matrix.shape
        rows = math.prod(self.shape[:-1])
        if self.shape[-1] != inputs or rows not in (1, self._batch):
            raise unsupported(f"a dense layer on unflattened values of shape {self.shape[1:]}")
        if self._ends_linear:
            self._fold_back()
        gain, offset = (one_sample(part, inputs) for part in self._pending)
        if not self.layers and (gain > 0).all():
            self._leading, gain, offset = (gain, offset), np.ones(inputs), np.zeros(inputs)
        steps = np.resize(grid, outputs) if np.size(grid) in (1, outputs) else None
        layer = Dense(matrix, np.zeros(outputs) + np.ravel(bias), "linear", grid=steps)
        self.layers.append(layer.times_inputs(gain, offset))
        self.shape = (*self.shape[:-1], outputs)
        self._pending = self._identity()
        if self._ends_in_step:
            self._join_last_two()
        self._ends_in_step = False

    def affine(self, weights: ArrayLike, bias: ArrayLike = 0.0) -> None:
        """A step such as PCA, which is no layer of the source's and may join its neighbours."""
        self.dense(weights, bias)
        self._join_last_two()
        self._ends_in_step = True

    def rearrange(self, move: Callable[[NDArray[Any]], NDArray[Any]], what: str) -> None:
        """Apply `move`, which must leave the values and their order alone."""
        places = np.arange(math.prod(self.shape))
        moved = move(places.reshape(self.shape))
        if not np.array_equal(moved.ravel(), places):
            raise unsupported(f"{what}, which reorders, drops or repeats values")
        self.shape = moved.shape

    def activate(self, activation: Activation, slope: float = 0.01) -> None:
        if activation == "linear":
            return
        if not self.layers:
            raise unsupported(f"{activation} before the first dense layer")
        self._refuse_after_log_softmax()
        is_positive = self.layers[-1].activation in ("relu", "sigmoid") and self._is_settled
        if activation == "relu" and is_positive:
            return
        self._end_linear()
        layer = replace(self.layers[-1], activation=activation, slope=slope, limits=None)
        limits = self.layers[-1].limits
        if limits and activation != "softmax":  # it never falls, so it can saturate afterwards
            limits = Limits(*map(layer.activate, limits))
        self.layers[-1] = replace(layer, limits=limits)

    @property
    def gives_probabilities(self) -> bool:
        """Whether the values reached so far are a softmax's own."""
        is_softmax = bool(self.layers) and self.layers[-1].activation == "softmax"
        return is_softmax and self._is_settled and not self.gives_logits

    def spans_classes(self, axis: int) -> bool:
        """Whether `axis` runs through one sample's values, and through all of them."""
        return self.shape[axis] == math.prod(self.shape[axis:]) == self.width

    def softmax(self, axis: int = -1, *, log: bool = False) -> None:
        if not self.spans_classes(axis):
            raise unsupported("softmax over anything but the classes")
        self.activate("softmax")
        self.gives_logits = log

    def split_sigmoid(self) -> None:
        """One probability becomes two, the first being its complement."""
        last, halves = self.layers[-1], np.array([-0.5, 0.5])
        if not self._is_settled:
            raise unsupported("the complement of a scaled probability")
        if last.limits:
            raise unsupported("the complement of a quantized probability")
        self.layers[-1] = Dense(halves[:, None] * last.weights, halves * last.bias, "softmax")
        self.shape = (*self.shape[:-1], 2)
        self._pending = self._identity()

    def split_score(self) -> None:
        """One score becomes two, the first being its negative."""
        self.affine([[-1.0], [1.0]])

    def clip(self, low: ArrayLike = -np.inf, high: ArrayLike = np.inf) -> None:
        """Saturate the values reached so far."""
        low, high = self._flat(low), self._flat(high)
        low = np.where(low < -_UNLIMITED, -np.inf, low)
        high = np.where(high > _UNLIMITED, np.inf, high)
        if self.layers and not low.any() and np.isinf(high).all():
            self.activate("relu")
            return
        if self._ends_linear:
            self._fold_back()
        gain, offset = self._pending
        if not gain.all() or (low > high).any():
            raise unsupported("limits on a constant, or limits with the higher first")
        ends = np.sort((np.array([low, high]) - offset) / gain, axis=0)
        if not self.layers:
            self._low, self._high = np.clip([self._low, self._high], *ends)
            return
        last, (low, high) = self.layers[-1], (one_sample(end, self.width) for end in ends)
        if last.activation == "softmax":
            raise unsupported("limits on the results of softmax")
        before = last.limits or last.activate(np.outer([-np.inf, np.inf], np.ones(self.width)))
        self.layers[-1] = replace(last, limits=Limits(*np.clip(before, low, high)))

    def _refuse_after_log_softmax(self) -> None:
        if self.gives_logits:
            raise unsupported("arithmetic after log-softmax")

    def _join_last_two(self) -> None:
        """Multiply them out, unless a narrow middle saves most of the weights."""
        if len(self.layers) < 2:
            return
        first, second = self.layers[-2:]
        apart = first.weights.size + second.weights.size
        together = len(second.weights) * first.weights.shape[1]
        if first.activation == "linear" and not first.limits and together <= _MOST_GROWTH * apart:
            weights, bias = second.weights @ first.weights, second.weights @ first.bias
            self.layers[-2:] = [Dense(weights, bias + second.bias, "linear")]

    @property
    def _ends_linear(self) -> bool:
        return bool(self.layers) and self.layers[-1].activation == "linear"

    @property
    def _is_settled(self) -> bool:
        return bool((self._pending[0] == 1).all() and not self._pending[1].any())

    def _settle(self) -> None:
        if not self._is_settled:
            self._end_linear()

    def _end_linear(self) -> None:
        """End in a linear layer that includes the pending scaling."""
        if self._ends_linear:
            self._fold_back()
        else:
            self.reshape((-1, self.width))
            self.dense(np.eye(self.width))

    def _fold_back(self) -> None:
        if self._is_settled:
            return
        gain, offset = (one_sample(part, self.width) for part in self._pending)
        self.layers[-1] = self.layers[-1].times_outputs(gain, offset)
        self._pending = self._identity()

    def _flat(self, values: ArrayLike) -> Floats:
        return np.broadcast_to(np.asarray(values, float), self.shape).ravel()

    def _identity(self) -> tuple[Floats, Floats]:
        return self._flat(1), self._flat(0)
