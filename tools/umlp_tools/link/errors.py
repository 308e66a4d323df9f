"""What can go wrong between PC and board."""

from umlp_host.errors import UmlpError


class LinkError(UmlpError):
    """The port failed, or the board stopped answering."""


class BoardError(UmlpError):
    """The board took a request and raised an exception."""

    def __init__(self, exception: str) -> None:
        if exception.startswith("OSError(28"):
            message = "the board's filesystem is full: delete files that it does not need"
        elif exception.startswith("MemoryError"):
            message = f"{exception} on the board: use a smaller model, or --last when learning"
        else:
            message = f"the board raised {exception}"
        super().__init__(message)
