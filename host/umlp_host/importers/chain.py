"""Gathers another framework's operations, in order, and folds them into dense layers."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from ..description import Activation, Description, Task
from ..errors import UmlpError
from ..network import Dense, FloatModel, Floats, Scaling
from ..quantization.calibration import Range
from ..quantization.folding import times_inputs, times_outputs

_MOST_VALUES = 1 << 24  # in the input, with its batch
_ROUNDING = 0.005  # how nearly an exported model's output scaling undoes that of its inputs


def unsupported(*what: str) -> UmlpError:
    return UmlpError(
        f"cannot import {', '.join(what)}. umlp runs one chain of dense layers with ReLU, leaky "
        "ReLU, sigmoid, tanh or softmax, and folds in normalization, scaling, Flatten and Dropout"
    )


def refuse_unknown(found: Iterable[str], known: Iterable[str]) -> None:
    """Name every foreign kind of layer at once, so that nobody removes them one by one."""
    accepted = set(known)
    if unknown := [name for name in dict.fromkeys(found) if name not in accepted]:
        raise unsupported(*unknown)


class Chain:
    """`shape` is that of the tensor reached so far, with its batch dimension."""

    def __init__(self, shape: Sequence[int]) -> None:
        self.shape = tuple(map(int, shape))
        if not 0 < math.prod(self.shape) <= _MOST_VALUES:
            raise unsupported(f"an input of shape {self.shape}")
        self.layers: list[Dense] = []
        self.ranges: list[Range | None] = []
        """Where a quantized source saturates each layer's outputs; for softmax, its logits."""
        self.task: Task | None = None
        self.about = Description("regress")
        """Whatever the source says besides its task."""
        self.verbatim = False
        """Whether the outputs are known not to be logits."""
        self._implied_relu: Dense | None = None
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
        matrix = np.array(weights, float)
        outputs, inputs = matrix.shape
        rows = math.prod(self.shape[:-1])
        if self.shape[-1] != inputs or rows not in (1, self._batch):
            raise unsupported(f"a dense layer on unflattened values of shape {self.shape[1:]}")
        if self._ends_linear:
            self._fold_back()
        gain, offset = (part[:inputs] for part in self._pending)
        if not self.layers and (gain > 0).all():
            self._leading, gain, offset = (gain, offset), np.ones(inputs), np.zeros(inputs)
        steps = np.resize(grid, outputs) if np.size(grid) in (1, outputs) else None
        layer = Dense(matrix, np.zeros(outputs) + np.ravel(bias), "linear", grid=steps)
        self.layers.append(times_inputs(layer, gain, offset))
        self.ranges.append(None)
        self.shape = (*self.shape[:-1], outputs)
        self._pending = self._identity()

    def activate(self, activation: Activation, slope: float = 0.01) -> None:
        if activation == "linear":
            return
        if not self.layers:
            raise unsupported(f"{activation} before the first dense layer")
        if self.layers[-1] is self._implied_relu and self._is_settled:
            self.layers[-1].activation = "linear"  # its values merely happened to be positive
        self._end_linear()
        self.layers[-1] = replace(self.layers[-1], activation=activation, slope=slope)
        if activation != "softmax":
            self.ranges[-1] = None

    def softmax(self, axis: int = -1) -> None:
        if self.shape[axis] != self.width:
            raise unsupported("softmax over anything but the classes")
        self.activate("softmax")

    def split_sigmoid(self) -> None:
        """One probability becomes two, the first being its complement."""
        last, halves = self.layers[-1], np.array([-0.5, 0.5])
        self.layers[-1] = Dense(halves[:, None] * last.weights, halves * last.bias, "softmax")
        self.shape = (*self.shape[:-1], 2)
        self._pending = self._identity()

    def clip(self, low: ArrayLike = -np.inf, high: ArrayLike = np.inf) -> None:
        """Limits on the inputs, or a ReLU in disguise."""
        gain, offset = self._pending
        if not self.layers and (gain > 0).all():
            self._low = np.maximum(self._low, (self._flat(low) - offset) / gain)
            self._high = np.minimum(self._high, (self._flat(high) - offset) / gain)
        elif np.all(np.equal(low, 0)) and np.all(np.greater(high, 1e38)):
            self.activate("relu")
        else:
            raise unsupported("a clipped activation, such as ReLU6")

    def quantized(self, step: float, zero_point: int, dtype: np.dtype[np.integer]) -> None:
        """The source holds the tensor reached so far as these integers."""
        limits = np.iinfo(dtype)
        low, high = (limits.min - zero_point) * step, (limits.max - zero_point) * step
        if not self.layers:
            if not np.isfinite(self._low).all():
                self.clip(low, high)
        elif self._ends_linear:
            self._fold_back()
            self.ranges[-1] = low, high
            if low == 0:  # converters drop a ReLU that the integers' range does for them
                self._implied_relu = self.layers[-1] = replace(self.layers[-1], activation="relu")
        elif self._is_settled and self.layers[-1].activation != "softmax":
            self.ranges[-1] = low, high

    def finish(self, task: Task | None) -> FloatModel:
        """The model, for the source's own inputs. `task` overrules what the source suggests."""
        if not self.layers:
            raise UmlpError("the model has no dense layer")
        task = task or self.task or self._evident_task()
        count = self.layers[0].weights.shape[1]
        gain, offset = (part[:count] for part in self._leading)
        inputs = Scaling(-offset / gain, 1 / gain)
        if task == "anomaly" and self.width == count:
            # The outputs rebuild the source's inputs, and are compared with the scaled ones.
            self.reshape((-1, count))
            self.scale(gain, offset)
            if not np.allclose(self._pending, self._identity(), atol=_ROUNDING):
                self._settle()
        elif task == "classify" and not self.verbatim:
            self._settle()
            if self._ends_linear:
                self.activate("softmax" if self.width > 1 else "sigmoid")
        elif (self._pending[0] <= 0).any():
            self._settle()
        outputs = Scaling(self._pending[1][: self.width], self._pending[0][: self.width])
        about = replace(self.about, task=task)
        return FloatModel(
            self.layers, about, inputs, outputs, self._low[:count], self._high[:count]
        )

    def _evident_task(self) -> Task:
        last = self.layers[-1].activation if self._is_settled else "linear"
        may_rebuild = self.width == self.layers[0].weights.shape[1] > 1
        if last == "softmax" or (last == "sigmoid" and not may_rebuild):
            return "classify"
        raise UmlpError(
            f"a {last} output could be class scores or measured values: "
            "give --task classify, --task regress or, for an autoencoder, --task anomaly"
        )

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
        gain, offset = (part[: self.width] for part in self._pending)
        self.layers[-1] = times_outputs(self.layers[-1], gain, offset)
        self.ranges[-1], self._pending = None, self._identity()

    def _flat(self, values: ArrayLike) -> Floats:
        return np.broadcast_to(np.asarray(values, float), self.shape).ravel()

    def _identity(self) -> tuple[Floats, Floats]:
        return self._flat(1), self._flat(0)
