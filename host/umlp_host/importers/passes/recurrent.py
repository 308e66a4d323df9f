"""This pass spares a recurrent layer the sequence that its source takes only the end of."""

from dataclasses import replace

import numpy as np

from ...ops.recurrent import Recurrent
from ..ir import FILLED, Graph, Indices, Move, Node

_DROPPED = FILLED - 1


def give_last(graph: Graph, node: Node) -> bool:
    if not (isinstance(layer := node.step, Recurrent) and layer.recurrence.gives_sequence):
        return False
    readers = set(graph.readers(node))
    if not readers or not all(isinstance(reader.step, Move) for reader in readers):
        return False
    units = layer.recurrence.units
    last = slice(units) if layer.recurrence.is_reversed else slice(-units, None)
    orders = {reader: _order(reader, node, last) for reader in readers}
    if any(_DROPPED in order for order in orders.values()):
        return False
    node.step = replace(layer, recurrence=layer.recurrence._replace(gives_sequence=False))
    node.size = units
    for reader, order in orders.items():
        reader.step = reader.step._replace(order=order)
    return True


def _order(reader: Node, node: Node, last: slice) -> Indices:
    """Return a move's order, once `node` gives only its `last` values."""
    masks = [np.full(source.size, source is not node) for source in reader.sources]
    for mask in masks:
        mask[last] = True
    is_kept = np.concatenate(masks)
    places = np.where(is_kept, is_kept.cumsum() - 1, _DROPPED)
    order: Indices = np.append(places, FILLED)[reader.step.order]
    return order
