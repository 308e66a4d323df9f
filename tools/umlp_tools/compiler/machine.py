"""Runs the passes from Python to machine code, and lays a family's code out in a module."""

from pathlib import Path

from . import flow
from .allocate import allocate
from .arithmetic import Arithmetic
from .assemble import assemble
from .colour import coalesce
from .cpus import CPUS
from .cpus.cpu import Cpu, Frame, round_up
from .errors import CompileError, Refusal
from .family import Entry, Family
from .module import native_module
from .ops import WORD
from .selection import select
from .tidy import tidy
from .translate import translate
from .tree import Assign, reads_memory

_ARRAY_ITEMS = 12  # `items` in py/objarray.h
_SMALL_ZERO = 1  # the object 0


def machine_module(source: Path, cpu: str, arch: str) -> bytes:
    """One .mpy for the family. `cpu` is a key of CPUS, and `arch` is mpy-cross's name for it.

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
    return native_module(source.name, arch, methods, steps, offsets)


def machine_code(family: Family, entry: Entry, cpu: Cpu) -> bytes:
    function = translate(family, entry, cpu.native)
    function = function._replace(body=tidy(function.body, Arithmetic(32), _may_merge))
    ops = flow.with_stepping_addresses(coalesce(flow.improve(select(function, cpu)), cpu), cpu)
    try:
        return assemble(*allocate(ops, cpu), cpu)
    except Refusal as refusal:
        raise CompileError(entry.helper.path, entry.helper.node.lineno, str(refusal)) from None


def _may_merge(assignment: Assign) -> bool:
    # The author's own variables, and the order of loads, are a schedule that is worth keeping.
    return not assignment.target.name and not reads_memory(assignment.value)


def _locator(cpu: Cpu) -> bytes:
    """A viper function that writes its own address into the array that is its argument."""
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
