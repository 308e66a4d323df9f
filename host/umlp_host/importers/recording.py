"""Records another framework's operations as steps, given in that framework's own shapes."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..model.description import Activation
from ..model.float_model import Dense, Floats
from ..ops.add import Add
from .refusals import unsupported
from .steps import Activate, Clamp, Flow, Input, Node, Places, Reorder, Scale

_Name = TypeVar("_Name")

_MOST_VALUES = 1 << 24  # in any tensor, with its batch
_UNLIMITED = 1e38  # exporters write the largest float for no limit


class Value(NamedTuple):
    """One of the source's tensors. A transpose or a reshape changes only `places`."""

    node: Node
    places: Places
    """Shaped as the source has it, with its batch: where each value lies among the node's."""

    @property
    def is_in_order(self) -> bool:
        return np.array_equal(self.places.ravel(), np.arange(self.places.size))


def _counting(shape: Sequence[int]) -> Places:
    if not 0 < math.prod(shape) <= _MOST_VALUES:
        raise unsupported(f"values of shape {tuple(shape)}")
    return np.arange(math.prod(shape)).reshape(shape)


class Recorder:
    """Each method continues from `value`. Where a graph branches, its reader sets that first."""

    def __init__(self, shape: Sequence[int]) -> None:
        self.input_shape = tuple(map(int, shape))
        places = _counting(self.input_shape)
        self.nodes = [Node(Input(), [], places.size)]
        self.value = Value(self.nodes[0], places)
        self.samples = 0
        """In a batch, which the file may fix. The first layer shows it."""
        self.gives_logits = False
        """Whether the last activation is one that the source's outputs have yet to go through."""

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
        """The one that gave the values as they are."""
        step = self.value.node.step
        return step.activation if isinstance(step, Activate) else "linear"

    @property
    def gives_probabilities(self) -> bool:
        return self.activation == "softmax" and not self.gives_logits

    def reshape(self, shape: Sequence[int]) -> None:
        self.value = self.value._replace(places=self.value.places.reshape(shape))

    def rearrange(self, move: Callable[[NDArray[Any]], NDArray[Any]], what: str = "") -> None:
        """Apply `move`, which must keep each value once."""
        places = self.value.places
        moved = np.asarray(move(places))
        if moved.size != places.size or not np.bincount(moved.ravel(), minlength=moved.size).all():
            raise unsupported(f"{what}, which drops or repeats values")
        self.value = self.value._replace(places=moved)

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
            case _:
                raise unsupported("division by a layer's values")

    def add(self, other: Value, gain: float = 1.0) -> None:
        """Add `gain` times another tensor."""
        shape = np.broadcast_shapes(self.shape, other.places.shape)
        if not math.prod(shape) == self.value.places.size == other.places.size:
            raise unsupported("a sum of tensors that differ in shape")
        terms, gains = [self.value, other], (1.0, gain)
        if not self.value.node.image:  # an image's order cannot change, so the other's must
            terms, gains = terms[::-1], (gain, 1.0)
        lead, second = terms
        self.value = Value(second.node, _scattered(second.places, lead.places))
        self.put_in_order()
        node = self._record(Add((), gains), [lead.node, self.value.node], lead.node.size)
        self.value = Value(node, lead.places.reshape(shape))

    def normalize(self, mean: Floats, variance: Floats, gamma: ArrayLike, beta: ArrayLike) -> None:
        self.scale(1 / np.sqrt(variance), -mean / np.sqrt(variance))
        self.scale(gamma, beta)

    def along(self, axes: int | Sequence[int], values: ArrayLike) -> Floats:
        """`values`, shaped to broadcast along `axes`."""
        kept = {axis % len(self.shape) for axis in np.atleast_1d(axes)}
        shape = [size if axis in kept else 1 for axis, size in enumerate(self.shape)]
        array = np.asarray(values, float)
        return array.reshape(shape if array.size > 1 else ())

    def dense(
        self, weights: ArrayLike, bias: ArrayLike = 0.0, weight_scales: ArrayLike = ()
    ) -> None:
        """`weights` are shaped (outputs, inputs); `weight_scales` is their step, or each row's."""
        matrix = np.array(weights, float)
        outputs, inputs = matrix.shape
        rows = math.prod(self.shape[:-1])
        batches = (self.samples,) if self.samples else (1, self.input_shape[0])
        if self.shape[-1] != inputs or rows not in batches:
            raise unsupported(f"a dense layer on unflattened values of shape {self.shape[1:]}")
        biases = np.zeros(outputs) + np.ravel(bias)
        layer = Dense(matrix, biases, "linear", weight_scales=row_steps(weight_scales, outputs))
        self.layer(layer, rows, (*self.shape[:-1], outputs))

    def affine(self, weights: ArrayLike, bias: ArrayLike = 0.0) -> None:
        """A step such as PCA, which is no layer of the source's and may join its neighbours."""
        self.dense(weights, bias)
        self.value.node.joins = True

    def layer(self, step: Any, samples: int, shape: Sequence[int]) -> None:
        """A step that takes each of `samples` in the order that its values now have."""
        if self.samples not in (0, samples):
            raise unsupported("a layer that takes part of a sample for a whole one")
        self.samples = samples
        self.put_in_order()
        places = _counting(shape)
        self.value = Value(self._record(step, [self.value.node], places.size), places)

    def put_in_order(self) -> None:
        if not self.value.is_in_order:
            node, places = self.value
            moved = Node(Reorder(places.ravel()), [node], node.size)
            self.nodes.append(moved)
            self.value = Value(moved, _counting(self.shape))

    def activate(self, activation: Activation, slope: float = 0.01) -> None:
        if activation == "linear":
            return
        if self.has_layers:
            self._each(Activate(activation, slope))
        elif activation == "relu":
            self.clip(low=0)
        else:
            raise unsupported(f"{activation} before the first layer")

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
        self.value = self.value._replace(node=self.value.node.source)
        self.affine([[-0.5], [0.5]])
        self.activate("softmax")

    def split_score(self) -> None:
        """One score becomes two, the first being its negative."""
        self.affine([[-1.0], [1.0]])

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

    def last_of(self, outputs: Mapping[_Name, Value]) -> _Name:
        """Go to the output that comes last. Any other must be a stage on the way to it."""
        name = max(outputs, key=lambda name: self.nodes.index(outputs[name].node))
        self.value = outputs[name]
        if not {value.node for value in outputs.values()} <= self.value.node.ancestry():
            raise unsupported(f"a model with {len(outputs)} outputs")
        return name

    def flow(self) -> Flow:
        """The steps that `value` depends on, for one sample."""
        needed, copies = self.value.node.ancestry(), dict[Node, Node]()
        for node in self.nodes:
            if node in needed:
                step, size = node.step, node.size // self.samples
                if isinstance(step, Scale | Clamp):
                    step = type(step)(*(_one_sample(part, size) for part in step))
                elif isinstance(step, Reorder):
                    starts = np.arange(node.size) // size * size
                    step = Reorder(_one_sample(step.order - starts, size))
                sources = [copies[source] for source in node.sources]
                copies[node] = Node(step, sources, size, node.rounding, node.joins)
        return Flow(list(copies.values()))

    def _each(self, step: Scale | Clamp | Activate) -> None:
        node = self.value.node
        self.value = self.value._replace(node=self._record(step, [node], node.size))

    def _record(self, step: Any, sources: list[Node], size: int) -> Node:
        if self.gives_logits:
            raise unsupported("arithmetic after log-softmax")
        self.nodes.append(Node(step, sources, size))
        return self.nodes[-1]

    def _flat(self, values: ArrayLike) -> Floats:
        """In the order of the node's values, or one for all."""
        array = np.asarray(values, float)
        if array.size == 1:
            return array.ravel()
        return _scattered(np.broadcast_to(array, self.shape), self.value.places)


def _scattered(values: NDArray[Any], places: Places) -> NDArray[Any]:
    """A row with each of `values` at its place."""
    flat = np.empty(places.size, values.dtype)
    flat[places.ravel()] = values.ravel()
    return flat


def row_steps(weight_scales: ArrayLike, rows: int) -> Floats | None:
    """From the step of all a layer's weights, or of each row's."""
    return (
        np.resize(weight_scales, rows).astype(float)
        if np.size(weight_scales) in (1, rows)
        else None
    )


def _one_sample(values: NDArray[Any], size: int) -> NDArray[Any]:
    """The part of a whole batch's `values` that each sample has."""
    samples = values.reshape(-1, min(size, values.size))
    if not np.array_equal(samples[1:], samples[:-1], equal_nan=True):
        raise unsupported("a step that differs between the samples of a batch")
    return values[:size]
