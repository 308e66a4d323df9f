"""What `mip` installs as umlp/__init__.py. It picks this board's pack, and imports from there."""

import os
import sys

from .mounting import mount

# By the number of an architecture in `sys.implementation._mpy`.
_MACHINE_CODE = {
    4: "thumb1",
    5: "thumb1",
    6: "thumb1",
    7: "dsp",
    8: "dsp",
    10: "xtensa",
    11: "rv32",
}
_ESP8266 = 9
_BYTECODE, _NATIVE = 6, 3  # the versions of .mpy that the packs hold


def _start(folder: str) -> str:
    """Gives the folder that has the package's modules."""
    mpy = getattr(sys.implementation, "_mpy", 0)
    architecture, names = (mpy >> 10) & 15, os.listdir(folder)
    if (mpy & 255) != _BYTECODE:
        raise ImportError("this firmware needs umlp as source: mip install package-source.json")
    if "common.pack" not in names:  # it has been unpacked
        return folder
    # Before 1.23 `os.sync()` would crash on our mount. An ESP8266 has no heap to spare.
    can_mount = sys.implementation.version >= (1, 23) and architecture != _ESP8266
    # On a PC, threads need real locks, which machine code lacks.
    is_native = can_mount and ((mpy >> 8) & 3) == _NATIVE and sys.platform != "linux"
    own = (_MACHINE_CODE.get(architecture, "plain") if is_native else "plain") + ".pack"
    if own not in names:
        raise ImportError("this board needs " + own + ": mip install package.json")
    if not can_mount:
        __import__("umlp.unpacking").unpacking.unpack(folder)
        return folder
    return mount(folder + "/" + own, folder + "/common.pack")


__path__ = _start(globals()["__path__"])
del _start

from .core import *  # type: ignore[import-untyped]  # noqa: E402, F403
