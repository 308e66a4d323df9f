"""Small dense neural networks for stock MicroPython."""

from .loading import load

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .network import Network

__all__ = ("create", "load")


def create(*sizes: "Any", **options: "Any") -> "Network":
    """A new network to train on the board. `creating.create` lists the options."""
    from . import creating

    return creating.create(*sizes, **options)
