"""ARMv6-M: Cortex-M0 and M0+. Encodings are from the ARMv6-M Architecture Reference Manual."""

import struct

from ..ops import ACCESS_SIZE, COMMUTATIVE, Op, Register, signed
from .cpu import Cpu, fits, trailing_zeros

SP, LR, PC = 13, 14, 15

_MOVS, _CMP_8, _ADDS_8, _SUBS_8 = 0x2000, 0x2800, 0x3000, 0x3800
_ADDS, _SUBS, _ADDS_3, _SUBS_3 = 0x1800, 0x1A00, 0x1C00, 0x1E00
_ADD_HIGH, _CMP_HIGH, _MOV_HIGH = 0x4400, 0x4500, 0x4600
_CMP, _MVNS = 0x4280, 0x43C0
_UNARY = {"neg": 0x4240, "sxth": 0xB200}
_ADD_SP, _SUB_SP, _PUSH, _POP = 0xB000, 0xB080, 0xB400, 0xBC00
_B_IF, _B, _FAR_HIGH, _BL_LOW = 0xD000, 0xE000, 0xF000, 0xF800
_SHIFTS = {"shl": 0x0000, "shr": 0x0800, "sar": 0x1000}
_EXTENDS = {0xFFFF: 0xB280, 0xFF: 0xB2C0}  # uxth, uxtb
_IN_PLACE = {
    "and": 0x4000,
    "xor": 0x4040,
    "shl": 0x4080,
    "shr": 0x40C0,
    "sar": 0x4100,
    "or": 0x4300,
    "mul": 0x4340,
}
_ACCESSES = {
    "store32": 0x6000,
    "load32": 0x6800,
    "store8": 0x7000,
    "load8": 0x7800,
    "store16": 0x8000,
    "load16": 0x8800,
}
_STACK_ACCESSES = {"store32": 0x9000, "load32": 0x9800}
_CONDITIONS = {"eq": 0, "ne": 1, "geu": 2, "ltu": 3, "ge": 10, "lt": 11}


def halfwords(*words: int) -> bytes:
    return struct.pack(f"<{len(words)}H", *words)


class Thumb1(Cpu):
    registers = tuple(range(8))
    spare_registers = tuple(range(8, 13))  # not lr, which far jumps overwrite
    stack_pointer = SP
    own_steps = "thumb1"

    def takes(self, name: str, constant: int) -> bool:
        if name == "add":
            return abs(constant) < 256
        if name == "and":
            return constant in _EXTENDS
        return name in _SHIFTS or (name in _CONDITIONS and 0 <= constant < 256)

    def reaches_spare(self, op: Op, variable: str) -> bool:
        if any(isinstance(each, int) for each in op.inputs):
            return False
        adds_in_place = op.name == "add" and op.outputs[0] in op.inputs
        is_added = op.name == "add" and variable not in op.outputs and variable == op.inputs[0]
        return adds_in_place or is_added or op.name == "mov" or op.name in _CONDITIONS

    def enter(self, argument: int, used: set[int], stack: int) -> bytes:
        code = halfwords(_PUSH | 0x1F0)
        code += b"".join(self.move(low, low + 4) for low in range(4, 8))
        return code + halfwords(_PUSH | 0xF0, _SUB_SP | stack // 4) + self.move(argument, 3)

    def leave(self, result: int, used: set[int], stack: int) -> bytes:
        code = self.move(0, result) + halfwords(_ADD_SP | stack // 4, _POP | 0xF0)
        code += b"".join(self.move(low + 4, low) for low in range(4, 8))
        return code + halfwords(_POP | 0x1F0)

    def move(self, target: int, source: int) -> bytes:
        return _with_high(_MOV_HIGH, target, source)

    def constant(self, target: int, value: int) -> bytes:
        if 0 <= value < 256:
            return halfwords(_MOVS | target << 8 | value)
        if value < 0:
            return self.constant(target, ~value) + halfwords(_MVNS | target << 3 | target)
        if value & value + 1 == 0:
            name, start, operand = "shr", -1, 32 - value.bit_length()
        elif value & 255 == 0 or value >> trailing_zeros(value) < 256:
            name, start, operand = "shl", value >> trailing_zeros(value), trailing_zeros(value)
        else:
            name, start, operand = "add", value & ~255, value & 255
        return self.constant(target, signed(start)) + self.compute(name, target, target, operand)

    def access(self, name: str, register: int, address: int, offset: int) -> bytes:
        if address == SP:
            return halfwords(_STACK_ACCESSES[name] | register << 8 | offset // 4)
        if name == "load16s":  # ldrsh takes no constant offset
            load = self.access("load16", register, address, offset)
            return load + self.compute("sxth", register, register)
        index = offset // ACCESS_SIZE[name]
        assert 0 <= index < 32
        return halfwords(_ACCESSES[name] | index << 6 | address << 3 | register)

    def compute(self, name: str, target: int, *operands: int) -> bytes:
        if name in _UNARY:
            return halfwords(_UNARY[name] | operands[0] << 3 | target)
        left, right = operands
        if not isinstance(right, Register):
            return self._with_constant(name, target, left, right)
        if name in ("add", "sub") and max(target, left, right) < 8:
            return halfwords((_ADDS if name == "add" else _SUBS) | right << 6 | left << 3 | target)
        if name in COMMUTATIVE and target == right:
            left, right = right, left
        assert target == left or target != right
        code = b"" if target == left else self.move(target, left)
        if name == "add":
            return code + _with_high(_ADD_HIGH, target, right)
        return code + halfwords(_IN_PLACE[name] | right << 3 | target)

    def jump(self, distance: int) -> bytes:
        offset = distance - 4 >> 1
        if fits(offset, 11):
            return halfwords(_B | offset & 0x7FF)
        return halfwords(_FAR_HIGH | offset >> 11 & 0x7FF, _BL_LOW | offset & 0x7FF)

    def branch(self, name: str, left: int, right: int, distance: int) -> bytes | None:
        code = self.compare(left, right)
        offset = distance - len(code) - 4 >> 1
        if fits(offset, 8):
            return code + halfwords(_B_IF | _CONDITIONS[name] << 8 | offset & 255)
        return (far := self.far_branch(_CONDITIONS[name], offset)) and code + far

    def far_branch(self, condition: int, offset: int) -> bytes | None:
        return None

    def compare(self, left: int, right: int) -> bytes:
        if not isinstance(right, Register):
            return halfwords(_CMP_8 | left << 8 | right)
        if max(left, right) < 8:
            return halfwords(_CMP | right << 3 | left)
        return _with_high(_CMP_HIGH, left, right)

    def _with_constant(self, name: str, target: int, left: int, value: int) -> bytes:
        if name in _SHIFTS:
            return halfwords(_SHIFTS[name] | value << 6 | left << 3 | target)
        if name == "and":
            return halfwords(_EXTENDS[value] | left << 3 | target)
        if abs(value) < 8:
            kind = _SUBS_3 if value < 0 else _ADDS_3
            return halfwords(kind | abs(value) << 6 | left << 3 | target)
        code = b"" if target == left else self.move(target, left)
        return code + halfwords((_SUBS_8 if value < 0 else _ADDS_8) | target << 8 | abs(value))


def _with_high(kind: int, target: int, source: int) -> bytes:
    return halfwords(kind | (target & 8) << 4 | source << 3 | target & 7)
