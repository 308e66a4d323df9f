"""The `umlp` command, and the connection to a board."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .board.board import Board, connect

__all__ = ["Board", "connect"]


def __getattr__(name: str) -> Any:
    # Imported on use, so that commands with no board do not wait for pyserial and mpremote.
    if name not in __all__:
        raise AttributeError(name)
    from .board import board

    return getattr(board, name)
