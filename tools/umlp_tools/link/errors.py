"""What can go wrong between PC and board."""

from umlp_host.errors import UmlpError


class LinkError(UmlpError):
    """The port failed, or the board stopped answering."""


class BoardError(UmlpError):
    """The board took a request and raised an exception."""

    def __init__(self, exception: str) -> None:
        self.is_out_of_ram = exception.startswith("MemoryError")
        if exception.startswith("OSError(28"):
            message = "the board's filesystem is full: delete files that it does not need"
        elif self.is_out_of_ram:
            detail = exception.removeprefix("MemoryError").strip("(',): ")
            message = (
                f"the board ran out of RAM{f' ({detail})' if detail else ''}: use a smaller model "
                "or, when learning, --last 1"
            )
        else:
            message = f"the board raised {exception}"
        super().__init__(message)
