"""ARMv7-M, without and with the DSP extension: Cortex-M3, and M4, M7 and M33.

Encodings are from the ARMv7-M Architecture Reference Manual. Thumb-1's are used where one will do.
"""

from typing import ClassVar

from ..ops import OPPOSITE, Op, Register
from ..simplify import Idioms
from .thumb1 import LR, PC, SP, Thumb1, halfwords

_WITH_REGISTER, _WITH_CONSTANT, _SETS_FLAGS = 0xEA00, 0xF000, 0x10
_ARITHMETIC = {"and": 0, "or": 2, "xor": 4, "add": 8, "sub": 13, "neg": 14}
_SHIFTS = {"shl": 0, "shr": 1, "sar": 2}
_ADDW, _SUBW, _MOVW, _MOVT = 0xF200, 0xF2A0, 0xF240, 0xF2C0
_SSAT, _USAT, _UBFX = 0xF300, 0xF380, 0xF3C0
_SHIFT_BY_REGISTER, _MLA, _PUSH, _POP = 0xFA00, 0xFB00, 0xE92D, 0xE8BD
_B_IF_HIGH, _B_IF_LOW = 0xF000, 0x8000
_ACCESSES = {
    "store8": 0xF880,
    "load8": 0xF890,
    "store16": 0xF8A0,
    "load16": 0xF8B0,
    "store32": 0xF8C0,
    "load32": 0xF8D0,
    "load16s": 0xF9B0,
}
_SAVED = 0x0FF0  # r4 to r11

_UXTB16, _SMLALD = 0xFA3F, 0xFBC0
# Both halfwords of each instruction that takes two registers and perhaps an addend.
_DSP = {
    "smlabb": (0xFB10, 0x0000),
    "smlatb": (0xFB10, 0x0020),
    "smladx": (0xFB20, 0x0010),
    "smulwb": (0xFB30, 0xF000),
    "qadd16": (0xFA90, 0xF010),
    "ssub16": (0xFAD0, 0xF000),
    "top_halves": (0xEAC0, 0x4020),  # pkhtb with asr 16
}


class Thumb2(Thumb1):
    registers = (*range(13), LR)
    spare_registers = ()
    own_steps = ""
    idioms: ClassVar[Idioms] = {
        **Thumb1.idioms,
        "(uint(B) >> 16) + A": "add_top(A, B)",
        "A >> 8 & 16711935": "masked(A, 8, 16711935)",
        "A * B + C": "mla(A, B, C)",
        "C + A * B": "mla(A, B, C)",
        "if uint(A + 32768) >> 16: A = A >> 31 ^ 32767": "A = ssat16(A)",
        "if uint(A) > uint(127): A = 0 if A < 0 else 127": "A = usat(A, 7)",
        "if A >> 15: A = 0 if A < 0 else 32767": "A = usat(A, 15)",
    }

    def takes(self, name: str, constant: int) -> bool:
        if name in ("masked", "usat", "uxtb16"):
            return 0 <= constant < 32
        if name == "add" and abs(constant) < 4096:
            return True
        if name in _ARITHMETIC or name in OPPOSITE:
            return _encoded(constant) is not None or (name == "and" and _is_low_mask(constant))
        return name in _SHIFTS

    def reaches_spare(self, op: Op, variable: str) -> bool:
        return False

    def enter(self, argument: int, used: set[int], stack: int) -> bytes:
        code = halfwords(_PUSH, _SAVED | 1 << LR) + self.compute("add", SP, SP, -stack)
        return code + self.move(argument, 3)

    def leave(self, result: int, used: set[int], stack: int) -> bytes:
        code = self.move(0, result) + self.compute("add", SP, SP, stack)
        return code + halfwords(_POP, _SAVED | 1 << PC)

    def constant(self, target: int, value: int) -> bytes:
        if target < 8 and 0 <= value < 256:
            return super().constant(target, value)
        # mov and mvn are orr and orn with no first operand.
        for operation, operand in ((_ARITHMETIC["or"], value), (_ARITHMETIC["or"] + 1, ~value)):
            if (encoded := _encoded(operand)) is not None:
                return _with_twelve_bits(_WITH_CONSTANT | operation << 5 | PC, target, encoded)
        code = _with_twelve_bits(_MOVW | value >> 12 & 15, target, value)
        top = value >> 16 & 0xFFFF
        return code + (_with_twelve_bits(_MOVT | top >> 12, target, top) if top else b"")

    def access(self, name: str, register: int, address: int, offset: int) -> bytes:
        if register < 8 and (address < 8 or address == SP) and name != "load16s":
            return super().access(name, register, address, offset)
        return halfwords(_ACCESSES[name] | address, register << 12 | offset)

    def compute(self, name: str, target: int, *operands: int) -> bytes:
        if short := self._short(name, target, operands):
            return short
        match name, operands:
            case "neg", [value]:
                return _with_twelve_bits(_WITH_CONSTANT | _ARITHMETIC[name] << 5 | value, target, 0)
            case "ssat16", [value]:
                return halfwords(_SSAT | value, target << 8 | 15)
            case "usat", [value, bits]:
                return halfwords(_USAT | value, target << 8 | bits)
            case "add_top", [left, right]:
                return _shifted("add", target, left, right, "shr", 16)
            case "masked", [value, amount, mask]:
                return _shifted("and", target, mask, value, "shr" if amount else "shl", amount)
            case (("mul" | "mla"), [left, right, *addend]):
                return halfwords(_MLA | left, (*addend, PC)[0] << 12 | target << 8 | right)
            case _, [left, Register() as right] if name in _SHIFTS:
                kind = _SHIFT_BY_REGISTER | _SHIFTS[name] << 5
                return halfwords(kind | left, 0xF000 | target << 8 | right)
            case _, [left, Register() as right]:
                return _shifted(name, target, left, right, "shl", 0)
        left, value = operands
        if name in _SHIFTS:
            return _shifted("or", target, PC, left, name, value)
        if name == "add" and abs(value) < 4096:
            return _with_twelve_bits((_SUBW if value < 0 else _ADDW) | left, target, abs(value))
        if (encoded := _encoded(value)) is None:
            return halfwords(_UBFX | left, target << 8 | value.bit_length() - 1)
        return _with_twelve_bits(_WITH_CONSTANT | _ARITHMETIC[name] << 5 | left, target, encoded)

    def jump(self, distance: int) -> bytes:
        code = super().jump(distance)
        # Clearing this bit turns bl into b.w, which spares lr.
        return code if len(code) == 2 else code[:3] + bytes([code[3] & ~0x40])

    def far_branch(self, condition: int, offset: int) -> bytes:
        behind = offset < 0  # the sign, and the two bits that copy it within 256 KB
        first = _B_IF_HIGH | behind << 10 | condition << 6 | offset >> 11 & 63
        return halfwords(first, _B_IF_LOW | behind * 0x2800 | offset & 0x7FF)

    def compare(self, left: int, right: int) -> bytes:
        if isinstance(right, Register) or (left < 8 and 0 <= right < 256):
            return super().compare(left, right)
        kind = _WITH_CONSTANT | _ARITHMETIC["sub"] << 5 | _SETS_FLAGS
        return _with_twelve_bits(kind | left, PC, _encoded(right) or 0)

    def _short(self, name: str, target: int, operands: tuple[int, ...]) -> bytes | None:
        """The Thumb-1 encoding, if that is a single instruction."""
        if name not in (*_ARITHMETIC, *_SHIFTS, "mul"):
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


class Dsp(Thumb2):
    own_steps = "dsp"
    idioms: ClassVar[Idioms] = {
        "(A >> 16) * B + ((A & 65535) * B >> 16)": "smulwb(A, B)",
        **Thumb2.idioms,
    }

    def compute(self, name: str, target: int, *operands: int) -> bytes:
        match name, operands:
            case "uxtb16", [value, rotation]:
                return halfwords(_UXTB16, 0xF080 | target << 8 | rotation // 8 << 4 | value)
            case "smlald", [high, low_in, high_in, left, right]:
                assert (target, high) == (low_in, high_in)
                return halfwords(_SMLALD | left, target << 12 | high << 8 | 0xC0 | right)
            case _, [left, right, *addend] if name in _DSP:
                first, second = _DSP[name]
                return halfwords(first | left, second | (*addend, 0)[0] << 12 | target << 8 | right)
        return super().compute(name, target, *operands)


def _shifted(name: str, target: int, left: int, right: int, shift: str, amount: int) -> bytes:
    second = _five_bits(amount) | target << 8 | _SHIFTS[shift] << 4 | right
    return halfwords(_WITH_REGISTER | _ARITHMETIC[name] << 5 | left, second)


def _five_bits(amount: int) -> int:
    return amount >> 2 << 12 | (amount & 3) << 6


def _with_twelve_bits(first: int, target: int, bits: int) -> bytes:
    return halfwords(
        first | (bits >> 11 & 1) << 10, (bits >> 8 & 7) << 12 | target << 8 | bits & 255
    )


def _is_low_mask(value: int) -> bool:
    return value > 0 and value & value + 1 == 0


def _encoded(value: int) -> int | None:
    """`value` as a modified immediate: a byte that is repeated or shifted."""
    value &= 0xFFFFFFFF
    for form, spread in enumerate((1, 0x00010001, 0x01000100, 0x01010101)):
        if value % spread == 0 and value // spread < 256:
            return form << 8 | value // spread
    shift = value.bit_length() - 8
    return 32 - shift << 7 | value >> shift & 127 if value % (1 << shift) == 0 else None
