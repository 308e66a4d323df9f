"""The flash and heap that a model needs on a 32-bit board. Heap figures are upper estimates."""

import io
from typing import NamedTuple

import umlp
from umlp import linking, reading

from .model import Model

LIBRARY_RAM = 12_000
"""The heap that the compiled library holds once a model is loaded."""
LOADING_RAM = umlp.LOADING_HEAP
"""What `umlp.load` needs beyond that, and gives back."""


class Footprint(NamedTuple):
    flash: int
    ram: int
    streamed_ram: int


def footprint(model: Model) -> Footprint:
    stored = model.to_bytes()
    header, shapes = reading.read(io.BytesIO(stored))
    heaps = (linking.heap_needed(len(stored), header, shapes, stream) for stream in (False, True))
    return Footprint(len(stored), *heaps)
