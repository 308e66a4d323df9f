"""Builds expressions, folding what is constant. Every rule holds for all values."""

import operator
from collections.abc import Callable
from dataclasses import dataclass

from .tree import Apply, Choice, Expression, Item, Load, Variable

COMMUTATIVE = {"add", "mul", "and", "or", "xor", "eq", "ne"}
OPPOSITE = {"eq": "ne", "ne": "eq", "lt": "ge", "ge": "lt", "ltu": "geu", "geu": "ltu"}
"""The comparisons. A `u` marks those that are unsigned."""
SHIFTS = {"shl", "sar", "shr"}


def signed(value: int, bits: int = 32) -> int:
    half = 1 << (bits - 1)
    return (value + half) % (2 * half) - half


def is_low_mask(value: int) -> bool:
    return value > 0 and value & (value + 1) == 0


_FOLDS: dict[str, Callable[..., int]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "shl": operator.lshift,
    "sar": operator.rshift,
    "shr": lambda x, count: (x & 0xFFFFFFFF) >> count,
    "eq": operator.eq,
    "ne": operator.ne,
    "lt": operator.lt,
    "ge": operator.ge,
    "ltu": lambda a, b: a % 2**64 < b % 2**64,
    "geu": lambda a, b: a % 2**64 >= b % 2**64,
    "low_i16": lambda x: signed(x, 16),
    "low_i32": signed,
    "min": min,
    "max": max,
    "abs": abs,
}


def holds(comparison: str, left: int, right: int) -> bool:
    return bool(_FOLDS[comparison](left, right))


@dataclass(frozen=True)
class Arithmetic:
    """Builds expressions on words of this many bits."""

    bits: int

    def apply(self, name: str, *operands: Expression) -> Expression:
        if name in _FOLDS and all(isinstance(each, int) for each in operands):
            return signed(_FOLDS[name](*operands), self.bits)
        if name in COMMUTATIVE and isinstance(operands[0], int):
            operands = operands[::-1]
        match name, operands:
            case "low_i32", [x] if self.bits == 32:
                return x
            case "shr", [x, 0] if self.bits == 32:
                return x
            case ("add" | "or" | "xor" | "shl" | "sar", [x, 0]) | ("and", [x, -1]):
                return x
            case "mul" | "and", [_, 0]:
                return 0
            case "sub", [x, int(amount)]:
                return self.apply("add", x, signed(-amount, self.bits))
            case "mul", [x, -1]:
                return self.apply("sub", 0, x)
            case "mul", [x, int(factor)] if factor > 0 and factor.bit_count() == 1:
                return self.apply("shl", x, factor.bit_length() - 1)
            case "and", [Apply("sar", (x, int(count))), int(mask)] if self._is_top(mask, count):
                return self.apply("shr", x, count)
            case "and", [Load(_, address), 255]:
                return Load(Item(1, signed=False), address)
            # Added constants move outwards, where they join or become a load's offset.
            case "add", [Apply("add", (x, int(first))), int(second)]:
                return self.apply("add", x, signed(first + second, self.bits))
            case ("add", [Apply("add", (x, int(amount))), y]) | (
                "add",
                [x, Apply("add", (y, int(amount)))],
            ):
                return self.apply("add", self.apply("add", x, y), amount)
            case "shl", [Apply("add", (x, int(amount))), int(count)]:
                moved = self.apply("shl", amount, count)
                return self.apply("add", self.apply("shl", x, count), moved)
            case "shl", [Apply("shl", (x, int(first))), int(second)] if first + second < self.bits:
                return self.apply("shl", x, first + second)
            case "ne", [x, 0] if is_boolean(x):
                return x
        return Apply(name, operands)

    def substitute(self, expression: Expression, values: dict[Variable, Expression]) -> Expression:
        match expression:
            case Variable():
                return values.get(expression, expression)
            case Load(item, address):
                return Load(item, self.substitute(address, values))
            case Apply(name, operands):
                return self.apply(name, *(self.substitute(each, values) for each in operands))
            case Choice(test, yes, no):
                return choose(*(self.substitute(each, values) for each in (test, yes, no)))
        return expression

    def _is_top(self, mask: int, count: int) -> bool:
        return self.bits == 32 and mask == 0xFFFFFFFF >> count


def choose(test: Expression, yes: Expression, no: Expression) -> Expression:
    if isinstance(test, int):
        return yes if test else no
    return Choice(test, yes, no)


def negate(test: Expression) -> Expression:
    """Return the expression for `not test`."""
    match test:
        case int():
            return 0 if test else 1
        case Apply(name, operands) if name in OPPOSITE:
            return Apply(OPPOSITE[name], operands)
        case Choice(inner, yes, no):
            return Choice(inner, negate(yes), negate(no))
    return Apply("eq", (test, 0))


def is_boolean(expression: Expression) -> bool:
    if isinstance(expression, Choice):
        return is_boolean(expression.yes) and is_boolean(expression.no)
    return expression in (0, 1) or (isinstance(expression, Apply) and expression.name in OPPOSITE)
