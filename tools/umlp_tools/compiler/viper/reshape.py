"""Changes a tree into shapes that Python can express and viper compiles well."""

from collections import defaultdict
from collections.abc import Iterator

from ..tidy import without_exits
from ..tree import (
    Apply,
    Assign,
    Block,
    Choice,
    Exit,
    Expression,
    If,
    Label,
    Load,
    Return,
    Statement,
    Variable,
    While,
    bodies,
    exits_to,
    expressions,
    never_ends,
    parts,
    rewrite,
    walk,
)

_QUICK_LITERALS = 0xFFFF
# Sizes count the parts of expressions, each of which comes to 4 or 5 bytes of code.
_LONG, _TOO_LONG = 350, 400

_Around = list[tuple[Variable, Label | None]]
"""The flag of each `if` arm or block that was broken up around a piece, and each block's label."""


def hoist_constants(body: list[Statement]) -> list[Statement]:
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


def with_plain_breaks(body: list[Statement]) -> list[Statement]:
    """Leave only the exit that Python has: `break` from the innermost loop."""
    return _Loops().simplify(body, [])


class _Loops:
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


def is_long(statements: list[Statement]) -> bool:
    return _size(statements) > _LONG


def has_far_jumps(body: list[Statement]) -> bool:
    return any(bodies(statement) and _size([statement]) > _TOO_LONG for statement in body)


def _size(statements: list[Statement]) -> int:
    found = (each for statement in walk(statements) for each in expressions(statement))
    return sum(len(list(parts(each))) for each in found)


def with_one_return(body: list[Statement]) -> list[Statement]:
    """A `return` is a jump to the function's end, so have one only, at that end."""
    end, result = Label(), Variable()
    for statements in _lists(body):
        if statements and isinstance(last := statements[-1], Return):
            statements[-1:] = [Assign(result, last.value), Exit(end)]
    return [Block(end, body), Return(result)]


def with_short_jumps(body: list[Statement]) -> list[Statement]:
    """Outside loops, break what is long into a row of short pieces, each under a flag."""
    flags: list[Variable] = []

    def pieces(statements: list[Statement], around: _Around) -> Iterator[Statement]:
        run: list[Statement] = []
        for statement in statements:
            if run and is_long([*run, statement]):
                yield from _piece(run, around)
                run = []
            match statement:
                case If(test, yes, no) if is_long([statement]):
                    flags.extend((if_yes := Variable(), if_no := Variable()))
                    yield from _piece([If(test, [Assign(if_yes, 1)], [Assign(if_no, 1)])], around)
                    yield from pieces(yes, [*around, (if_yes, None)])
                    yield from pieces(no, [*around, (if_no, None)])
                case Block(label, inner) if is_long(inner):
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
