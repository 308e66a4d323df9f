"""Windowed Xtensa: ESP32, S2 and S3. Encodings are from the Xtensa ISA Reference Manual.

Beyond the core set it uses the density option, mull, min, max, sext, clamps and nsau, which all
three have. There are no literals, since an ESP32 reads instruction RAM only by whole words.
"""

from ..arithmetic import SHIFTS, signed
from ..ops import Register, Shift
from ..tree import Apply, Expression, Item
from .cpu import Cpu, Frame, fits, round_up, trailing_zeros

_SP = 1
_SAVE_AREA = 32  # the top of a frame, where a window overflow puts registers

# op2 and op1 of the three-register format
_ARITHMETIC = {"and": 0x10, "or": 0x20, "xor": 0x30, "sub": 0xC0, "mul": 0x82}
_ARITHMETIC |= {"min": 0x43, "max": 0x53}
_NEG_OR_ABS, _SET_SHIFT, _NSAU, _SEXT, _CLAMPS, _ADDX = 0x60, 0x40, 0x40, 0x23, 0x33, 0x80
_SLLI, _SRAI, _SRLI, _EXTUI = 0x01, 0x21, 0x41, 0x04
_SHIFTS = {"shr": 0x91, "shl": 0xA1, "sar": 0xB1}
_CLAMPED_BITS = range(8, 24)
# r of the formats with an 8-bit constant
_ACCESSES = {"load": {1: 0, 2: 1, 4: 2}, "store": {1: 4, 2: 5, 4: 6}}
_L16SI, _MOVI, _ADDI = 9, 10, 12
_CONDITIONS = {"eq": 1, "lt": 2, "ltu": 3, "ne": 9, "ge": 10, "geu": 11}
_CONDITIONS_ON_ZERO = {"eq": 0x16, "ne": 0x56, "lt": 0x96, "ge": 0xD6}
_CONDITIONS_ON_CONSTANT = {"eq": 0x26, "ne": 0x66, "lt": 0xA6, "ge": 0xE6}
_BRANCH_CONSTANTS = (-1, 1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 16, 32, 64, 128, 256)
# op0
_WITH_CONSTANT, _J, _BRANCH, _ENTRY, _CALLX8 = 0x2, 0x6, 0x7, 0x36, 0xE0
_NARROW_ACCESSES = {"load": 0x8, "store": 0x9}
_ADD_N, _ADDI_N, _MOVI_N, _MOV_N, _RETW_N = 0xA, 0xB, 0xC, 0xD, 0xF01D


class Xtensa(Cpu):
    registers = tuple(range(2, 16))
    stack_pointer = _SP
    arguments = (2, 3, 4, 5)
    call_arguments = (10, 11, 12, 13)  # callx8 moves the window on by eight registers
    lost_in_calls = tuple(range(8, 16))
    alignment = 4
    fence = (0x0020C0).to_bytes(3, "little")  # memw
    native = Cpu.native | {"min", "max", "abs", "leading_zeros"}
    native |= {"saturate_signed", "saturate_unsigned"}
    late_results = frozenset({"load", "mul"})

    def takes(self, name: str, constant: int) -> bool:
        if name in _CONDITIONS_ON_ZERO:
            return constant == 0 or constant in _BRANCH_CONSTANTS
        return name in (*SHIFTS, "saturate_signed") or (name == "add" and fits(constant, 8))

    def reaches(self, item: Item, offset: int) -> bool:
        return offset in range(0, 256 * item.size, item.size)

    def extracts(self, first: int, bits: int, in_loop: bool) -> bool:
        return bits <= 16

    def expand(self, name: str, operands: tuple[Expression, ...]) -> Expression | None:
        match name, operands:
            case "saturate_unsigned", [value, int(bits)]:
                return _between(value, 0, (1 << bits) - 1)
            case "saturate_signed", [value, int(bits)] if bits not in _CLAMPED_BITS:
                return _between(value, -(1 << (bits - 1)), (1 << (bits - 1)) - 1)
        return None

    def shifts(self, name: str, shift: Shift) -> bool:
        return name == "add" and shift.kind == "shl" and shift.amount <= 3

    def enter(self, frame: Frame) -> bytes:
        return _wide(round_up(frame.stack + _SAVE_AREA, 16) >> 3 << 12 | _SP << 8 | _ENTRY)

    def leave(self, frame: Frame) -> bytes:
        return _RETW_N.to_bytes(2, "little")

    def call(self, address: int) -> bytes:
        return _wide(address << 8 | _CALLX8)

    def move(self, target: int, source: int) -> bytes:
        return _narrow(_MOV_N, 0, source, target)

    def constant(self, target: int, value: int) -> bytes:
        if -32 <= value < 96:
            return _narrow(_MOVI_N, value & 15, target, value >> 4 & 7)
        if fits(value, 12):
            return _with_constant(_MOVI, value >> 8 & 15, target, value)
        low = 0 if fits(value >> trailing_zeros(value), 12) else signed(value, 8)
        zeros = trailing_zeros(value - low)
        code = self.constant(target, (value - low) >> zeros)
        code += self.compute("shl", target, target, zeros)
        return code + (self.compute("add", target, target, low) if low else b"")

    def access(
        self, name: str, item: Item, register: int, address: int, offset: int, shift: int = 0
    ) -> bytes:
        index = offset // item.size
        if item.size == 4 and index < 16:
            return _narrow(_NARROW_ACCESSES[name], index, address, register)
        if name == "load" and item == Item(2):
            return _with_constant(_L16SI, address, register, index)
        code = _with_constant(_ACCESSES[name][item.size], address, register, index)
        if name == "load" and item == Item(1):
            code += _with_width(_SEXT, register, register, 8)
        return code

    def compute(self, name: str, target: int, *operands: int) -> bytes:
        match name, operands:
            case "neg" | "abs", [value]:
                return with_registers(_NEG_OR_ABS, target, 1 if name == "abs" else 0, value)
            case "leading_zeros", [value]:
                return with_registers(_NSAU, 15, value, target)
            case "low_i16", [value]:
                return _with_width(_SEXT, target, value, 16)
            case "saturate_signed", [value, bits]:
                return _with_width(_CLAMPS, target, value, bits)
        left, right = operands
        if not isinstance(right, Register):
            if name == "shr" and right >= 16:  # further than srli goes
                return self.extract(target, left, right, 32 - right)
            return _by_constant(name, target, left, right)
        if name == "add":
            return _narrow(_ADD_N, target, left, right)
        if name == "shl":
            return with_registers(_SET_SHIFT, 1, right, 0) + with_registers(
                _SHIFTS[name], target, left, 0
            )
        if name in _SHIFTS:
            return with_registers(_SET_SHIFT, 0, right, 0) + with_registers(
                _SHIFTS[name], target, 0, left
            )
        return with_registers(_ARITHMETIC[name], target, left, right)

    def extract(self, target: int, value: int, first: int, bits: int) -> bytes:
        return with_registers((bits - 1) << 4 | _EXTUI | first >> 4, target, first & 15, value)

    def compute_shifted(self, name: str, shift: Shift, target: int, left: int, right: int) -> bytes:
        return with_registers(_ADDX | shift.amount << 4, target, right, left)

    def jump(self, distance: int) -> bytes:
        return _wide((distance - 4) << 6 | _J)

    def branch(self, name: str, operands: list[int], distance: int) -> bytes | None:
        left, right = operands
        offset = distance - 4
        if isinstance(right, Register):
            word = _CONDITIONS[name] << 12 | right << 4 | _BRANCH
        elif right:
            word = _BRANCH_CONSTANTS.index(right) << 12 | _CONDITIONS_ON_CONSTANT[name]
        else:
            word = offset << 12 | left << 8 | _CONDITIONS_ON_ZERO[name]
            return _wide(word) if fits(offset, 12) else None
        return _wide(offset << 16 | left << 8 | word) if fits(offset, 8) else None


def _between(value: Expression, least: int, most: int) -> Expression:
    return Apply("min", (Apply("max", (value, least)), most))


def _by_constant(name: str, target: int, left: int, value: int) -> bytes:
    match name:
        case "add" if value == -1 or 0 < value < 16:
            return _narrow(_ADDI_N, target, left, max(value, 0))  # 0 stands for -1
        case "add":
            return _with_constant(_ADDI, left, target, value)
        case "shl":
            return with_registers(_SLLI | (32 - value) & 16, target, left, (32 - value) & 15)
        case "sar":
            return with_registers(_SRAI | value & 16, target, value & 15, left)
    return with_registers(_SRLI, target, value, left)


def _with_width(operation: int, target: int, value: int, bits: int) -> bytes:
    return with_registers(operation, target, value, bits - 8)


def with_registers(operation: int, r: int, s: int, t: int) -> bytes:
    return _wide(operation << 16 | r << 12 | s << 8 | t << 4)


def _with_constant(operation: int, s: int, t: int, value: int) -> bytes:
    return _wide(value << 16 | operation << 12 | s << 8 | t << 4 | _WITH_CONSTANT)


def _narrow(operation: int, r: int, s: int, t: int) -> bytes:
    return (r << 12 | s << 8 | t << 4 | operation).to_bytes(2, "little")


def _wide(word: int) -> bytes:
    return (word & 0xFFFFFF).to_bytes(3, "little")
