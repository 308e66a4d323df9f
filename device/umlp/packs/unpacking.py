"""Turns the packs that `mip` has installed into a file a module, for boards that mount none."""

import io
import os

from .mounting import DIGITS

_FROM_END = 2


def unpack(folder: str) -> None:
    """Safe to repeat after a cut, since common.pack stays until all is written."""
    for name in ("common.pack", "plain.pack"):  # the second replaces some of the first
        with open(folder + "/" + name, "rb") as pack:
            pack.seek(-DIGITS, _FROM_END)
            pack.seek(int(pack.read(DIGITS)))
            for line in pack.read().decode().split("\n")[1:-1]:
                path, start, size, _ = line.split()
                pack.seek(int(start))
                _write(folder, path, _inflated(pack.read(int(size))))
    os.remove(folder + "/common.pack")
    for name in os.listdir(folder):
        if name.endswith(".pack"):
            os.remove(folder + "/" + name)


def _inflated(stored: bytes) -> bytes:
    try:
        return __import__("deflate").DeflateIO(io.BytesIO(stored)).read()  # type: ignore[no-any-return]
    except ImportError:  # before MicroPython 1.21
        return __import__("zlib").decompress(stored)  # type: ignore[no-any-return]


def _write(folder: str, path: str, module: bytes) -> None:
    *parents, name = path.split("/")[1:]
    for parent in parents:
        if parent not in os.listdir(folder):
            os.mkdir(folder + "/" + parent)
        folder += "/" + parent
    source = name.replace(".mpy", ".py")
    if source in os.listdir(folder):  # an earlier install's, which `import` would prefer
        os.remove(folder + "/" + source)
    with open(folder + "/" + name, "wb") as file:
        file.write(module)
