"""Records whatever only moves values: joins, slices, splits, repeats and padding.

A reader gives a numpy function. It is run on the places of the values, which shows where each goes.
"""

from collections.abc import Callable, Sequence
from itertools import permutations
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from ..model.float_model import Floats
from .builder import GraphBuilder, Tensor, counting
from .ir import FILLED, Move

Operand = Tensor | Floats
"""An operand is a computed tensor or a constant."""


def move(graph: GraphBuilder, function: Callable[..., Any], *operands: Operand) -> None:
    """Go to what `function` makes of the operands, or else of the current tensor."""
    (graph.value,) = split(graph, lambda *places: [function(*places)], *operands)


def split(graph: GraphBuilder, function: Callable[..., Any], *operands: Operand) -> list[Tensor]:
    """Return each tensor in the list that `function` makes of the operands."""
    operands = operands or (graph.value,)
    tensors = [each for each in operands if isinstance(each, Tensor)]
    constants, stand_ins, start = np.zeros(0), [], 0
    for each in operands:  # a constant's places are below zero
        if isinstance(each, Tensor):
            stand_ins.append(each.places + start)
            start += each.places.size
        else:
            stand_ins.append(~(constants.size + np.arange(each.size).reshape(each.shape)))
            constants = np.append(constants, each)
    return [_recorded(graph, tensors, np.asarray(each), constants) for each in function(*stand_ins)]


def take(graph: GraphBuilder, axis: int, indices: NDArray[np.integer]) -> None:
    move(graph, lambda places: places.take(indices, axis))


def pad(graph: GraphBuilder, pairs: Sequence[Sequence[int]], fill: float | str) -> None:
    """Pad any axes with a number, or in one of numpy's modes. A size below zero crops."""
    ends = zip(graph.shape, pairs, strict=True)
    kept = tuple(slice(max(-before, 0), size + min(after, 0)) for size, (before, after) in ends)
    move(graph, lambda places: places[kept])
    sizes: Any = np.maximum(pairs, 0)
    if isinstance(fill, str):  # an axis at a time, each of which is regular
        for axis, pair in enumerate(sizes):
            take(graph, axis, np.pad(np.arange(graph.shape[axis]), pair, cast("Any", fill)))
    else:
        padded = lambda places, border: np.pad(places, sizes, constant_values=border)  # noqa: E731
        move(graph, padded, graph.value, np.array(fill))


def _recorded(
    graph: GraphBuilder, tensors: list[Tensor], moved: NDArray[np.intp], constants: Floats
) -> Tensor:
    lead = next((each for each in tensors if each.node.image), tensors[0])
    keeps_all = len(tensors) == 1 and moved.size == lead.places.size and moved.min() >= 0
    if keeps_all and np.bincount(moved.ravel(), minlength=moved.size).all():
        return Tensor(lead.node, moved)
    # The result's axes lie in memory as its source's do, so that an image stays one.
    axes = _axes_in_memory(lead) if moved.ndim == lead.places.ndim else None
    laid = moved.transpose(axes or range(moved.ndim))
    places = counting(laid.shape).transpose(np.argsort(axes or range(moved.ndim)))
    image: Any = (1, *laid.shape[1:])[-3:] if axes and lead.node.image else None
    used = constants[~laid[laid < 0]]
    fill = used[0] if used.size and not np.ptp(used) else 0.0
    step = Move(np.where(laid < 0, FILLED, laid).ravel(), float(fill), image)
    graph.value = Tensor(graph.record(step, [each.node for each in tensors], moved.size), places)
    if (used != fill).any():
        graph.scale(offset=np.append(0.0, constants)[np.maximum(-moved, 0)])
    return graph.value


def _axes_in_memory(tensor: Tensor) -> tuple[int, ...] | None:
    """Return the axes of an image or a series from the slowest, unless they are jumbled."""
    node, places = tensor
    if places.ndim not in (3, 4) or (
        node.image and places.size > len(places) * np.prod(node.image)
    ):
        return None
    usual = [tuple(range(1, places.ndim)), (*range(2, places.ndim), 1)]
    for others in (*usual, *permutations(usual[0])):
        laid = Tensor(node, places.transpose(0, *others))
        if node.image in (None, (1, *laid.places.shape[1:])[-3:]) and laid.is_in_order:
            return 0, *others
    return None
