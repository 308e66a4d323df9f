"""Gives each tensor a place in the arena.

The host plans a model when it writes one. A board plans only what no host has: a model of
version 1, one that it creates, and one that it is about to train.
"""

from ..ops import layers_of, size_in_arena
from ..records import ANOMALY, UNHELD, Place, count_of

if False:
    from collections.abc import Sequence

    from ..records import Model


def plan(model: "Model", kept: "Sequence[int]" = ()) -> "list[Place]":
    """Tensors share memory when they can. `kept` ones hold 16-bit values, and last to the end."""
    last = len(model.operations)
    # The last tensor to be written while each is still needed, and whether it can be bytes.
    needed_until = list(range(last + 1))
    as_bytes: list[int] = [True]
    for index, layer in enumerate(layers_of(model)):
        as_bytes.append(layer.gives_bytes)
        for source in layer.operation.sources:
            needed_until[source] = index + 1
            as_bytes[source] = as_bytes[source] and layer.takes_bytes
            if layer.takes_readings:
                as_bytes[source] = UNHELD
    compared = [model.header.compared] if model.header.task == ANOMALY else []
    for index in [last] + compared + list(kept):
        needed_until[index], as_bytes[index] = last, False
    spans: list[tuple[int, int]] = []
    for index, tensor in enumerate(model.tensors):
        # Any padding after a trained layer's inputs must stay zero, or its weights would move.
        is_alone = index in kept and index < last and count_of(tensor) % 4
        taken = [spans[i] for i in range(index) if needed_until[i] >= index or is_alone]
        spans.append(_first_gap(sorted(taken), size_in_arena(tensor, as_bytes[index])))
    return [Place(start, int(is_bytes)) for (start, _), is_bytes in zip(spans, as_bytes)]


def _first_gap(taken: "list[tuple[int, int]]", size: int) -> "tuple[int, int]":
    at = 0
    for start, end in taken:
        if at + size <= start:
            break
        at = max(at, end)
    return at, at + size
