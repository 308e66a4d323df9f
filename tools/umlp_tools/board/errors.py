"""What can go wrong between PC and board."""

import re

from umlp_host.errors import UmlpError

# MicroPython's numbers, which not every host's errno has.
ENODEV, EISDIR, EINVAL, ENOSPC, EROFS = 19, 21, 22, 28, 30

NO_DEVICE = f"OSError({ENODEV},)"
_NOT_WRITABLE = (
    "the board has no filesystem that can be written: format its flash (see MicroPython's "
    "guide to filesystems) or insert an SD card, and check that boot.py does not unmount it"
)


class LinkError(UmlpError):
    """The port failed, or the board stopped answering."""


class BoardError(UmlpError):
    """The board took a request and raised an exception."""

    def __init__(self, exception: str) -> None:
        self.is_out_of_ram = exception.startswith("MemoryError")
        self.errno = int(found[1]) if (found := re.match(r"OSError\((\d+)", exception)) else None
        if self.errno in (ENODEV, EROFS):
            message = _NOT_WRITABLE
        elif self.errno == ENOSPC:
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
