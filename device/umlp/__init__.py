"""Small dense neural networks for stock MicroPython."""

import sys

from .network import Network, no_room

if False:
    from typing import Any

LOADING_HEAP = 9000  # what `load` needs while it runs, beyond what the network then holds


def load(path: str, stream: "bool | None" = None) -> Network:
    """Open a model. By default it is streamed from the file only if it does not fit in RAM."""
    imported = list(sys.modules)
    try:
        result = _loader().open_model(path, stream)
    except MemoryError:
        result = 0
    finally:
        _forget_loader(imported)
    if isinstance(result, Network):
        return result
    raise no_room(result + LOADING_HEAP)


def create(*sizes: "Any", **options: "Any") -> Network:
    """A new network to train on the board. docs/device-api.md lists the options."""
    from .train import create

    return create(*sizes, **options)


def _loader() -> "Any":
    return __import__("umlp.loading", None, None, ("open_model",))


def _forget_loader(keep: "list[str]") -> None:
    """The code that checks and links a model is larger than many models, so it does not stay."""
    for name in ("loading", "linking", "layer", "curves", "format", "checksum"):
        if "umlp." + name not in keep:
            sys.modules.pop("umlp." + name, None)
            globals().pop(name, None)


# MicroPython keeps a module's names for good. Taken now, they leave `load` adding only the network.
_loader()
_forget_loader([])
