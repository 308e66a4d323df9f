"""The operations between a tree and machine code. Each is about one instruction.

| Name | Outputs | Inputs |
|---|---|---|
| mov, neg | result | value |
| add, sub, mul, and, or, xor, shl, sar, shr | result | left, right |
| rsb | right - left | left, right |
| mla, mls | result | left, right, total |
| extract | result | value, first bit, bits |
| load | result | address, offset |
| store | | value, address, offset |
| load_and_step | result, address | address, stride |
| store_and_step | address | value, address, stride |
| dot_i16 | left, right, result | left, right, total, fours |
| eq, ne, lt, ge, ltu, geu | | left, right; they branch to `label` |
| label, jump, fence, send_event, wait_for_event | | |
| enter | the argument registers | |
| call | the registers that it overwrites | address, argument registers |
| leave | | the result register |

An intrinsic that the CPU has is an operation too, under its own name.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

from .tree import Item


class Register(int):
    """A register's number, as opposed to a constant."""


Operand = str | Register | int
"""A variable, until allocation gives it a register, or a constant."""


class Shift(NamedTuple):
    kind: str = "shl"
    amount: int = 0


WORD = Item(4)
NO_SHIFT = Shift()


class Op(NamedTuple):
    name: str
    outputs: tuple[Operand, ...] = ()
    inputs: tuple[Operand, ...] = ()
    label: str = ""
    weight: float = 1
    """A guess at how often it runs."""
    item: Item = WORD
    """What a load or store moves."""
    shift: Shift = NO_SHIFT
    """The shift that is first applied to the last input that is a register."""
    code: bytes = b""
    """Its machine code, which the assembler fills in."""

    @property
    def goes_to(self) -> str:
        return "" if self.name == "label" else self.label

    def renamed(self, names: Mapping[Any, Operand]) -> "Op":
        """Return the operation with its variables replaced by those of `names` that it has."""
        outputs = tuple(map(names.get, self.outputs, self.outputs))
        inputs = tuple(map(names.get, self.inputs, self.inputs))
        return Op(self.name, outputs, inputs, *self[3:])


def variables(operands: tuple[Operand, ...]) -> list[str]:
    return [each for each in operands if isinstance(each, str)]


def mentioned(ops: list[Op]) -> list[str]:
    """Return each mention of a variable in the operations."""
    return [each for op in ops for each in op.outputs + op.inputs if isinstance(each, str)]


def pinned(register: int) -> str:
    """Return the name of the variable that is always in that register."""
    return f"${register}"


def is_pinned(variable: str) -> bool:
    return variable[0] == "$"
