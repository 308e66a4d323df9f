"""Shows the modules in packs to `import`, as a read-only filesystem. It needs MicroPython 1.23.

A pack is its modules, then an index, then eight digits that say where the index starts. The index
has a line for each module: its path, its start, its size, and 1 if it is a zlib stream.
"""

import os

if False:
    from typing import Any

_FOLDER = "/.u"  # short, since MicroPython keeps each module's path for good
DIGITS = 8
_FOLDERS = "/format /kernels/plain /kernels/viper /learn /ops /remote /runtime"
_WITHOUT_CODE = "/remote/__init__.mpy /runtime/__init__.mpy"  # the builder leaves these out
_STATS = (), (0x4000, 0, 0, 0, 0, 0, 0, 0, 0, 0), (0x8000, 0, 0, 0, 0, 0, 0, 0, 0, 0)
_FROM_END = 2
_INDEX_PIECE = 200  # bytes to search at once
_AUTO = 0  # a stream's format, or its window


def _refuse(first: object, second: object = None) -> "Any":
    raise OSError


_ANSWERS: "Any" = _refuse, tuple, tuple


class Packs(tuple):  # type: ignore[type-arg]
    """The paths of the packs. These are the methods that `vfs.mount` and `import` call."""

    def ilistdir(self, *_: object) -> "Any":
        """It looks empty to a program that walks all the board's files."""
        return iter(())

    mount = ilistdir  # there is nothing to do

    def umount(self) -> None:
        """Refuse, since umlp still needs its modules. MicroPython has removed the mount by now."""
        __import__("vfs").mount(self, _FOLDER)
        raise OSError

    __getattr__ = _refuse  # a program that walks them expects an OSError from `os.remove` and such

    def stat(self, path: str) -> "Any":
        """Say that a path is missing, a folder or a file, by its name alone.

        `import` takes any exception here for a missing file. So this allocates nothing, and has no
        branch, at which Ctrl-C could strike.
        """
        kind = (path in _FOLDERS) + 2 * path.endswith(".mpy") * (path not in _WITHOUT_CODE)
        return _ANSWERS[kind](_STATS[kind])

    statvfs = stat  # which reads as no blocks at all

    def open(self, path: str, mode: str) -> "Any":
        if mode != "rb" or not path.endswith(".mpy"):  # opening a pack to write would empty it
            raise OSError
        wanted = b"\n" + path.encode()
        for pack in self:
            file = open(pack, mode)  # noqa: SIM115
            file.seek(-DIGITS, _FROM_END)
            position = file.seek(int(file.read(DIGITS)))
            position, end = position + len(file.readline()) - 1, 1  # past the note
            while end > 0:  # each piece of the index starts with a line's end
                file.seek(position)
                piece = file.read(_INDEX_PIECE)
                end = piece.rfind(b"\n")
                position, at = position + end, piece.find(wanted, 0, end)
                if at >= 0:
                    start, size, is_deflated = map(
                        int, piece[at : piece.find(b"\n", at + 1)].split()[1:]
                    )
                    file.seek(start)
                    if is_deflated:
                        return __import__("deflate").DeflateIO(file, _AUTO, _AUTO, True)
                    if pack.startswith("/rom"):  # where `import` would map the file from its start
                        return __import__("io").BytesIO(file.read(size))
                    return file  # a .mpy says where it ends
            file.close()
        raise ImportError(path)


def mount(*packs: str) -> str:
    """Mount these files, and return the folder in which their modules lie."""
    here = os.getcwd().rstrip("/") + "/"  # so that they are still found after `os.chdir`
    paths = [pack if pack.startswith("/") else here + pack for pack in packs]
    try:  # noqa: SIM105
        __import__("vfs").mount(Packs(paths), _FOLDER)
    except OSError:
        pass  # umlp was imported before, and then dropped from sys.modules
    return _FOLDER
