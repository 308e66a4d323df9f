"""Gives each variable a working register, evicting some to other homes until the rest fit.

It colours the graph of the variables that are live together.

An evicted variable is used through stand-ins. At first one stand-in serves for all the uses in a
straight run of code, or in a simple loop that only reads it. If that too finds no register, each of
those uses gets its own.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Set
from itertools import pairwise
from typing import NamedTuple

from .arithmetic import COMMUTATIVE, SHIFTS
from .cpus.cpu import Cpu
from .flow import constants, live_after_each, live_at_labels
from .ops import Op, Operand, Register, is_pinned, mentioned, pinned, variables

Home = str | int
"""A spare register, or a stack offset."""
Graph = dict[str, set[str]]
"""For each variable, the others that cannot share its register."""

_SAVING_COST = 4  # the uses that repay saving and restoring a spare register
_CHEAP_CONSTANT = 4  # bytes of code
_SECOND_CHANCES = 6
_TEMPORARIES = 2  # that a loop is likely to need
_HIGHER_REGISTER = 0.1  # of the cycle that a joined load or store saves
_SHORTER_CODE = 0.01  # what that is worth, where a move that runs once is worth 1


class Allocation(NamedTuple):
    ops: list[Op]
    """The operations, with registers in place of variables."""
    stack: int
    """The bytes that evicted variables take."""


def allocate(ops: list[Op], cpu: Cpu) -> Allocation:
    """Allocate with and without stacking what is idle in crowded loops, and keep the cheaper."""
    stacked = dict.fromkeys([frozenset[str](), _idle_in_crowded_loops(ops, cpu)])
    return min((_improved(_Allocator(ops, cpu, each)) for each in stacked), key=_cost)


def _improved(allocator: "_Allocator") -> Allocation:
    best, evicted = allocator.fit(allocator.on_stack)
    # Variables are evicted several at a time, so some may not have needed to go.
    doubtful = allocator.busiest_first(evicted & allocator.graph.keys() - allocator.on_stack)
    for name in doubtful[:_SECOND_CHANCES]:
        other, others_evicted = allocator.fit(evicted - {name})
        if _cost(other) < _cost(best):
            best, evicted = other, others_evicted
    return best


def _cost(allocation: Allocation) -> float:
    return sum(op.weight * (2 if op.name in ("load", "store") else 1) for op in allocation.ops)


def _simple_loops(ops: list[Op]) -> Iterator[tuple[int, list[Op]]]:
    """Yield the label's index and the operations of each loop that is one straight run."""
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
    """Return the variables that merely live through a loop that needs every register."""
    live_at, idle = live_at_labels(ops), set()
    for _, loop in _simple_loops(ops):
        live = live_at[loop[0].label]
        used = set(mentioned(loop))
        if len(live & used) + _TEMPORARIES >= len(cpu.registers + cpu.spare_registers):
            idle |= {name for name in live - used if not is_pinned(name)}
    return frozenset(idle)


class _Allocator:
    def __init__(self, ops: list[Op], cpu: Cpu, on_stack: frozenset[str]) -> None:
        self.ops, self.cpu, self.on_stack = ops, cpu, on_stack
        self.graph = _conflicts(ops, cpu)
        self.remade = {
            name: value
            for name, value in constants(ops).items()
            if len(cpu.constant(cpu.registers[0], value)) <= _CHEAP_CONSTANT
        }
        """Constants that need no home, since they are simply made again."""
        self.only_read = {start: _only_read(loop, cpu) for start, loop in _simple_loops(ops)}
        self._fitted: dict[frozenset[str], tuple[Allocation, Set[str]]] = {}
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

    def busiest_first(self, names: Set[str]) -> list[str]:
        return sorted(names, key=lambda name: (-self.uses[name], name))

    def fit(self, evicted: Set[str]) -> tuple[Allocation, Set[str]]:
        """Evict these variables and stand-ins, and as many more as it takes."""
        if (key := frozenset(evicted)) not in self._fitted:  # a second chance often ends as before
            self._fitted[key] = self._fit(key)
        return self._fitted[key]

    def _fit(self, evicted: Set[str]) -> tuple[Allocation, Set[str]]:
        homes = self._homes((self.graph.keys() & evicted) - self.remade.keys())
        ops, losses = self._with_stand_ins(evicted, homes)
        graph = _conflicts(ops, self.cpu) if evicted else self.graph
        registers, left_out = _colour(ops, graph, losses, self.cpu)
        if left_out:
            return self.fit(evicted | left_out)
        stack = max((home + 4 for home in homes.values() if isinstance(home, int)), default=0)
        placed = [op.renamed(registers) for op in ops]
        return Allocation(list(_without_refetches(placed, self.cpu)), stack), evicted

    def _homes(self, names: Set[str]) -> dict[str, Home]:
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
        self, evicted: Set[str], homes: dict[str, Home]
    ) -> tuple[list[Op], dict[str, float]]:
        """Return the operations with stand-ins, and what evicting each variable would cost."""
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


def _conflicts(ops: list[Op], cpu: Cpu) -> Graph:
    """Return the graph of the variables that are live together."""
    graph: Graph = {name: set() for name in dict.fromkeys(mentioned(ops))}
    for op, live in live_after_each(ops):
        outputs = variables(op.outputs)
        for output in outputs:
            # The two sides of a move hold the same value, so they may share a register.
            graph[output] |= live.difference(op.inputs) if op.name == "mov" else live
            graph[output].update(outputs)
            if op.name in SHIFTS and cpu.shifts_in_place:
                graph[output].update(variables(op.inputs[1:]))
    for name, others in graph.items():
        others.discard(name)
        for other in others:
            graph[other].add(name)
    return graph


def coalesce(ops: list[Op], cpu: Cpu) -> list[Op]:
    """Merge the two sides of each move, where they are never live together."""
    graph = _conflicts(ops, cpu)
    merged: dict[str, str] = {}

    def root(name: str) -> str:
        while name in merged:
            name = merged[name]
        return name

    for op in sorted((op for op in ops if op.name == "mov"), key=lambda op: -op.weight):
        match [root(each) for each in variables(op.outputs + op.inputs) if not is_pinned(each)]:
            case [target, source] if target != source and source not in graph[target]:
                merged[source] = target
                graph[target] |= graph[source]
                for other in graph[source]:
                    graph[other].add(target)
    names = {name: root(name) for name in merged}
    renamed = (op.renamed(names) for op in ops)
    return [op for op in renamed if op.name != "mov" or op.outputs != op.inputs]


def _colour(
    ops: list[Op], graph: Graph, losses: dict[str, float], cpu: Cpu
) -> tuple[dict[str, Register], set[str]]:
    """Return each variable's register, and the variables to evict if some got none.

    `losses` says what evicting each variable would cost, and omits those that must stay.
    """
    order = _order(ops, graph, losses, cpu)
    partners = _partners(ops, graph, cpu)
    registers = {name: Register(name[1:]) for name in graph if is_pinned(name)}
    leanings = _leanings(ops) if cpu.joins_steps else {}
    wishing = {name for name in order if any(map(is_pinned, partners[name]))}

    def place(name: str) -> None:
        taken = set(map(registers.get, graph[name]))
        leaning = leanings.get(name, 0.0)
        gains = {each: leaning * each for each in cpu.registers if each not in taken}
        # Leave room for neighbours that have an argument's or the result's register in mind.
        waiting = (graph[name] & wishing).difference(registers)
        for each in [name, *sorted(waiting)]:
            for partner, gain in partners[each].items():
                if (register := registers.get(partner)) in gains:
                    gains[register] += gain if each == name else -gain
        if gains:
            registers[name] = Register(max(gains, key=gains.__getitem__))

    for name in order:
        place(name)
    left_out = set()
    for name in graph.keys() - registers.keys():
        if name not in losses:
            name = min(sorted(graph[name] & losses.keys()), key=losses.__getitem__)
        left_out.add(name)
    if left_out:
        return registers, left_out
    for _ in range(2):  # again, now that every partner has a register
        before = registers.copy()
        for name in order:
            place(name)
        if registers == before:
            break
    return registers, left_out


def _leanings(ops: list[Op]) -> dict[str, float]:
    """Return what each variable gains by a higher register, as the later of two accesses."""
    leanings: dict[str, float] = defaultdict(float)
    for first, second in pairwise(ops):
        if first.name == second.name and first.name.endswith("_and_step"):
            for op, side in (first, -1), (second, 1):
                value = op.outputs[0] if op.name == "load_and_step" else op.inputs[0]
                leanings[str(value)] += side * op.weight * _HIGHER_REGISTER
    return leanings


def _order(ops: list[Op], graph: Graph, losses: dict[str, float], cpu: Cpu) -> list[str]:
    """Return the order in which to colour. Variables that are sure of a register come last."""
    working = {pinned(each) for each in cpu.registers}
    unusable = {name for name in graph if is_pinned(name)} - working
    mentions = Counter(mentioned(ops))
    degree = {name: len(others - unusable) for name, others in graph.items() if not is_pinned(name)}

    def loss_for_each_neighbour(name: str) -> float:
        return losses.get(name, float("inf")) / degree[name]

    order = []
    while degree:
        easy = [name for name, count in degree.items() if count < len(cpu.registers)]
        easy.sort(key=mentions.__getitem__)  # the busiest get the registers with the shortest code
        for name in easy or [min(degree, key=loss_for_each_neighbour)]:
            order.append(name)
            del degree[name]
            for other in graph[name] & degree.keys():
                degree[other] -= 1
    return order[::-1]


def _partners(ops: list[Op], graph: Graph, cpu: Cpu) -> dict[str, dict[str, float]]:
    """Return what each pair of variables saves by sharing a register: a move, or some code."""
    partners: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for op in ops:
        if op.name in ("mov", "sub", *SHIFTS, *COMMUTATIVE):
            gain = op.weight if op.name == "mov" or cpu.needs_move(op) else _SHORTER_CODE
            for output in variables(op.outputs):
                for source in variables(op.inputs if op.name in COMMUTATIVE else op.inputs[:1]):
                    if source != output and source not in graph[output]:
                        partners[output][source] += gain
                        partners[source][output] += gain
    return partners
