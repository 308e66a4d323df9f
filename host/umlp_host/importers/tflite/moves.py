"""Has the TFLite operators that move values, as numpy functions, and those that resize images."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import moves, windows
from ..builder import GraphBuilder, Tensor
from ..refusals import unsupported
from .file import File, Node

Array = NDArray[Any]
Function = Callable[..., Any]
"""A function takes the operator's options, then its operands."""


def move(graph: GraphBuilder, node: Node, file: File, computed: dict[int, Tensor]) -> list[Tensor]:
    """Record a node of a kind in `MOVING`, given its computed operands, and return its results."""
    is_join = node.kind in ("CONCATENATION", "PACK")
    moved = list(dict.fromkeys(node.inputs)) if is_join else [node.inputs[node.kind == "SPLIT"]]
    if not computed.keys() <= set(moved):
        raise unsupported(f"{node.kind} at places that the network computes")

    def evaluate(*places: Array) -> list[Array]:
        given = dict(zip(moved, places, strict=True))
        operands = (given[index] if index in given else file.array(index) for index in node.inputs)
        results = MOVING[node.kind](node.options, *operands)
        return results if isinstance(results, list) else [results]

    operands = [computed[index] if index in computed else file.values(index) for index in moved]
    return moves.split(graph, evaluate, *operands)


def resize(graph: GraphBuilder, node: Node, file: File) -> None:
    """Positions are in single precision, which settles ties as LiteRT does."""
    corners = bool(node.options and node.options.AlignCorners())
    half = 0.5 if node.options and node.options.HalfPixelCenters() else 0.0
    positions = {}
    for axis, size in enumerate(file.array(node.inputs[1]).tolist(), 1):
        less = int(corners and size > 1)
        at = (np.arange(size, dtype=np.float32) + half) * (
            (graph.shape[axis] - less) / (size - less)
        )
        is_linear = node.kind == "RESIZE_BILINEAR"
        positions[axis] = at - half if is_linear else np.floor(at + 0.5 * corners)
    windows.resize(graph, positions, channels_first=False)


def mirror(graph: GraphBuilder, node: Node, file: File) -> None:
    mode = "symmetric" if node.options and node.options.Mode() else "reflect"
    moves.pad(graph, file.array(node.inputs[1]).tolist(), mode)


def _reshape(options: Any, values: Array, shape: Array | None = None) -> Array:
    if shape is None or shape.ndim != 1:  # early converters wrote it among the options
        return values.reshape([options.NewShape(i) for i in range(options.NewShapeLength())])
    return values.reshape(shape)


def _squeeze(options: Any, values: Array) -> Array:
    axes = tuple(map(options.SqueezeDims, range(options.SqueezeDimsLength()))) if options else ()
    return values.squeeze(axes or None)


def _slice(options: Any, values: Array, begin: Array, size: Array) -> Array:
    ends = np.where(size < 0, values.shape, begin + size)
    return values[tuple(map(slice, begin, ends))]


def _strided_slice(options: Any, values: Array, begin: Array, end: Array, strides: Array) -> Any:
    if options.Offset():
        raise unsupported("STRIDED_SLICE with offset")
    index: list[Any] = []
    for place, (start, stop, stride) in enumerate(zip(begin, end, strides, strict=True)):
        bit = 1 << place
        if options.EllipsisMask() & bit:
            index.append(Ellipsis)
        elif options.NewAxisMask() & bit:
            index.append(np.newaxis)
        elif options.ShrinkAxisMask() & bit:
            index.append(start)
        else:
            start = None if options.BeginMask() & bit else start
            stop = None if options.EndMask() & bit else stop
            index.append(slice(start, stop, stride))
    return values[tuple(index)]


def _gather(options: Any, values: Array, indices: Array) -> Any:
    if options and options.BatchDims():
        raise unsupported("GATHER with batch_dims")
    return values.take(indices, _axis(options))


def _depth_to_space(options: Any, values: Array) -> Array:
    (samples, height, width, _), side = values.shape, options.BlockSize()
    blocks = values.reshape(samples, height, width, side, side, -1).swapaxes(2, 3)
    return blocks.reshape(samples, height * side, width * side, -1)


def _space_to_depth(options: Any, values: Array) -> Array:
    (samples, height, width, _), side = values.shape, options.BlockSize()
    blocks = values.reshape(samples, height // side, side, width // side, side, -1).swapaxes(2, 3)
    return blocks.reshape(samples, height // side, width // side, -1)


def _split_unevenly(_: Any, values: Array, sizes: Array, axis: Array) -> list[Array]:
    rest = values.shape[axis.item()] - sizes.clip(0).sum()
    return np.split(values, np.where(sizes < 0, rest, sizes).cumsum()[:-1], axis.item())


def _axis(options: Any) -> int:
    return int(options.Axis()) if options else 0


MOVING: dict[str, Function] = {
    "RESHAPE": _reshape,
    "SQUEEZE": _squeeze,
    "EXPAND_DIMS": lambda _, values, axis: np.expand_dims(values, axis.item()),
    "TRANSPOSE": lambda _, values, order: values.transpose(order),
    "SLICE": _slice,
    "STRIDED_SLICE": _strided_slice,
    "GATHER": _gather,
    "PACK": lambda options, *parts: np.stack(parts, _axis(options)),
    "UNPACK": lambda options, values: list(np.moveaxis(values, _axis(options), 0)),
    "CONCATENATION": lambda options, *parts: np.concatenate(parts, _axis(options)),
    "SPLIT": lambda options, axis, values: np.split(values, options.NumSplits(), axis.item()),
    "SPLIT_V": _split_unevenly,
    "TILE": lambda _, values, counts: np.tile(values, counts),
    "BROADCAST_TO": lambda _, values, shape: np.broadcast_to(values, shape),
    "REVERSE_V2": lambda _, values, axes: np.flip(values, tuple(axes.ravel())),
    "DEPTH_TO_SPACE": _depth_to_space,
    "SPACE_TO_DEPTH": _space_to_depth,
}
"""These apply to constants and to the network's own values. Several results come as a list."""
