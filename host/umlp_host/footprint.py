"""The flash and heap that a model needs on a 32-bit board. Heap figures are upper estimates."""

import io
from typing import NamedTuple

from umlp.format.read import read
from umlp.records import changed
from umlp.runtime.footprint import heap_needed
from umlp.runtime.link import arena_size
from umlp.runtime.plan import plan

from .model.integer_model import Model

LIBRARY_RAM = 20_000
"""The heap that the compiled library holds once a model is loaded, in a program of any size."""
LOADING_RAM = 13_500
"""What `umlp.load` needs beyond that, and gives back."""


class Footprint(NamedTuple):
    flash: int
    ram: int
    streamed_ram: int
    working_ram: int
    """The part of either that holds values between layers, which is their peak."""


def footprint(model: Model) -> Footprint:
    """Return the needs of the file that `model.save` would write."""
    return footprint_of_file(model.to_bytes())


def footprint_of_file(stored: bytes) -> Footprint:
    """Return a sound file's needs. If an older release or a board planned it, they may be more."""
    planned = read(io.BytesIO(stored))
    if not planned.places:  # as in a file of version 1
        planned = changed(planned, places=plan(planned))
    heaps = heap_needed(planned, False), heap_needed(planned, True)
    return Footprint(len(stored), *heaps, arena_size(planned))
