"""The flash and heap that a model needs on a 32-bit board. Heap figures are upper estimates."""

from typing import NamedTuple

from umlp.runtime.footprint import heap_needed

from .model import Model

LIBRARY_RAM = 14_000
"""The heap that the compiled library holds once a model is loaded."""
LOADING_RAM = 10_000
"""What `umlp.load` needs beyond that, and gives back."""


class Footprint(NamedTuple):
    flash: int
    ram: int
    streamed_ram: int


def footprint(model: Model) -> Footprint:
    stored = model.to_bytes()
    planned = model.planned()
    return Footprint(len(stored), heap_needed(planned, False), heap_needed(planned, True))
