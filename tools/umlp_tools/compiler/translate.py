"""Turns the Python of one entry point into a tree, inlining helpers and folding constants."""

import ast
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from .arithmetic import choose, is_boolean, negate, signed
from .builder import (
    Builder,
    NotPrimitive,
    Refusal,
    Result,
    Several,
    Value,
    View,
    built_in,
    describe,
    intrinsic,
    number,
    with_words,
)
from .family import (
    CONSTANT_OPERATORS,
    INTRINSICS,
    BuiltIn,
    CompileError,
    Entry,
    Family,
    Field,
    Helper,
    Layout,
    names_in,
)
from .tree import (
    Expression,
    Function,
    If,
    Label,
    Load,
    Perform,
    Return,
    Store,
    Variable,
    While,
)

_BINARY: dict[type, str] = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.BitAnd: "and",
    ast.BitOr: "or",
    ast.BitXor: "xor",
    ast.LShift: "shl",
    ast.RShift: "sar",
}
_COMPARISONS: dict[type, str] = {ast.Eq: "eq", ast.NotEq: "ne", ast.Lt: "lt", ast.GtE: "ge"}
_SWAPPED_COMPARISONS: dict[type, str] = {ast.Gt: "lt", ast.LtE: "ge"}
_PARAMETER_COUNTS = {"step": 1, "method": 4, "part": 1}
CALLS_PARTS = "part"  # among a back end's native names
_MOST_UNROLLED = 256


def translate(family: Family, entry: Entry, native: frozenset[str]) -> Function:
    """Return an entry point's tree, for a back end with the `native` intrinsics and built-ins."""
    builder = Builder(family.word, native)
    scope = _Scope(family, builder, entry.helper, None)
    with scope.at(entry.helper.node):
        declared = _parameters(entry.helper)
        if len(declared) != (count := _PARAMETER_COUNTS[entry.kind]):
            raise Refusal(f"a {entry.kind} takes exactly {count} parameter(s)")
        parameters = [Variable() for _ in declared]
        for each, variable in zip(declared, parameters, strict=True):
            record = family.record_named(scope.path, each.annotation)
            scope.bind(each, View(record, variable) if record else variable)
        scope.run(entry.helper.node.body)
        if builder.is_reached and entry.kind == "part":
            scope.give(0)
        if builder.is_reached:
            raise Refusal(f"`{entry.name}` may end without returning a number")
    return Function(parameters, builder.statements)


def _parameters(helper: Helper) -> list[ast.arg]:
    declared = helper.node.args
    if declared.vararg or declared.kwarg or declared.kwonlyargs:
        message = "a function cannot take *arguments or keywords"
        raise CompileError(helper.path, helper.node.lineno, message)
    return [*declared.posonlyargs, *declared.args]


class _Loop(NamedTuple):
    end: Label
    round_end: Label


class _Scope:
    """Translates one call of one function, and holds its variables."""

    def __init__(
        self, family: Family, builder: Builder, helper: Helper, caller: "_Scope | None"
    ) -> None:
        self.family, self.builder, self.helper, self.caller = family, builder, helper, caller
        self.path: Path = helper.path
        self.fixed: dict[str, Value] = {}
        """The parameters that are never assigned."""
        self.variables = {name: Variable(name) for name in helper.assigned}
        self.records: dict[str, Layout | None] = {}
        self.loops: list[_Loop] = []
        self.end = Label()
        self.result = Result(builder)

    @contextmanager
    def at(self, node: ast.stmt | ast.expr) -> Iterator[None]:
        """Give any refusal inside this block the line of `node`."""
        try:
            yield
        except Refusal as refusal:
            raise CompileError(self.path, node.lineno, str(refusal)) from None

    # Statements

    def run(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            if self.builder.is_reached:
                with self.at(statement):
                    self.statement(statement)

    def statement(self, node: ast.stmt) -> None:
        builder = self.builder
        match node:
            case ast.Pass() | ast.Expr(ast.Constant(str())) | ast.AnnAssign(ast.Name(), _, None):
                pass
            case ast.Expr(ast.Call() as call):
                self.value(call)
            case ast.Assign([ast.Name() as target], source) | ast.AnnAssign(
                ast.Name() as target, _, ast.expr() as source
            ):
                self.assign(target, self.value(source))
            case ast.Assign([ast.Attribute(owner, name)], source):
                value, view = self.values([source, owner])
                self.store(view, name, value)
            case ast.Assign(targets, source):
                value = with_words(self.value(source), builder.copy)
                for each in targets:
                    self.assign(each, value)
            case ast.AugAssign(ast.Name() as target, op, source):
                self.assign(target, self.binary(op, *self.values([target, source])))
            case ast.AugAssign(ast.Attribute(owner, name), op, source):
                view = with_words(self.value(owner), builder.once)
                operands = builder.in_order(
                    [lambda: _load(builder, view, name), self.later(source)]
                )
                self.store(view, name, self.binary(op, *operands))
            case ast.If(test, yes, no):
                builder.branch(self.test(test), partial(self.run, yes), partial(self.run, no))
            case ast.While(test, body, []):
                self.while_loop(test, body)
            case ast.For(ast.Name() as target, ast.Call(function, arguments, []), body, []):
                self.for_loop(target, self.value(function), self.values(arguments), body)
            case ast.Break() if self.loops:
                builder.exit(self.loops[-1].end)
            case ast.Continue() if self.loops:
                builder.exit(self.loops[-1].round_end)
            case ast.Return(source):
                self.give(self.value(source) if source else None)
            case _:
                raise Refusal(f"the dialect has no `{ast.unparse(node).splitlines()[0]}` like this")

    def assign(self, target: ast.expr, value: Value) -> None:
        match target, value:
            case ast.Name(name), _:
                self.set(name, value)
            case ast.Attribute(owner, name), _:
                self.store(self.value(owner), name, value)
            case ast.Tuple(targets), Several(values) if len(targets) == len(values):
                for pair in zip(targets, values, strict=True):
                    self.assign(*pair)
            case _:
                raise Refusal(f"cannot assign {describe(value)} to `{ast.unparse(target)}`")

    def set(self, name: str, value: Value) -> None:
        record = value.record if isinstance(value, View) else None
        word = value.address if isinstance(value, View) else number(value)
        if self.records.setdefault(name, record) is not record:
            raise Refusal(f"`{name}` holds another type elsewhere, so not {describe(value)}")
        self.builder.assign(self.variables[name], word)

    def store(self, view: Value, name: str, value: Value) -> None:
        field, address = _field(self.builder, view, name)
        if (value.record if isinstance(value, View) else None) is not field.record:
            raise Refusal(f"the field `{name}` cannot hold {describe(value)}")
        word = value.address if isinstance(value, View) else number(value)
        self.builder.emit(Store(field.item, address, word))

    def give(self, value: Value) -> None:
        if self.caller is None:
            self.builder.emit(Return(number(value)))
            self.builder.is_reached = False
            return
        self.result.give(value)
        self.builder.exit(self.end)

    # Loops

    def while_loop(self, test: ast.expr, body: list[ast.stmt]) -> None:
        builder, end = self.builder, Label()
        with builder.aside():
            first = self.test(test)
        with builder.aside() as prelude:
            builder.facts.forget(self.changed_by(body))
            each_time = self.test(test)
            needs_statements = bool(prelude().statements)

        def test_then_run() -> None:
            builder.branch(self.test(test), lambda: None, partial(builder.exit, end))
            if builder.is_reached:
                self.round(end, body)

        if needs_statements:
            self.repeat(While(end, 1, [], True, 1), 1, self.changed_by(body), test_then_run)
        else:
            loop = While(end, each_time, [], False, each_time)
            self.repeat(loop, first, self.changed_by(body), partial(self.round, end, body))

    def for_loop(
        self, target: ast.Name, function: Value, arguments: list[Value], body: list[ast.stmt]
    ) -> None:
        if function is self.family.intrinsic("unrolled") and len(arguments) == 1:
            with self.builder.block(end := Label()):
                for value in _unrolled(arguments[0]):
                    if self.builder.is_reached:
                        self.set(target.id, value)
                        self.round(end, body)
            return
        match function, [number(each) for each in arguments]:
            case BuiltIn("range"), [count] if target.id not in self.helper.read:
                self.range_loop(None, count, 0, -1, body)  # counting down needs no comparison
            case BuiltIn("range"), [stop]:
                self.range_loop(target.id, 0, stop, 1, body)
            case BuiltIn("range"), [start, stop]:
                self.range_loop(target.id, start, stop, 1, body)
            case BuiltIn("range"), [start, stop, int(stride)] if stride:
                self.range_loop(target.id, start, stop, stride, body)
            case _:
                raise Refusal("`for` takes `unrolled`, or `range` with a constant step but 0")

    def range_loop(
        self,
        name: str | None,
        start: Expression,
        stop: Expression,
        stride: int,
        body: list[ast.stmt],
    ) -> None:
        builder, end, counter = self.builder, Label(), Variable()
        changed = [counter, *self.changed_by(body), *([self.variables[name]] if name else [])]
        builder.assign(counter, start)
        if not isinstance(stop, Variable) or stop in changed:
            stop = builder.copy(stop)

        def is_within(position: Expression) -> Expression:
            return builder.apply("lt", *((position, stop) if stride > 0 else (stop, position)))

        def run_then_count() -> None:
            if name:
                self.set(name, counter)
                builder.facts.equals[self.variables[name]] = counter
            self.round(end, body)
            if builder.is_reached:
                builder.assign(counter, builder.apply("add", counter, stride))

        again = builder.apply("ne", counter, stop) if abs(stride) == 1 else is_within(counter)
        loop = While(end, is_within(counter), [], False, again)
        self.repeat(loop, is_within(builder.read(counter)), changed, run_then_count)

    def repeat(
        self, loop: While, first: Expression, changed: list[Variable], build: Callable[[], None]
    ) -> None:
        """Emit `loop` with the body that `build` makes. `first` is its test on entry."""
        builder = self.builder
        if first == 0:
            return
        loop.is_entered = isinstance(first, int)
        builder.facts.forget(changed)
        loop.body, after_round = builder.arm(build)
        builder.emit(loop)
        skipped = None if loop.is_entered else builder.facts
        finished = None if isinstance(loop.test, int) else after_round
        builder.join([skipped, finished, *builder.arrivals(loop.label)])

    def round(self, end: Label, body: list[ast.stmt]) -> None:
        self.loops.append(_Loop(end, Label()))
        with self.builder.block(self.loops[-1].round_end):
            self.run(body)
        self.loops.pop()

    def changed_by(self, body: list[ast.stmt]) -> list[Variable]:
        return [self.variables[name] for name in names_in(body, ast.Store)]

    # Expressions

    def later(self, node: ast.expr) -> Callable[[], Value]:
        return partial(self.value, node)

    def values(self, nodes: list[ast.expr]) -> list[Value]:
        return self.builder.in_order(map(self.later, nodes))

    def value(self, node: ast.expr) -> Value:
        with self.at(node):
            return self._value(node)

    def _value(self, node: ast.expr) -> Value:
        builder = self.builder
        match node:
            case ast.Name(name) if name in self.fixed:
                return self.fixed[name]
            case ast.Name(name) if name in self.variables:
                word = builder.read(self.variables[name])
                return View(record, word) if (record := self.records[name]) else word
            case ast.Name():
                found = self.family.look_up(self.path, node)
                if isinstance(found, tuple):
                    return Several(tuple(map(self.constant, found)))
                return self.constant(found) if isinstance(found, int) else found
            case ast.Constant(int(literal)):
                return self.constant(literal)
            case ast.Constant(None):
                return None
            case ast.BinOp(left, op, right):
                return self.binary(op, *self.values([left, right]))
            case ast.Call(function, arguments, []):
                return self.call(self.value(function), self.values(arguments))
            case ast.Attribute(owner, name):
                return _load(builder, self.value(owner), name)
            case ast.UnaryOp(ast.USub(), operand):
                return builder.apply("sub", 0, number(self.value(operand)))
            case ast.UnaryOp(ast.Invert(), operand):
                return builder.apply("xor", number(self.value(operand)), -1)
            case ast.UnaryOp(ast.Not(), operand):
                return negate(self.test(operand))
            case ast.Compare(left, ops, rights):
                return self.compare(self.later(left), ops, rights)
            case ast.BoolOp(op, operands):
                return self.logic(op, operands, is_test=False)
            case ast.IfExp(test, yes, no):
                return self.either(self.test(test), self.later(yes), self.later(no))
            case ast.Tuple(items):
                return Several(tuple(self.values(items)))
        raise Refusal(f"the dialect has no `{ast.unparse(node)}`")

    def constant(self, value: int) -> int:
        bits = self.builder.arithmetic.bits
        if not -(1 << (bits - 1)) <= value < (1 << bits):
            raise Refusal(f"{value} does not fit in {bits} bits")
        return signed(value, bits)

    def binary(self, op: ast.operator, left: Value, right: Value) -> Expression:
        left, right, bits = number(left), number(right), self.builder.arithmetic.bits
        name = _BINARY.get(type(op))
        if name in ("shl", "sar") and isinstance(right, int) and not 0 <= right < bits:
            raise Refusal(f"a shift's count must be 0 to {bits - 1}, not {right}")
        if name:
            return self.builder.apply(name, left, right)
        exact = CONSTANT_OPERATORS.get(type(op))
        if exact and isinstance(left, int) and isinstance(right, int) and right:
            return self.constant(exact(left, right))
        raise Refusal("the dialect has no /, ** or @, and // and % only between constants")

    def test(self, node: ast.expr) -> Expression:
        """Return a number that is 0 just when `node` is false."""
        with self.at(node):
            if isinstance(node, ast.BoolOp):
                return self.logic(node.op, node.values, is_test=True)
            return number(self.value(node))

    def logic(self, op: ast.boolop, operands: list[ast.expr], is_test: bool) -> Expression:
        first = self.test(operands[0]) if is_test else number(self.value(operands[0]))
        if len(operands) == 1:
            return first
        rest = partial(self.logic, op, operands[1:], is_test)
        if isinstance(op, ast.And):
            return number(self.either(first, rest, lambda: 0))
        if is_test or is_boolean(first):
            return number(self.either(first, lambda: 1, rest))
        kept = self.builder.once(first)
        return number(self.either(kept, lambda: kept, rest))

    def compare(
        self, first: Callable[[], Value], ops: list[ast.cmpop], rights: list[ast.expr]
    ) -> Expression:
        builder, kind = self.builder, type(ops[0])

        def second() -> Expression:
            value = number(self.value(rights[0]))
            return builder.once(value) if len(ops) > 1 else value

        left, right = map(number, builder.in_order([first, second]))
        if kind in _COMPARISONS:
            result = builder.apply(_COMPARISONS[kind], left, right)
        elif kind in _SWAPPED_COMPARISONS:
            result = builder.apply(_SWAPPED_COMPARISONS[kind], right, left)
        else:
            raise Refusal("the dialect has no `is` or `in`")
        if len(ops) == 1:
            return result
        rest = partial(self.compare, lambda: right, ops[1:], rights[1:])
        return number(self.either(result, rest, lambda: 0))

    def either(self, test: Expression, yes: Callable[[], Value], no: Callable[[], Value]) -> Value:
        builder = self.builder
        if isinstance(test, int):
            return yes() if test else no()
        result = Result(builder)
        outcomes: list[Value] = []

        def fill(make: Callable[[], Value]) -> None:
            outcomes.append(make())
            result.give(outcomes[-1])

        builder.branch(test, partial(fill, yes), partial(fill, no))
        match builder.statements[-1], outcomes:
            case If(_, [_], [_]), [first, second] if isinstance(first, Expression):
                builder.statements.pop()  # each arm is just its value, so they need no statements
                return choose(test, first, number(second))
        return result.value()

    # Calls

    def call(self, function: Value, values: list[Value]) -> Value:
        match function, values:
            case Helper(), _:
                return _Scope(self.family, self.builder, function, self).enter(values)
            case BuiltIn(name), _:
                return built_in(self.builder, name, values)
            case Layout(), [address]:
                return View(function, number(address))
        raise Refusal(f"cannot call {describe(function)} like this")

    def enter(self, values: list[Value]) -> Value:
        name, arguments = self.helper.node.name, self.match_arguments(values)
        if self.path == INTRINSICS:
            with suppress(NotPrimitive):
                return intrinsic(self.builder, name, arguments, len(values))
        caller = self.caller
        while caller:
            # A helper may meet itself again only through a different helper that it was passed.
            if caller.helper is self.helper and _helpers(caller.fixed) == _helpers(arguments):
                raise Refusal(f"`{name}` calls itself, and recursion cannot be inlined")
            caller = caller.caller
        for parameter in _parameters(self.helper):
            self.bind(parameter, with_words(arguments[parameter.arg], self.builder.once))
        if not self.helper.is_part:
            return self.inline()
        self.call_part(arguments)
        return None

    def call_part(self, arguments: dict[str, Value]) -> None:
        nodes = ast.walk(self.helper.node)
        match [*arguments.values(), *(each for each in nodes if isinstance(each, ast.Return))]:
            case [View(_, address)] if CALLS_PARTS in self.builder.native:
                called = self.family.called_parts
                name = called.setdefault(self.helper, f"_{len(called)}{self.helper.node.name}")
                self.builder.emit(Perform(name, (), (address,)))
            case [View()]:
                self.inline()
            case _:
                raise Refusal("a part takes one record, and has no `return`")

    def match_arguments(self, values: list[Value]) -> dict[str, Value]:
        """Return each parameter's value, with defaults for those that the call leaves out."""
        function, defaults = self.helper.node.name, self.helper.node.args.defaults
        names = [each.arg for each in _parameters(self.helper)]
        missing = len(names) - len(values)
        if missing < 0:
            raise Refusal(f"`{function}` takes ({', '.join(names)})")
        if missing > len(defaults):
            raise Refusal(f"`{function}` needs a value for `{names[len(values)]}`")
        rest = map(self.default, defaults[len(defaults) - missing :])
        return dict(zip(names, [*values, *rest], strict=True))

    def default(self, node: ast.expr) -> Value:
        with self.at(node), self.builder.aside() as made:
            value = self.value(node)
            if made().statements or not isinstance(value, int | Helper):
                raise Refusal("a parameter's default must be a constant or a function")
        return value

    def bind(self, parameter: ast.arg, value: Value) -> None:
        record = self.family.record_named(self.path, parameter.annotation)
        if record and isinstance(value, View) and record in value.record.bases:
            offset = value.record.bases[record]
            start = self.builder.apply("add", value.address, offset) if offset else value.address
            value = View(record, self.builder.once(start))
        if (value.record if isinstance(value, View) else None) is not record:
            raise Refusal(f"`{parameter.arg}` is not annotated as {describe(value)}")
        if parameter.arg in self.variables:
            self.set(parameter.arg, value)
        else:
            self.fixed[parameter.arg] = value

    def inline(self) -> Value:
        builder = self.builder
        *leading, last = body = self.helper.node.body
        source = last.value if isinstance(last, ast.Return) else None
        with builder.block(self.end):
            self.run(leading if source else body)
            if builder.is_reached:
                value = self.value(source) if source else None
                if not self.result.is_given:
                    return value  # the only way out
                with self.at(last):
                    self.give(value)
        if not self.result.is_given:
            raise Refusal(f"`{self.helper.node.name}` never returns")
        return self.result.value()


def _helpers(arguments: dict[str, Value]) -> list[Helper]:
    return [each for each in arguments.values() if isinstance(each, Helper)]


def _field(builder: Builder, view: Value, name: str) -> tuple[Field, Expression]:
    if not isinstance(view, View) or name not in view.record.fields:
        raise Refusal(f"{describe(view)} has no field `{name}`")
    field = view.record.fields[name]
    return field, builder.apply("add", view.address, field.offset)


def _load(builder: Builder, view: Value, name: str) -> Value:
    field, address = _field(builder, view, name)
    word = Load(field.item, address)
    return View(field.record, word) if field.record else word


def _unrolled(argument: Value) -> tuple[Value, ...]:
    match argument:
        case int(count) if count <= _MOST_UNROLLED:
            return tuple(range(count))
        case Several(values) if all(isinstance(each, int) for each in values):
            return values
    raise Refusal(f"`unrolled` takes a constant up to {_MOST_UNROLLED}, or a tuple of constants")
