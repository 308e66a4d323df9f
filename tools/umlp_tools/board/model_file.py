"""A model's file on the host and on a board, and what becomes of the board's when it is flashed."""

import logging
import unicodedata
import zlib
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from platformdirs import user_data_path

from umlp.format import MAGIC
from umlp_host import Model, UmlpError
from umlp_host.files import check_folder, holds_data, write_atomically

from .files import Files

_CHECKSUM_BYTES = 4  # with which a model's file ends


_CHOICE = "`umlp flash --backup FILE` saves and replaces it, and `--force` discards it"

log = logging.getLogger("umlp")


@dataclass(frozen=True)
class Fingerprint:
    """What tells one file from another without fetching it."""

    size: int
    crc: int
    ending: bytes
    """The last bytes are needed too, since all data that ends in its own CRC has the same CRC."""

    @classmethod
    def of(cls, content: bytes) -> "Fingerprint":
        return cls(len(content), zlib.crc32(content), content[-_CHECKSUM_BYTES:])

    @classmethod
    def on_board(cls, files: Files, path: str, about_bytes: int) -> "Fingerprint | None":
        """Return the fingerprint of a board's file, or None if it is absent or empty."""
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
        """Return the model in `content`, or None unless it is a whole one."""
        try:
            return cls(content, Model.from_bytes(content))
        except UmlpError:
            return None

    @property
    def checksum(self) -> int:
        return int.from_bytes(self.content[-_CHECKSUM_BYTES:], "little")

    @property
    def is_from_board(self) -> bool:
        """Whether the file says that a board changed it. One with only a new threshold may not."""
        return bool(self.model.origin or self.model.learned)

    def grew_from(self, other: "Stored") -> bool:
        """Whether a board made this model from `other`, by training it or setting its threshold."""
        mine, theirs = self.model, other.model
        if mine.origin == other.checksum:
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


def settle(
    files: Files, path: str, wanted: Stored, force: bool, backup: Path | None
) -> tuple[Stored, bool]:
    """Choose the model that the board is to run at `path`, and say whether it is there already.

    If it is not, whatever is there can now be replaced without loss.
    """
    size = len(wanted.content)
    present = Fingerprint.on_board(files, path, size) or _finish_save(files, path, size)
    is_there = present == Fingerprint.of(wanted.content)
    if backup and present:
        _back_up(backup, wanted.content if is_there else files.read(path, 0, present.size))
    elif backup:
        log.warning("The board has no %s, so there is nothing to back up.", path)
    if is_there or not present:
        return wanted, is_there

    if not _receipt(present).exists():
        if not files.read(path, 0, len(MAGIC)).startswith(MAGIC):
            _check_is_expendable(path, is_allowed=force or bool(backup))
        elif not (force or backup):
            content = files.read(path, 0, present.size)
            theirs = Stored.parse(content)
            if theirs and (theirs.is_from_board or theirs.grew_from(wanted)):
                _check_lineage(path, theirs, wanted)
                return theirs, True
            keep_copy(path, content)  # it may be damaged, or be a board's own work unmarked
    if files.listing(path + ".new", size):  # flashing passes through this name
        keep_copy(path + ".new", files.fetch(path + ".new"))
    return wanted, False


def note_flashed(model: Stored) -> None:
    """Remember an ordinary model, so that replacing it later needs no copy from the board."""
    if model.is_from_board:
        return
    receipt = _receipt(Fingerprint.of(model.content))
    with suppress(OSError):  # a receipt only saves time
        receipt.parent.mkdir(parents=True, exist_ok=True)
        receipt.touch()


def keep_copy(path: str, content: bytes, why: str = "This computer did not flash") -> None:
    """Keep on the host a board's file that flashing is about to remove."""
    # A board's name for a file may be no valid name on Windows.
    name = "".join(c if c.isalnum() or c in ".-" else "_" for c in path.lstrip("/"))
    copy = user_data_path("umlp", False) / "replaced" / f"{Fingerprint.of(content)}-{name[-64:]}"
    copy.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(copy, content)
    log.warning("%s the board's %s, so a copy is kept: %s", why, path, copy)


def _receipt(fingerprint: Fingerprint) -> Path:
    return user_data_path("umlp", False) / "flashed" / str(fingerprint)


def _finish_save(files: Files, path: str, about_bytes: int) -> Fingerprint | None:
    """Finish a save that was cut before its rename, as umlp.load does."""
    unsaved = path + ".new"
    if not (found := Fingerprint.on_board(files, unsaved, about_bytes)):
        return None
    content = files.read(unsaved, 0, found.size)
    if not Stored.parse(content):
        keep_copy(unsaved, content)
        return None
    files.move(unsaved, path)
    return found


def _back_up(path: Path, content: bytes) -> None:
    check_folder(path)
    if holds_data(path) and path.read_bytes() != content:
        raise UmlpError(f"{path} exists, and may be an earlier backup: give --backup a new name")
    write_atomically(path, content)
    log.warning("Saved the board's copy to %s.", path)


def _check_is_expendable(path: str, is_allowed: bool) -> None:
    problem = f"{path} on the board is not a model"
    if not path.endswith(".umlp"):
        raise UmlpError(f"{problem}: give the model another name")
    if not is_allowed:
        raise UmlpError(f"{problem}. {_CHOICE}.")


def _check_lineage(path: str, theirs: Stored, wanted: Stored) -> None:
    model, has_grown = theirs.model, theirs.grew_from(wanted)
    if model.learned > (wanted.model.learned if has_grown else 0):
        change = f"{path} has learned on the board for {model.learned:,} steps"
    elif has_grown and model.outputs > wanted.model.outputs:
        change = f"{path} has gained a class on the board"
    else:
        change = f"{path} was saved on the board with a threshold of {model.threshold:.4g}"
    if not has_grown:
        raise UmlpError(f"{change}, and did not start from this file. {_CHOICE}.")
    log.warning("%s, so that copy is kept and used. %s.", change, _CHOICE)
