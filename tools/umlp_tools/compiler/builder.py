"""Emits a tree's statements, and tracks what is known about its variables along the way.

The built-in functions, and the intrinsics that are not simply inlined, are emitted here too.
"""

from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from .arithmetic import Arithmetic
from .family import ITEMS, BuiltIn, Helper, Layout
from .tree import (
    Apply,
    Assign,
    Block,
    Exit,
    Expression,
    If,
    Item,
    Label,
    Load,
    Perform,
    Statement,
    Store,
    Variable,
    reads_memory,
    variables,
)

_LOADS = {f"load_{name}": item for name, item in ITEMS.items()}
_STORES = {"store_8": Item(1), "store_16": Item(2), "store_32": Item(4)}
_OPERATIONS = {"below": "ltu", "shift_right_unsigned": "shr"} | {
    name: name for name in ("low_i16", "low_i32")
}
_NOT_CALLABLE = {"step", "method", "part", "unrolled", "range"}
_MUST_BE_CONSTANT = {"bits", "rotation"}
# What the last argument may be, when it is a constant.
_RANGES: dict[str, tuple[Container[int], str]] = {
    "shift_right_unsigned": (range(32), "0 to 31"),
    "multiply_q16": (range(-32768, 32768), "-32768 to 32767"),
    "saturate_signed": (range(1, 32), "1 to 31"),
    "saturate_unsigned": (range(1, 32), "1 to 31"),
    "uxtb16": ((0, 8), "0 or 8"),
    "sxtb16": ((0, 8), "0 or 8"),
}


class Refusal(Exception):
    """An error whose line is not known here. A caller that knows it raises a `CompileError`."""


@dataclass(frozen=True)
class View:
    """A value that is a record at an address."""

    record: Layout
    address: Expression


@dataclass(frozen=True)
class Several:
    """A value that is a tuple."""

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
    """Return the machine words that a value holds."""
    if isinstance(value, Several):
        return [word for each in value.values for word in _words(each)]
    if isinstance(value, View):
        return [value.address]
    return [value] if isinstance(value, Expression) else []


def with_words(value: Value, change: Callable[[Expression], Expression]) -> Value:
    """Return the value with `change` applied to each of its machine words."""
    if isinstance(value, Several):
        return Several(tuple(with_words(each, change) for each in value.values))
    if isinstance(value, View):
        return View(value.record, change(value.address))
    return change(value) if isinstance(value, Expression) else value


def _type_of(value: Value) -> Value:
    return with_words(value, lambda _: 0)


@dataclass
class Facts:
    """What is known of the variables at one point, on every path that leads there."""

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
    """What is known at the statements' end, or None if no path gets there."""


def common(paths: Iterable[Facts | None]) -> Facts | None:
    """Return the facts that hold on all the paths, or None if none is reached."""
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
        """Return the value as it is now, whatever is assigned or stored later."""
        if isinstance(value, int):
            return value
        self.emit(Assign(temporary := Variable(), value))
        return temporary

    def once(self, value: Expression) -> Expression:
        """Return the value in a form that costs nothing to repeat."""
        return value if isinstance(value, Variable) else self.copy(value)

    def in_order(self, makers: Iterable[Callable[[], Value]]) -> list[Value]:
        """Call each maker, and keep an earlier value's loads before a later one's statements."""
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
        """Return the value that was given, once the paths have met."""
        known = dict[Variable, Expression](self.builder.facts.equals)
        return with_words(self._places, partial(self.builder.arithmetic.substitute, values=known))


class NotPrimitive(Exception):
    """The back end lacks this intrinsic, so its body in the dialect is to be inlined."""


def built_in(builder: Builder, name: str, arguments: list[Value]) -> Value:
    """Emit a call of one of Python's built-in functions, and return its value."""
    match name, [number(each) for each in arguments]:
        case "min" | "max", [result, *others] if others:
            for other in others:
                result = _extreme(builder, name, result, other)
            return result
        case "abs", [value] if name in builder.native or isinstance(value, int):
            return builder.apply(name, value)
        case "abs", [value]:
            builder.assign(size := Variable(), value)
            return _replaced_if(
                builder, builder.apply("lt", size, 0), size, builder.apply("sub", 0, size)
            )
        case "int", [value]:
            return value
        case "bool", [value]:
            return builder.apply("ne", value, 0)
    raise Refusal(f"`{name}` cannot be called like this")


def intrinsic(builder: Builder, name: str, arguments: dict[str, Value], given: int) -> Value:
    """Emit a call of an intrinsic. The first `given` of its `arguments` are not defaults."""
    match name, list(arguments.values()):
        case "size_of", [Layout(size=size)]:
            return size
        case "address_of", [View(_, address)]:
            return address
        case "size_of" | "address_of", [other]:
            raise Refusal(f"`{name}` cannot take {describe(other)}")
    if name in _NOT_CALLABLE:
        raise Refusal(f"`{name}` cannot be called here")
    operands = [number(each) for each in arguments.values()]
    _check_range(name, arguments)
    word = Item(builder.word)
    if item := (_LOADS | {"load_word": word}).get(name):
        return Load(item, _address(builder, item, *operands))
    if item := (_STORES | {"store_word": word}).get(name):
        address, value, index = operands
        builder.emit(Store(item, _address(builder, item, address, index), value))
        return None
    if name in _OPERATIONS:
        return builder.apply(_OPERATIONS[name], *operands)
    if name in ("call", "fence", "send_event", "wait_for_event"):
        if name not in builder.native:
            raise Refusal(f"viper has no `{name}`")
        result = (Variable(),) if name == "call" else ()
        builder.emit(Perform(name, result, tuple(operands[:given])))
        return result[0] if result else None
    if name not in builder.native or all(isinstance(each, int) for each in operands):
        raise NotPrimitive
    if name == "smlald":
        total = Variable(), Variable()
        builder.emit(Perform(name, total, tuple(operands)))
        return Several(total)
    if name == "dot_i16":  # whose loads first step their addresses, by a word
        left, right, *others = operands
        starts = builder.apply("add", left, -4), builder.apply("add", right, -4)
        builder.emit(Perform(name, (Variable(), Variable(), dot := Variable()), (*starts, *others)))
        return dot
    return Apply(name, tuple(operands))


def _check_range(name: str, arguments: dict[str, Value]) -> None:
    if name in _RANGES:
        allowed, words = _RANGES[name]
        parameter, value = list(arguments.items())[-1]
        if not isinstance(value, int) and parameter in _MUST_BE_CONSTANT:
            raise Refusal(f"`{parameter}` of `{name}` must be a constant")
        if isinstance(value, int) and value not in allowed:
            raise Refusal(f"`{parameter}` of `{name}` must be {words}, not {value}")


def _address(builder: Builder, item: Item, base: Expression, index: Expression) -> Expression:
    return builder.apply("add", base, builder.apply("mul", index, item.size))


def _extreme(builder: Builder, name: str, first: Expression, second: Expression) -> Expression:
    if isinstance(first, int):
        first, second = second, first
    if name in builder.native or isinstance(first, int):
        return builder.apply(name, first, second)
    builder.assign(result := Variable(), first)
    second = builder.once(second)
    smaller, larger = (second, result) if name == "min" else (result, second)
    return _replaced_if(builder, builder.apply("lt", smaller, larger), result, second)


def _replaced_if(
    builder: Builder, test: Expression, variable: Variable, value: Expression
) -> Variable:
    builder.branch(test, lambda: builder.assign(variable, value), lambda: None)
    return variable
