"""Small neural networks for stock MicroPython. docs/developers/architecture.md is the map."""

from .modules import borrow, importing
from .network import Network

if False:
    from typing import Any


def load(path: str, stream: "bool | None" = None) -> Network:
    """Open a model. By default it is streamed from the file only if it does not fit in RAM."""
    with importing:
        net: Network = borrow("opening", "load", path, stream)
    return net


def create(*sizes: "Any", **options: "Any") -> Network:
    """A new network to train on the board. docs/device-api.md lists the options."""
    with importing:
        model, is_biased = borrow("learn.create", "create", *sizes, **options)
        net: Network = borrow("opening", "created", model)
    net.runner.is_biased = is_biased
    return net
