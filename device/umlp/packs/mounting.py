"""Shows the modules in packs to `import`, as a read-only filesystem. It needs MicroPython 1.23.

A pack is its modules, then an index, then eight digits that say where the index starts. The index
has a line for each module: its path, its start, its size, and 1 if it is a zlib stream.
"""

import gc

if False:
    from typing import Any

FOLDER = "/.u"  # short, since MicroPython keeps each module's path for good
DIGITS = 8
_FOLDERS = "/ops /kernels/plain /kernels/viper"  # with those that they lie in
_IS_FOLDER = 0x4000
_IS_FILE = 0x8000
_FROM_END = 2
_AUTO = 0  # a stream's format, or its window


class Packs(tuple):  # type: ignore[type-arg]
    """The paths of the packs. These are the methods that `vfs.mount` and `import` call."""

    def ilistdir(self, *_: object) -> "Any":
        """It looks empty to a program that walks all the board's files."""
        return iter(())

    mount = ilistdir  # there is nothing to do

    def __getattr__(self, name: str) -> "Any":
        """Such a program expects an OSError from `os.remove` and the like."""
        raise OSError

    def stat(self, path: str) -> "Any":
        """Goes by the name alone: `import` would take a lack of memory here for a missing file."""
        if path in _FOLDERS:
            return (_IS_FOLDER, 0, 0, 0, 0, 0, 0, 0, 0, 0)
        if path.endswith(".mpy"):
            return (_IS_FILE, 0, 0, 0, 0, 0, 0, 0, 0, 0)
        raise OSError

    statvfs = stat  # which reads as no blocks at all

    def open(self, path: str, mode: str) -> "Any":
        if mode != "rb" or not path.endswith(".mpy"):  # opening a pack to write would empty it
            raise OSError
        for pack in self:
            file = open(pack, mode)  # noqa: SIM115
            file.seek(-DIGITS, _FROM_END)
            file.seek(int(file.read(DIGITS)))
            for line in file:
                if line.startswith(path.encode()):
                    start, size, is_deflated = map(int, line.split()[1:])
                    file.seek(start)
                    gc.collect()  # or the module would lie beyond garbage, and cut up the heap
                    if is_deflated:
                        return __import__("deflate").DeflateIO(file, _AUTO, _AUTO, True)
                    if pack.startswith("/rom"):  # where `import` would map the file from its start
                        return __import__("io").BytesIO(file.read(size))
                    return file  # a .mpy says where it ends
            file.close()
        raise ImportError(path)
