"""ARMv7-M without the DSP extension: Cortex-M3.

Encodings are from the ARMv7-M Architecture Reference Manual. Thumb-1's are used where one will do.
"""

from collections import Counter

from ..arithmetic import OPPOSITE, SHIFTS, is_low_mask
from ..ops import Op, Register, Shift
from ..tree import Item
from .cpu import Cpu, Frame, fits
from .thumb1 import (
    CONDITIONS,
    LR,
    PC,
    SP,
    UNARY,
    Thumb1,
    extends_sign,
    halfwords,
    register_list,
)

_WITH_REGISTER, _WITH_CONSTANT, _SETS_FLAGS = 0xEA00, 0xF000, 0x10
_ARITHMETIC = {"and": 0, "bic": 1, "or": 2, "orn": 3, "xor": 4, "add": 8, "sub": 13, "rsb": 14}
_SHIFTS = {"shl": 0, "shr": 1, "sar": 2}
_ADDW, _SUBW, _MOVW, _MOVT = 0xF200, 0xF2A0, 0xF240, 0xF2C0
_SSAT, _USAT, _SATURATE_SAR, _UBFX = 0xF300, 0xF380, 0x20, 0xF3C0
_SHIFT_BY_REGISTER, _MLA, _MLS_LOW, _SMULL = 0xFA00, 0xFB00, 0x10, 0xFB80
_SXTH, _REV16, _CLZ = 0xFA0F, 0xFA90, 0xFAB0
_PUSH, _POP = 0xE92D, 0xE8BD
_B_HIGH, _B_LOW = 0xF000, 0xB800
_B_IF_HIGH, _B_IF_LOW, _IT = 0xF000, 0x8000, 0xBF00
_IF_ZERO = {"eq": 0xB100, "ne": 0xB900}  # cbz and cbnz
_ACCESS, _LOADS, _SIGNED, _LONG_OFFSET = 0xF800, 0x10, 0x100, 0x80
_BEHIND, _THEN_SUBTRACT, _THEN_ADD = 0xC00, 0x900, 0xB00
_SATURATING = ("saturate_signed", "saturate_unsigned")
_NEVER_CONDITIONAL = {"enter", "leave", "call", "fence", "conditional"}
_MOST_SKIPPED = 2  # instructions: passing over more takes longer than a branch


class Thumb2(Thumb1):
    registers = (*range(8), 12, LR, 8, 9, 10, 11)
    spare_registers = ()
    native = Thumb1.native | {*_SATURATING, "leading_zeros", "multiply_high", "multiply_q16"}
    accumulates = frozenset({"mla", "mls"})
    with_scratch = frozenset({"multiply_high"})
    index_shifts = (0, 1, 2, 3)
    shifts_in_place = joins_steps = False
    jump_reach = Cpu.jump_reach

    def takes(self, name: str, constant: int) -> bool:
        if name == "add" and abs(constant) < 4096:
            return True
        if name == "and" and is_low_mask(constant):
            return True
        if name in ("add", "rsb", "and", "or", "xor"):
            return _with_constant(name, 0, 0, constant) is not None
        if name in OPPOSITE:
            return _encoded(constant) is not None or -256 < constant < 0
        return name in SHIFTS or name in _SATURATING

    def reaches(self, item: Item, offset: int) -> bool:
        return -256 < offset < 4096

    def shifts(self, name: str, shift: Shift) -> bool:
        if name in _SATURATING:
            return shift.kind in ("shl", "sar")
        return name in _ARITHMETIC and shift.kind in SHIFTS

    def steps(self, item: Item, stride: int) -> bool:
        return abs(stride) < 256

    def reaches_spare(self, op: Op) -> bool:
        return False

    def needs_move(self, op: Op) -> bool:
        return False

    def enter(self, frame: Frame) -> bytes:
        if frame.written.isdisjoint(range(8, 12)):
            return super().enter(frame)
        saved = frame.written.intersection(range(4, 12))
        code = halfwords(_PUSH, register_list({*saved, LR}))
        return code + self.move_stack(-self.aligned(frame, len(saved) + 1))

    def leave(self, frame: Frame) -> bytes:
        if frame.written.isdisjoint(range(8, 12)):
            return super().leave(frame)
        saved = frame.written.intersection(range(4, 12))
        code = self.move_stack(self.aligned(frame, len(saved) + 1))
        return code + halfwords(_POP, register_list({*saved, PC}))

    def constant(self, target: int, value: int) -> bytes:
        if target < 8 and 0 <= value < 256:
            return super().constant(target, value)
        # mov and mvn are orr and orn with no first operand.
        if code := _with_constant("or", target, PC, value):
            return code
        code = _with_twelve_bits(_MOVW | value >> 12 & 15, target, value)
        top = value >> 16 & 0xFFFF
        return code + (_with_twelve_bits(_MOVT | top >> 12, target, top) if top else b"")

    def access(
        self, name: str, item: Item, register: int, address: int, offset: int, shift: int = 0
    ) -> bytes:
        first = _access(name, item, address)
        if isinstance(offset, Register):
            if max(register, address, offset) < 8 and not shift:
                return super().access(name, item, register, address, offset)
            return halfwords(first, register << 12 | shift << 4 | offset)
        is_near = address == SP or (address < 8 and Thumb1.reaches(self, item, offset))
        if register < 8 and is_near and not extends_sign(name, item):
            return super().access(name, item, register, address, offset)
        if offset < 0:
            return halfwords(first, register << 12 | _BEHIND | -offset)
        return halfwords(first | _LONG_OFFSET, register << 12 | offset)

    def access_and_step(
        self, name: str, item: Item, register: int, address: int, stride: int
    ) -> bytes:
        then = _THEN_SUBTRACT if stride < 0 else _THEN_ADD
        return halfwords(_access(name, item, address), register << 12 | then | abs(stride))

    def compute(self, name: str, target: int, *operands: int) -> bytes:
        if short := self._short(name, target, operands):
            return short
        match name, operands:
            case "neg", [value]:
                return self.compute("rsb", target, value, 0)
            case "low_i16", [value]:
                return halfwords(_SXTH, 0xF080 | target << 8 | value)
            case "rev16", [value]:
                return halfwords(_REV16 | value, 0xF090 | target << 8 | value)
            case "leading_zeros", [value]:
                return halfwords(_CLZ | value, 0xF080 | target << 8 | value)
            case "multiply_high", [scratch, left, right]:
                return halfwords(_SMULL | left, scratch << 12 | target << 8 | right)
            case "mul", [left, right]:
                return halfwords(_MLA | left, PC << 12 | target << 8 | right)
            case "mla" | "mls", [left, right, total]:
                low = _MLS_LOW if name == "mls" else 0
                return halfwords(_MLA | left, total << 12 | target << 8 | low | right)
            case _, [left, Register() as right] if name in SHIFTS:
                kind = _SHIFT_BY_REGISTER | _SHIFTS[name] << 5
                return halfwords(kind | left, 0xF000 | target << 8 | right)
        left, right = operands
        if isinstance(right, Register) or name in _SATURATING:
            return self.compute_shifted(name, Shift(), target, left, right)
        if name in SHIFTS:
            return self.compute_shifted("or", Shift(name, right), target, PC, left)
        if code := _with_constant(name, target, left, right):
            return code
        if name == "add":
            return _with_twelve_bits((_SUBW if right < 0 else _ADDW) | left, target, abs(right))
        return self.extract(target, left, 0, right.bit_length())

    def extract(self, target: int, value: int, first: int, bits: int) -> bytes:
        return halfwords(_UBFX | value, _five_bits(first) | target << 8 | bits - 1)

    def compute_shifted(self, name: str, shift: Shift, target: int, left: int, right: int) -> bytes:
        second = _five_bits(shift.amount) | target << 8
        if name in _SATURATING:
            kind, bits = (_SSAT, right - 1) if name == "saturate_signed" else (_USAT, right)
            direction = _SATURATE_SAR if shift.kind == "sar" else 0
            return halfwords(kind | direction | left, second | bits)
        first = _WITH_REGISTER | _ARITHMETIC[name] << 5 | left
        return halfwords(first, second | _SHIFTS[shift.kind] << 4 | right)

    def jump(self, distance: int) -> bytes:
        if fits(offset := (distance - 4) >> 1, 11):
            return super().jump(distance)
        return halfwords(_B_HIGH | offset >> 11 & 0x7FF, _B_LOW | offset & 0x7FF)

    def branch(self, name: str, operands: list[int], distance: int) -> bytes | None:
        match operands:
            case [left, 0 as zero] if name in _IF_ZERO and not isinstance(zero, Register):
                if left < 8 and 0 <= (offset := distance - 4) < 128:
                    return halfwords(_IF_ZERO[name] | offset >> 6 << 9 | (offset & 62) << 2 | left)
        return super().branch(name, operands, distance)

    def far_branch(self, condition: int, offset: int) -> bytes:
        # The sign, and the two bits that copy it within 256 KB.
        sign, copies = (0x400, 0x2800) if offset < 0 else (0, 0)
        first = _B_IF_HIGH | sign | condition << 6 | offset >> 11 & 63
        return halfwords(first, _B_IF_LOW | copies | offset & 0x7FF)

    def compare(self, left: int, right: int) -> bytes:
        if isinstance(right, Register) or (left < 8 and 0 <= right < 256):
            return super().compare(left, right)
        # cmp and cmn are subs and adds with no result.
        name, bits = ("add", -right) if -256 < right < 0 else ("sub", _encoded(right) or 0)
        kind = _WITH_CONSTANT | _ARITHMETIC[name] << 5 | _SETS_FLAGS
        return _with_twelve_bits(kind | left, PC, bits)

    def refine(self, ops: list[Op]) -> list[Op]:
        """Make short arms conditional, with `it`, rather than branch round them."""
        wanted = Counter(op.goes_to for op in ops)
        result: list[Op] = []
        for op in ops:
            if op.name == "label":
                self._without_branches(result, op.label, wanted)
            if op.name != "label" or wanted[op.label]:
                result.append(op)
        return super().refine(result)

    def _without_branches(self, ops: list[Op], end: str, wanted: Counter[str]) -> None:
        """Replace the branches round short arms that finish `ops`, before the label `end`."""
        start, last_arm = _arm_before(ops, len(ops))
        skipped: list[bytes] = []
        if start >= 2 and ops[start - 1].name == "label" and wanted[ops[start - 1].label] == 1:
            jump, target = ops[start - 2], ops[start - 1].label
            if (jump.name, jump.label) != ("jump", end):
                return
            taken = last_arm
            start, skipped = _arm_before(ops, start - 2)
        else:
            target, skipped, taken = end, last_arm, []
        if not start or not skipped or max(len(skipped), len(taken)) > _MOST_SKIPPED:
            return
        branch = ops[start - 1]
        if branch.name not in OPPOSITE or branch.label != target:
            return
        condition = CONDITIONS[OPPOSITE[branch.name]]
        # After the first instruction, a bit for each: the low bit of its condition. Then a 1.
        bits = [condition & 1] * (len(skipped) - 1) + [~condition & 1] * len(taken) + [1]
        mask = sum(bit << (3 - index) for index, bit in enumerate(bits))
        left, right = (each for each in branch.inputs if isinstance(each, int))
        code = self.compare(left, right) + halfwords(_IT | condition << 4 | mask)
        ops[start - 1 :] = [Op("conditional", code=code + b"".join(skipped + taken))]
        wanted[end] -= 1

    def setting_flags(self, code: bytes) -> bytes | None:
        if len(code) == 2:
            return super().setting_flags(code)
        first = int.from_bytes(code[:2], "little")
        if first & 0xFE00 == _WITH_REGISTER or first & 0xFA00 == _WITH_CONSTANT:
            return halfwords(first | _SETS_FLAGS) + code[2:]
        return None

    def _short(self, name: str, target: int, operands: tuple[int, ...]) -> bytes | None:
        """Return the Thumb-1 encoding, if that is a single instruction."""
        if name not in (*_ARITHMETIC, *SHIFTS, *UNARY, "mul"):
            return None
        *lefts, right = operands
        has_constant = not isinstance(right, Register)
        if has_constant and not Thumb1.takes(self, name, right):
            return None
        highest = max(target, *lefts, 0 if has_constant else right)
        if highest >= 8 and (has_constant or name != "add"):
            return None
        code = Thumb1.compute(self, name, target, *operands)
        return code if len(code) == 2 else None


def _arm_before(ops: list[Op], end: int) -> tuple[int, list[bytes]]:
    """Return the start and the instructions of the plain run that stops at `end`."""
    start = end
    while start and not ops[start - 1].label and ops[start - 1].name not in _NEVER_CONDITIONAL:
        start -= 1
    code = b"".join(op.code for op in ops[start:end])
    instructions = []
    while code:
        size = 4 if code[1] >= 0xE8 else 2
        instructions.append(code[:size])
        code = code[size:]
    return start, instructions


def _access(name: str, item: Item, address: int) -> int:
    kind = _ACCESS | (_LOADS if name == "load" else 0) | (item.size // 2) << 5 | address
    return kind | (_SIGNED if extends_sign(name, item) else 0)


def _five_bits(amount: int) -> int:
    return amount >> 2 << 12 | (amount & 3) << 6


def _with_constant(name: str, target: int, left: int, value: int) -> bytes | None:
    inverses = {"add": ("sub", -value), "and": ("bic", ~value), "or": ("orn", ~value)}
    for form, operand in (name, value), inverses.get(name, (name, value)):
        if (bits := _encoded(operand)) is not None:
            return _with_twelve_bits(_WITH_CONSTANT | _ARITHMETIC[form] << 5 | left, target, bits)
    return None


def _with_twelve_bits(first: int, target: int, bits: int) -> bytes:
    return halfwords(
        first | (bits >> 11 & 1) << 10, (bits >> 8 & 7) << 12 | target << 8 | bits & 255
    )


def _encoded(value: int) -> int | None:
    """Return `value` as a modified immediate: a byte that is repeated or shifted."""
    value &= 0xFFFFFFFF
    for form, spread in enumerate((1, 0x00010001, 0x01000100, 0x01010101)):
        if value % spread == 0 and value // spread < 256:
            return form << 8 | value // spread
    shift = value.bit_length() - 8
    return (32 - shift) << 7 | value >> shift & 127 if value % (1 << shift) == 0 else None
