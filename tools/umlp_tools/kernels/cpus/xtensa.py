"""Windowed Xtensa: ESP32, S2 and S3. Encodings are from the Xtensa ISA Reference Manual.

Only the core set, the density option and `mull` are used, which all three have. There are no
literals, since an ESP32 reads instruction RAM only by whole words.
"""

from ..ops import ACCESS_SIZE, OPPOSITE, Register
from .cpu import Cpu, fits, trailing_zeros

_SP, _RESULT, _FOURTH_ARGUMENT = 1, 2, 5
_SAVE_AREA = 32  # the top of a frame, where a window overflow puts registers

# op2 and op1 of the three-register format
_ARITHMETIC = {"and": 0x10, "or": 0x20, "xor": 0x30, "sub": 0xC0, "mul": 0x82}
_NEG, _SET_SHIFT, _SLLI, _SRAI, _SRLI, _EXTUI = 0x60, 0x40, 0x01, 0x21, 0x41, 0x04
_SHIFTS = {"shr": 0x91, "shl": 0xA1, "sar": 0xB1}
# r of the formats with an 8-bit constant
_ACCESSES = {
    "load8": 0,
    "load16": 1,
    "load32": 2,
    "store8": 4,
    "store16": 5,
    "store32": 6,
    "load16s": 9,
}
_MOVI, _ADDI = 10, 12
_CONDITIONS = {"eq": 1, "lt": 2, "ltu": 3, "ne": 9, "ge": 10, "geu": 11}
_CONDITIONS_ON_ZERO = {"eq": 0x16, "ne": 0x56, "lt": 0x96, "ge": 0xD6}
# op0
_WITH_CONSTANT, _J, _BRANCH, _ENTRY = 0x2, 0x6, 0x7, 0x36
_NARROW_ACCESSES = {"load32": 0x8, "store32": 0x9}
_ADD_N, _ADDI_N, _MOVI_N, _MOV_N, _RETW_N = 0xA, 0xB, 0xC, 0xD, 0xF01D


class Xtensa(Cpu):
    registers = tuple(range(2, 16))
    stack_pointer = _SP

    def takes(self, name: str, constant: int) -> bool:
        if name in OPPOSITE:
            return constant == 0 and name in _CONDITIONS_ON_ZERO
        if name == "and":
            return 0 < constant < 65536 and constant & constant + 1 == 0
        return name in _SHIFTS or (name == "add" and fits(constant, 8))

    def enter(self, argument: int, used: set[int], stack: int) -> bytes:
        frame = stack + _SAVE_AREA + 15 & ~15
        return _wide(frame >> 3 << 12 | _SP << 8 | _ENTRY) + self.move(argument, _FOURTH_ARGUMENT)

    def leave(self, result: int, used: set[int], stack: int) -> bytes:
        return self.move(_RESULT, result) + _RETW_N.to_bytes(2, "little")

    def move(self, target: int, source: int) -> bytes:
        return _narrow(_MOV_N, 0, source, target)

    def constant(self, target: int, value: int) -> bytes:
        if -32 <= value < 96:
            return _narrow(_MOVI_N, value & 15, target, value >> 4 & 7)
        if fits(value, 12):
            return _with_constant(_MOVI, value >> 8 & 15, target, value)
        low = (value + 128) % 256 - 128
        zeros = trailing_zeros(value - low)
        code = self.constant(target, value - low >> zeros) + self.compute(
            "shl", target, target, zeros
        )
        return code + (self.compute("add", target, target, low) if low else b"")

    def access(self, name: str, register: int, address: int, offset: int) -> bytes:
        index = offset // ACCESS_SIZE[name]
        if name in _NARROW_ACCESSES and index < 16:
            return _narrow(_NARROW_ACCESSES[name], index, address, register)
        return _with_constant(_ACCESSES[name], address, register, index)

    def compute(self, name: str, target: int, *operands: int) -> bytes:
        if name == "neg":
            return _registers(_NEG, target, 0, operands[0])
        left, right = operands
        if not isinstance(right, Register):
            return _by_constant(name, target, left, right)
        if name == "add":
            return _narrow(_ADD_N, target, left, right)
        if name == "shl":
            return _registers(_SET_SHIFT, 1, right, 0) + _registers(_SHIFTS[name], target, left, 0)
        if name in _SHIFTS:
            return _registers(_SET_SHIFT, 0, right, 0) + _registers(_SHIFTS[name], target, 0, left)
        return _registers(_ARITHMETIC[name], target, left, right)

    def jump(self, distance: int) -> bytes:
        return _wide(distance - 4 << 6 | _J)

    def branch(self, name: str, left: int, right: int, distance: int) -> bytes | None:
        offset = distance - 4
        if not isinstance(right, Register):
            word = offset << 12 | left << 8 | _CONDITIONS_ON_ZERO[name]
            return _wide(word) if fits(offset, 12) else None
        word = offset << 16 | _CONDITIONS[name] << 12 | left << 8 | right << 4 | _BRANCH
        return _wide(word) if fits(offset, 8) else None


def _by_constant(name: str, target: int, left: int, value: int) -> bytes:
    match name:
        case "add" if 0 < value < 16:
            return _narrow(_ADDI_N, target, left, value)
        case "add":
            return _with_constant(_ADDI, left, target, value)
        case "shl":
            return _registers(_SLLI | 32 - value & 16, target, left, 32 - value & 15)
        case "sar":
            return _registers(_SRAI | value & 16, target, value & 15, left)
        case "shr" if value < 16:
            return _registers(_SRLI, target, value, left)
    start, bits = (value, 32 - value) if name == "shr" else (0, value.bit_length())
    return _registers(bits - 1 << 4 | _EXTUI | start >> 4, target, start & 15, left)


def _registers(operation: int, r: int, s: int, t: int) -> bytes:
    return _wide(operation << 16 | r << 12 | s << 8 | t << 4)


def _with_constant(operation: int, s: int, t: int, value: int) -> bytes:
    return _wide(value << 16 | operation << 12 | s << 8 | t << 4 | _WITH_CONSTANT)


def _narrow(operation: int, r: int, s: int, t: int) -> bytes:
    return (r << 12 | s << 8 | t << 4 | operation).to_bytes(2, "little")


def _wide(word: int) -> bytes:
    return (word & 0xFFFFFF).to_bytes(3, "little")
