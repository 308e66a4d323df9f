"""A board's filesystem image, read and written on the host, which is far quicker than its UART."""

import posixpath
import subprocess
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import littlefs

from .machines import FLASH_BYTES


@dataclass(frozen=True)
class Filesystem:
    """The flash of a board. This class itself stands for one with no filesystem."""

    size: int = 0
    mounts_at_root: bool = True
    """Otherwise it is at /flash, which is then the current folder and on the import path."""
    block_bytes = 4096

    def empty(self):
        return b""

    def files(self, image):
        """Every file's content by its path in the volume."""
        return {}

    def adding(self, image, files):
        """A copy of `image` that also holds `files`."""
        if files:
            raise ValueError("this board has no filesystem")
        return image


@dataclass(frozen=True)
class Littlefs(Filesystem):
    write_bytes: int = 32
    """The least that the port writes at once. It is also VfsLfs2's default."""

    def empty(self):
        volume = self._volume(b"\xff" * self.size)
        volume.format()
        return bytes(volume.context.buffer)

    def files(self, image):
        volume = self._volume(image)
        volume.mount()
        found = {}
        for folder, _, names in volume.walk("/"):
            for name in names:
                path = posixpath.join(folder, name)
                with volume.open(path, "rb") as file:
                    found[path.lstrip("/")] = file.read()
        return found

    def adding(self, image, files):
        volume = self._volume(image)
        volume.mount()
        for path, content in files.items():
            if folder := posixpath.dirname(path).strip("/"):
                volume.makedirs(folder, exist_ok=True)
            with volume.open(path, "wb") as file:
                file.write(content)
        return bytes(volume.context.buffer)

    def _volume(self, image):
        return littlefs.LittleFS(
            littlefs.UserContext(buffer=bytearray(image)),
            mount=False,
            block_size=self.block_bytes,
            block_count=self.size // self.block_bytes,
            read_size=32,
            prog_size=self.write_bytes,
            cache_size=4 * self.write_bytes,
            lookahead_size=32,
        )


class Fat(Filesystem):
    block_bytes = 512

    def empty(self):
        with _workshop(bytes(self.size)) as (disk, _):
            # As MicroPython formats it: one table, a sector to a cluster, 32 sectors of root.
            layout = ["-d", "1", "-c", "1", "-r", "32", "-h", "1", "-s", "1"]
            sectors = str(self.size // self.block_bytes)
            subprocess.run(["mformat", "-i", disk, *layout, "-T", sectors], check=True)
            return disk.read_bytes()

    def files(self, image):
        with _workshop(image) as (disk, folder):
            subprocess.run(["mcopy", "-i", disk, "-s", "::", folder], check=True)
            paths = filter(Path.is_file, folder.rglob("*"))
            return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}

    def adding(self, image, files):
        if not files:
            return image
        with _workshop(image) as (disk, folder):
            for path, content in files.items():
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / path).write_bytes(content)
            subprocess.run(["mcopy", "-i", disk, "-s", "-o", *folder.iterdir(), "::"], check=True)
            return disk.read_bytes()


@contextmanager
def _workshop(image):
    """The image as a file for mtools, and an empty folder."""
    with tempfile.TemporaryDirectory() as scratch:
        disk, folder = Path(scratch, "disk"), Path(scratch, "files")
        disk.write_bytes(image)
        folder.mkdir()
        yield disk, folder


_FAT_OVERHEAD = 34 * Fat.block_bytes  # the boot sector, the table and the root folder

ROOMY = Littlefs(FLASH_BYTES)
NANO_33_BLE = Littlefs(64 * 1024, mounts_at_root=False)
PYBOARD = Fat(92 * 1024 + _FAT_OVERHEAD, mounts_at_root=False)
NO_FILESYSTEM = Filesystem()
