"""RV32IMC: ESP32-C3 and C6, and the RP2350. Encodings are from the RISC-V unprivileged manual."""

import struct

from ..arithmetic import COMMUTATIVE, OPPOSITE, SHIFTS, signed
from ..ops import WORD, Register
from ..tree import Apply, Expression, Item
from .cpu import Cpu, Frame, fits, round_up

_ZERO, _RA, _SP = 0, 1, 2
_CALLEE_SAVED = (8, 9, *range(18, 28))
_CALLER_SAVED = (*range(10, 18), 5, 6, 7, *range(28, 32))
_COMPRESSIBLE = range(8, 16)

_LOAD, _OP_IMM, _STORE, _OP, _LUI, _BRANCH, _JAL = 0x03, 0x13, 0x23, 0x33, 0x37, 0x63, 0x6F
# funct3 and funct7
_ARITHMETIC = {
    "add": (0, 0),
    "sub": (0, 32),
    "mul": (0, 1),
    "multiply_high": (1, 1),
    "shl": (1, 0),
    "xor": (4, 0),
    "shr": (5, 0),
    "sar": (5, 32),
    "or": (6, 0),
    "and": (7, 0),
}
_UNSIGNED = 4  # in a load's funct3
_CONDITIONS = {"eq": 0, "ne": 1, "lt": 4, "ge": 5, "ltu": 6, "geu": 7}

_C_LI, _C_LUI, _C_ADDI16SP, _C_MV, _C_ADD = 0x4001, 0x6001, 0x6101, 0x8002, 0x9002
_C_JR, _C_JALR, _C_J = 0x8002, 0x9002, 0xA001
_C_IF_ZERO = {"eq": 0xC001, "ne": 0xE001}
_C_ANY_WITH_CONSTANT = {"add": 0x0001, "shl": 0x0002}
_C_WITH_CONSTANT = {"shr": 0x8001, "sar": 0x8401, "and": 0x8801}
_C_WITH_REGISTER = {"sub": 0x8C01, "xor": 0x8C21, "or": 0x8C41, "and": 0x8C61}
_C_ACCESSES = {"load": 0x4000, "store": 0xC000}
_C_LWSP, _C_SWSP = 0x4002, 0xC002


class Rv32(Cpu):
    registers = (*_CALLER_SAVED, *_CALLEE_SAVED)
    stack_pointer = _SP
    zero_register = _ZERO
    arguments = call_arguments = (10, 11, 12, 13)
    lost_in_calls = (_RA, *_CALLER_SAVED)
    has_registers_to_spare = True
    fence = struct.pack("<I", 0x0FF0000F)
    # An RP2350's h3.unblock and h3.block. Other cores take them as `slt` into the zero register.
    send_event = fence + struct.pack("<I", 0x00102033)
    wait_for_event = struct.pack("<I", 0x00002033)
    native = Cpu.native | {"multiply_high", "multiply_q16"}
    late_results = frozenset({"load", "mul", "multiply_high"})

    def takes(self, name: str, constant: int) -> bool:
        if name in OPPOSITE:
            return constant == 0
        return name in ("add", "and", "or", "xor", *SHIFTS) and fits(constant, 12)

    def reaches(self, item: Item, offset: int) -> bool:
        return fits(offset, 12)

    def extracts(self, first: int, bits: int, in_loop: bool) -> bool:
        # Two shifts. In a loop the mask is ready in a register, and takes one instruction.
        return bits > 11 and (first > 0 or not in_loop)

    def expand(self, name: str, operands: tuple[Expression, ...]) -> Expression | None:
        if name == "low_i16":
            return Apply("sar", (Apply("shl", (*operands, 16)), 16))
        return super().expand(name, operands)

    def enter(self, frame: Frame) -> bytes:
        size, saves = self._frame("store", frame)
        return self._move_stack(-size) + saves

    def leave(self, frame: Frame) -> bytes:
        size, restores = self._frame("load", frame)
        return restores + self._move_stack(size) + _short(_C_JR | _RA << 7)

    def call(self, address: int) -> bytes:
        return _short(_C_JALR | address << 7)

    def move(self, target: int, source: int) -> bytes:
        if source == _ZERO:
            return self.constant(target, 0)
        return _short(_C_MV | target << 7 | source << 2)

    def constant(self, target: int, value: int) -> bytes:
        if fits(value, 6):
            return _short(_C_LI | target << 7 | _six_bits(value))
        if fits(value, 12):
            return self.compute("add", target, _ZERO, value)
        low = signed(value, 12)
        if fits(high := (value - low) >> 12, 6):
            code = _short(_C_LUI | target << 7 | _six_bits(high))
        else:
            code = _long(high << 12 | target << 7 | _LUI)
        return code + (self.compute("add", target, target, low) if low else b"")

    def access(
        self, name: str, item: Item, register: int, address: int, offset: int, shift: int = 0
    ) -> bytes:
        if item.size == 4 and (short := _short_access(name, register, address, offset)):
            return short
        common = address << 15 | (item.size // 2) << 12
        if name == "load":
            width = 0 if item.signed else _UNSIGNED << 12
            return _long(offset << 20 | common | width | register << 7 | _LOAD)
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

    def branch(self, name: str, operands: list[int], distance: int) -> bytes | None:
        left, right = operands  # the constant 0 is also the number of the zero register
        if name in _C_IF_ZERO and right == 0 and left in _COMPRESSIBLE and fits(distance, 9):
            place = _scatter(distance, 12, (8, 4, 3)) | _scatter(distance, 6, (7, 6, 2, 1, 5))
            return _short(_C_IF_ZERO[name] | place | (left - 8) << 7)
        if not fits(distance, 13):
            return None
        place = _scatter(distance, 31, (12, *range(10, 4, -1)))
        place |= _scatter(distance, 11, (4, 3, 2, 1, 11))
        return _long(place | right << 20 | left << 15 | _CONDITIONS[name] << 12 | _BRANCH)

    def _frame(self, access: str, frame: Frame) -> tuple[int, bytes]:
        saved = sorted(frame.written & {_RA, *_CALLEE_SAVED})
        code = (
            self.access(access, WORD, each, _SP, frame.stack + 4 * index)
            for index, each in enumerate(saved)
        )
        return round_up(frame.stack + 4 * len(saved), 16), b"".join(code)

    def _move_stack(self, size: int) -> bytes:
        if size and fits(size, 10):
            bits = _scatter(size, 12, (9,)) | _scatter(size, 6, (4, 6, 8, 7, 5))
            return _short(_C_ADDI16SP | bits)
        return self.compute("add", _SP, _SP, size) if size else b""


def _short_access(name: str, register: int, address: int, offset: int) -> bytes | None:
    if address == _SP and offset < 256:
        if name == "store":
            return _short(_C_SWSP | _scatter(offset, 12, (5, 4, 3, 2, 7, 6)) | register << 2)
        place = _scatter(offset, 12, (5,)) | _scatter(offset, 6, (4, 3, 2, 7, 6))
        return _short(_C_LWSP | place | register << 7)
    if register in _COMPRESSIBLE and address in _COMPRESSIBLE and offset in range(0, 128, 4):
        place = _scatter(offset, 12, (5, 4, 3)) | _scatter(offset, 6, (2, 6))
        return _short(_C_ACCESSES[name] | place | (address - 8) << 7 | (register - 8) << 2)
    return None


def _in_place(name: str, target: int, right: int) -> bytes | None:
    if right == 0:
        return None  # with 0 or the zero register, these encodings mean other things
    if isinstance(right, Register):
        if name == "add":
            return _short(_C_ADD | target << 7 | right << 2)
        if name in _C_WITH_REGISTER and target in _COMPRESSIBLE and right in _COMPRESSIBLE:
            return _short(_C_WITH_REGISTER[name] | (target - 8) << 7 | (right - 8) << 2)
    elif fits(right, 6):
        if name in _C_ANY_WITH_CONSTANT:
            return _short(_C_ANY_WITH_CONSTANT[name] | target << 7 | _six_bits(right))
        if name in _C_WITH_CONSTANT and target in _COMPRESSIBLE:
            return _short(_C_WITH_CONSTANT[name] | (target - 8) << 7 | _six_bits(right))
    return None


def _scatter(value: int, top: int, bits: tuple[int, ...]) -> int:
    """Return the listed bits of `value`, laid downwards from bit `top`."""
    return sum((value >> bit & 1) << (top - index) for index, bit in enumerate(bits))


def _six_bits(value: int) -> int:
    return (value >> 5 & 1) << 12 | (value & 31) << 2


def _short(word: int) -> bytes:
    return struct.pack("<H", word)


def _long(word: int) -> bytes:
    return struct.pack("<I", word & 0xFFFFFFFF)
