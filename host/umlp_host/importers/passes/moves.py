"""These passes merge each Move or Reorder with its neighbours, and make a gather of what stays."""

from dataclasses import replace
from itertools import compress, islice

import numpy as np

from ...model.graph import MOST_SOURCES
from ...ops.gather import Gather, Piece, pieces_of
from ...ops.shared.channels import is_uniform
from ...ops.shared.filters import Filters
from ..ir import FILLED, Activate, Clamp, Graph, Input, Move, Node, Reorder
from ..refusals import unsupported
from .structure import interleaves, order_backwards


def merge(graph: Graph, node: Node) -> bool:
    """Read through an earlier move, unless the two together are far less regular."""
    if not isinstance(node.step, Move | Reorder):
        return False
    for inner in node.sources:
        if not isinstance(inner.step, Move | Reorder):
            continue
        is_shared = set(graph.readers(inner)) != {node}
        merged = None if is_shared and len(inner.sources) > 1 else _through(node, inner)
        if merged and len(_pieces(merged)) <= min(
            2 * len(_pieces(node) + _pieces(inner)), MOST_SOURCES
        ):
            node.step, node.sources = merged.step, merged.sources
            _drop_unneeded(graph)
            return True
    return False


def drop_idle(graph: Graph, node: Node) -> bool:
    """Drop the sources that a move takes nothing from, and then a move that changes nothing."""
    if not isinstance(node.step, Move):
        return False
    order, sizes = node.step.order, [source.size for source in node.sources]
    is_read = np.isin(range(len(sizes)), np.repeat(range(len(sizes)), sizes)[order[order >= 0]])
    if is_read.any() and not is_read.all():
        places = np.append(np.repeat(is_read, sizes).cumsum() - 1, FILLED)
        node.step = node.step._replace(order=places[order])
        node.sources = list(compress(node.sources, is_read))
        _drop_unneeded(graph)
        return True
    is_idle = np.array_equal(order, np.arange(sizes[0])) and node.image in (None, node.source.image)
    if is_idle:
        graph.replace(node, node.source)
    return is_idle


def _drop_unneeded(graph: Graph) -> None:
    needed = graph.nodes[-1].ancestry()
    graph.nodes = [each for each in graph.nodes if each in needed or not each.sources]


def _through(node: Node, inner: Node) -> Node | None:
    """Return a node like `node` that reads the sources of `inner`, unless their fills differ."""
    outer, first = _as_move(node), _as_move(inner)
    fills = {step.fill for step in (outer, first) if (step.order == FILLED).any()}
    if len(fills) > 1:
        return None
    sources = [*(each for each in node.sources if each is not inner), *inner.sources]
    starts = _starts(sources := list(dict.fromkeys(sources)))

    def places(given: list[Node]) -> list[np.ndarray]:
        return [
            np.concatenate([*places(each.sources), [FILLED]])[first.order]
            if each is inner
            else starts[sources.index(each)] + np.arange(each.size)
            for each in given
        ]

    order = np.concatenate([*places(node.sources), [FILLED]])[outer.order]
    if isinstance(node.step, Reorder) and isinstance(inner.step, Reorder):
        return Node(Reorder(order), sources, node.size)
    return Node(Move(order, fills.pop() if fills else 0.0, outer.image), sources, node.size)


def clamp_first(graph: Graph, node: Node) -> bool:
    """Put a ReLU or a clamp before a move, where the layers that write its sources can apply it."""
    is_relu = isinstance(node.step, Activate) and node.step.activation == "relu"
    if not (is_relu or (isinstance(node.step, Clamp) and is_uniform(*node.step))):
        return False
    moved = node.source
    if not (isinstance(moved.step, Move) and graph.reads_alone(node)):
        return False
    if any(set(graph.readers(source)) != {moved} for source in moved.sources):
        return False
    clamp = Clamp(low=np.zeros(1)) if is_relu else Clamp(*(end[:1] for end in node.step))
    step = node.step if is_relu else clamp
    clamped = {each: Node(step, [each], each.size, node.rounding) for each in moved.sources}
    at = graph.nodes.index(moved)
    graph.nodes[at:at] = clamped.values()
    moved.sources = [clamped[source] for source in moved.sources]
    moved.step = moved.step._replace(fill=np.clip(moved.step.fill, *clamp).item())
    graph.replace(node, moved)
    return True


def crop_into_filters(graph: Graph, node: Node) -> bool:
    """Pad less, where a crop drops what padding added. PyTorch's causal convolutions are so."""
    if not (isinstance(node.step, Move) and node.step.image and graph.reads_alone(node)):
        return False
    layer, (height, width, _) = node.source.step, node.step.image
    if not isinstance(layer, Filters) or (node.step.order == FILLED).any():
        return False
    places = np.arange(node.source.size).reshape(layer.sizes.output_shape)
    top, left, _ = np.unravel_index(node.step.order[0], places.shape)
    kept = places[top : top + height, left : left + width]
    if kept.shape != node.step.image or not np.array_equal(kept.ravel(), node.step.order):
        return False
    cut = top, places.shape[0] - top - height, left, places.shape[1] - left - width
    padding = np.subtract(layer.sliding.padding, np.repeat(layer.sliding.stride, 2) * cut)
    if padding.min() < 0:
        return False
    sliding = layer.sliding._replace(padding=tuple(padding.tolist()))
    node.source.step, node.source.size = replace(layer, sliding=sliding), node.size
    graph.replace(node, node.source)
    return True


def order_into_shared_input(graph: Graph, node: Node) -> bool:
    """Give the inputs the order that a window needs, though others read them too."""
    if not (isinstance(node.step, Reorder) and isinstance(node.source.step, Input)):
        return False
    first, others = node.source, set(graph.readers(node.source)) - {node}
    if first.step.order is not None or not others or not graph.image_of(node):
        return False
    if not interleaves(node.step.order):
        return False
    back = Node(Reorder(np.argsort(node.step.order)), [node], node.size)
    for reader in others:
        reader.sources = [back if each is first else each for each in reader.sources]
    graph.nodes.remove(node)
    graph.nodes[1:1] = node, back
    return order_backwards(graph, node)


def make_gather(graph: Graph, node: Node) -> bool:
    if not isinstance(node.step, Move):
        return False
    step, pieces = _as_move(node), _pieces(node)
    if not 0 < len(pieces) <= MOST_SOURCES:
        raise unsupported(f"a shuffle of {node.size} values that follows no regular pattern")
    shape = graph.image_of(node) or (node.size,)
    node.sources = [source for source, _ in pieces]
    node.step = Gather(shape, tuple(piece for _, piece in pieces), step.fill)
    return True


def _as_move(node: Node) -> Move:
    return node.step if isinstance(node.step, Move) else Move(node.step.order)


def _starts(sources: list[Node]) -> list[int]:
    return [0, *np.cumsum([source.size for source in sources]).tolist()]


def _pieces(node: Node) -> list[tuple[Node, Piece]]:
    """Return a move's strided pieces with their sources, or else more than a file can hold."""
    order, found = node.step.order, list[tuple[Node, Piece]]()
    for source, start in zip(node.sources, _starts(node.sources), strict=False):
        made = np.flatnonzero((order >= start) & (order < start + source.size))
        pieces = pieces_of(source.size, order[made] - start, made)
        found += [(source, piece) for piece in islice(pieces, MOST_SOURCES + 1)]
    return found
