"""Collects a tree's statements, and what is known about its variables along the way."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from .arithmetic import Arithmetic
from .errors import Refusal
from .family import BuiltIn, Helper, Layout
from .tree import (
    Assign,
    Block,
    Exit,
    Expression,
    If,
    Label,
    Statement,
    Variable,
    reads_memory,
    variables,
)


@dataclass(frozen=True)
class View:
    """A record at an address."""

    record: Layout
    address: Expression


@dataclass(frozen=True)
class Several:
    """A tuple."""

    values: tuple["Value", ...]


Value = Expression | View | Several | Helper | Layout | BuiltIn | None
"""What an expression in the source can stand for."""


def number(value: Value) -> Expression:
    if not isinstance(value, Expression):
        raise Refusal(f"a number is needed here, not {describe(value)}")
    return value


def describe(value: Value) -> str:
    match value:
        case None:
            return "None"
        case View(record):
            return f"a {record.name}"
        case Several(values):
            return f"a tuple of ({', '.join(map(describe, values))})"
        case Helper():
            return f"the function {value.node.name}"
        case Layout(name) | BuiltIn(name):
            return f"the name {name}"
    return "a number"


def _words(value: Value) -> list[Expression]:
    """The machine words in a value."""
    if isinstance(value, Several):
        return [word for each in value.values for word in _words(each)]
    if isinstance(value, View):
        return [value.address]
    return [value] if isinstance(value, Expression) else []


def with_words(value: Value, change: Callable[[Expression], Expression]) -> Value:
    if isinstance(value, Several):
        return Several(tuple(with_words(each, change) for each in value.values))
    if isinstance(value, View):
        return View(value.record, change(value.address))
    return change(value) if isinstance(value, Expression) else value


def _type_of(value: Value) -> Value:
    return with_words(value, lambda _: 0)


@dataclass
class Facts:
    """What holds at one point, on every path that leads there."""

    is_set: set[Variable] = field(default_factory=set)
    equals: dict[Variable, int | Variable] = field(default_factory=dict)

    def copy(self) -> "Facts":
        return Facts(set(self.is_set), dict(self.equals))

    def forget(self, changed: Iterable[Variable]) -> None:
        stale = set(changed)
        self.equals = {a: b for a, b in self.equals.items() if a not in stale and b not in stale}


class Arm(NamedTuple):
    """Statements that are not placed yet."""

    statements: list[Statement]
    facts: Facts | None
    """At their end; None if no path gets there."""


def common(paths: Iterable[Facts | None]) -> Facts | None:
    reached = [each for each in paths if each]
    if not reached:
        return None
    first, *others = reached
    is_set = first.is_set.intersection(*(each.is_set for each in others))
    pairs = first.equals.items()
    return Facts(is_set, {a: b for a, b in pairs if all(o.equals.get(a) == b for o in others)})


class Builder:
    def __init__(self, word: int, native: frozenset[str]) -> None:
        self.word, self.native = word, native
        self.arithmetic = Arithmetic(8 * word)
        self.apply = self.arithmetic.apply
        self.statements: list[Statement] = []
        self.facts = Facts()
        self.is_reached = True
        self._arrivals: dict[Label, list[Facts]] = {}

    def emit(self, statement: Statement) -> None:
        self.statements.append(statement)

    def assign(self, target: Variable, value: Expression) -> None:
        self.emit(Assign(target, value))
        self.facts.forget([target])
        self.facts.is_set.add(target)
        if isinstance(value, int):
            self.facts.equals[target] = value

    def read(self, variable: Variable) -> Expression:
        if variable not in self.facts.is_set:
            raise Refusal(f"`{variable.name}` may be read before it is set")
        return self.facts.equals.get(variable, variable)

    def copy(self, value: Expression) -> Expression:
        """The value as it is now, whatever is assigned or stored later."""
        if isinstance(value, int):
            return value
        self.emit(Assign(temporary := Variable(), value))
        return temporary

    def once(self, value: Expression) -> Expression:
        """The value in a form that costs nothing to repeat."""
        return value if isinstance(value, Variable) else self.copy(value)

    def in_order(self, makers: Iterable[Callable[[], Value]]) -> list[Value]:
        """Each maker's value. An earlier one's loads come before a later one's statements."""
        values: list[Value] = []
        for make in makers:
            start = len(self.statements)
            value = make()
            if later := self.statements[start:]:
                del self.statements[start:]
                values = [with_words(each, self._loaded) for each in values]
                self.statements += later
            values.append(value)
        return values

    @contextmanager
    def aside(self) -> Iterator[Callable[[], Arm]]:
        """Build statements apart from the rest. Yields a function that gives them so far."""
        before = self.statements, self.facts, self.is_reached
        self.statements, self.facts = [], self.facts.copy()
        yield lambda: Arm(self.statements, self.facts if self.is_reached else None)
        self.statements, self.facts, self.is_reached = before

    def arm(self, build: Callable[[], object]) -> Arm:
        with self.aside() as result:
            build()
            return result()

    def branch(self, test: Expression, yes: Callable[[], object], no: Callable[[], object]) -> None:
        if isinstance(test, int):
            (yes if test else no)()
            return
        first, second = self.arm(yes), self.arm(no)
        self.emit(If(test, first.statements, second.statements))
        self.join([first.facts, second.facts])

    def exit(self, label: Label) -> None:
        self.emit(Exit(label))
        self._arrivals.setdefault(label, []).append(self.facts)
        self.is_reached = False

    def arrivals(self, label: Label) -> list[Facts]:
        return self._arrivals.get(label, [])

    def join(self, paths: Iterable[Facts | None]) -> None:
        facts = common(paths)
        self.facts, self.is_reached = facts or Facts(), facts is not None

    @contextmanager
    def block(self, label: Label) -> Iterator[None]:
        start = len(self.statements)
        yield
        if arrivals := self.arrivals(label):
            self.statements[start:] = [Block(label, self.statements[start:])]
            self.join([*arrivals, self.facts if self.is_reached else None])

    def _loaded(self, value: Expression) -> Expression:
        return self.copy(value) if reads_memory(value) else value


class Result:
    """A value that several paths give, through the same variables."""

    def __init__(self, builder: Builder) -> None:
        self.builder = builder
        self.is_given = False
        self._places: Value = None

    def give(self, value: Value) -> None:
        if not self.is_given:
            self.is_given, self._places = True, with_words(value, lambda _: Variable())
        if _type_of(self._places) != _type_of(value):
            raise Refusal(f"one path gives {describe(self._places)}, and another {describe(value)}")
        for place, word in zip(variables(*_words(self._places)), _words(value), strict=True):
            self.builder.assign(place, word)

    def value(self) -> Value:
        """Once the paths have met."""
        known = dict[Variable, Expression](self.builder.facts.equals)
        return with_words(self._places, partial(self.builder.arithmetic.substitute, values=known))
