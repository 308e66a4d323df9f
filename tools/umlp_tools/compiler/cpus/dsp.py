"""ARMv7E-M, which adds the DSP extension: Cortex-M4, M7 and M33."""

from ..tree import Expression
from .thumb1 import halfwords
from .thumb2 import Thumb2

_SMLALD = 0xFBC0
_UNPACKING = {"uxtb16": 0xFA3F, "sxtb16": 0xFA2F}
# Both halfwords of each instruction that takes two registers and perhaps a total.
_INSTRUCTIONS = {
    "smlabb": (0xFB10, 0x0000),
    "smlatb": (0xFB10, 0x0020),
    "smlad": (0xFB20, 0x0000),
    "smlawb": (0xFB30, 0x0000),
    "multiply_q16": (0xFB30, 0xF000),  # smulwb
    "smmla": (0xFB50, 0x0000),
    "multiply_high": (0xFB50, 0xF000),  # smmul
    "qadd16": (0xFA90, 0xF010),
    "ssub16": (0xFAD0, 0xF000),
    "uqsub8": (0xFAC0, 0xF050),
    "top_halves": (0xEAC0, 0x4020),  # pkhtb with asr 16
    "low_halves": (0xEAC0, 0x4000),  # pkhbt with lsl 16
}


class Dsp(Thumb2):
    native = Thumb2.native | {*_INSTRUCTIONS, *_UNPACKING, "smlald"}
    accumulates = Thumb2.accumulates | {"smlawb", "smmla"}
    with_scratch = frozenset()

    def takes(self, name: str, constant: int) -> bool:
        return name in _UNPACKING or super().takes(name, constant)

    def expand(self, name: str, operands: tuple[Expression, ...]) -> Expression | None:
        return None  # it has smulwb for multiply_q16

    def compute(self, name: str, target: int, *operands: int) -> bytes:
        match name, operands:
            case _, [value, rotation] if name in _UNPACKING:
                second = 0xF080 | target << 8 | rotation // 8 << 4 | value
                return halfwords(_UNPACKING[name], second)
            case "smlald", [high, _, _, left, right]:
                return halfwords(_SMLALD | left, target << 12 | high << 8 | 0xC0 | right)
            case _, [left, right, *total] if name in _INSTRUCTIONS:
                if name == "low_halves":
                    left, right = right, left
                first, second = _INSTRUCTIONS[name]
                second |= total[0] << 12 if total else 0
                return halfwords(first | left, second | target << 8 | right)
        return super().compute(name, target, *operands)
