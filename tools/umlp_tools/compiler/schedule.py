"""Reorders each straight run, so that a load's or a multiply's result is not used at once.

The author's order stays, except that an operation nearby is moved into each stall. This follows
allocation, so it adds no instruction. Values that live only within the run may change registers.
"""

from collections.abc import Iterator, Set
from itertools import groupby, pairwise

from .cpus.cpu import Cpu
from .flow import live_after_each
from .ops import Op, Operand, Register, is_pinned, pinned, variables

_REACH = 12  # operations
_MEMORY = ("load", "store", "load_and_step", "store_and_step", "dot_i16")


def schedule(ops: list[Op], cpu: Cpu) -> list[Op]:
    """Fill what stalls can be filled, in operations that have their registers."""
    if not cpu.late_results:
        return ops
    ops = [_named(op) for op in ops]
    lives = [frozenset(live) for _, live in live_after_each(ops)][::-1]
    written = {name for op in ops for name in op.outputs}  # others might have to be saved
    usable = [name for name in map(pinned, cpu.registers) if name in written]
    result: list[Op] = []
    for is_free, group in groupby(ops, key=_may_move):
        run = list(group)
        end = len(result) + len(run)
        result += _Run(run, ops[end], lives[end - 1], usable, cpu).scheduled() if is_free else run
    registers = {name: Register(name[1:]) for op in ops for name in _names(op)}
    return [op.renamed(registers) for op in result]


def _named(op: Op) -> Op:
    """Return the operation with a pinned variable for each register."""

    def named(operands: tuple[Operand, ...]) -> tuple[Operand, ...]:
        return tuple(pinned(each) if isinstance(each, Register) else each for each in operands)

    return op._replace(outputs=named(op.outputs), inputs=named(op.inputs))


def _names(op: Op) -> list[str]:
    return variables(op.outputs + op.inputs)


def _may_move(op: Op) -> bool:
    return op.name in _MEMORY or (bool(op.outputs) and op.name not in ("enter", "call"))


class _Run:
    def __init__(
        self, ops: list[Op], following: Op, live: Set[str], usable: list[str], cpu: Cpu
    ) -> None:
        self.live, self.usable, self.cpu = live, usable, cpu
        self.homes: dict[str, str] = {}
        """For each value that lives only within the run, the register that it came with."""
        self.ops = [*self._with_own_names(ops), following]
        """The last stays where it is."""

    def scheduled(self) -> list[Op]:
        registers = self.homes
        for at in range(1, len(self.ops)):
            if self._stalls(self.ops[at - 1 : at + 1]):
                for order in self._fillings(at):
                    is_no_worse = self._stalls(order) <= self._stalls(self.ops)
                    if is_no_worse and (found := self._registers(order[:-1])) is not None:
                        self.ops, registers = order, found
                        break
        return [op.renamed(registers) for op in self.ops[:-1]]

    def _with_own_names(self, ops: list[Op]) -> list[Op]:
        """Name each value that is made in the run and not needed after it."""
        fresh = [[name for name in variables(op.outputs) if name not in op.inputs] for op in ops]
        last_made = {register: at for at, each in enumerate(fresh) for register in each}
        names: dict[str, str] = {}
        result = []
        for at, op in enumerate(ops):
            inputs = op.renamed(names).inputs
            for register in fresh[at]:
                names[register] = register
                if at < last_made[register] or register not in self.live:
                    names[register] = f"v{len(self.homes)}"
                    self.homes[names[register]] = register
            result.append(op._replace(outputs=op.renamed(names).outputs, inputs=inputs))
        return result

    def _fillings(self, at: int) -> Iterator[list[Op]]:
        """Yield each order that has one more operation just before the one at `at`."""
        ops = self.ops
        for later in range(at + 1, min(at + _REACH, len(ops) - 1)):
            if not any(self._must_follow(each, ops[later]) for each in ops[at:later]):
                order = [*ops[:at], ops[later], *ops[at:later], *ops[later + 1 :]]
                if not self._stalls(order[at - 1 : at + 1]):
                    yield order
        for earlier in reversed(range(max(at - _REACH, 0), at - 1)):
            if not any(self._must_follow(ops[earlier], each) for each in ops[earlier + 1 : at]):
                order = [*ops[:earlier], *ops[earlier + 1 : at], ops[earlier], *ops[at:]]
                if self._stalls(order[: at + 1]) < self._stalls(ops[: at + 1]):
                    yield order

    def _must_follow(self, first: Op, second: Op) -> bool:
        if first.name in _MEMORY and second.name in _MEMORY:
            stack = pinned(self.cpu.stack_pointer)  # where nothing else can point
            if (stack in first.inputs) == (stack in second.inputs):
                return True
        return any(name in second.inputs + second.outputs for name in first.outputs) or any(
            name in first.inputs for name in second.outputs
        )

    def _stalls(self, ops: list[Op]) -> int:
        return sum(
            first.name in self.cpu.late_results and first.outputs[-1] in second.inputs
            for first, second in pairwise(ops)
        )

    def _registers(self, ops: list[Op]) -> dict[str, str] | None:
        """Return a register for each of the run's own values, or None if one finds none."""
        # Bit n says that a value is held just after operation n.
        held = dict.fromkeys([*self.usable, *self.homes], 0)
        live = set(self.live)
        for at, op in reversed(list(enumerate(ops))):
            for name in held.keys() & live.union(op.outputs):
                held[name] |= 1 << at
            live.difference_update(op.outputs)
            live.update(variables(op.inputs))
        found = {}
        for name in dict.fromkeys(name for op in ops for name in variables(op.outputs)):
            if not is_pinned(name):
                choices = (self.homes[name], *self.usable)
                free = next((each for each in choices if not held[each] & held[name]), None)
                if free is None:
                    return None
                found[name] = free
                held[free] |= held[name]
        return found
