"""A model of Cortex-M0+ and M4 cycles, for memory with no wait states."""

from functools import cache

import capstone
import numpy as np

from .machines import ROMFS

_PAGE = 1024


def cycles(board, trace):
    """The cycles taken by the instructions at the addresses `trace`, but for its first and last."""
    addresses, steps = np.unique(trace, return_inverse=True)
    code = list(map(_decoder(board), addresses.tolist()))
    # An instruction's cost depends on its neighbours, so count each run of three.
    shape = (len(code),) * 3
    runs = np.ravel_multi_index((steps[:-2], steps[1:-1], steps[2:]), shape)
    runs, counts = np.unique(runs, return_counts=True)
    total = 0
    for *run, times in zip(*np.unravel_index(runs, shape), counts.tolist(), strict=True):
        before, now, after = (code[index] for index in run)
        follows_load = before.address + before.size == now.address and _loads(before.mnemonic)
        taken = now.address + now.size != after.address
        total += times * _instruction_cycles(board.cpu, now, follows_load, taken)
    return total


def cycles_of_blocks(board, starts):
    """Cycles and instructions, from where each of QEMU's blocks starts. It is out by about 0.1%.

    A block ends at a branch, or before an instruction that is not wholly in its page.
    QEMU also cuts a few short, which this does not see.
    """
    decode, total, instructions = _decoder(board), 0, 0
    addresses, steps = np.unique(starts, return_inverse=True)
    pairs, counts = np.unique(steps[:-1] * len(addresses) + steps[1:], return_counts=True)
    for pair, times in zip(pairs.tolist(), counts.tolist(), strict=True):
        start, following = addresses[list(divmod(pair, len(addresses)))].tolist()
        at, follows_load, is_last = start, False, False
        while not is_last:
            now = decode(at)
            at += now.size
            is_last = _branches(now) or (at + decode(at).size - 1) // _PAGE != start // _PAGE
            taken = is_last and at != following
            total += times * _instruction_cycles(board.cpu, now, follows_load, taken)
            instructions, follows_load = instructions + times, _loads(now.mnemonic)
    return total, instructions


def _decoder(board):
    # Code lies in the firmware or in the heap, which ends before ROMFS.
    memory = {base: board.read(base, ROMFS) for base in (0, board.ram)}
    decoder = capstone.Cs(capstone.CS_ARCH_ARM, capstone.CS_MODE_THUMB | capstone.CS_MODE_MCLASS)
    decoder.detail = True

    @cache
    def decode(address):
        base = board.ram if address >= board.ram else 0
        encoding = memory[base][address - base : address - base + 4]
        return next(decoder.disasm(encoding, address, 1))

    return decode


def _branches(instruction):
    writes_pc = capstone.arm.ARM_REG_PC in instruction.regs_access()[1]
    return writes_pc or instruction.group(capstone.CS_GRP_JUMP)


def _loads(mnemonic):
    return mnemonic.startswith(("ldr", "vldr", "ldm", "vldm", "pop", "vpop"))


def _instruction_cycles(cpu, instruction, follows_load, taken):
    name = instruction.mnemonic.split(".")[0]
    if name == "bl":
        return 3
    if name.startswith(("push", "pop", "vpush", "vpop")):
        cycles = 1 + len(instruction.operands)
    elif name.startswith(("ldm", "stm", "vldm", "vstm")):
        cycles = len(instruction.operands)  # the base register stands for the extra cycle
    elif name.startswith(("ldrd", "strd")):
        cycles = 3
    elif name.startswith(("ldr", "vldr")):
        cycles = 1 if cpu == "m4" and follows_load else 2
    else:
        cycles = 2 if cpu == "m0" and name.startswith("str") else 1
    return cycles + taken * (1 if cpu == "m0" else 2)
