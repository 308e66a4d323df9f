"""ARMv6-M: Cortex-M0 and M0+. Encodings are from the ARMv6-M Architecture Reference Manual."""

import struct
from collections.abc import Iterable

from ..arithmetic import COMMUTATIVE, SHIFTS, is_low_mask, signed
from ..ops import Op, Register, is_pinned, variables
from ..tree import Item
from .cpu import Cpu, Frame, fits, trailing_zeros

SP, LR, PC = 13, 14, 15
CONDITIONS = {"eq": 0, "ne": 1, "geu": 2, "ltu": 3, "minus": 4, "plus": 5, "ge": 10, "lt": 11}
PUSH, POP = 0xB400, 0xBC00
WITH_RETURN = 0x100  # adds lr to a push, and pc to a pop

_MOVS, _CMP_8, _ADDS_8, _SUBS_8 = 0x2000, 0x2800, 0x3000, 0x3800
_ADDS, _SUBS, _ADDS_3, _SUBS_3 = 0x1800, 0x1A00, 0x1C00, 0x1E00
_ADD_HIGH, _CMP_HIGH, _MOV_HIGH, _BX, _BLX = 0x4400, 0x4500, 0x4600, 0x4700, 0x4780
_CMP, _MVNS, _SXTB = 0x4280, 0x43C0, 0xB240
_ADD_SP, _SUB_SP = 0xB000, 0xB080
_B_IF, _B = 0xD000, 0xE000
_BY_FLAGS = {"eq": "eq", "ne": "ne", "lt": "minus", "ge": "plus"}  # for a comparison with 0
UNARY = {"neg": 0x4240, "low_i16": 0xB200, "rev16": 0xBA40}
_SHIFTS = {"shl": 0x0000, "shr": 0x0800, "sar": 0x1000}
_WITH_CONSTANT = {("and", 0xFFFF): 0xB280, ("and", 0xFF): 0xB2C0, ("xor", -1): _MVNS}
_IN_PLACE = {
    "and": 0x4000,
    "xor": 0x4040,
    "shl": 0x4080,
    "shr": 0x40C0,
    "sar": 0x4100,
    "or": 0x4300,
    "mul": 0x4340,
}
# By the item's size.
_AT_OFFSET = {"store": {4: 0x6000, 1: 0x7000, 2: 0x8000}, "load": {4: 0x6800, 1: 0x7800, 2: 0x8800}}
_AT_INDEX = {"store": {4: 0x5000, 2: 0x5200, 1: 0x5400}, "load": {4: 0x5800, 2: 0x5A00, 1: 0x5C00}}
_SIGNED_AT_INDEX = {1: 0x5600, 2: 0x5E00}
_SIGN_EXTENDS = {1: _SXTB, 2: UNARY["low_i16"]}
_IN_STACK = {"store": 0x9000, "load": 0x9800}
_STEPPING = {"store": 0xC000, "load": 0xC800}  # stm and ldm


def halfwords(*words: int) -> bytes:
    return struct.pack(f"<{len(words)}H", *words)


def register_list(registers: Iterable[int]) -> int:
    return sum(1 << each for each in registers)


def extends_sign(name: str, item: Item) -> bool:
    return name == "load" and item.signed and item.size < 4


class Thumb1(Cpu):
    registers: tuple[int, ...] = tuple(range(8))
    spare_registers: tuple[int, ...] = (12, LR, 8, 9, 10, 11)
    stack_pointer = SP
    arguments = call_arguments = (0, 1, 2, 3)
    lost_in_calls = (0, 1, 2, 3, 12, LR)
    jump_reach = 2030
    fence = halfwords(0xF3BF, 0x8F5F)  # dmb sy
    send_event = halfwords(0xF3BF, 0x8F4F, 0xBF40)  # dsb sy, sev
    wait_for_event = halfwords(0xBF20)  # wfe
    native = Cpu.native | {"rev16"}
    index_shifts: tuple[int, ...] = (0,)
    shifts_in_place = True
    joins_steps = True

    def takes(self, name: str, constant: int) -> bool:
        if name == "add":
            return abs(constant) < 256
        if name in CONDITIONS:
            return 0 <= constant < 256
        return name in SHIFTS or (name, constant) in _WITH_CONSTANT

    def reaches(self, item: Item, offset: int) -> bool:
        return offset in range(0, 32 * item.size, item.size)

    def extracts(self, first: int, bits: int, in_loop: bool) -> bool:
        return True

    def steps(self, item: Item, stride: int) -> bool:
        return item.size == stride == 4

    def reaches_spare(self, op: Op) -> bool:
        has_constant = any(isinstance(each, int) for each in op.inputs)
        return not has_constant and (op.name in ("add", "mov") or op.name in CONDITIONS)

    def needs_move(self, op: Op) -> bool:
        if isinstance(last := op.inputs[-1], int):
            return op.name == "add" and abs(last) >= 8
        if op.name == "add":
            return any(map(is_pinned, variables(op.outputs + op.inputs)))
        return op.name in _IN_PLACE

    def enter(self, frame: Frame) -> bytes:
        low, high, stack = self._saved(frame)
        code = halfwords(PUSH | WITH_RETURN | register_list(low)) if low is not None else b""
        if low and high:
            code += b"".join(map(self.move, low, high))
            code += halfwords(PUSH | register_list(low[: len(high)]))
        return code + self.move_stack(-stack)

    def leave(self, frame: Frame) -> bytes:
        low, high, stack = self._saved(frame)
        code = self.move_stack(stack)
        if low is None:
            return code + halfwords(_BX | LR << 3)
        if high:
            code += halfwords(POP | register_list(low[: len(high)]))
            code += b"".join(map(self.move, high, low))
        return code + halfwords(POP | WITH_RETURN | register_list(low))

    def _saved(self, frame: Frame) -> tuple[list[int] | None, list[int], int]:
        """Return the low registers to push with lr, if any; the high ones; and the stack size."""
        high = sorted(frame.written & {8, 9, 10, 11})
        low = sorted(frame.written & {4, 5, 6, 7} | set(range(4, 4 + len(high))))
        needs_push = low or LR in frame.written
        return low if needs_push else None, high, self.aligned(frame, len(low) + len(high) + 1)

    def aligned(self, frame: Frame, pushed: int) -> int:
        """Return the bytes to reserve, given that a call needs the stack to be a multiple of 8."""
        return frame.stack + ((frame.stack + 4 * pushed) % 8 if frame.calls else 0)

    def move_stack(self, size: int) -> bytes:
        return halfwords((_SUB_SP if size < 0 else _ADD_SP) | abs(size) // 4) if size else b""

    def call(self, address: int) -> bytes:
        return halfwords(_BLX | address << 3)

    def own_address(self, target: int) -> bytes:
        # An nRF52 runs RAM through an alias, so pc is the only guide. It reads 4 ahead, and the
        # lowest bit of a callable address is 1.
        return self.move(target, PC) + self.compute("add", target, target, -3)

    def move(self, target: int, source: int) -> bytes:
        return _with_high(_MOV_HIGH, target, source)

    def constant(self, target: int, value: int) -> bytes:
        if 0 <= value < 256:
            return halfwords(_MOVS | target << 8 | value)
        zeros, low = trailing_zeros(value), value & 255
        # Each way is a smaller constant and one more instruction.
        if -256 <= value < 0:
            ways = [(~value, "xor", -1)]
        elif 256 <= value <= 510:
            ways = [(255, "add", value - 255)]
        elif is_low_mask(value):
            ways = [(-1, "shr", 32 - value.bit_length())]
        elif low == 0 or 0 < value >> zeros < 256:
            ways = [(value >> zeros, "shl", zeros), (value % 2**32 >> zeros, "shl", zeros)]
        else:
            ways = [(value - low, "add", low), (signed(value - low + 256), "add", low - 256)]
        codes = (
            Thumb1.constant(self, target, start) + self._with_constant(name, target, target, by)
            for start, name, by in ways
        )
        return min(codes, key=len)

    def access(
        self, name: str, item: Item, register: int, address: int, offset: int, shift: int = 0
    ) -> bytes:
        if address == SP:
            return halfwords(_IN_STACK[name] | register << 8 | offset // 4)
        if isinstance(offset, Register):
            kinds = _SIGNED_AT_INDEX if extends_sign(name, item) else _AT_INDEX[name]
            return halfwords(kinds[item.size] | offset << 6 | address << 3 | register)
        words = [_AT_OFFSET[name][item.size] | offset // item.size << 6 | address << 3 | register]
        if extends_sign(name, item):  # ldrsh and ldrsb take no constant offset
            words.append(_SIGN_EXTENDS[item.size] | register << 3 | register)
        return halfwords(*words)

    def access_and_step(
        self, name: str, item: Item, register: int, address: int, stride: int
    ) -> bytes:
        return halfwords(_STEPPING[name] | address << 8 | 1 << register)

    def compute(self, name: str, target: int, *operands: int) -> bytes:
        if name in UNARY:
            return halfwords(UNARY[name] | operands[0] << 3 | target)
        left, right = operands
        if not isinstance(right, Register):
            return self._with_constant(name, target, left, right)
        if name in ("add", "sub") and max(target, left, right) < 8:
            return halfwords((_ADDS if name == "add" else _SUBS) | right << 6 | left << 3 | target)
        if name in COMMUTATIVE and target == right:
            left, right = right, left
        code = b"" if target == left else self.move(target, left)
        if name == "add":
            return code + _with_high(_ADD_HIGH, target, right)
        return code + halfwords(_IN_PLACE[name] | right << 3 | target)

    def jump(self, distance: int) -> bytes:
        return halfwords(_B | (distance - 4) >> 1 & 0x7FF)

    def branch(self, name: str, operands: list[int], distance: int) -> bytes | None:
        """With no operands, it goes by the flags that the instruction before has set."""
        code = self.compare(*operands) if operands else b""
        offset = (distance - len(code) - 4) >> 1
        if fits(offset, 8):
            return code + halfwords(_B_IF | CONDITIONS[name] << 8 | offset & 255)
        return (far := self.far_branch(CONDITIONS[name], offset)) and code + far

    def far_branch(self, condition: int, offset: int) -> bytes | None:
        return None

    def compare(self, left: int, right: int) -> bytes:
        if not isinstance(right, Register):
            return halfwords(_CMP_8 | left << 8 | right)
        if max(left, right) < 8:
            return halfwords(_CMP | right << 3 | left)
        return _with_high(_CMP_HIGH, left, right)

    def refine(self, ops: list[Op]) -> list[Op]:
        """Join stepping loads or stores, and drop each comparison that the flags already hold."""
        result: list[Op] = []
        for op in ops:
            if self.joins_steps and result and (both := _joined(result[-1], op)):
                result[-1] = both
                continue
            if op.name in _BY_FLAGS and compares_with_zero(op) and result:
                before = result[-1]
                is_arithmetic = before.name in ("add", "sub", "and", "or", "xor", *SHIFTS)
                is_result = is_arithmetic and before.outputs == op.inputs[:1]
                if is_result and (code := self.setting_flags(before.code)):
                    result[-1] = before._replace(code=code)
                    op = op._replace(name=_BY_FLAGS[op.name], inputs=())
            result.append(op)
        return result

    def setting_flags(self, code: bytes) -> bytes | None:
        """Return this arithmetic in a form that sets the flags, if it has one."""
        return code if int.from_bytes(code[-2:], "little") < _ADD_HIGH else None

    def _with_constant(self, name: str, target: int, left: int, value: int) -> bytes:
        if name in _SHIFTS:
            return halfwords(_SHIFTS[name] | value << 6 | left << 3 | target)
        if name != "add":
            return halfwords(_WITH_CONSTANT[name, value] | left << 3 | target)
        if abs(value) < 8:
            kind = _SUBS_3 if value < 0 else _ADDS_3
            return halfwords(kind | abs(value) << 6 | left << 3 | target)
        code = b"" if target == left else self.move(target, left)
        return code + halfwords((_SUBS_8 if value < 0 else _ADDS_8) | target << 8 | abs(value))


def _joined(first: Op, second: Op) -> Op | None:
    """Return one ldm or stm for two, if their registers ascend as it needs."""
    if first.name == second.name and first.name.endswith("_and_step"):
        (earlier, kind), (later, other_kind) = first.code, second.code
        if kind == other_kind and earlier < later:
            return first._replace(code=bytes([earlier | later, kind]))
    return None


def compares_with_zero(op: Op) -> bool:
    return op.inputs[1:] == (0,) and not isinstance(op.inputs[1], Register)


def _with_high(kind: int, target: int, source: int) -> bytes:
    return halfwords(kind | (target & 8) << 4 | source << 3 | target & 7)
