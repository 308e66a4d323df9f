"""The one buffer that holds a network's tensors, and after them the layers' scratch space."""

from ..model.queries import count_of
from ..ops import size_in_arena

if False:
    from typing import Any

    from ..model.records import Model


def sizes(model: "Model", layers: "list[Any]") -> "tuple[int, int]":
    """The bytes for tensors and for scratch. Outputs pass through the latter as floats."""
    placed = zip(model.tensors, model.places)
    tensors = max(place.at + size_in_arena(tensor, place.is_bytes) for tensor, place in placed)
    floats = 4 * max(count_of(model.tensors[-1]), 2)
    # A kernel may keep an address at the start of its scratch, and a PC's take eight bytes.
    return (tensors + 7) & ~7, max(floats, max(layer.scratch_size() for layer in layers))


class Arena:
    def __init__(self, model: "Model", layers: "list[Any]") -> None:
        tensors, scratch = sizes(model, layers)
        self.model, self.memory = model, bytearray(tensors + scratch)
        self.scratch = memoryview(self.memory)[tensors:]

    def tensor(self, index: int) -> memoryview:
        place = self.model.places[index]
        size = size_in_arena(self.model.tensors[index], place.is_bytes)
        return memoryview(self.memory)[place.at : place.at + size]
