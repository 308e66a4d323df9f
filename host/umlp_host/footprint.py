"""The flash and heap that a model needs on a 32-bit board. Heap figures are upper estimates."""

from typing import NamedTuple

from umlp import loading, train

from .model import Model

LIBRARY_RAM = 12_000
"""The heap that `import umlp` holds with compiled kernels."""
TRAINER_RAM = 12_000
"""What importing `umlp.train` and saving add to that."""


class Footprint(NamedTuple):
    flash: int
    ram: int
    streamed_ram: int


def footprint(model: Model) -> Footprint:
    size, shapes = len(model.to_bytes()), [layer.shape for layer in model.layers]
    return Footprint(size, *(loading.heap_needed(size, shapes, stream) for stream in (False, True)))


def training_ram(model: Model, last: int | None = None) -> int:
    """What training the last layers adds to the heap of the loaded model, its code included."""
    shapes = [layer.shape for layer in model.layers[-last if last else 0 :]]
    return train.heap_needed(shapes, 1) + TRAINER_RAM
