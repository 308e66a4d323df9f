"""The filesystem that holds a board's lib folder: its kind, and what files cost there."""

from collections.abc import Iterable
from dataclasses import dataclass

from .errors import EINVAL, EISDIR, NO_DEVICE, BoardError
from .facts import Facts
from .files import Files

_LITTLEFS_FOLDER = 2  # blocks
_LITTLEFS_INLINE = 128  # a file this short lies in its folder's own blocks
_LITTLEFS_POINTERS = 8  # the bytes of each block that link a file's blocks, on average
_STM32_INTERNAL_BLOCK = 512


@dataclass(frozen=True)
class Volume:
    block: int
    free: int
    """In bytes, as all room here is."""
    is_fat: bool
    has_lib: bool
    """Known only on littlefs. On FAT a folder takes too little to matter."""
    platform: str

    @classmethod
    def of(cls, files: Files, facts: Facts) -> "Volume":
        block, free = files.space(facts.root + "/")
        if not block:
            raise BoardError(NO_DEVICE)
        # No call gives a filesystem's kind on every version, but only FAT forbids such a name.
        is_fat = _error_opening(files, facts.root + "/umlp?") == EINVAL
        has_lib = _error_opening(files, facts.root + "/lib") == EISDIR
        if has_lib:
            free += _LITTLEFS_FOLDER  # `os.statvfs` counts each folder's blocks twice
        return cls(block, block * max(free, 0), is_fat, has_lib, facts.platform)

    @property
    def survives_power_cuts(self) -> bool:
        """FAT rewrites its tables in place. An STM32 erases many blocks to write one of its own."""
        is_internal = self.platform == "pyboard" and self.block == _STM32_INTERNAL_BLOCK
        return not (self.is_fat or is_internal)

    @property
    def folder(self) -> int:
        """The room that a folder takes."""
        return self.block if self.is_fat else _LITTLEFS_FOLDER * self.block

    def room(self, sizes: Iterable[int]) -> int:
        """What files of these sizes take, in whole blocks."""
        if self.is_fat:
            return self.block * sum(-(-size // self.block) for size in sizes)
        held = self.block - _LITTLEFS_POINTERS
        return self.block * sum(-(-size // held) for size in sizes if size > _LITTLEFS_INLINE)


def _error_opening(files: Files, path: str) -> int | None:
    try:
        files.read(path, 0, 1)
    except BoardError as error:
        return error.errno
    return None
