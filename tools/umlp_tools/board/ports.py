"""Finds the board's serial port, and says why one will not open."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

import serial
from serial.tools import list_ports

from .errors import LinkError


def attached() -> dict[str, str]:
    """Each USB serial port, with what it says about itself. None is opened."""
    return {
        port.device: f"{port.manufacturer or ''} {port.product or port.description}".strip()
        for port in sorted(list_ports.comports())
        if port.vid is not None
    }


@contextmanager
def resolved(port: str) -> Iterator[str]:
    """The device or URL that a user's PORT stands for."""
    if port == "virtual":
        from .virtual import VirtualBoard

        with VirtualBoard() as board:
            yield board.port
    else:
        yield _only_board() if port == "auto" else port


def why_unopened(device: str) -> LinkError:
    # mpremote hides the cause, so fail once more to see it.
    try:
        serial.serial_for_url(device, exclusive=True).close()
    except (OSError, ValueError) as error:
        code = getattr(error, "errno", None)
        # Windows refuses access to a port that is open, and pyserial gives that only as text.
        if code in (errno.EAGAIN, errno.EBUSY) or "PermissionError(13" in str(error):
            return LinkError(f"{device} is busy: close Thonny, or whichever program has it open")
        if code in (errno.EACCES, errno.EPERM):
            return LinkError(
                f"no permission to use {device}: on Linux, run "
                "`sudo usermod -aG dialout $USER`, then log out and in"
            )
        if code == errno.ENOENT or "FileNotFoundError(2" in str(error):
            return LinkError(f"there is no port {device}: `umlp boards` lists the ports")
        return LinkError(f"cannot open {device} as a serial port: {error}")
    return LinkError(f"{device} was busy a moment ago: try again")


def _only_board() -> str:
    found = attached()
    if not found:
        raise LinkError(
            "no board found: plug one in with a cable that carries data, name its port with "
            "--port, or use --port virtual"
        )
    if len(found) > 1:
        listing = "".join(f"\n  {device}  {about}" for device, about in found.items())
        raise LinkError(f"several boards are attached, so choose one with --port:{listing}")
    return next(iter(found))
