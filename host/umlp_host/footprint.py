"""The flash and heap that a model needs on a 32-bit board. Heap figures are upper estimates."""

import io
from typing import NamedTuple

import umlp
from umlp import linking, reading, trainable
from umlp.layer import block_sizes
from umlp.network import Layer

from .model import Model

LIBRARY_RAM = 12_000
"""The heap that the compiled library holds once a model is loaded."""
LOADING_RAM = umlp.LOADING_HEAP
"""What `umlp.load` needs beyond that, and gives back."""
TRAINER_RAM = umlp.TRAINING_HEAP
"""What the code that trains and saves adds to the library."""


class Footprint(NamedTuple):
    flash: int
    ram: int
    streamed_ram: int


def footprint(model: Model) -> Footprint:
    stored = model.to_bytes()
    header, shapes = reading.read(io.BytesIO(stored))
    heaps = (linking.heap_needed(len(stored), header, shapes, stream) for stream in (False, True))
    return Footprint(len(stored), *heaps)


def training_ram(model: Model, last: int | None = None) -> int:
    """What training the last layers adds to the heap of the loaded model, its code included."""
    shapes = [layer.shape for layer in model.layers[-last if last else 0 :]]
    layers = [Layer(shape, [bytearray(size) for size in block_sizes(shape)]) for shape in shapes]
    return trainable.heap_needed(layers, 1) + TRAINER_RAM
