"""Small dense neural networks for stock MicroPython."""

import gc
import sys

from .network import Network, no_room

if False:
    from typing import Any

LOADING_HEAP = 10500  # what `load` needs while it runs, beyond what the network then holds
TRAINING_HEAP = 30000  # the code that trains and saves
_LOADER = ("format", "curves", "layer", "linking", "loading")


def load(path: str, stream: "bool | None" = None) -> Network:
    """Open a model. By default it is streamed from the file only if it does not fit in RAM."""
    imported = list(sys.modules)
    try:
        result = borrow(*_LOADER).open_model(path, stream)
    except MemoryError:
        result = 0
    finally:
        give_back(imported)
    if isinstance(result, Network):
        return result
    raise no_room(result + LOADING_HEAP)


def create(*sizes: "Any", **options: "Any") -> Network:
    """A new network to train on the board. docs/device-api.md lists the options."""
    try:
        train = borrow("train")
    except MemoryError:
        raise no_room(TRAINING_HEAP)  # noqa: B904
    return train.create(*sizes, **options)  # type: ignore[no-any-return]


def borrow(*names: str) -> "Any":
    """Import these modules of the package, and return the last."""
    for name in names:
        gc.collect()  # or each would lie beyond the garbage of the one before, and cut up the heap
        module = __import__("umlp." + name, None, None, ("",))
    gc.collect()
    return module


def give_back(keep: "list[str]") -> None:
    """Drop the code that checks and links a model, which is larger than many models."""
    for name in _LOADER + ("checksum", "reading"):
        if "umlp." + name not in keep:
            sys.modules.pop("umlp." + name, None)
            globals().pop(name, None)


if sys.implementation.name == "micropython":
    # It keeps a module's names for good. Taken now, they leave `load` adding only the network.
    borrow("reading", *_LOADER)
    give_back([])
