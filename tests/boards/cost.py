"""What a MicroPython statement costs on an emulated board: instructions, heap, cycles and stack.

Instructions are exact. Cycles, for Cortex-M0+ and M4 only, come from an instruction trace and
the model in cycles.py. Xtensa's are modelled only on request, by `xtensa_cost`.
"""

import re
from typing import NamedTuple

import numpy as np

from . import cycles as model
from . import xtensa_cycles
from .machines import MAX_STACK, TRACED, symbol

PROBE = """
import gc, time
def _probe():
    clock = time.ticks_cpu
    {statement}
    used = gc.mem_alloc()
    start = clock()
    {statement}
    end = clock()
    print(time.ticks_diff(end, start), gc.mem_alloc() - used)
gc.collect()
"""
_TIMEOUT = 300
_LONG = 1_500_000  # instructions. Longer runs are traced by QEMU's blocks, if those add up.
_BLOCK_TOLERANCE = 0.005


class Cost(NamedTuple):
    instructions: int
    allocated: int
    cycles: int | None


def cost(device, setup, statement, **options):
    """Soft-reset, run `setup`, then measure a warm run of `statement`, which runs up to 4 times."""
    return costs(device, setup, [statement], **options)[0]


def costs(device, setup, statements, heap=None, cycles=True):
    """The cost of each statement in turn, after one setup. Without `cycles` it is much quicker."""
    device.run(setup, heap=heap, timeout=_TIMEOUT)
    traced = cycles and device.name in TRACED
    empty, *full = (_measure(device, statement, traced) for statement in ("pass", *statements))
    return [
        Cost(
            each.instructions - empty.instructions,
            each.allocated - empty.allocated,
            each.cycles - empty.cycles if traced else None,
        )
        for each in full
    ]


def xtensa_cost(device, setup, statement, heap=None):
    """As `cost`, with cycles, for a statement of a hundred thousand instructions or more."""
    measured = cost(device, setup, statement, heap=heap)
    starts, instructions = _between_clocks(device)
    cycles, counted = xtensa_cycles.profile(xtensa_cycles.code_of(device.board), starts)
    if abs(counted.total() / instructions - 1) > _BLOCK_TOLERANCE:
        raise RuntimeError(f"traced {counted.total()} of {instructions} instructions")
    return measured._replace(cycles=cycles.total())


def peak_stack(device, setup, statement, heap=None):
    """The most bytes of stack that one run of `statement` takes, as a thread's whole function.

    That includes the C code beneath it, such as a collection of garbage if one happens.
    """
    device.run(setup, heap=heap, timeout=_TIMEOUT, stack=MAX_STACK)
    code = f"import emulator\ndef _probe():\n    {statement}\nprint(emulator.peak_stack(_probe))"
    return int(device.resume(code, _TIMEOUT).split()[-1])


def _measure(device, statement, traced):
    reply = device.resume(PROBE.format(statement=statement) + "_probe()", _TIMEOUT)
    instructions, allocated = map(int, reply.split()[-2:])
    if not traced:
        return Cost(instructions, allocated, None)
    if instructions > _LONG:
        cycles, counted = model.cycles_of_blocks(device.board, _between_clocks(device)[0])
        if abs(counted / instructions - 1) < _BLOCK_TOLERANCE:
            return Cost(instructions, allocated, cycles)
    return Cost(instructions, allocated, model.cycles(device.board, _trace(device)))


def _trace(device):
    """The address of each instruction that one more `_probe()` runs between its clock readings."""
    board = device.board
    step = "one-insn-per-tb" if "one-insn-per-tb on" in board.monitor("help") else "singlestep"
    board.monitor(f"{step} on")
    try:
        logged, instructions = _between_clocks(device)
    finally:
        device.board.monitor(f"{step} off")
    # QEMU logs an instruction again when it restarts it.
    trace = logged[np.diff(logged, prepend=-1) != 0]
    if len(trace) - 1 != instructions:
        raise RuntimeError(
            f"traced {len(trace) - 1} of {instructions} instructions: "
            "a statement that calls gc.mem_alloc or gc.mem_free needs cycles=False"
        )
    return trace


def _between_clocks(device):
    """Where each block of code starts that one more `_probe()` times, and its instructions."""
    board = device.board
    log = board.scratch / "trace"
    for command in (f"logfile {log}", "log exec,nochain"):
        board.monitor(command)
    try:
        instructions = int(device.resume("_probe()", _TIMEOUT).split()[-2])
    finally:
        device.board.monitor("log none")
    text = log.read_bytes()
    log.unlink()
    digits = b"".join(re.findall(rb"\nTrace [^[]*\[\w+/\w*(\w{8})/", text))
    logged = np.frombuffer(bytes.fromhex(digits.decode()), ">u4").astype(np.int64)
    is_clock = logged == symbol(board.elf, "time_ticks_cpu")[0]
    start, end = np.flatnonzero(is_clock & (np.diff(logged, prepend=-1) != 0))[-2:]
    return logged[start : end + 1], instructions
