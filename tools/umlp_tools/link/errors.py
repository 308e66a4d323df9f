"""What can go wrong between PC and board."""

import re

from umlp_host.errors import UmlpError

# MicroPython's numbers, which not every host's errno has.
_ENOENT, _ENODEV, _EINVAL, _ENOSPC, _EROFS = 2, 19, 22, 28, 30

NO_DEVICE = f"OSError({_ENODEV},)"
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
        code = int(found[1]) if (found := re.match(r"OSError\((\d+)", exception)) else None
        self.is_missing, self.is_invalid = code == _ENOENT, code == _EINVAL
        if code in (_ENODEV, _EROFS):
            message = _NOT_WRITABLE
        elif code == _ENOSPC:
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
