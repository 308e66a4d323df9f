"""Defines the graph that every reader makes: a small step for each thing that the source does.

A step is one of umlp's own operations, or one of the records here, which passes/ then gets rid of.
Their arrays have an entry for each value of a sample, or one for all.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..model.description import Activation
from ..model.float_model import Floats
from ..ops.pool import Pool
from ..ops.recurrent import Recurrent
from ..ops.resize import Resize
from ..ops.shared.curve import Curve
from ..ops.shared.filters import Filters
from ..ops.shared.operation import FloatOperation
from ..ops.shared.sliding import Sliding

Image = tuple[int, int, int]
"""An image has a height, a width and channels."""
Indices = NDArray[np.intp]


class Scale(NamedTuple):
    gain: Floats = np.ones(1)
    offset: Floats = np.zeros(1)

    def then(self, other: "Scale") -> "Scale":
        return Scale(self.gain * other.gain, self.offset * other.gain + other.offset)

    @property
    def is_idle(self) -> bool:
        return bool((self.gain == 1).all() and not self.offset.any())


class Clamp(NamedTuple):
    low: Floats = np.array([-np.inf])
    high: Floats = np.array([np.inf])

    def then(self, other: "Clamp") -> "Clamp":
        return Clamp(self.low.clip(*other), self.high.clip(*other))

    def after(self, scale: Scale) -> "Clamp":
        """Return the clamp with its ends scaled."""
        ends = [np.where(scale.gain == 0, 0, end) * scale.gain + scale.offset for end in self]
        return Clamp(np.minimum(*ends), np.maximum(*ends))

    def before(self, scale: Scale) -> "Clamp":
        return self.after(Scale(1 / scale.gain, -scale.offset / scale.gain))


class Activate(NamedTuple):
    activation: Activation
    slope: float = 0.01


class Leak(NamedTuple):
    slopes: Floats
    """Each value is multiplied by this where it is below zero."""


class Apply(NamedTuple):
    curve: Curve


class Reorder(NamedTuple):
    order: Indices
    """Each output comes from this place among the inputs."""


FILLED = -1


class Move(NamedTuple):
    """A move may drop values, repeat them, and read several sources, which it lays end to end."""

    order: Indices
    """Each output comes from this place among the inputs, or is FILLED."""
    fill: float = 0.0
    image: Image | None = None


class Pad(NamedTuple):
    sliding: Sliding
    """The window has a 1x1 kernel."""
    fill: float


class Input(NamedTuple):
    """The first step puts the source's inputs in `order`, clamps them, and scales them."""

    order: Indices | None = None
    clamp: Clamp = Clamp()
    scale: Scale = Scale()


PER_VALUE = (Scale, Clamp, Leak)
ELEMENTWISE = (*PER_VALUE, Activate, Apply)
WINDOWED = (Filters, Pool, Pad)


@dataclass(eq=False)
class Node:
    step: Any
    sources: list["Node"]
    size: int
    """The node has this many outputs."""
    rounding: float = 0.0
    """A quantized source rounds the outputs to multiples of this."""
    joins: bool = False
    """A dense step such as PCA is no layer of the source's, and may join its neighbours."""

    @property
    def source(self) -> "Node":
        return self.sources[0]

    @property
    def image(self) -> Image | None:
        """Return the node's shape, if a window has slid over its values or their source."""
        if isinstance(self.step, Move):
            return self.step.image
        if isinstance(self.step, Pad):
            return *self.step.sliding.places, self.step.sliding.shape[2]
        if self.keeps_shape:
            alike = (source for source in reversed(self.sources) if source.size == self.size)
            return next(filter(None, (source.image for source in alike)), None)
        if (
            isinstance(self.step, FloatOperation)
            and len(shape := self.step.sizes.output_shape) == 3
        ):
            return shape[0], shape[1], shape[2]
        return None

    @property
    def keeps_shape(self) -> bool:
        """Say whether the node has whatever shape its sources have."""
        step: Any = self.step
        is_open = isinstance(step, FloatOperation) and step.keeps_shape and not self.step.shape
        return is_open or isinstance(step, ELEMENTWISE)

    def ancestry(self) -> set["Node"]:
        """Return the node and all that it depends on."""
        found, waiting = {self}, [self]
        while waiting:
            fresh = set(waiting.pop().sources) - found
            found |= fresh
            waiting += fresh
        return found


@dataclass
class Graph:
    nodes: list[Node] = field(default_factory=list)
    """Each node comes after its sources. The first is the input, and the last the result."""

    def rewrite(self, change: Callable[["Graph", Node], bool]) -> bool:
        """Try a pass on each node that is still there in its turn. Say whether it changed any."""
        present, is_changed = set(self.nodes), False
        for node in list(self.nodes):
            if node in present and change(self, node):
                present, is_changed = set(self.nodes), True
        return is_changed

    def readers(self, node: Node) -> list[Node]:
        return [reader for reader in self.nodes for source in reader.sources if source is node]

    def reads_alone(self, node: Node) -> bool:
        """Say whether `node` has one source, which nothing else reads."""
        return len(node.sources) == 1 and len(self.readers(node.source)) == 1

    def is_result(self, node: Node) -> bool:
        """Say whether a node comes last, but for any scaling or clamping of the outputs."""
        return all(
            isinstance(each.step, Scale | Clamp)
            for each in self.nodes[self.nodes.index(node) + 1 :]
        )

    def append(self, step: Any) -> None:
        last = self.nodes[-1]
        self.nodes.append(Node(step, [last], last.size))

    def insert(self, step: Any, before: Node) -> Node:
        """Put a step that keeps the size of its values between a node and its source."""
        node = Node(step, [before.source], before.source.size)
        self.nodes.insert(self.nodes.index(before), node)
        before.sources = [node]
        return node

    def replace(self, node: Node, by: Node) -> None:
        """Remove `node`, and have its readers read `by`, which comes earlier."""
        for reader in self.readers(node):
            reader.sources = [by if source is node else source for source in reader.sources]
        self.nodes.remove(node)

    def bypass(self, reader: Node, source: Node) -> None:
        """Skip `source`, whose work `reader` has taken in. It stays only if others read it."""
        reader.sources = [source.source if each is source else each for each in reader.sources]
        if not self.readers(source):
            self.nodes.remove(source)

    def image_of(self, node: Node) -> Image | None:
        """Return a node's shape, by the windows before it or else by those after it.

        They may have yet to be put in its order.
        """
        if image := node.image:
            return image
        for reader in self.readers(node):
            if isinstance(reader.step, WINDOWED):
                return reader.step.sliding.shape
            if isinstance(reader.step, Resize):
                height, width, channels = reader.step.shape
                return height, width, channels
            if isinstance(reader.step, Recurrent):
                return 1, reader.step.recurrence.readings, reader.step.recurrence.channels
            is_passing = reader.keeps_shape or isinstance(reader.step, Reorder)
            if is_passing and reader.size == node.size and (image := self.image_of(reader)):
                return image
        return None
