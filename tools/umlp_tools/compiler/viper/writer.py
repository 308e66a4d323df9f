"""Writes statements as viper's text.

- Unary operators overwrite variables (until MicroPython 1.29), so there are none.
- A store at any index but 0 is wrong on Xtensa (1.25), and a variable index is overwritten on Thumb
  and RV32 (1.26 and 1.27), so addresses are added up first.
- Literals from 2**30 up are objects, so they are built from smaller ones.
- Loads are unsigned, and move at most 32 bits.
"""

from ..arithmetic import COMMUTATIVE, OPPOSITE, negate
from ..tree import (
    Apply,
    Assign,
    Choice,
    Expression,
    If,
    Item,
    Load,
    Perform,
    Return,
    Statement,
    Store,
    Variable,
    While,
)

ADDRESS_SHIFT = 2  # an argument is an object, and a whole address may be too large for a small int

_CHOICE, _OR, _AND, _COMPARISON, _ATOM = 0, 1, 2, 3, 10
# Each operator's symbol, and how tightly it binds.
_OPERATORS = {
    "or": ("|", 4),
    "xor": ("^", 5),
    "and": ("&", 6),
    "shl": ("<<", 7),
    "sar": (">>", 7),
    "add": ("+", 8),
    "sub": ("-", 8),
    "mul": ("*", 9),
}
_COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "ge": ">=", "ltu": "<", "geu": ">="}
_LITERALS = range(-(1 << 30) + 1, 1 << 30)
_SHORT_INDEXES = range(32)
_WORD32 = Item(4, signed=False)


class Writer:
    def __init__(self, names: dict[Variable, str], word: int) -> None:
        self.names, self.bits = names, 8 * word
        self.in_registers = list(dict.fromkeys(names.values()))[:3]

    def block(self, statements: list[Statement]) -> list[str]:
        return [line for statement in statements for line in self._statement(statement)]

    def _indented(self, statements: list[Statement]) -> list[str]:
        return [f" {line}" for line in self.block(statements) or ["pass"]]

    def _statement(self, statement: Statement) -> list[str]:
        match statement:
            case Assign(target, value):
                name, text = self.names[target], self._text(value)
                return [] if name == text else [f"{name} = {text}"]
            case Store(Item(8), address, value):
                # Either store may change what the expressions read.
                kept = [f"place = {self._text(address)}", f"word = {self._text(value)}"]
                return [*kept, "ptr32(place)[0] = word", "ptr32(place + 4)[0] = word >> 32"]
            case Store(item, address, value):
                return [f"ptr{8 * item.size}({self._text(address)})[0] = {self._text(value)}"]
            case If(test, yes, no):
                lines = [f"if {self._test(test)}:", *self._indented(yes)]
                if len(no) == 1 and isinstance(no[0], If):
                    first, *rest = self._statement(no[0])
                    return [*lines, f"el{first}", *rest]
                return [*lines, "else:", *self._indented(no)] if self.block(no) else lines
            case While(_, test, body):
                return [f"while {self._test(test)}:", *self._indented(body)]
            case Perform(name, _, (address,)):
                return [f"{name}({self._text(Apply('sar', (address, ADDRESS_SHIFT)))})"]
            case Return(value):
                return [f"return {self._text(value)}"]
        return ["break"]

    def _test(self, test: Expression, least: int = _CHOICE) -> str:
        match test:
            case Apply("ne", (value, 0)):
                return self._text(value, max(least, _OR))
            case Apply("eq", (value, 0)):
                # In a condition, `not` only changes the jump.
                return f"not {self._text(value, _COMPARISON)}"
            case Apply(name, (left, right)) if name in OPPOSITE:
                cast = "uint({})" if name.endswith("u") else "{}"
                inner = _CHOICE if name.endswith("u") else _COMPARISON + 1
                sides = (cast.format(self._text(each, inner)) for each in (left, right))
                return f" {_COMPARISONS[name]} ".join(sides)
            case Choice(first, 1, 0):
                return self._test(first, least)
            case Choice(first, second, int(fixed)):
                return self._logic(negate(first) if fixed else first, second, bool(fixed), least)
            case Choice(first, int(fixed), second):
                return self._logic(first if fixed else negate(first), second, bool(fixed), least)
            case int():
                return "1" if test else "0"
        return self._text(test, max(least, _OR))

    def _logic(self, first: Expression, second: Expression, is_or: bool, least: int) -> str:
        word, binding = ("or", _OR) if is_or else ("and", _AND)
        text = f"{self._test(first, binding)} {word} {self._test(second, binding)}"
        return text if binding >= least else f"({text})"

    def _text(self, expression: Expression, least: int = _CHOICE) -> str:
        """In brackets, unless it binds at least as tightly as `least`."""
        text, binding = self._bare(expression)
        return text if binding >= least else f"({text})"

    def _bare(self, expression: Expression) -> tuple[str, int]:
        match expression:
            case Variable():
                return self.names[expression], _ATOM
            case int() if expression in _LITERALS:
                return str(expression), _ATOM
            case int():
                # The cast stops the parser from folding this back into one literal.
                high = Apply("shl", (Apply("int", (expression >> 16,)), 16))
                low = expression & 0xFFFF
                return self._bare(Apply("or", (high, low)) if low else high)
            case Load(item, address):
                return self._load(item, address)
            case Choice(test, yes, no):
                arms = self._text(yes, _OR), self._text(no)
                return f"{arms[0]} if {self._test(test, _OR)} else {arms[1]}", _CHOICE
            case Apply(name, operands):
                return self._apply(name, operands)

    def _apply(self, name: str, operands: tuple[Expression, ...]) -> tuple[str, int]:
        match name, operands:
            case "int", [value]:
                return f"int({self._text(value)})", _ATOM
            case "low_i16" | "low_i32", [value]:
                return self._bare(self._with_sign(value, 16 if name == "low_i16" else 32))
            case "shr", [value, amount]:
                if self.bits == 64:
                    value, amount = Apply("shl", (value, 32)), _plus(amount, 32)
                shift = self._text(amount, _OPERATORS["sar"][1] + 1)
                return f"int(uint({self._text(value)}) >> {shift})", _ATOM
        left, right = operands
        if name in OPPOSITE:
            return self._bare(Choice(Apply(name, operands), 1, 0))
        if name == "add" and isinstance(right, int) and right < 0 and right in _LITERALS:
            name, right = "sub", -right  # a positive number takes less code to make
        if name in COMMUTATIVE and self._effort(right) > self._effort(left):
            left, right = right, left
        symbol, binding = _OPERATORS[name]
        return f"{self._text(left, binding)} {symbol} {self._text(right, binding + 1)}", binding

    def _effort(self, operand: Expression) -> int:
        """Viper works on the left operand in place, and reads a register on the right directly."""
        if isinstance(operand, Variable):
            return 0 if self.names[operand] in self.in_registers else 1
        return 1 if isinstance(operand, int) else 2

    def _load(self, item: Item, address: Expression) -> tuple[str, int]:
        if item.size == 8:
            high = Apply("shl", (Load(_WORD32, _plus(address, 4)), 32))
            return self._bare(Apply("or", (high, Load(_WORD32, address))))
        if item.signed and 8 * item.size < self.bits:
            return self._bare(self._with_sign(Load(Item(item.size, False), address), 8 * item.size))
        index = 0
        match address:
            case Apply("add", (base, int(offset))) if offset % item.size == 0:
                if offset // item.size in _SHORT_INDEXES:
                    address, index = base, offset // item.size
        return f"ptr{8 * item.size}({self._text(address)})[{index}]", _ATOM

    def _with_sign(self, value: Expression, bits: int) -> Expression:
        return Apply("sar", (Apply("shl", (value, self.bits - bits)), self.bits - bits))


def _plus(value: Expression, amount: int) -> Expression:
    match value:
        case int():
            return value + amount
        case Apply("add", (base, int(offset))):
            return Apply("add", (base, offset + amount))
    return Apply("add", (value, amount))
