"""The intermediate code that every back end starts from: one tree for each entry point.

Expressions have no effects, and every helper is already inlined.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple


class Item(NamedTuple):
    """What a load or store moves."""

    size: int
    signed: bool = True


@dataclass(eq=False)
class Variable:
    name: str = ""
    """Its name in the source, or empty if the compiler made it up."""


@dataclass(frozen=True)
class Load:
    item: Item
    address: "Expression"


@dataclass(frozen=True)
class Apply:
    """An operation from arithmetic.py, or an intrinsic that the back end has."""

    name: str
    operands: tuple["Expression", ...]


@dataclass(frozen=True)
class Choice:
    """`yes if test else no`. With an arm of 0 or 1 it also stands for `and` and `or`."""

    test: "Expression"
    yes: "Expression"
    no: "Expression"


Expression = int | Variable | Load | Apply | Choice


class Label:
    """The end of a `While` or a `Block`."""


@dataclass
class Assign:
    target: Variable
    value: Expression


@dataclass
class Store:
    item: Item
    address: Expression
    value: Expression


@dataclass
class Perform:
    """An intrinsic that has effects, or more than one result."""

    name: str
    targets: tuple[Variable, ...]
    operands: tuple[Expression, ...]


@dataclass
class If:
    test: Expression
    yes: list["Statement"]
    no: list["Statement"]


@dataclass
class While:
    label: Label
    test: Expression
    body: list["Statement"]
    is_entered: bool
    """Whether the test is known to hold the first time."""
    again: Expression
    """A test that agrees with `test` after the first round, and may be cheaper."""


@dataclass
class Block:
    label: Label
    body: list["Statement"]


@dataclass
class Exit:
    label: Label


@dataclass
class Return:
    value: Expression


Statement = Assign | Store | Perform | If | While | Block | Exit | Return


class Function(NamedTuple):
    parameters: list[Variable]
    body: list[Statement]


def parts(expression: Expression) -> Iterator[Expression]:
    """Yield the expression and everything in it."""
    pending = [expression]
    while pending:
        yield (part := pending.pop())
        if isinstance(part, Apply):
            pending += part.operands
        elif isinstance(part, Load):
            pending.append(part.address)
        elif isinstance(part, Choice):
            pending += (part.test, part.yes, part.no)


def variables(*expressions: Expression) -> list[Variable]:
    return [part for each in expressions for part in parts(each) if isinstance(part, Variable)]


def reads_memory(expression: Expression) -> bool:
    return any(isinstance(part, Load) for part in parts(expression))


def expressions(statement: Statement) -> tuple[Expression, ...]:
    """Return the statement's own expressions, without those of the statements inside it."""
    match statement:
        case Assign(_, value) | Return(value) | If(value) | While(_, value):
            return (value,)
        case Store(_, address, value):
            return address, value
        case Perform(_, _, operands):
            return operands
    return ()


def rewrite(statement: Statement, change: Callable[[Expression], Expression]) -> None:
    """Replace each of the statement's own expressions."""
    match statement:
        case Assign() | Return():
            statement.value = change(statement.value)
        case Store():
            statement.address, statement.value = change(statement.address), change(statement.value)
        case Perform():
            statement.operands = tuple(map(change, statement.operands))
        case If():
            statement.test = change(statement.test)
        case While():
            statement.test, statement.again = change(statement.test), change(statement.again)


def targets(statement: Statement) -> tuple[Variable, ...]:
    if isinstance(statement, Assign):
        return (statement.target,)
    return statement.targets if isinstance(statement, Perform) else ()


def bodies(statement: Statement) -> tuple[list[Statement], ...]:
    if isinstance(statement, If):
        return statement.yes, statement.no
    return (statement.body,) if isinstance(statement, While | Block) else ()


def walk(statements: list[Statement]) -> Iterator[Statement]:
    for statement in statements:
        yield statement
        for body in bodies(statement):
            yield from walk(body)


def exits_to(label: Label, statements: list[Statement]) -> bool:
    return any(isinstance(each, Exit) and each.label is label for each in walk(statements))


def never_ends(statements: list[Statement]) -> bool:
    """Say whether every path leaves by an `Exit` or a `Return`."""
    match statements:
        case [*_, Exit() | Return()]:
            return True
        case [*_, If(_, yes, no)]:
            return never_ends(yes) and never_ends(no)
    return False
