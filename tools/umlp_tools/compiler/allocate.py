"""Gives each variable a working register, evicting some to other homes until the rest fit.

An evicted variable is used through stand-ins. At first one stand-in serves for all the uses in a
straight run of code, or in a simple loop that only reads it. If that too finds no register, each of
those uses gets its own.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from .colour import colour, conflicts
from .cpus.cpu import Cpu
from .errors import Refusal
from .flow import constants, live_at_labels
from .ops import Op, Operand, Register, is_pinned, pinned, variables

Home = str | int
"""A spare register, or a stack offset."""

_MOST_STACK = 500  # bytes, which every CPU reaches with one instruction
_SAVING_COST = 4  # the uses that repay saving and restoring a spare register
_CHEAP_CONSTANT = 4  # bytes of code
_SECOND_CHANCES = 6
_TEMPORARIES = 2  # that a loop is likely to need


class Allocation(NamedTuple):
    ops: list[Op]
    """With registers in place of variables."""
    stack: int
    """The bytes that evicted variables take."""


def allocate(ops: list[Op], cpu: Cpu) -> Allocation:
    idle = _idle_in_crowded_loops(ops, cpu)
    tries = [
        _improved(_Allocator(ops, cpu, each)) for each in dict.fromkeys([frozenset[str](), idle])
    ]
    best = min(tries, key=_cost)
    if best.stack > _MOST_STACK:
        raise Refusal("too many variables are live at once")
    return best


def _improved(allocator: "_Allocator") -> Allocation:
    best, evicted = allocator.fit(set(allocator.on_stack))
    # Variables are evicted several at a time, so some may not have needed to go.
    for name in allocator.busiest_first(evicted & allocator.graph.keys() - allocator.on_stack)[
        :_SECOND_CHANCES
    ]:
        other, others_evicted = allocator.fit(evicted - {name})
        if _cost(other) < _cost(best):
            best, evicted = other, others_evicted
    return best


def _cost(allocation: Allocation) -> float:
    return sum(op.weight * (2 if op.name in ("load", "store") else 1) for op in allocation.ops)


def _simple_loops(ops: list[Op]) -> Iterator[tuple[int, list[Op]]]:
    """Each loop that is one straight run: its label's index, and its operations."""
    wanted = Counter(op.goes_to for op in ops)
    start = 0
    for index, op in enumerate(ops):
        if op.name in ("label", "call"):
            start = index
        elif op.label and op.label == ops[start].label and wanted[op.label] == 1:
            yield start, ops[start : index + 1]


def _only_read(loop: list[Op], cpu: Cpu) -> list[str]:
    written = {name for each in loop for name in each.outputs}
    readers = (each for each in loop if not cpu.reaches_spare(each))
    read = dict.fromkeys(name for each in readers for name in variables(each.inputs))
    return [name for name in read if name not in written]


def _idle_in_crowded_loops(ops: list[Op], cpu: Cpu) -> frozenset[str]:
    """What merely lives through a loop that needs every register, however busy it is elsewhere."""
    live_at, idle = live_at_labels(ops), set()
    for _, loop in _simple_loops(ops):
        live = live_at[loop[0].label]
        used = {name for each in loop for name in variables(each.outputs + each.inputs)}
        if len(live & used) + _TEMPORARIES >= len(cpu.registers + cpu.spare_registers):
            idle |= {name for name in live - used if not is_pinned(name)}
    return frozenset(idle)


class _Allocator:
    def __init__(self, ops: list[Op], cpu: Cpu, on_stack: frozenset[str]) -> None:
        self.ops, self.cpu, self.on_stack = ops, cpu, on_stack
        self.graph = conflicts(ops, cpu)
        self.remade = {
            name: value
            for name, value in constants(ops).items()
            if len(cpu.constant(cpu.registers[0], value)) <= _CHEAP_CONSTANT
        }
        """Constants that need no home, since they are simply made again."""
        self.only_read = {start: _only_read(loop, cpu) for start, loop in _simple_loops(ops)}
        self.uses: dict[str, float] = defaultdict(float)
        self.losses: dict[str, float] = defaultdict(float)
        for op in ops:
            for name in variables(op.outputs + op.inputs):
                if not is_pinned(name):
                    self.uses[name] += op.weight
                    self.losses[name] += op.weight * self._loss(name, op)

    def _loss(self, name: str, op: Op) -> float:
        if self.cpu.reaches_spare(op) and (op.name != "add" or name in op.inputs):
            return 0.1
        return 0.5 if name in self.remade else 1

    def busiest_first(self, names: set[str]) -> list[str]:
        return sorted(names, key=lambda name: (-self.uses[name], name))

    def fit(self, evicted: set[str]) -> tuple[Allocation, set[str]]:
        """Evict these variables and stand-ins, and as many more as it takes."""
        while True:
            homes = self._homes((evicted & self.graph.keys()) - self.remade.keys())
            ops, losses = self._with_stand_ins(evicted, homes)
            graph = conflicts(ops, self.cpu) if evicted else self.graph
            registers, left_out = colour(ops, graph, losses, self.cpu)
            if not left_out:
                break
            evicted = evicted | left_out
        stack = max((home + 4 for home in homes.values() if isinstance(home, int)), default=0)
        placed = [op.renamed(registers) for op in ops]
        return Allocation(list(_without_refetches(placed, self.cpu)), stack), evicted

    def _homes(self, names: set[str]) -> dict[str, Home]:
        homes: dict[str, Home] = {}
        for name in self.busiest_first(names):
            spares = [
                pinned(each)
                for each in self.cpu.spare_registers
                if each in self.cpu.lost_in_calls
                or pinned(each) in homes.values()
                or self.uses[name] > _SAVING_COST
            ]
            taken = {homes.get(other, other) for other in self.graph[name]}
            spares = [] if name in self.on_stack else spares
            places: list[Home] = [*spares, *range(0, 4 * len(names), 4)]
            homes[name] = next(each for each in places if each not in taken)
        return homes

    def _with_stand_ins(
        self, evicted: set[str], homes: dict[str, Home]
    ) -> tuple[list[Op], dict[str, float]]:
        """The operations, and what evicting each of their variables would cost."""
        losses = {name: loss for name, loss in self.losses.items() if name not in evicted}
        runs: dict[str, str] = {}  # for each variable, the stand-in that was made last
        result = []
        for index, op in enumerate(self.ops):
            if op.name == "mov" and op.outputs[0] in evicted and op.outputs[0] in self.remade:
                continue
            stand_ins, after = {}, []
            for name in dict.fromkeys(variables(op.inputs + op.outputs)):
                if name not in evicted:
                    continue
                home = homes.get(name)
                if isinstance(home, str) and self.cpu.reaches_spare(op):
                    stand_ins[name] = home
                    if name in op.outputs:
                        runs.pop(name, None)
                    continue
                if name in op.inputs and name in runs and runs[name] not in evicted:
                    stand_ins[name] = runs[name]
                    losses[runs[name]] = losses.get(runs[name], 0) + op.weight / 2
                else:
                    stand_ins[name] = f"{name}@{index}"
                    if name not in runs or name not in op.inputs:
                        runs[name] = stand_ins[name]
                    if name in op.inputs:
                        result.append(self._fetch(stand_ins[name], name, home, op.weight))
                if name in op.outputs and home is not None:
                    after.append(self._put_back(stand_ins[name], home, op.weight))
            if op.name in ("label", "call"):
                runs.clear()
            for name in self.only_read.get(index, ()):
                if name in evicted and (early := f"{name}@{index}") not in evicted:
                    runs[name], losses[early] = early, 0
                    result.append(self._fetch(early, name, homes.get(name), result[-1].weight))
            result += [op.renamed(stand_ins) if stand_ins else op, *after]
        return result, losses

    def _fetch(self, stand_in: str, name: str, home: Home | None, weight: float) -> Op:
        if isinstance(home, int):
            return Op("load", (stand_in,), (pinned(self.cpu.stack_pointer), home), weight=weight)
        return Op("mov", (stand_in,), (home or self.remade[name],), weight=weight)

    def _put_back(self, stand_in: str, home: Home, weight: float) -> Op:
        if isinstance(home, int):
            return Op("store", (), (stand_in, pinned(self.cpu.stack_pointer), home), weight=weight)
        return Op("mov", (home,), (stand_in,), weight=weight)


def _without_refetches(ops: list[Op], cpu: Cpu) -> Iterator[Op]:
    """Drop each fetch into a register that already holds that stack word, spare or constant."""
    holds: dict[Operand, tuple[str, Operand]] = {}
    for op in ops:
        place = None
        if op.name == "load" and op.inputs[0] == cpu.stack_pointer:
            place = "stack", op.inputs[1]
        elif op.name == "mov":
            place = "register" if isinstance(op.inputs[0], Register) else "constant", op.inputs[0]
        if place and (holds.get(op.outputs[0]) == place or place == ("register", op.outputs[0])):
            continue
        stale = {("register", each) for each in op.outputs}
        is_spill = op.name == "store" and op.inputs[1] == cpu.stack_pointer
        if is_spill:
            stale.add(("stack", op.inputs[2]))
        holds = {
            register: held
            for register, held in holds.items()
            if op.name != "label" and register not in op.outputs and held not in stale
        }
        if is_spill:
            holds[op.inputs[0]] = "stack", op.inputs[2]
        elif place:
            holds[op.outputs[0]] = place
            if place[0] == "register" and holds.get(place[1], place)[0] != "constant":
                holds[place[1]] = "register", op.outputs[0]
        yield op
