"""The kinds of operation. Each is a module here, named as in model files, with a class `Layer`.

A layer is an operation joined with its tensors. dense.py shows what one must offer.
"""

from collections import namedtuple

from ..model.queries import count_of
from ..model.records import UNHELD
from ..modules import module

if False:
    from collections.abc import Iterator
    from typing import Any

    from ..model.records import Model, Tensor

BLOCK = 4096  # weights lie in blocks of about this size, so that a fragmented heap can hold them

Slot = namedtuple("Slot", "memory is_bytes")  # a tensor, as a layer's steps get it


def layer_class(kind: str) -> "Any":
    try:
        return module("ops." + kind).Layer
    except ImportError:
        raise ValueError("model needs a newer umlp, with the operation " + kind)  # noqa: B904


def layer_of(model: "Model", index: int) -> "Any":
    operation = model.operations[index]
    sources = [model.tensors[source] for source in operation.sources]
    layer = layer_class(operation.kind)(operation, sources, model.tensors[index + 1])
    layer.places = model.places
    return layer


def layers_of(model: "Model") -> "Iterator[Any]":
    """One at a time, since a deep network's would take much heap together."""
    return (layer_of(model, index) for index in range(len(model.operations)))


def padded(count: int) -> int:
    """The next multiple of four."""
    return (count + 3) & ~3


def size_in_arena(tensor: "Tensor", is_bytes: int) -> int:
    """Kernels read four items at a time, so there is room for a whole number of fours."""
    return 0 if is_bytes == UNHELD else padded(count_of(tensor)) * (1 if is_bytes else 2)


def takes_readings(layer: "Any") -> bool:
    """Whether it has `reading_steps`, which take the caller's readings with no tensor between."""
    return hasattr(layer, "reading_steps")
