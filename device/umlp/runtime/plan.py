"""Gives each tensor a place in the arena.

The host starts from this plan when it writes a model, and searches for a better. A board plans
only what no host has: a model of version 1, one that it creates, and one that it is about to train.
"""

from ..ops import layers_of, size_in_arena
from ..records import ANOMALY, UNHELD, Place, count_of

if False:
    from collections.abc import Sequence

    from ..records import Model


def plan(model: "Model", kept: "Sequence[int]" = ()) -> "list[Place]":
    """Tensors share memory when they can. `kept` ones hold 16-bit values, and last to the end."""
    needed_until = last_uses(model, kept)
    as_bytes: list[int] = [True]
    for layer in layers_of(model):
        as_bytes.append(layer.gives_bytes)
        for source in layer.operation.sources:
            as_bytes[source] = as_bytes[source] and layer.takes_bytes
            if layer.takes_readings:
                as_bytes[source] = UNHELD
    for index in _lasting(model, kept):
        as_bytes[index] = False
    # Those before the kept ones stay where the host put them, unless one has changed its form.
    settled = model.places[: kept[0]] if kept else []
    if [place.is_bytes for place in settled] != as_bytes[: len(settled)]:
        settled = []
    spans: list[tuple[int, int]] = []
    for index, tensor in enumerate(model.tensors):
        size = size_in_arena(tensor, as_bytes[index])
        # Any padding after a trained layer's inputs must stay zero, or its weights would move.
        is_alone = index in kept and index < len(model.operations) and count_of(tensor) % 4
        taken = [spans[i] for i in range(index) if needed_until[i] >= index or is_alone]
        at = settled[index].at if index < len(settled) else _first_gap(sorted(taken), size)
        spans.append((at, at + size))
    return [Place(start, int(is_bytes)) for (start, _), is_bytes in zip(spans, as_bytes)]


def last_uses(model: "Model", kept: "Sequence[int]" = ()) -> "list[int]":
    """For each tensor, the last one to be written while it is still needed."""
    needed_until = list(range(len(model.tensors)))
    for index, operation in enumerate(model.operations):
        for source in operation.sources:
            needed_until[source] = index + 1
    for index in _lasting(model, kept):
        needed_until[index] = len(model.operations)
    return needed_until


def _lasting(model: "Model", kept: "Sequence[int]") -> "list[int]":
    """The tensors whose 16-bit values are read after the last operation."""
    compared = [model.header.compared] if model.header.task == ANOMALY else []
    return [len(model.operations)] + compared + list(kept)


def _first_gap(taken: "list[tuple[int, int]]", size: int) -> int:
    at = 0
    for start, end in taken:
        if at + size <= start:
            break
        at = max(at, end)
    return at
