"""Turns simplified viper functions into one list of operations, inlining every call."""

import ast
import itertools
from collections.abc import Iterator
from contextlib import contextmanager

from .cpus.cpu import Cpu
from .ops import COMMUTATIVE, OPPOSITE, Op, Operand, signed
from .simplify import Functions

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
# Each comparison as a branch, and whether its operands change places.
_COMPARISONS: dict[type, tuple[str, bool]] = {
    ast.Eq: ("eq", False),
    ast.NotEq: ("ne", False),
    ast.Lt: ("lt", False),
    ast.GtE: ("ge", False),
    ast.Gt: ("lt", True),
    ast.LtE: ("ge", True),
}
_POINTERS = {"ptr8": ("8", 1), "ptr16": ("16", 2), "signed16": ("16s", 2), "ptr32": ("32", 4)}


def lower(main: ast.FunctionDef, functions: Functions, cpu: Cpu) -> list[Op]:
    """Variables are named `function.name`, temporaries `%n`, and constants in registers `#n`."""
    lowering = _Lowering(functions, cpu)
    lowering.emit("enter", "argument")
    lowering.inline(main, ["argument"], "result")
    lowering.emit("leave", None, "result")
    return _without_needless_jumps(lowering.ops)


class _Lowering:
    def __init__(self, functions: Functions, cpu: Cpu) -> None:
        self.functions, self.cpu = functions, cpu
        self.ops: list[Op] = []
        self.numbers = itertools.count()
        self.weight = 1.0
        self.scope = self.result = self.exit = self.loop_end = ""
        self.hoisted: dict[int, str] | None = None

    def emit(self, name: str, output: str | None, *inputs: Operand, label: str = "") -> None:
        self.ops.append(Op(name, (output,) if output else (), inputs, label, self.weight))

    def new(self, prefix: str) -> str:
        return f"{prefix}{next(self.numbers)}"

    def place(self, label: str) -> None:
        self.emit("label", None, label=label)

    @contextmanager
    def within(self, **state: object) -> Iterator[None]:
        before = {name: getattr(self, name) for name in state}
        vars(self).update(state)
        yield
        vars(self).update(before)

    def inline(self, function: ast.FunctionDef, arguments: list[Operand], result: str) -> None:
        exit = self.new("exit")
        with self.within(scope=function.name, result=result, exit=exit, weight=2.0, hoisted=None):
            for parameter, argument in zip(function.args.args, arguments, strict=True):
                if argument != f"{self.scope}.{parameter.arg}":
                    self.emit("mov", f"{self.scope}.{parameter.arg}", argument)
            self.block(function.body)
        self.place(exit)

    def block(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            self.statement(statement)

    def statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Expr(ast.Constant(str())):
                pass
            case ast.Assign([ast.Subscript() as place], value):
                stored = self.in_register(self.value(value))
                kind, address, offset = self.address(place)
                self.emit("store" + kind, None, stored, address, offset)
            case ast.Assign([ast.Tuple(targets)], ast.Call(ast.Name(name), arguments)):
                inputs = tuple(self.in_register(self.value(argument)) for argument in arguments)
                self.ops.append(Op(name, tuple(map(self.value, targets)), inputs, "", self.weight))
            case ast.Assign([ast.Name(first), *others], value):
                self.assign(f"{self.scope}.{first}", value)
                for other in others:
                    self.emit("mov", str(self.value(other)), f"{self.scope}.{first}")
            case ast.If(test, body, otherwise):
                with self.choice(test) as switch:
                    self.block(body)
                    next(switch)
                    self.block(otherwise)
            case ast.While(test, body):
                self.loop(test, body)
            case ast.Break():
                self.emit("jump", None, label=self.loop_end)
            case ast.Return(ast.expr() as value):
                self.assign(self.result, value)
                self.emit("jump", None, label=self.exit)
            case _:
                raise SyntaxError(f"cannot compile: {ast.unparse(node)}")

    @contextmanager
    def choice(self, test: ast.expr) -> Iterator[Iterator[None]]:
        """Yields an iterator whose one step passes from the true arm to the false."""
        otherwise, end = self.new("else"), self.new("end")
        self.branch(test, False, otherwise)

        def switch() -> Iterator[None]:
            self.emit("jump", None, label=end)
            self.place(otherwise)
            yield

        with self.within(weight=self.weight / 2):
            yield switch()
        self.place(end)

    def loop(self, test: ast.expr, body: list[ast.stmt]) -> None:
        top, end = self.new("loop"), self.new("done")
        self.branch(test, False, end)
        start, outermost = len(self.ops), self.hoisted is None
        hoisted = {} if self.hoisted is None else self.hoisted
        with self.within(loop_end=end, weight=self.weight * 8, hoisted=hoisted):
            self.place(top)
            self.block(body)
            self.branch(test, True, top)
        self.place(end)
        if outermost:
            self.ops[start:start] = [
                Op("mov", (name,), (value,)) for value, name in hoisted.items()
            ]

    def branch(self, test: ast.expr, when: bool, label: str) -> None:
        """Go to `label` if the truth of `test` is `when`."""
        match test:
            case ast.BoolOp(op, [*earlier, last]):
                decides, past = isinstance(op, ast.Or), self.new("past")
                for part in earlier:
                    self.branch(part, decides, label if decides == when else past)
                self.branch(last, when, label)
                self.place(past)
            case ast.Compare(left, [op], [right]):
                name, swapped = _COMPARISONS[type(op)]
                name += "u" if _is_unsigned(left) else ""
                first, second = self.in_register(self.value(left)), self.value(right)
                if swapped and isinstance(second, int):
                    name, second = OPPOSITE[name], second + 1
                elif swapped:
                    first, second = str(second), first
                name = name if when else OPPOSITE[name]
                self.emit(name, None, first, self.operand(name, second), label=label)
            case _:
                self.branch(ast.Compare(test, [ast.NotEq()], [ast.Constant(0)]), when, label)

    def assign(self, variable: str, node: ast.expr) -> None:
        value = self.value(node, variable)
        if value != variable:
            self.emit("mov", variable, value)

    def value(self, node: ast.expr, into: str | None = None) -> Operand:
        """Compute `node`, into `into` if that takes an operation."""
        match node:
            case ast.Constant(int(number)):
                return signed(number)
            case ast.Name(name):
                return f"{self.scope}.{name}"
            case ast.Call(ast.Name("uint"), [inner]):
                return self.value(inner, into)
            case ast.Subscript():
                kind, address, offset = self.address(node)
                return self.compute("load" + kind, into, address, offset)
            case ast.BinOp(left, op, right):
                name = _BINARY[type(op)]
                name = "shr" if name == "sar" and _is_unsigned(left) else name
                return self.binary(name, into, self.value(left), self.value(right))
            case ast.IfExp(test, body, otherwise):
                into = into or self.new("%")
                with self.choice(test) as switch:
                    self.assign(into, body)
                    next(switch)
                    self.assign(into, otherwise)
                return into
            case ast.Call(ast.Name(name), arguments) if name in self.functions and into:
                parameters = (f"{name}.{each.arg}" for each in self.functions[name].args.args)
                pairs = zip(arguments, parameters, strict=True)
                self.inline(self.functions[name], [self.value(*pair) for pair in pairs], into)
                return into
            case ast.Call(ast.Name(name), arguments):
                inputs = [self.operand(name, self.value(argument)) for argument in arguments]
                return self.compute(name, into, *inputs)
        raise SyntaxError(f"cannot compile: {ast.unparse(node)}")

    def binary(self, name: str, into: str | None, left: Operand, right: Operand) -> Operand:
        if isinstance(left, int) and name in COMMUTATIVE:
            left, right = right, left
        if name == "sub" and left == 0:
            return self.compute("neg", into, right)
        if name == "sub" and isinstance(right, int):
            name, right = "add", -right
        return self.compute(name, into, self.in_register(left), self.operand(name, right))

    def compute(self, name: str, into: str | None, *inputs: Operand) -> str:
        # A temporary is read only once, so its register can take the result.
        reusable = inputs if name in COMMUTATIVE else inputs[:1]
        spent = [each for each in reusable if isinstance(each, str) and each.startswith("%")]
        output = into or (spent[0] if spent else self.new("%"))
        self.emit(name, output, *inputs)
        return output

    def address(self, node: ast.Subscript) -> tuple[str, Operand, int]:
        match node:
            case ast.Subscript(ast.Call(ast.Name(pointer), [base]), ast.Constant(int(index))):
                kind, size = _POINTERS[pointer]
                offset = index * size
                while True:
                    match base:
                        case ast.BinOp(left, ast.Add(), ast.Constant(int(more))):
                            base, offset = left, offset + more
                        case _:
                            return kind, self.value(base), offset
        raise SyntaxError(f"a pointer's index must be constant: {ast.unparse(node)}")

    def operand(self, name: str, value: Operand) -> Operand:
        fits = isinstance(value, int) and self.cpu.takes(name, value)
        return value if fits else self.in_register(value)

    def in_register(self, value: Operand) -> str:
        if isinstance(value, str):
            return value
        if self.hoisted is None:
            return self.compute("mov", None, value)
        return self.hoisted.setdefault(value, self.new("#"))


def _is_unsigned(node: ast.expr) -> bool:
    return isinstance(node, ast.Call) and ast.unparse(node.func) == "uint"


def _without_needless_jumps(ops: list[Op]) -> list[Op]:
    """Send jumps straight to their last stop, and drop those that go nowhere or are not reached."""
    landing = {}
    for index, op in reversed(list(enumerate(ops))):
        if op.name != "label":
            following = index
        else:
            landing[op.label] = following
    kept: list[Op] = []
    for index, op in enumerate(ops):
        if op.label and op.name != "label":
            label = op.label
            while ops[landing[label]].name == "jump":
                label = ops[landing[label]].label
            passed = ops[index + 1 : landing[op.label]]
            falls_through = landing[op.label] > index and all(o.name == "label" for o in passed)
            if op.name == "jump" and (falls_through or kept[-1].name == "jump"):
                continue
            op = Op(op.name, op.outputs, op.inputs, label, op.weight)
        kept.append(op)
    return kept
