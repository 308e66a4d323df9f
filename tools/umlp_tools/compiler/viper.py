"""Writes a family as viper source. All that viper lacks or miscompiles is worked around here.

A function's tree is first reshaped into what Python can express and viper compiles well. Then its
variables are named, and it is written as text.
"""

import keyword
from collections import defaultdict
from collections.abc import Iterator
from itertools import count, product
from pathlib import Path
from string import ascii_lowercase

from .arithmetic import COMMUTATIVE, OPPOSITE, Arithmetic, negate
from .family import CompileError, Entry, Family
from .tidy import Exits, Live, inside, live_at, tidy, without_exits
from .translate import CALLS_PARTS, translate
from .tree import (
    Apply,
    Assign,
    Block,
    Choice,
    Exit,
    Expression,
    If,
    Item,
    Label,
    Load,
    Perform,
    Return,
    Statement,
    Store,
    Variable,
    While,
    bodies,
    exits_to,
    expressions,
    never_ends,
    parts,
    rewrite,
    targets,
    variables,
    walk,
)

_QUICK_LITERALS = 0xFFFF
# Sizes count the parts of expressions, each of which comes to 4 or 5 bytes of code.
_LONG, _TOO_LONG = 350, 400

_Around = list[tuple[Variable, Label | None]]
"""The flag of each `if` arm or block that was broken up around a piece, and each block's label."""
_ROUNDS = 8  # a guess at how often a loop runs
_RESERVED = {"int", "ptr", *keyword.kwlist}
_ADDRESS_SHIFT = 2  # an argument is an object, and a whole address may be too large for a small int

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


def viper_module(source: Path, word: int) -> str:
    """Return the family's steps as viper functions of a record's address. `word` is 4 or 8."""
    family = Family(source, word)
    heading = f"# Generated from kernels/source/{source.name} by umlp's compiler. Do not edit.\n"
    functions = [_function(family, each) for each in family.entries() if each.kind == "step"]
    written = 0
    while written < len(family.called_parts):  # a part may call more
        helper, name = list(family.called_parts.items())[written]
        functions.append(_function(family, Entry(name, "part", helper)))
        written += 1
    return "\n".join([heading + "import micropython\n", *functions])


def _function(family: Family, entry: Entry) -> str:
    name, word = entry.name, family.word
    (parameter,), body = translate(family, entry, frozenset({CALLS_PARTS}))
    if _is_long(body):
        body = _with_one_return(body)
    body = tidy(body, Arithmetic(8 * word), lambda assignment: True)
    body = [*_hoist_constants(body), *body]
    names = _Names(parameter, body).choose()
    body = _Loops().simplify(_with_short_jumps(body), [])
    if word == 4 and _has_far_jumps(body):
        message = f"a loop in `{name}` is too long for viper on a board, which jumps at most 2 kB"
        raise CompileError(entry.helper.path, entry.helper.node.lineno, message)
    flags = {each: None for statement in walk(body) for each in targets(statement)}
    unused = (each for each in _short_names() if each not in names.values())
    names |= {each: next(unused) for each in flags if each not in names}
    # Viper numbers its variables as it meets them, and the parameter is the first.
    first, *others = dict.fromkeys(names.values())
    opening = [" = ".join([*others[:2], "0"])] if others else []
    if entry.kind == "part":
        opening.append(f"{names[parameter]} = {first} << {_ADDRESS_SHIFT}")
    elif names[parameter] != first:
        opening.append(f"{names[parameter]} = {first}")
    lines = [f" {line}" for line in [*opening, *_Writer(names, word).block(body)]]
    return "\n".join(["@micropython.viper", f"def {name}({first}: int) -> int:", *lines, ""])


def _hoist_constants(body: list[Statement]) -> list[Statement]:
    """Replace large numbers in loops by variables, which load faster. Returns their assignments."""
    hoisted: dict[int, Variable] = defaultdict(Variable)

    def hoist(expression: Expression) -> Expression:
        match expression:
            case int() if abs(expression) > _QUICK_LITERALS:
                return hoisted[expression]
            case Load(item, address):
                return Load(item, hoist(address))
            case Apply(name, operands):
                return Apply(name, tuple(map(hoist, operands)))
            case Choice(test, yes, no):
                return Choice(hoist(test), yes, no)
        return expression

    for loop in walk(body):
        if isinstance(loop, While):
            for statement in walk(loop.body):
                if not isinstance(statement, While):
                    rewrite(statement, hoist)
    return [Assign(variable, value) for value, variable in hoisted.items()]


class _Loops:
    """Leaves only the exit that Python has: `break` from the innermost loop."""

    def __init__(self) -> None:
        self.flags: dict[Label, Variable] = {}

    def simplify(self, statements: list[Statement], around: list[Label]) -> list[Statement]:
        result: list[Statement] = []
        for statement in statements:
            match statement:
                case Exit(label) if label is not around[-1]:
                    result += [Assign(self._flag(label), 1), Exit(around[-1])]
                case If(test, yes, no):
                    result.append(If(test, self.simplify(yes, around), self.simplify(no, around)))
                case Block(label, body):
                    body = body if never_ends(body) else [*body, Exit(label)]
                    result += self._loop(While(label, 1, body, True, 1), around)
                case While():
                    result += self._loop(statement, around)
                case _:
                    result.append(statement)
        return result

    def _loop(self, loop: While, around: list[Label]) -> Iterator[Statement]:
        passing = [label for label in around if exits_to(label, loop.body)]
        body = self.simplify(loop.body, [*around, loop.label])
        if loop.label in self.flags:
            yield Assign(self.flags[loop.label], 0)
        yield While(loop.label, loop.test, body, loop.is_entered, loop.test)
        for label in passing:
            yield If(self._flag(label), [Exit(around[-1])], [])

    def _flag(self, label: Label) -> Variable:
        return self.flags.setdefault(label, Variable())


# Before MicroPython 1.26, viper cannot jump further than 2 kB. On a Cortex-M0 it refuses to, and on
# Xtensa it makes wrong code.


def _is_long(statements: list[Statement]) -> bool:
    return _size(statements) > _LONG


def _has_far_jumps(body: list[Statement]) -> bool:
    return any(bodies(statement) and _size([statement]) > _TOO_LONG for statement in body)


def _size(statements: list[Statement]) -> int:
    found = (each for statement in walk(statements) for each in expressions(statement))
    return sum(len(list(parts(each))) for each in found)


def _with_one_return(body: list[Statement]) -> list[Statement]:
    """A `return` is a jump to the function's end, so have one only, at that end."""
    end, result = Label(), Variable()
    for statements in _lists(body):
        if statements and isinstance(last := statements[-1], Return):
            statements[-1:] = [Assign(result, last.value), Exit(end)]
    return [Block(end, body), Return(result)]


def _with_short_jumps(body: list[Statement]) -> list[Statement]:
    """Outside loops, break what is long into a row of short pieces, each under a flag."""
    flags: list[Variable] = []

    def pieces(statements: list[Statement], around: _Around) -> Iterator[Statement]:
        run: list[Statement] = []
        for statement in statements:
            if run and _is_long([*run, statement]):
                yield from _piece(run, around)
                run = []
            match statement:
                case If(test, yes, no) if _is_long([statement]):
                    flags.extend((if_yes := Variable(), if_no := Variable()))
                    yield from _piece([If(test, [Assign(if_yes, 1)], [Assign(if_no, 1)])], around)
                    yield from pieces(yes, [*around, (if_yes, None)])
                    yield from pieces(no, [*around, (if_no, None)])
                case Block(label, inner) if _is_long(inner):
                    flags.append(is_inside := Variable())
                    yield from _piece([Assign(is_inside, 1)], around)
                    yield from pieces(inner, [*around, (is_inside, label)])
                case _:
                    run.append(statement)
        if run:
            yield from _piece(run, around)

    row = list(pieces(body, []))
    return [*(Assign(flag, 0) for flag in flags), *row]


def _piece(run: list[Statement], around: _Around) -> list[Statement]:
    """To leave a block that was broken up is to lower its flag, and the flags inside it."""
    if not around:
        return run
    end, labels = Label(), [label for _, label in around]
    for statements in _lists(run):
        if statements and isinstance(last := statements[-1], Exit) and last.label in labels:
            lowered = around[labels.index(last.label) :]
            statements[-1:] = [*(Assign(flag, 0) for flag, _ in lowered), Exit(end)]
    innermost, _ = around[-1]
    return [If(innermost, without_exits([Block(end, run)]), [])]


def _lists(body: list[Statement]) -> list[list[Statement]]:
    return [body, *(each for statement in walk(body) for each in bodies(statement))]


class _Names:
    """Names a function's variables.

    Only the first two or three get registers. So variables that are never live together share a
    name, and the busiest names come first.
    """

    def __init__(self, parameter: Variable, body: list[Statement]) -> None:
        self.weights: dict[Variable, float] = defaultdict(float, {parameter: 0})
        self.conflicts: dict[Variable, set[Variable]] = defaultdict(set)
        self.copies: list[tuple[float, Variable, Variable]] = []
        self._scan(body, frozenset(), {}, 1)

    def choose(self) -> dict[Variable, str]:
        groups = {variable: [variable] for variable in self.weights}
        for _, target, source in sorted(self.copies, key=lambda copy: -copy[0]):
            if groups[target] is not groups[source] and self._fit(groups[target], groups[source]):
                joined = groups[target] + groups[source]
                groups |= dict.fromkeys(joined, joined)
        distinct = [group for variable, group in groups.items() if group[0] is variable]
        shared: list[list[Variable]] = []
        for group in sorted(distinct, key=self._weight, reverse=True):
            if (home := next((each for each in shared if self._fit(each, group)), None)) is None:
                shared.append(list(group))
            else:
                home += group
        shared.sort(key=self._weight, reverse=True)
        named = zip(shared, _short_names(), strict=False)
        return {each: name for group, name in named for each in group}

    def _weight(self, group: list[Variable]) -> float:
        return sum(self.weights[each] for each in group)

    def _fit(self, first: list[Variable], second: list[Variable]) -> bool:
        return all(self.conflicts[each].isdisjoint(first) for each in second)

    def _scan(self, statements: list[Statement], live: Live, exits: Exits, weight: float) -> Live:
        for statement in reversed(statements):
            is_loop = isinstance(statement, While) and not never_ends(statement.body)
            within = weight * (_ROUNDS if is_loop else 0.5 if bodies(statement) else 1)
            inner = [self._scan(*each, within) for each in inside(statement, live, exits)]
            for variable in (*targets(statement), *variables(*expressions(statement))):
                self.weights[variable] += max(weight, within)
            if isinstance(statement, Assign):
                target, value = statement.target, statement.value
                if isinstance(value, Variable):
                    self.copies.append((weight, target, value))
                for other in live:
                    if other is not target and other is not value:
                        self.conflicts[target].add(other)
                        self.conflicts[other].add(target)
            live = live_at(statement, live, exits, inner)
        return live


def _short_names() -> Iterator[str]:
    words = (map("".join, product(ascii_lowercase, repeat=length)) for length in count(1))
    return (name for each in words for name in each if name not in _RESERVED)


class _Writer:
    """Writes statements as viper's text.

    - Unary operators overwrite variables (until MicroPython 1.29), so there are none.
    - A store at any index but 0 is wrong on Xtensa (1.25), and a variable index is overwritten on
      Thumb and RV32 (1.26 and 1.27), so addresses are added up first.
    - Literals from 2**30 up are objects, so they are built from smaller ones.
    - Loads are unsigned, and move at most 32 bits.
    """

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
                return [f"{name}({self._text(Apply('sar', (address, _ADDRESS_SHIFT)))})"]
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
        """Write an expression, in brackets unless it binds at least as tightly as `least`."""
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
