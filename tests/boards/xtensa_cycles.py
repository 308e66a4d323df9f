"""A model of Xtensa's five-stage pipeline, after chapter 8 of the Xtensa ISA Reference Manual.

An instruction takes one cycle, and one more if it uses a late result of the instruction before it.
Those of loads, multiplies and `rsr` are late. A taken branch, a jump, a call and a return take two
more, and going round a zero-overhead loop takes none.

Only the S3 has five stages. The first ESP32 and the S2 have seven (`XCHAL_DATA_PIPE_DELAY` in
ESP-IDF's core-isa.h), and wait longer. docs/developers/benchmarks.md has the other limits.
"""

from collections import Counter
from functools import cache
from typing import NamedTuple

import numpy as np

from .machines import ROMFS, XTENSA_ROM

_PAGE = 4096
_TAKEN = 2
_ACCUMULATOR = "acc"


class Instruction(NamedTuple):
    size: int
    reads: tuple = ()
    late: tuple = ()
    """The registers that the next instruction would have to wait for."""
    kind: str = ""
    """One of branch, jump, loop and entry. QEMU ends a block at each."""


def decode(code):
    """The timing of the instruction that `code` starts with."""
    op0, t, s, r, op1, op2 = (code[at // 2] >> 4 * (at % 2) & 15 for at in range(6))
    match op0:
        case 0:
            return _core(op1, op2, r, s, t)
        case 1:  # l32r
            return Instruction(3, (), (t,))
        case 2 if r in (0, 1, 2, 9):  # loads
            return Instruction(3, (s,), (t,))
        case 2:  # stores, movi and addi
            return Instruction(3, (s, t) if r in (4, 5, 6) else () if r == 10 else (s,))
        case 4:
            return _mac16(op1, op2, r, s, t)
        case 5:  # calls
            return Instruction(3, kind="jump")
        case 6 if t & 3 == 0:
            return Instruction(3, kind="jump")
        case 6:
            return Instruction(3, (s,), kind={3: "entry", 7: "loop"}.get(t, "branch"))
        case 7:  # a test of one bit has that bit's number in place of a register
            return Instruction(3, (s,) if r & 6 == 6 else (s, t), kind="branch")
        case 8:  # l32i.n
            return Instruction(2, (s,), (t,))
        case 9 | 10:  # s32i.n and add.n
            return Instruction(2, (s, t))
        case 12:  # beqz.n, bnez.n and movi.n
            return Instruction(2, (s,), kind="branch") if t & 8 else Instruction(2)
        case 13 if r == 15:  # returns and nop.n
            return Instruction(2, (0,), kind="jump") if t < 2 else Instruction(2)
        case 11 | 13:  # addi.n and mov.n
            return Instruction(2, (s,))
    raise ValueError(f"the model has no instruction {code[:3].hex()}")


def _core(op1, op2, r, s, t):
    match op1, op2:
        case 0, 0:  # jx, callx, and returns from calls and exceptions
            return Instruction(3, (s,), kind="jump") if r in (0, 3) else Instruction(3)
        case (1, 12 | 13) | (2, 8 | 10 | 11):  # multiplies
            return Instruction(3, (s, t), (r,))
        case 3, 0:  # rsr
            return Instruction(3, (_ACCUMULATOR,), (t,))
        case 9, 0:  # l32e
            return Instruction(3, (s,), (t,))
        case (0, 4) | (1, 0 | 1 | 10) | (3, 2 | 3):  # shift counts, nsau, left shifts, sext, clamps
            return Instruction(3, (s,))
        case (0, 6) | (1, 2 | 3 | 4 | 9 | 11) | (3, 1) | (4 | 5, _):  # neg, abs, right shifts, wsr
            return Instruction(3, (t,))
    return Instruction(3, (s, t))


def _mac16(op1, op2, r, s, t):
    """Products are added to the accumulator in turn with no wait, but `rsr` waits for the last."""
    loaded, factors = f"m{r & 3}", (f"m{r >> 2 & 1}", f"m{2 + (t >> 2 & 1)}")
    match op2:
        case 0:  # mula.dd.*.ldinc
            return Instruction(3, (s, *factors), (loaded, _ACCUMULATOR))
        case 8:  # ldinc
            return Instruction(3, (s,), (loaded,))
    raise ValueError(f"the model has no MAC16 instruction {op2:x}{op1:x}")


def profile(read, starts):
    """Cycles and instructions by address, from where each of QEMU's blocks starts.

    `read(address)` gives the code there. QEMU cuts a few blocks short, which this does not see.
    """
    at_address = cache(lambda address: decode(read(address)))
    addresses, steps = np.unique(starts, return_inverse=True)
    # A loop's first round starts a block, just after the `loop` that gives its end.
    loops = {}
    for start in addresses.tolist():
        if (code := read(start - 3))[0] == 0x76 and code[1] >> 4 == 8:
            loops[start + 1 + code[2]] = start
    pairs, counts = np.unique(steps[:-1] * len(addresses) + steps[1:], return_counts=True)
    cycles, instructions = Counter(), Counter()
    for pair, times in zip(pairs.tolist(), counts.tolist(), strict=True):
        start, following = addresses[list(divmod(pair, len(addresses)))].tolist()
        at, is_last = start, False
        while not is_last:
            now = at_address(at)
            end = at + now.size
            is_last = now.kind or end in loops or (end + 2) // _PAGE != start // _PAGE
            if now.kind == "jump" or (now.kind == "branch" and end != following):
                extra = _TAKEN
            else:
                after = at_address(following if is_last else end)
                extra = not set(now.late).isdisjoint(after.reads)
            cycles[at] += times * (1 + extra)
            instructions[at] += times
            at = end
    return cycles, instructions


def code_of(board):
    """A `read` for `profile`. Code lies in the firmware or in the heap, which ends before ROMFS."""
    memory = board.read(XTENSA_ROM, board.ram + ROMFS - XTENSA_ROM)
    return lambda address: memory[address - XTENSA_ROM : address - XTENSA_ROM + 3]
