"""Turns a tree into a list of operations, choosing the forms that the CPU has."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from .arithmetic import COMMUTATIVE, OPPOSITE, SHIFTS, is_low_mask, signed
from .cpus.cpu import Cpu
from .ops import NO_SHIFT, WORD, Op, Operand, Shift, pinned
from .tree import (
    Apply,
    Assign,
    Block,
    Choice,
    Exit,
    Expression,
    Function,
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
    parts,
    reads_memory,
)

_Arm = TypeVar("_Arm")

# Guesses at how often a loop runs. One that follows another tends to finish what that left over.
_ROUNDS, _LATER_ROUNDS = 8, 4
_GREATEST = {"lt": 2**31 - 1, "ge": 2**31 - 1, "ltu": -1, "geu": -1}
# The operation that adds each product to a total, or takes it away.
_ACCUMULATING = {
    ("add", "mul"): "mla",
    ("sub", "mul"): "mls",
    ("add", "multiply_q16"): "smlawb",
    ("add", "multiply_high"): "smmla",
}


def select(function: Function, cpu: Cpu) -> list[Op]:
    """Return the function as operations on variables, which have no registers yet."""
    selector = _Selector(cpu)
    arguments = tuple(map(pinned, cpu.arguments[: len(function.parameters)]))
    selector.ops.append(Op("enter", arguments))
    for parameter, argument in zip(function.parameters, arguments, strict=True):
        selector.emit("mov", selector.names[parameter], argument)
    selector.block(function.body)
    selector.place("return")
    selector.emit("leave", None, pinned(cpu.arguments[0]))
    return selector.ops


class _Selector:
    def __init__(self, cpu: Cpu) -> None:
        self.cpu = cpu
        self.ops: list[Op] = []
        self.numbers = itertools.count()
        self.names: dict[Variable | Label, str] = defaultdict(self.new)
        self.weight = 1.0
        self.hoisted: dict[int, str] | None = None
        """Inside a loop, the constants that are put in registers before it."""
        self.often = 0.0
        """The weight from which hoisting a constant pays."""

    def new(self) -> str:
        return f"v{next(self.numbers)}"

    def emit(
        self,
        name: str,
        output: str | None,
        *inputs: Operand,
        label: str = "",
        item: Item = WORD,
        shift: Shift = NO_SHIFT,
    ) -> None:
        outputs = (output,) if output else ()
        self.ops.append(Op(name, outputs, inputs, label, self.weight, item, shift))

    def place(self, label: str) -> None:
        self.emit("label", None, label=label)

    def jump(self, label: str) -> None:
        self.emit("jump", None, label=label)

    @contextmanager
    def weighted(self, factor: float) -> Iterator[None]:
        self.weight *= factor
        yield
        self.weight /= factor

    def either(
        self, test: Expression, yes: _Arm, no: _Arm, emit: Callable[[_Arm], None], share: float
    ) -> None:
        """Emit both arms, so that `test` chooses one. Each is taken to run `share` of the time."""
        otherwise, end = self.new(), self.new()
        self.branch(test, False, otherwise)
        with self.weighted(share):
            emit(yes)
            self.jump(end)
            self.place(otherwise)
            emit(no)
        self.place(end)

    # Statements

    def block(self, statements: list[Statement]) -> None:
        rounds = _ROUNDS
        for statement in statements:
            if isinstance(statement, While):
                self.loop(statement, rounds)
                rounds = _LATER_ROUNDS
            else:
                self.statement(statement)

    def statement(self, statement: Statement) -> None:
        match statement:
            case Assign(target, value):
                self.assign(self.names[target], value)
            case Store(item, address, value):
                stored = self.register(value)
                base, offset, shift = self.address(item, address)
                self.emit("store", None, stored, base, offset, item=item, shift=shift)
            case Perform():
                self.perform(statement)
            case If(test, yes, no):
                self.either(test, yes, no, self.block, share=0.5)
            case Block(label, body):
                self.block(body)
                self.place(self.names[label])
            case Exit(label):
                self.jump(self.names[label])
            case Return(value):
                self.assign(result := self.new(), value)
                self.emit("mov", pinned(self.cpu.arguments[0]), result)
                self.jump("return")

    def loop(self, loop: While, rounds: int) -> None:
        top, end = self.new(), self.names[loop.label]
        if not loop.is_entered:
            self.branch(loop.test, False, end)
        start, outer, often = len(self.ops), self.hoisted, self.often
        is_own = outer is None or not self.cpu.has_registers_to_spare
        self.hoisted = hoisted = {} if is_own or outer is None else outer
        self.often = 2 * self.weight if is_own else often
        with self.weighted(rounds):
            self.place(top)
            self.block(loop.body)
            self.branch(loop.again, True, top)
        self.place(end)
        self.hoisted, self.often = outer, often
        if is_own:
            made = (Op("mov", (name,), (n,), "", self.weight) for n, name in hoisted.items())
            self.ops[start:start] = made

    def perform(self, statement: Perform) -> None:
        results = [self.names[each] for each in statement.targets]
        if statement.name == "call":
            address, *arguments = statement.operands
            target = self.register(address)
            values = [each if isinstance(each, int) else self.register(each) for each in arguments]
            places = [pinned(each) for each in self.cpu.call_arguments[: len(values)]]
            for place, value in zip(places, values, strict=True):
                self.emit("mov", place, value)
            lost = tuple(map(pinned, self.cpu.lost_in_calls))
            self.ops.append(Op("call", lost, (target, *places), "", self.weight))
            self.emit("mov", results[0], places[0])
            return
        updated = results[:2]  # the instruction changes its first two operands in place
        for result, operand in zip(updated, statement.operands, strict=False):
            self.assign(result, operand)
        others = map(self.register, statement.operands[2:])
        self.ops.append(Op(statement.name, tuple(results), (*updated, *others), "", self.weight))

    def branch(self, test: Expression, when: bool, label: str) -> None:
        """Go to `label` if the truth of `test` is `when`."""
        match test:
            case int():
                if bool(test) == when:
                    self.jump(label)
            case Choice(first, yes, no):
                self.either(first, yes, no, lambda arm: self.branch(arm, when, label), share=1)
            case Apply(name, (left, right)) if name in OPPOSITE:
                self.compare(name if when else OPPOSITE[name], left, right, label)
            case _:
                self.compare("ne" if when else "eq", test, 0, label)

    def compare(self, name: str, left: Expression, right: Expression, label: str) -> None:
        match name, left, right:
            case "eq" | "ne", Apply("and", (x, int(mask))), 0 if is_low_mask(mask):
                if not self.cpu.takes("and", mask):
                    left = Apply("shl", (x, 32 - mask.bit_length()))
        if isinstance(left, int) and left != _GREATEST.get(name, left):
            following = signed(left + 1)  # c < x is x >= c + 1
            if self.cpu.takes(OPPOSITE[name], following):
                name, left, right = OPPOSITE[name], right, following
        self.emit(name, None, self.register(left), self.operand(name, right), label=label)

    # Expressions

    def operand(self, name: str, value: Expression) -> Operand:
        if isinstance(value, int) and self.cpu.takes(name, value):
            return value
        return self.register(value)

    def register(self, value: Expression) -> str:
        if isinstance(value, Variable):
            return self.names[value]
        if value == 0 and self.cpu.zero_register is not None:
            return pinned(self.cpu.zero_register)
        if isinstance(value, int) and self.hoisted is not None and self.weight >= self.often:
            has_room = len(self.hoisted) < len(self.cpu.registers)
            if has_room or value in self.hoisted:
                return self.hoisted.setdefault(value, self.new())
        self.assign(temporary := self.new(), value)
        return temporary

    def assign(self, target: str, value: Expression) -> None:
        match value:
            case int():
                self.emit("mov", target, value)
            case Variable():
                self.emit("mov", target, self.names[value])
            case Load(item, address):
                base, offset, shift = self.address(item, address)
                self.emit("load", target, base, offset, item=item, shift=shift)
            case Choice(test, yes, no):
                self.either(test, yes, no, lambda arm: self.assign(target, arm), share=0.5)
            case Apply(name) if name in OPPOSITE:
                self.assign(target, Choice(value, 1, 0))
            case Apply(name, operands):
                if (replacement := self.cpu.expand(name, operands)) is not None:
                    self.assign(target, replacement)
                elif not self.combined(target, value):
                    self.plain(target, name, operands)

    def plain(self, target: str, name: str, operands: tuple[Expression, ...]) -> None:
        if name == "sub" and operands[0] == 0:
            name, operands = "neg", operands[1:]
        elif name == "sub" and isinstance(operands[0], int) and self.cpu.takes("rsb", operands[0]):
            name, operands = "rsb", operands[::-1]
        found: dict[int, Operand] = {}
        for index in _computing_order(operands):
            each = operands[index]
            found[index] = self.operand(name, each) if index else self.register(each)
        inputs = [found[index] for index in range(len(operands))]
        if name in self.cpu.with_scratch:
            self.ops.append(Op(name, (target, self.new()), tuple(inputs), "", self.weight))
        elif name in SHIFTS and inputs[1] == target:
            # The result may have to be in another register than the count.
            self.emit(name, result := self.new(), *inputs)
            self.emit("mov", target, result)
        else:
            self.emit(name, target, *inputs)

    def combined(self, target: str, value: Apply) -> bool:
        """Emit two operations as one, if the CPU can."""
        cpu, name = self.cpu, value.name
        match name, value.operands:
            case "and", [Apply("sar" | "shr", (x, int(first))), int(mask)] if self.is_field(
                first, mask
            ):
                self.emit("extract", target, self.register(x), first, mask.bit_length())
            case "and", [x, int(mask)] if not cpu.takes(name, mask) and self.is_field(0, mask):
                self.emit("extract", target, self.register(x), 0, mask.bit_length())
            case "and", [Apply(kind, (x, int(n))), int(mask)] if (
                self.hoisted is not None and cpu.shifts(name, shift := Shift(kind, n))
            ):
                self.emit(name, target, self.register(mask), self.register(x), shift=shift)
            case "saturate_signed" | "saturate_unsigned", [Apply(kind, (x, int(n))), int(bits)] if (
                cpu.shifts(name, shift := Shift(kind, n))
            ):
                self.emit(name, target, self.register(x), bits, shift=shift)
            case _, [left, right]:
                return self.absorbed(target, name, left, right, False) or (
                    name in COMMUTATIVE and self.absorbed(target, name, right, left, True)
                )
            case _:
                return False
        return True

    def absorbed(
        self, target: str, name: str, other: Expression, inner: Expression, inner_first: bool
    ) -> bool:
        """Emit `other name inner` with inner's own operation as part of it, if the CPU can."""
        if not isinstance(inner, Apply):
            return False
        fused = _ACCUMULATING.get((name, inner.name), "")
        match inner.operands:
            case _, int(amount) if self.cpu.shifts(name, shift := Shift(inner.name, amount)):
                needed = inner.operands[:1]
            case _ if fused in self.cpu.accumulates:
                needed = inner.operands
            case _:
                return False
        if isinstance(other, int) and self.cpu.takes(name, other):
            return False
        # Loads keep their order.
        outer = None if inner_first else self.register(other)
        inputs = [self.register(each) for each in needed]
        outer = outer or self.register(other)
        if len(inputs) == 1:
            self.emit(name, target, outer, *inputs, shift=shift)
        else:
            self.emit(fused, target, *inputs, outer)
        return True

    def is_field(self, first: int, mask: int) -> bool:
        bits = mask.bit_length()
        in_loop = self.hoisted is not None
        return is_low_mask(mask) and first + bits <= 32 and self.cpu.extracts(first, bits, in_loop)

    def address(self, item: Item, address: Expression) -> tuple[Operand, Operand, Shift]:
        match address:
            case Apply("add", (base, int(offset))):
                if self.cpu.reaches(item, offset):
                    return self.register(base), offset, Shift()
            case Apply("add", (base, Apply("shl", (index, int(n))))) if n in self.cpu.index_shifts:
                return self.register(base), self.register(index), Shift("shl", n)
            case Apply("add", (base, index)) if 0 in self.cpu.index_shifts:
                return self.register(base), self.register(index), Shift()
        return self.register(address), 0, Shift()


def _computing_order(operands: tuple[Expression, ...]) -> list[int]:
    """Order operands largest first, which needs the fewest registers, unless any is a load."""
    indexes = list(range(len(operands)))
    if any(map(reads_memory, operands)):
        return indexes
    return sorted(indexes, key=lambda index: -len(list(parts(operands[index]))))
