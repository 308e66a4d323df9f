"""RV32IMC: ESP32-C3 and C6, and the RP2350. Encodings are from the RISC-V unprivileged manual."""

import struct

from ..ops import COMMUTATIVE, OPPOSITE, Register
from .cpu import Cpu, fits

_ZERO, _RA, _SP, _A0, _A3 = 0, 1, 2, 10, 13
_CALLEE_SAVED = {8, 9, *range(18, 28)}
_COMPRESSIBLE = range(8, 16)

_LOAD, _OP_IMM, _STORE, _OP, _LUI, _BRANCH, _JAL = 0x03, 0x13, 0x23, 0x33, 0x37, 0x63, 0x6F
# funct3 and funct7
_ARITHMETIC = {
    "add": (0, 0),
    "sub": (0, 32),
    "mul": (0, 1),
    "shl": (1, 0),
    "xor": (4, 0),
    "shr": (5, 0),
    "sar": (5, 32),
    "or": (6, 0),
    "and": (7, 0),
}
_WIDTHS = {
    "load8": 4,
    "load16": 5,
    "load16s": 1,
    "load32": 2,
    "store8": 0,
    "store16": 1,
    "store32": 2,
}
_CONDITIONS = {"eq": 0, "ne": 1, "lt": 4, "ge": 5, "ltu": 6, "geu": 7}

_C_LI, _C_MV, _C_JR, _C_ADD, _C_J = 0x4001, 0x8002, 0x8002, 0x9002, 0xA001
_C_ANY_WITH_CONSTANT = {"add": 0x0001, "shl": 0x0002}
_C_WITH_CONSTANT = {"shr": 0x8001, "sar": 0x8401, "and": 0x8801}
_C_WITH_REGISTER = {"sub": 0x8C01, "xor": 0x8C21, "or": 0x8C41, "and": 0x8C61}
_C_ACCESSES = {"load32": 0x4000, "store32": 0xC000}


class Rv32(Cpu):
    registers = (*range(10, 16), 8, 9, 16, 17, 5, 6, 7, *range(28, 32), *range(18, 28))
    stack_pointer = _SP

    def takes(self, name: str, constant: int) -> bool:
        return constant == 0 if name in OPPOSITE else name != "mul" and fits(constant, 12)

    def enter(self, argument: int, used: set[int], stack: int) -> bytes:
        size, saves = self._frame("store32", used, stack)
        return self.compute("add", _SP, _SP, -size) + saves + self.move(argument, _A3)

    def leave(self, result: int, used: set[int], stack: int) -> bytes:
        size, restores = self._frame("load32", used, stack)
        code = self.move(_A0, result) + restores + self.compute("add", _SP, _SP, size)
        return code + _short(_C_JR | _RA << 7)

    def move(self, target: int, source: int) -> bytes:
        return _short(_C_MV | target << 7 | source << 2)

    def constant(self, target: int, value: int) -> bytes:
        if fits(value, 6):
            return _short(_C_LI | target << 7 | _six_bits(value))
        if fits(value, 12):
            return self.compute("add", target, _ZERO, value)
        low = (value + 2048) % 4096 - 2048
        code = _long(value - low | target << 7 | _LUI)
        return code + (self.compute("add", target, target, low) if low else b"")

    def access(self, name: str, register: int, address: int, offset: int) -> bytes:
        if name in _C_ACCESSES and register in _COMPRESSIBLE and address in _COMPRESSIBLE:
            assert 0 <= offset < 128
            place = _scatter(offset, 12, (5, 4, 3)) | _scatter(offset, 6, (2, 6))
            return _short(_C_ACCESSES[name] | place | address - 8 << 7 | register - 8 << 2)
        common = address << 15 | _WIDTHS[name] << 12
        if name.startswith("load"):
            return _long(offset << 20 | common | register << 7 | _LOAD)
        return _long(offset >> 5 << 25 | register << 20 | common | (offset & 31) << 7 | _STORE)

    def compute(self, name: str, target: int, *operands: int) -> bytes:
        if name == "neg":
            name, operands = "sub", (_ZERO, *operands)
        left, right = operands
        if name in COMMUTATIVE and isinstance(right, Register) and right == target:
            left, right = right, Register(left)
        if left == target and (short := _in_place(name, target, right)):
            return short
        funct3, funct7 = _ARITHMETIC[name]
        kind = _OP if isinstance(right, Register) else _OP_IMM
        return _long(funct7 << 25 | right << 20 | left << 15 | funct3 << 12 | target << 7 | kind)

    def jump(self, distance: int) -> bytes:
        if fits(distance, 12):
            return _short(_C_J | _scatter(distance, 12, (11, 4, 9, 8, 10, 6, 7, 3, 2, 1, 5)))
        return _long(_scatter(distance, 31, (20, *range(10, 0, -1), 11, *range(19, 11, -1))) | _JAL)

    def branch(self, name: str, left: int, right: int, distance: int) -> bytes | None:
        if not fits(distance, 13):
            return None
        place = _scatter(distance, 31, (12, *range(10, 4, -1)))
        place |= _scatter(distance, 11, (4, 3, 2, 1, 11))
        # The constant 0 is also the number of the zero register.
        return _long(place | right << 20 | left << 15 | _CONDITIONS[name] << 12 | _BRANCH)

    def _frame(self, access: str, used: set[int], stack: int) -> tuple[int, bytes]:
        saved = sorted(used & _CALLEE_SAVED)
        code = (
            self.access(access, each, _SP, stack + 4 * index) for index, each in enumerate(saved)
        )
        return stack + 4 * len(saved) + 16 & ~15, b"".join(code)


def _in_place(name: str, target: int, right: int) -> bytes | None:
    if isinstance(right, Register):
        if name == "add":
            return _short(_C_ADD | target << 7 | right << 2)
        if name in _C_WITH_REGISTER and target in _COMPRESSIBLE and right in _COMPRESSIBLE:
            return _short(_C_WITH_REGISTER[name] | target - 8 << 7 | right - 8 << 2)
    elif right and fits(right, 6):
        if name in _C_ANY_WITH_CONSTANT:
            return _short(_C_ANY_WITH_CONSTANT[name] | target << 7 | _six_bits(right))
        if name in _C_WITH_CONSTANT and target in _COMPRESSIBLE:
            return _short(_C_WITH_CONSTANT[name] | target - 8 << 7 | _six_bits(right))
    return None


def _scatter(value: int, top: int, bits: tuple[int, ...]) -> int:
    """The listed bits of `value`, laid downwards from bit `top`."""
    return sum((value >> bit & 1) << top - index for index, bit in enumerate(bits))


def _six_bits(value: int) -> int:
    return (value >> 5 & 1) << 12 | (value & 31) << 2


def _short(word: int) -> bytes:
    return struct.pack("<H", word)


def _long(word: int) -> bytes:
    return struct.pack("<I", word & 0xFFFFFFFF)
