"""The operators with which a converter works out and changes shapes, in numpy."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..refusals import unsupported

Array = NDArray[Any]
Function = Callable[..., Any]
"""Takes the operator's options, then its operands."""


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


def _product(options: Any, values: Array, axes: Array) -> Any:
    return values.prod(tuple(axes.ravel()), keepdims=bool(options and options.KeepDims()))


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
}
"""These apply to the network's own values too, where they keep each of them once."""

ARITHMETIC: dict[str, Function] = {
    **MOVING,
    "PACK": lambda options, *parts: np.stack(parts, _axis(options)),
    "CONCATENATION": lambda options, *parts: np.concatenate(parts, _axis(options)),
    "REDUCE_PROD": _product,
    "CAST": lambda _, values: values,
    "ADD": lambda _, a, b: a + b,
    "SUB": lambda _, a, b: a - b,
    "MUL": lambda _, a, b: a * b,
    "DIV": lambda _, a, b: a / b,
    "FLOOR_DIV": lambda _, a, b: a // b,
    "FLOOR_MOD": lambda _, a, b: a % b,
    "MAXIMUM": lambda _, a, b: np.maximum(a, b),
    "MINIMUM": lambda _, a, b: np.minimum(a, b),
}
"""For constants and shapes. A result is then cast to its tensor's type."""
