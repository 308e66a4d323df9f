"""How a list of operations is wired. Tensor 0 is the input, and operation i writes tensor i + 1."""

import math
from collections.abc import Callable, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..batches import batches
from ..errors import UmlpError
from ..ops.shared.operation import Dimensions, Foldable, Operation, carrying, flat_shape

_Value = TypeVar("_Value")
_Layer = TypeVar("_Layer", bound=Operation)

_MOST_ENLARGED = 16  # times the usual batch
MOST_SOURCES = 255


class Ends(NamedTuple, Generic[_Value]):
    last: _Value
    compared: _Value
    """What an anomaly model reproduces."""


def wiring(layers: Sequence[Operation]) -> list[tuple[int, ...]]:
    """Return the tensors that each operation reads."""
    return [layer.sources or (index,) for index, layer in enumerate(layers)]


def readers(layers: Sequence[Operation], tensor: int) -> list[int]:
    """Return the indices of the operations that read a tensor."""
    return [index for index, sources in enumerate(wiring(layers)) if tensor in sources]


def reads_bytes(layers: Sequence[Operation], index: int) -> bool:
    """Say whether an operation computes with bytes, or only moves values to others that do."""
    layer = layers[index]
    return layer.computes_bytes or (layer.keeps_scale and is_read_as_bytes(layers, index + 1))


def is_read_as_bytes(layers: Sequence[Operation], tensor: int) -> bool:
    """Say whether all the readers of a tensor are convolutions or the like."""
    found = readers(layers, tensor)
    return bool(found) and all(reads_bytes(layers, index) for index in found)


def has_bytes(layers: Sequence[Operation]) -> bool:
    """Say whether any layer is a convolution or the like, whose values always have 8 bits."""
    return any(layer.computes_bytes for layer in layers)


def has_state(layers: Sequence[Operation]) -> bool:
    """Say whether the rows that the layers get are consecutive steps, and not separate samples."""
    return any(layer.initial_state() is not None for layer in layers)


def outputs(layers: Sequence[Operation]) -> tuple[int, ...]:
    """Return the tensors that are outputs. They lie end to end in the last one."""
    return wiring(layers)[-1] if layers[-1].kind == "join" else (len(layers),)


def output_counts(layers: Sequence[Operation]) -> list[int]:
    """Return how many values each output has."""
    sizes = layers[-1].sizes
    shapes = sizes.input_shapes if layers[-1].kind == "join" else [sizes.output_shape]
    return [math.prod(shape) for shape in shapes]


def output_shapes(layers: Sequence[Operation]) -> list[Dimensions]:
    """Return each output's height, width and channels, or only its count if it is flat."""
    found = map(shapes(layers).__getitem__, outputs(layers))
    return [shape[2:] if shape[:2] == (1, 1) else shape for shape in found]


def each_output(layers: Sequence[Operation], values: NDArray[Any]) -> list[NDArray[Any]]:
    """Cut a row of the last tensor, or several rows, into its outputs."""
    return np.split(values, np.cumsum(output_counts(layers))[:-1], axis=-1)


def input_absorber(layers: Sequence[Operation]) -> Foldable | None:
    """Return the first operation, if it alone reads the input and can absorb any scaling of it."""
    first = layers[0]
    return first if isinstance(first, Foldable) and readers(layers, 0) == [0] else None


def run(
    layers: Sequence[_Layer],
    x: _Value,
    apply: Callable[[int, _Layer, list[_Value]], _Value] | None = None,
    compared: int = 0,
) -> Ends[_Value]:
    """Take `x` through the operations, and let go of each tensor once nothing more reads it.

    `apply(index, layer, values of its sources)` stands in for calling each operation.
    """
    wires, apply = wiring(layers), apply or _call
    last_reader = {source: index for index, sources in enumerate(wires) for source in sources}
    held = {0: x}
    for index, (layer, sources) in enumerate(zip(layers, wires, strict=True)):
        held[index + 1] = apply(index, layer, [held[source] for source in sources])
        for source in sources:
            if last_reader[source] == index and source != compared:
                held.pop(source, None)
    return Ends(held[len(layers)], held[compared])


def in_batches(
    layers: Sequence[Operation],
    rows: NDArray[Any],
    compute: Callable[[NDArray[Any]], NDArray[Any]],
    values: int = 1 << 17,
) -> NDArray[Any]:
    """Apply `compute`, which runs the layers, to one row or to any number of rows.

    A convolution gives many times what it reads, so all rows at once might not fit in memory.
    """
    if rows.ndim == 1:
        first: NDArray[Any] = compute(rows[None])[0]
        return first
    if not len(rows):  # a made-up row gives the shape and type, so no operation need handle none
        return compute(np.zeros((1, *rows.shape[1:])))[:0]
    with carrying():
        return np.concatenate([compute(batch) for batch in batches_for(layers, rows, values)])


def batches_for(layers: Sequence[Operation], rows: NDArray[Any], values: int) -> list[NDArray[Any]]:
    """Split rows by `values` in the widest tensor. A recurrent layer works on a part at a time."""
    return batches(rows, widest(layers), values * min(longest_series(layers), _MOST_ENLARGED))


def longest_series(layers: Sequence[Operation]) -> int:
    """Return the most readings that any layer takes one after another."""
    return max(layer.sizes.readings for layer in layers)


def widest(layers: Sequence[Operation]) -> int:
    """Return the most values in any tensor."""
    return max(layers[0].sizes.inputs, *(layer.sizes.outputs for layer in layers))


def shapes(layers: Sequence[Operation]) -> list[Dimensions]:
    """Return each tensor's height, width and channels, if its writer and readers agree."""
    found = [layers[0].sizes.input_shapes[0]]
    for index, (layer, sources) in enumerate(zip(layers, wiring(layers), strict=True)):
        sizes, name = layer.sizes, f"layer {index + 1}"
        if len(sources) > MOST_SOURCES:
            raise UmlpError(f"{name} has {len(sources)} sources; the limit is {MOST_SOURCES}")
        if len(sources) != len(sizes.input_shapes):
            raise UmlpError(
                f"{name} needs {len(sizes.input_shapes)} sources, and has {len(sources)}"
            )
        for source, wanted in zip(sources, sizes.input_shapes, strict=True):
            if not 0 <= source <= index:
                raise UmlpError(f"{name} can read tensors 0 to {index}, not {source}")
            if not agree(found[source], wanted):
                raise UmlpError(
                    f"{name} does not match the size of its inputs:"
                    f" it takes {described(wanted)}, and gets {described(found[source])}"
                )
            found[source] = max(found[source], wanted, key=len)
        found.append(sizes.output_shape)
    return [(1, 1, *flat_shape(*shape))[-3:] if len(shape) == 1 else shape for shape in found]


def described(shape: Dimensions) -> str:
    """Write a shape as text, such as "8x8x3", or "192" for a flat one."""
    return "x".join(map(str, shape)).removeprefix("1x1x")


def agree(one: Dimensions, other: Dimensions) -> bool:
    """Say whether a tensor can have both shapes."""
    return one == other if len(one) == len(other) else math.prod(one) == math.prod(other)


def _call(_: int, layer: Operation, sources: list[_Value]) -> _Value:
    return layer(*sources)  # type: ignore[operator, no-any-return]
