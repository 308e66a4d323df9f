"""The copy of a model that a board holds, which may have learned since it was flashed."""

import struct
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from umlp import format
from umlp_host.errors import UmlpError

from .files import Files

_INTACT = 0x2144DF1C  # the CRC of any data followed by its own CRC
_START = struct.Struct(format.PREAMBLE + format.FIELDS.lstrip("<"))


@dataclass(frozen=True)
class Identity:
    """Equal for two copies of one model file."""

    size: int
    checksum: int
    origin: int
    learned: int

    @classmethod
    def of(cls, size: int, start: bytes, end: bytes) -> "Identity":
        header = format.Header(*_START.unpack_from(start)[4:])
        return cls(size, int.from_bytes(end[-4:], "little"), header.origin, header.learned)

    def grew_from(self, other: "Identity") -> bool:
        """Whether a board made this model by training `other`."""
        roots = (other.checksum, other.origin)
        return self.origin != 0 and self.origin in roots and self.learned > other.learned


def board_name(model_path: Path) -> str:
    # macOS may spell an accent as two characters, and main.py spells it as one.
    name = unicodedata.normalize("NFC", model_path.name)
    if name.lower().endswith((".py", ".mpy")) or name.lower() in ("lib", "umlp"):
        raise UmlpError(f"a board would take {name} for code: end the model's name with .umlp")
    return name


def identify(files: Files, path: str, about_bytes: int) -> Identity | None:
    """None if the board has no intact model at `path`."""
    found = files.listing(path, about_bytes)
    if not found and (unsaved := files.listing(path + ".new", about_bytes).get(path + ".new")):
        if unsaved[1] != _INTACT:
            return None
        files.move(path + ".new", path)  # as umlp.load would: a save was cut before its rename
        found = {path: unsaved}
    if not found:
        return None
    size, crc = found[path] or (0, 0)
    start = files.read(path, 0, _START.size) if size > _START.size else b""
    if start.startswith(format.MAGIC):
        return Identity.of(size, start, files.read(path, size - 4, 4)) if crc == _INTACT else None
    if found[path] is None or not path.endswith(".umlp"):
        raise UmlpError(f"{path} on the board is not a model: give the model another name")
    return None
