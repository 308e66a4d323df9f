"""A model's file, on the host or on a board, known by its bytes as they are stored."""

import unicodedata
import zlib
from dataclasses import dataclass, replace
from pathlib import Path

from umlp_host import Model, UmlpError

from .files import Files

_CHECKSUM_BYTES = 4  # with which a model's file ends


@dataclass(frozen=True)
class Fingerprint:
    """Equal for two copies of one file."""

    size: int
    crc: int
    ending: bytes
    """Needed too, since all data that ends in its own CRC has the same CRC."""

    @classmethod
    def of(cls, content: bytes) -> "Fingerprint":
        return cls(len(content), zlib.crc32(content), content[-_CHECKSUM_BYTES:])

    @classmethod
    def on_board(cls, files: Files, path: str, about_bytes: int) -> "Fingerprint | None":
        """None if there is no such file, or it is empty."""
        found = files.listing(path, about_bytes)
        if not found:
            return None
        if (digest := found[path]) is None:
            raise UmlpError(f"{path} on the board is a folder: give the model another name")
        size, crc = digest
        count = min(size, _CHECKSUM_BYTES)
        return cls(size, crc, files.read(path, size - count, count)) if size else None

    def __str__(self) -> str:
        return f"{self.size}-{self.crc:08x}-{self.ending.hex()}"


@dataclass(frozen=True)
class Stored:
    """A model, with the very bytes that it was read from."""

    content: bytes
    model: Model

    @classmethod
    def read(cls, path: Path) -> "Stored":
        content = path.read_bytes()
        try:
            return cls(content, Model.from_bytes(content))
        except UmlpError as error:
            raise UmlpError(f"{path}: {error}") from error

    @classmethod
    def parse(cls, content: bytes) -> "Stored | None":
        """None unless this is a whole model."""
        try:
            return cls(content, Model.from_bytes(content))
        except UmlpError:
            return None

    @property
    def is_from_board(self) -> bool:
        """Whether the file says that a board changed it. One with only a new threshold may not."""
        return bool(self.model.origin or self.model.learned)

    def grew_from(self, other: "Stored") -> bool:
        """Whether a board made this model from `other`, by training it or setting its threshold."""
        mine, theirs = self.model, other.model
        checksum = int.from_bytes(other.content[-_CHECKSUM_BYTES:], "little")
        if mine.origin == checksum:
            return True
        if mine.origin and mine.origin == theirs.origin and mine.learned > theirs.learned:
            return True
        return (
            mine.threshold != theirs.threshold
            and replace(mine, threshold=theirs.threshold).to_bytes() == theirs.to_bytes()
        )


def board_name(model_path: Path) -> str:
    # macOS may spell an accent as two characters, and main.py spells it as one.
    name = unicodedata.normalize("NFC", model_path.name)
    if name.lower().endswith((".py", ".mpy")) or name.lower() in ("lib", "umlp"):
        raise UmlpError(f"a board would take {name} for code: end the model's name with .umlp")
    return name
