"""Wraps machine code as a .mpy file. The layout is in MicroPython's docs/reference/mpyfiles.rst.

The code replaces the bodies of viper functions, as in MicroPython's own native modules. Unlike an
inline-assembler function, that loads on firmware with no assembler, which is every stock ESP32.
"""

import io

from .cross import compile_source

_HEADER_BYTES = 4
_VIPER = 2
_NO_SCOPE_FLAGS = 0


def native_module(
    name: str, arch: str, methods: dict[str, bytes], steps: bytes, offsets: dict[str, int]
) -> bytes:
    """A function for each method, and for each step a tuple of `steps`' function and an offset."""
    bodies = dict(methods)
    lines = []
    if offsets:
        # The function borrows the last step's name, so the module holds no other.
        holder = list(offsets)[-1]
        bodies[holder] = steps
        lines = [f"{step} = {holder}, {offset}\n" for step, offset in offsets.items()]
    stubs = [f"@micropython.viper\ndef {function}(): pass\n" for function in bodies]
    skeleton = compile_source("".join(stubs + lines).encode(), name, arch)
    if not bodies:
        return skeleton
    functions = (
        _number(len(code) << 3 | _VIPER) + code + _number(_NO_SCOPE_FLAGS)
        for code in bodies.values()
    )
    return skeleton[: _first_function(skeleton)] + b"".join(functions)


def _first_function(module: bytes) -> int:
    """Where the module's functions start. They are the last thing in it."""
    file = io.BytesIO(module)
    file.seek(_HEADER_BYTES)
    names, constants = _read_number(file), _read_number(file)
    for _ in range(names):
        length = _read_number(file)
        if length % 2 == 0:  # odd numbers stand for built-in names
            file.seek(length // 2 + 1, io.SEEK_CUR)
    file.seek(constants, io.SEEK_CUR)  # the only one is the function table, which is one byte
    file.seek(_read_number(file) >> 3, io.SEEK_CUR)  # the module's own bytecode
    _read_number(file)  # how many functions follow
    return file.tell()


def _read_number(file: io.BytesIO) -> int:
    value = 0
    while (byte := file.read(1)[0]) & 128:
        value = (value | (byte & 127)) << 7
    return value | byte


def _number(value: int) -> bytes:
    digits = [value & 127]
    while value := value >> 7:
        digits.insert(0, (value & 127) | 128)
    return bytes(digits)
