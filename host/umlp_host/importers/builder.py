"""Records another framework's operations as steps, given in that framework's own shapes."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..model.description import Activation, Description, Task
from ..model.float_model import Dense, Floats
from ..ops.add import Add
from ..ops.shared.curve import Curve, X
from .ir import (
    FILLED,
    PER_VALUE,
    Activate,
    Apply,
    Clamp,
    Graph,
    Indices,
    Input,
    Leak,
    Move,
    Node,
    Reorder,
    Scale,
)
from .refusals import unsupported

Run = Callable[[Floats], list[Floats]]
"""A run takes the source's input and gives its outputs, all as real numbers."""

_MOST_VALUES = 1 << 24  # in any tensor, with its batch
_UNLIMITED = 1e38  # exporters write the largest float for no limit
_PROBABILITY_STEP = 1 / 127  # the coarsest with which converters hold a softmax


class QuantParams(NamedTuple):
    """A quantized source's integer q stands for (q - zero_point) * scale."""

    scale: Floats | float = 1.0
    zero_point: Floats | float = 0.0

    def dequantize(self, values: ArrayLike) -> Floats:
        return np.asarray((np.asarray(values, float) - self.zero_point) * self.scale)

    def quantize(self, values: Floats, dtype: np.dtype[Any]) -> NDArray[Any]:
        values = values / self.scale + self.zero_point
        if dtype.kind in "iu":
            values = np.rint(values).clip(np.iinfo(dtype).min, np.iinfo(dtype).max)
        return values.astype(dtype)


class Runtime(NamedTuple):
    """A runtime is the program that a source was made for, so it shares no misreading of it."""

    name: str
    package: str
    start: Callable[[Sequence[Any]], Run]
    """This takes the outputs' names. It raises ImportError if the package is not installed."""


class Tensor(NamedTuple):
    """A tensor is one of the source's own. A transpose or a reshape changes only `places`."""

    node: Node
    places: Indices
    """Each value has this place among the node's. The array has the source's shape and batch."""

    @property
    def is_in_order(self) -> bool:
        return np.array_equal(self.places.ravel(), np.arange(self.places.size))


def counting(shape: Sequence[int]) -> Indices:
    if not 0 < math.prod(shape) <= _MOST_VALUES:
        raise unsupported(f"values of shape {tuple(shape)}")
    return np.arange(math.prod(shape)).reshape(shape)


class GraphBuilder:
    """A builder records steps after `value`. Where a graph branches, its reader sets that first."""

    def __init__(self, shape: Sequence[int]) -> None:
        self.input_shape = tuple(map(int, shape))
        places = counting(self.input_shape)
        self.nodes = [Node(Input(), [], places.size)]
        self.value = Tensor(self.nodes[0], places)
        self.samples = 0
        """A batch has this many samples, which the file may fix. The first layer shows it."""
        self.gives_logits = False
        """If so, the source's outputs have yet to go through the last activation."""
        self.whole_inputs = False
        """If so, the source takes integers as they are."""
        self.rounds = False
        """If so, the source computes with few bits, and its own results are rough."""
        self.is_quantized = False
        """If so, the layers' limits are ranges that were measured."""
        self.integer_bits: set[int] = set()
        """The source holds its values in integers of these widths."""
        self.from_pytorch = self.is_own_export = False
        self.outputs: dict[Any, Tensor | Floats] = {}
        """These are in the source's order, by their runtime's names. With none, it is `value`."""
        self.runtime: Runtime | None = None
        self.task: Task | None = None
        self.about = Description("regress")
        """This holds whatever the source says besides its task."""
        self.verbatim = False
        """If so, the outputs are known not to be logits."""

    @property
    def shape(self) -> tuple[int, ...]:
        return self.value.places.shape

    @property
    def width(self) -> int:
        return self.value.places.size // (self.samples or 1)

    @property
    def has_layers(self) -> bool:
        return self.samples > 0

    @property
    def activation(self) -> Activation:
        """Return the activation that gave the current values."""
        step = self.value.node.step
        return step.activation if isinstance(step, Activate) else "linear"

    def stand_in(self, shape: Sequence[int]) -> Tensor:
        """Return values in place of an obstacle's result, so that its readers can be checked."""
        self.samples = self.samples or (self.input_shape[0] if self.input_shape[1:] else 1)
        self.gives_logits, places = False, counting(shape)
        self.nodes.append(Node(Input(), [], places.size))
        return Tensor(self.nodes[-1], places)

    def reshape(self, shape: Sequence[int]) -> None:
        self.value = self.value._replace(places=self.value.places.reshape(shape))

    def scale(self, gain: ArrayLike = 1.0, offset: ArrayLike = 0.0) -> None:
        """Multiply and add, with numpy's broadcasting."""
        shape = np.broadcast_shapes(self.shape, np.shape(gain), np.shape(offset))
        if math.prod(shape) != math.prod(self.shape):
            raise unsupported("arithmetic that repeats its input")
        self.reshape(shape)
        if not (step := Scale(self._flat(gain), self._flat(offset))).is_idle:
            self._each(step)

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
            case _ if np.ptp(constant):
                raise unsupported(
                    "a power, or division by a layer's values, with several constants"
                )
            case _:
                operands = X, float(constant.max())
                self.apply(Curve(operator, *operands[:: -1 if constant_first else 1]))

    def add(self, other: Tensor, gain: float = 1.0) -> None:
        """Add `gain` times another tensor."""
        shape = np.broadcast_shapes(self.shape, other.places.shape)
        if not math.prod(shape) == self.value.places.size == other.places.size:
            raise unsupported("a sum of tensors that differ in shape")
        terms, gains = [self.value, other], (1.0, gain)
        if not self.value.node.image:  # an image's order cannot change, so the other's must
            terms, gains = terms[::-1], (gain, 1.0)
        lead, second = terms
        self.value = Tensor(second.node, scattered(second.places, lead.places))
        self.put_in_order()
        node = self.record(Add((), gains), [lead.node, self.value.node], lead.node.size)
        self.value = Tensor(node, lead.places.reshape(shape))

    def normalize(self, mean: Floats, variance: Floats, gamma: ArrayLike, beta: ArrayLike) -> None:
        self.scale(1 / np.sqrt(variance), -mean / np.sqrt(variance))
        self.scale(gamma, beta)

    def along(self, axes: int | Sequence[int], values: ArrayLike) -> Floats:
        """Return `values`, shaped to broadcast along `axes`."""
        kept = {axis % len(self.shape) for axis in np.atleast_1d(axes)}
        shape = [size if axis in kept else 1 for axis, size in enumerate(self.shape)]
        array = np.asarray(values, float)
        return array.reshape(shape if array.size > 1 else ())

    def dense(self, weights: ArrayLike, bias: ArrayLike = 0.0, scales: ArrayLike = ()) -> None:
        """Record `weights` shaped (outputs, inputs). Quantized ones have a scale, or one a row."""
        matrix = np.array(weights, float)
        outputs, inputs = matrix.shape
        rows = math.prod(self.shape[:-1])
        batches = (self.samples,) if self.samples else (1, self.input_shape[0])
        if self.shape[-1] != inputs or rows not in batches:
            raise unsupported(
                f"a dense layer of {inputs} inputs on values of shape {self.shape[1:]}"
            )
        biases = np.zeros(outputs) + np.ravel(bias)
        layer = Dense(matrix, biases, "linear", weight_scales=row_scales(scales, outputs))
        self.layer(layer, rows, (*self.shape[:-1], outputs))

    def affine(self, weights: ArrayLike, bias: ArrayLike = 0.0) -> None:
        """Record a step such as PCA, which is no layer and so may join its neighbours."""
        self.dense(weights, bias)
        self.value.node.joins = True

    def layer(self, step: Any, samples: int, shape: Sequence[int]) -> None:
        """Record a step that takes each of `samples` in the order that its values now have."""
        if self.samples not in (0, samples):
            raise unsupported("a layer that takes part of a sample for a whole one")
        self.samples = samples
        self.put_in_order()
        places = counting(shape)
        self.value = Tensor(self.record(step, [self.value.node], places.size), places)

    def put_in_order(self) -> None:
        if not self.value.is_in_order:
            node, places = self.value
            moved = Node(Reorder(places.ravel()), [node], node.size)
            self.nodes.append(moved)
            self.value = Tensor(moved, counting(self.shape))

    def activate(self, activation: Activation, slope: float = 0.01) -> None:
        if activation == "linear":
            return
        if self.has_layers or activation not in ("relu", "softmax"):
            self._each(Activate(activation, slope))
        elif activation == "relu":
            self.clip(low=0)
        else:
            raise unsupported(f"{activation} before the first layer")

    def apply(self, curve: Curve) -> None:
        """Apply any function of one value."""
        self._each(Apply(curve))

    def leak(self, slopes: ArrayLike) -> None:
        """Multiply the values that are below zero, with numpy's broadcasting, as PReLU does."""
        if np.ptp(slopes):
            self._each(Leak(self._flat(slopes)))
        else:
            self.activate("leaky_relu", float(np.max(slopes)))

    def spans_classes(self, axis: int) -> bool:
        """Say whether `axis` runs through one sample's values, and through all of them."""
        return self.shape[axis] == math.prod(self.shape[axis:]) == self.width

    def softmax(self, axis: int = -1, *, log: bool = False) -> None:
        if not self.spans_classes(axis):
            raise unsupported("softmax over anything but the classes")
        self.activate("softmax")
        self.gives_logits = log

    def split_sigmoid(self) -> None:
        """Turn one probability into two, the first being its complement."""
        self.value = self.value._replace(node=self.value.node.source)
        self.affine([[-0.5], [0.5]])
        self.activate("softmax")

    def clip(self, low: ArrayLike = -np.inf, high: ArrayLike = np.inf) -> None:
        """Saturate the values reached so far."""
        low, high = self._flat(low), self._flat(high)
        low = np.where(low < -_UNLIMITED, -np.inf, low)
        high = np.where(high > _UNLIMITED, np.inf, high)
        if (low > high).any():
            raise unsupported("limits with the higher first")
        if self.has_layers and not low.any() and np.isinf(high).all():
            self.activate("relu")
        elif np.isfinite(low).any() or np.isfinite(high).any():
            self._each(Clamp(low, high))

    def name_classes(self, names: Sequence[Any]) -> None:
        labels = tuple(name.decode() if isinstance(name, bytes) else str(name) for name in names)
        self.about = replace(self.about, labels=labels)

    def integer_input(self, dtype: np.dtype[Any]) -> None:
        self.whole_inputs = True
        if dtype.itemsize <= 2:  # a wider type says nothing of the values in it
            self.clip(np.iinfo(dtype).min, np.iinfo(dtype).max)

    def quantized(self, params: QuantParams, dtype: np.dtype[Any]) -> None:
        """Note that the source holds the values reached so far as these integers."""
        if dtype.kind not in "iu":
            raise unsupported(f"values quantized to {dtype.name}")
        ends = np.iinfo(dtype)
        low, high = params.dequantize(ends.min), params.dequantize(ends.max)
        self.rounds = True
        self.integer_bits.add(ends.bits)
        if self.activation == "softmax":
            holds_all = np.all(low <= 0) and np.all(high >= 1 - _PROBABILITY_STEP)
            # No probability is lost where a log-softmax saturates, only how tiny it is.
            holds_logs = np.all(np.exp(low) <= _PROBABILITY_STEP) and np.all(high >= 0)
            if holds_logs if self.gives_logits else holds_all:
                return
        self.is_quantized = self.is_quantized or self.has_layers
        self.clip(low, high)
        self.value.node.rounding = (
            float(np.max(params.scale)) if np.size(params.scale) == 1 else 0.0
        )

    def end_in(self, outputs: Mapping[Any, Tensor | Floats]) -> None:
        """Note the source's outputs, some of which may be constants, and go to the last made."""
        self.outputs = dict(outputs)
        computed = [each for each in outputs.values() if isinstance(each, Tensor)]
        if not computed:
            raise unsupported("an output that does not depend on the input")
        self.value = max(computed, key=lambda each: self.nodes.index(each.node))

    def build(self) -> Graph:
        """Return the steps that `value` depends on, for one sample."""
        needed, copies = self.value.node.ancestry(), dict[Node, Node]()
        for node in self.nodes:
            if node in needed:
                step, size = node.step, node.size // self.samples
                if isinstance(step, PER_VALUE):
                    step = type(step)(*(_one_sample(part, size) for part in step))
                elif isinstance(step, Reorder):
                    starts = np.arange(node.size) // size * size
                    step = Reorder(_one_sample(step.order - starts, size))
                elif isinstance(step, Move):
                    step = step._replace(order=_one_sample(self._own_places(node), size))
                sources = [copies[source] for source in node.sources]
                copies[node] = Node(step, sources, size, node.rounding, node.joins)
        return Graph(list(copies.values()))

    def _own_places(self, node: Node) -> Indices:
        """Return a move's order, counting only the values of each result's own sample."""
        order, sizes = node.step.order, np.array([source.size for source in node.sources])
        source = np.searchsorted(sizes.cumsum(), order, "right")
        start, each = (sizes.cumsum() - sizes)[source], sizes[source] // self.samples
        sample, place = np.divmod(order - start, each)
        if ((sample != np.arange(node.size) * self.samples // node.size) & (order >= 0)).any():
            raise unsupported("a step that mixes the samples of a batch")
        return np.where(order < 0, FILLED, start // self.samples + place)

    def _each(self, step: Scale | Clamp | Leak | Activate | Apply) -> None:
        node = self.value.node
        self.value = self.value._replace(node=self.record(step, [node], node.size))

    def record(self, step: Any, sources: list[Node], size: int) -> Node:
        if self.gives_logits:
            raise unsupported("arithmetic after log-softmax")
        self.nodes.append(Node(step, sources, size))
        return self.nodes[-1]

    def _flat(self, values: ArrayLike) -> Floats:
        """Return `values` in the order of the node's own, or one for all."""
        array = np.asarray(values, float)
        if array.size == 1:
            return array.ravel()
        return scattered(np.broadcast_to(array, self.shape), self.value.places)


def scattered(values: NDArray[Any], places: Indices) -> NDArray[Any]:
    """Return a row with each of `values` at its place."""
    flat = np.empty(places.size, values.dtype)
    flat[places.ravel()] = values.ravel()
    return flat


def row_scales(scales: ArrayLike, rows: int) -> Floats | None:
    """Return a scale for each row of quantized weights, given one for all or one for each."""
    return np.resize(scales, rows).astype(float) if np.size(scales) in (1, rows) else None


def _one_sample(values: NDArray[Any], size: int) -> NDArray[Any]:
    """Return the part of a whole batch's `values` that each sample has."""
    samples = values.reshape(-1, min(size, values.size))
    if not np.array_equal(samples[1:], samples[:-1], equal_nan=True):
        raise unsupported("a step that differs between the samples of a batch")
    return values[:size]
