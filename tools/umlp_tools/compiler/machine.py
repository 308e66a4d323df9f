"""Runs the passes from Python to machine code, and wraps a family's code as a .mpy file.

The layout is in MicroPython's docs/reference/mpyfiles.rst. The code replaces the bodies of viper
functions, as in MicroPython's own native modules. Unlike an inline-assembler function, that loads
on firmware with no assembler, which is every stock ESP32.
"""

import io
from pathlib import Path

from . import flow
from .allocate import allocate, coalesce
from .arithmetic import Arithmetic
from .assemble import assemble
from .cpus import CPUS
from .cpus.cpu import Cpu, Frame, round_up
from .cross import compile_source
from .family import CompileError, Entry, Family
from .ops import WORD
from .schedule import schedule
from .selection import select
from .tidy import tidy
from .translate import translate
from .tree import Assign, reads_memory

_ARRAY_ITEMS = 12  # `items` in py/objarray.h
_SMALL_ZERO = 1  # the object 0
_MOST_STACK = 500  # bytes, which every CPU reaches with one instruction
_HEADER_BYTES = 4
_VIPER = 2
_NO_SCOPE_FLAGS = 0


def machine_module(source: Path, cpu: str, arch: str) -> bytes:
    """Compile a family to a .mpy file. `cpu` is a key of CPUS, and `arch` is mpy-cross's name.

    Each method is a viper function. Each step is a tuple `(code, offset)`: `code(words)` writes an
    address into `words[0]`, an `array("I")`, and the step is called at that address plus `offset`.
    """
    family, backend = Family(source, WORD.size, cpu), CPUS[cpu]
    methods, offsets = {}, {}
    steps = _locator(backend)
    for entry in family.entries():
        code = machine_code(family, entry, backend)
        if entry.kind == "method":
            methods[entry.name] = code
        else:
            offsets[entry.name] = round_up(len(steps), backend.alignment)
            steps = steps.ljust(offsets[entry.name], b"\0") + code
    return _native_module(arch, methods, steps, offsets)


def machine_code(family: Family, entry: Entry, cpu: Cpu) -> bytes:
    """Compile one entry point to a function with the CPU's C calling convention."""
    function = translate(family, entry, cpu.native)
    function = function._replace(body=tidy(function.body, Arithmetic(32), _may_merge))
    ops = flow.with_stepping_addresses(coalesce(flow.improve(select(function, cpu)), cpu), cpu)
    ops, stack = allocate(ops, cpu)
    if stack > _MOST_STACK:
        message = "too many variables are live at once"
        raise CompileError(entry.helper.path, entry.helper.node.lineno, message)
    return assemble(schedule(ops, cpu), stack, cpu)


def _may_merge(assignment: Assign) -> bool:
    # The author's own variables, and the order of loads, are a schedule that is worth keeping.
    return not assignment.target.name and not reads_memory(assignment.value)


def _locator(cpu: Cpu) -> bytes:
    """Return a viper function that writes its own address into the array that is its argument."""
    result, address, _, pointer = cpu.arguments
    frame = Frame(frozenset(), 0, calls=False)
    return b"".join(
        [
            cpu.enter(frame),
            cpu.own_address(address),
            cpu.access("load", WORD, pointer, pointer, 0),
            cpu.access("load", WORD, pointer, pointer, _ARRAY_ITEMS),
            cpu.access("store", WORD, address, pointer, 0),
            cpu.constant(result, _SMALL_ZERO),
            cpu.leave(frame),
        ]
    )


def _native_module(
    arch: str, methods: dict[str, bytes], steps: bytes, offsets: dict[str, int]
) -> bytes:
    """Return a .mpy file with a function for each method, and a tuple for each step."""
    bodies = dict(methods)
    lines = []
    if offsets:
        # The function borrows the last step's name, so the module holds no other.
        holder = list(offsets)[-1]
        bodies[holder] = steps
        lines = [f"{step} = {holder}, {offset}\n" for step, offset in offsets.items()]
    stubs = [f"@micropython.viper\ndef {function}(): pass\n" for function in bodies]
    skeleton = compile_source("".join(stubs + lines).encode(), "umlp", arch)
    if not bodies:
        return skeleton
    functions = (
        _number(len(code) << 3 | _VIPER) + code + _number(_NO_SCOPE_FLAGS)
        for code in bodies.values()
    )
    return skeleton[: _first_function(skeleton)] + b"".join(functions)


def _first_function(module: bytes) -> int:
    """Return where the module's functions start. They are the last thing in it."""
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
