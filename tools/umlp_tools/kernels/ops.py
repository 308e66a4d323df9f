"""The operations between viper source and machine code.

| Name | Outputs | Inputs |
|---|---|---|
| mov, neg | result | value |
| add, sub, mul, and, or, xor, shl, sar, shr | result | left, right |
| load8, load16, load16s, load32 | result | address, offset |
| store8, store16, store32 | | value, address, offset |
| eq, ne, lt, ge, ltu, geu | | left, right; they branch to `label` |
| label, jump | | |
| enter | the fourth argument | |
| leave | | the result |

A CPU may add operations of its own, which source code calls by name.
"""

from dataclasses import dataclass


class Register(int):
    """A register's number, as opposed to a constant."""


Operand = str | Register | int
"""A variable, until allocation gives it a register, or a constant."""

COMMUTATIVE = {"add", "mul", "and", "or", "xor"}
OPPOSITE = {"eq": "ne", "ne": "eq", "lt": "ge", "ge": "lt", "ltu": "geu", "geu": "ltu"}
ACCESS_SIZE = {
    "load8": 1,
    "load16": 2,
    "load16s": 2,
    "load32": 4,
    "store8": 1,
    "store16": 2,
    "store32": 4,
}


@dataclass(frozen=True)
class Op:
    name: str
    outputs: tuple[Operand, ...] = ()
    inputs: tuple[Operand, ...] = ()
    label: str = ""
    weight: float = 1
    """A guess at how often it runs."""


def signed(value: int) -> int:
    return (value + 2**31) % 2**32 - 2**31
