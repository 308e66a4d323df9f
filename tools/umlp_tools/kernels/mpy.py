"""Runs mpy-cross, and puts machine code into its output.

The code replaces the body of a viper function, as in MicroPython's own native modules. Unlike an
inline-assembler function, that loads on firmware with no assembler, which is every stock ESP32.
The file's layout is in MicroPython's docs/reference/mpyfiles.rst.
"""

import io
import subprocess
import tempfile
from pathlib import Path

import mpy_cross

_BYTECODE, _VIPER = 0, 2
_HAS_CHILDREN = 4
_FUNCTION_TABLE = b"\0"  # the constant that any module with native code has


def compile_source(source: bytes, name: str, arch: str | None) -> bytes:
    # -O3 drops line numbers, which would take a tenth of the library's heap.
    options = ["-O3", "-s", name.rpartition("/")[2], *([f"-march={arch}"] if arch else [])]
    # On Windows mpy-cross treats its pipes as text, which damages the code. It may also fail to
    # open a path with accents, as in a user's name, so it runs in the folder.
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "module.py").write_bytes(source)
        command = [mpy_cross.mpy_cross, *options, "-o", "module.mpy", "module.py"]
        done = subprocess.run(command, cwd=folder, capture_output=True)
        if done.returncode:
            raise RuntimeError(
                f"mpy-cross failed on {name}: {done.stderr.decode(errors='replace')}"
            )
        return Path(folder, "module.mpy").read_bytes()


def replace_last_function(module: bytes, code: bytes) -> bytes:
    """`module` must have no constants of its own, and must end with a viper function."""
    file = io.BytesIO(module)
    file.seek(4)
    names, objects = _read_number(file), _read_number(file)
    for _ in range(names):
        length = _read_number(file)
        if not length & 1:  # odd numbers stand for built-in names
            file.seek(length // 2 + 1, io.SEEK_CUR)
    constants = file.read(objects)
    assert constants == _FUNCTION_TABLE
    start = _skip_function(file)
    return module[:start] + _number(len(code) << 3 | _VIPER) + code + _number(0)


def _skip_function(file: io.BytesIO) -> int:
    """Returns where the last of its descendants starts, or it itself if it has none."""
    start = file.tell()
    kind_and_length = _read_number(file)
    file.seek(kind_and_length >> 3, io.SEEK_CUR)
    if kind_and_length & 3 != _BYTECODE:
        _read_number(file)  # scope flags
    if kind_and_length & _HAS_CHILDREN:
        for _ in range(_read_number(file)):
            start = _skip_function(file)
    return start


def _read_number(file: io.BytesIO) -> int:
    value = 0
    while (byte := file.read(1)[0]) & 128:
        value = (value | byte & 127) << 7
    return value | byte


def _number(value: int) -> bytes:
    digits = [value & 127]
    while value := value >> 7:
        digits.insert(0, value & 127 | 128)
    return bytes(digits)
