"""Settles which of a source's outputs a model gives, in what order, and joins several."""

import math
from typing import NamedTuple

import numpy as np

from ..errors import UmlpError
from ..model.description import Task
from ..model.float_model import Floats
from ..ops.constant import Constant
from ..ops.join import Join
from .builder import GraphBuilder, Tensor, counting
from .ir import Indices, Node


class Arranged(NamedTuple):
    order: Indices | None
    """Each of the source's values has this place among the model's, if that differs."""
    shapes: list[list[int]]


def has_heads(builder: GraphBuilder) -> bool:
    """Say whether any output is other than the last, a stage on the way to it, or a constant."""
    nodes = {each.node for each in builder.outputs.values() if isinstance(each, Tensor)}
    return not nodes <= builder.value.node.ancestry()


def keep_last(builder: GraphBuilder) -> None:
    last = [name for name, each in builder.outputs.items() if each is builder.value]
    builder.outputs = dict.fromkeys(last[:1], builder.value)


def arrange_outputs(builder: GraphBuilder, task: Task) -> Arranged:
    """Go to the tensor that has the outputs. A classifier or an anomaly model has only the last."""
    if task != "regress":
        if has_heads(builder):
            count = len(builder.outputs)
            raise UmlpError(f"a model with {count} outputs gives them all: use --task regress")
        keep_last(builder)
    last_node, nodes, orders, shapes = builder.value.node, [], list[Indices](), []
    for output in list(builder.outputs.values()) or [builder.value]:
        if isinstance(output, Tensor):
            builder.value = output
        else:
            _record_constant(builder, last_node, output)
        shapes.append(_put_in_order(builder, task))
        orders.append(builder.value.places.ravel()[: builder.width] + sum(map(len, orders)))
        nodes.append(builder.value.node)
    order = np.concatenate(orders)
    if len(nodes) > 1:
        places = counting([builder.samples, len(order)])
        join = Join(tuple(map(len, orders)))
        builder.value = Tensor(builder.record(join, nodes, places.size), places)
    return Arranged(None if np.array_equal(order, np.arange(len(order))) else order, shapes)


def _put_in_order(builder: GraphBuilder, task: Task) -> list[int]:
    """An image keeps its channels interleaved, and any other the source's order. Give its shape."""
    node, places = builder.value
    is_transposed = not builder.value.is_in_order and all(
        (np.diff(places, axis=axis) > 0).all() for axis in range(places.ndim)
    )
    if task != "classify" and node.image and places.ndim > 2 and is_transposed:
        is_series = places.ndim == 3 and node.image[0] == 1
        return list(node.image[is_series:])
    builder.put_in_order()
    shape = places.shape[1:] if places.ndim > 1 and len(places) == builder.samples else places.shape
    return list(shape) if shape and math.prod(shape) == builder.width else [builder.width]


def _record_constant(builder: GraphBuilder, after: Node, values: Floats) -> None:
    samples = builder.samples
    values = values if values.shape[:1] == (samples,) else np.array([values] * samples)
    step = Constant(after.size // samples, np.ravel(values[0]).astype(float))
    builder.value = Tensor(after, counting([after.size]))
    builder.layer(step, samples, values.shape)
