"""Gives each variable a register, by colouring the graph of those that are live together."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from .arithmetic import COMMUTATIVE, SHIFTS
from .cpus.cpu import Cpu
from .errors import Refusal
from .flow import constants, live_after_each
from .ops import Op, Operand, Register, is_pinned, pinned, variables

Graph = dict[str, set[str]]
Home = str | int
"""Where a variable lives when it gets no working register: a spare one, or a stack offset."""

_MOST_STACK = 500  # bytes, which every CPU reaches with one instruction
_SAVING_COST = 4  # the uses that repay saving and restoring a spare register
_CHEAP_CONSTANT = 4  # bytes of code
_STAND_IN = "%"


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


def allocate(ops: list[Op], cpu: Cpu) -> tuple[list[Op], int]:
    """The operations on registers, and the bytes of stack that they use."""
    graph = original = _conflicts(ops, cpu)
    weights = _weights(ops)
    remade = {
        name: value
        for name, value in constants(ops).items()
        if len(cpu.constant(cpu.registers[0], value)) <= _CHEAP_CONSTANT
    }
    evicted: set[str] = set()
    homes: dict[str, Home] = {}
    rewritten = ops
    while True:
        registers, left_out = _colour(rewritten, graph, remade, cpu)
        if not left_out:
            break
        evicted |= left_out
        homeless = sorted(evicted - remade.keys(), key=lambda name: (-weights[name], name))
        homes = _homes(homeless, original, weights, cpu)
        rewritten = _evict(ops, homes, {n: remade[n] for n in evicted & remade.keys()}, cpu)
        graph = _conflicts(rewritten, cpu)
    stack = max((home + 4 for home in homes.values() if isinstance(home, int)), default=0)
    if stack > _MOST_STACK:
        raise Refusal("too many variables are live at once")
    return list(_without_reloads([op.renamed(registers) for op in rewritten], cpu)), stack


def _conflicts(ops: list[Op], cpu: Cpu) -> Graph:
    graph: Graph = {name: set() for op in ops for name in variables(op.outputs + op.inputs)}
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


def _weights(ops: list[Op], cpu: Cpu | None = None) -> dict[str, float]:
    """How often each variable is used; with `cpu`, where only a working register will do."""
    weights: dict[str, float] = defaultdict(float)
    for op in ops:
        for name in variables(op.outputs + op.inputs):
            is_free = cpu and cpu.reaches_spare(op) and (op.name != "add" or name in op.inputs)
            weights[name] += op.weight * (0.1 if is_free else 1)
    return weights


def _colour(
    ops: list[Op], graph: Graph, remade: dict[str, int], cpu: Cpu
) -> tuple[dict[str, Register], set[str]]:
    """The registers, and the variables that have to be evicted."""
    weights = _weights(ops, cpu)
    for name in remade:
        weights[name] /= 2
    working = {pinned(each) for each in cpu.registers}
    mentions = Counter(name for op in ops for name in variables(op.outputs + op.inputs))
    degree = {
        name: sum(1 for other in others if other in working or not is_pinned(other))
        for name, others in graph.items()
        if not is_pinned(name)
    }

    def loss(name: str) -> tuple[bool, float]:
        return name.startswith(_STAND_IN), weights[name] / max(degree.get(name, 1), 1)

    order = []
    while degree:
        easy = [name for name, count in degree.items() if count < len(cpu.registers)]
        easy.sort(key=mentions.__getitem__)  # the last get the registers with the shortest code
        for name in easy or [min(degree, key=loss)]:
            order.append(name)
            del degree[name]
            for other in graph[name] & degree.keys():
                degree[other] -= 1
    partners = _partners(ops, graph, cpu)
    registers = {name: Register(name[1:]) for name in graph if is_pinned(name)}

    def place(name: str) -> None:
        taken = {registers.get(other) for other in graph[name]}
        if free := [register for register in cpu.registers if register not in taken]:
            saved: dict[int, float] = defaultdict(float)
            for partner, weight in partners[name].items():
                saved[registers.get(partner, -1)] += weight
            registers[name] = Register(max(free, key=saved.__getitem__))

    for name in reversed(order):
        place(name)
    left_out = set()
    for name in graph.keys() - registers.keys():
        if name.startswith(_STAND_IN):
            name = min((other for other in sorted(graph[name]) if not is_pinned(other)), key=loss)
        left_out.add(name)
    if not left_out:
        for name in 2 * order[::-1]:  # now that every partner has a register
            place(name)
    return registers, left_out


def _partners(ops: list[Op], graph: Graph, cpu: Cpu) -> dict[str, dict[str, float]]:
    """What each variable gains from sharing a register with another: a move, or shorter code."""
    partners: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for op in ops:
        if op.name in ("mov", "sub", *SHIFTS, *COMMUTATIVE):
            gain = op.weight if op.name == "mov" or cpu.needs_move(op) else 0.01
            for output in variables(op.outputs):
                for source in variables(op.inputs if op.name in COMMUTATIVE else op.inputs[:1]):
                    if source != output and source not in graph[output]:
                        partners[output][source] += gain
                        partners[source][output] += gain
    return partners


def _homes(names: list[str], graph: Graph, weights: dict[str, float], cpu: Cpu) -> dict[str, Home]:
    homes: dict[str, Home] = {}
    for name in names:
        spares = [
            pinned(each)
            for each in cpu.spare_registers
            if each in cpu.lost_in_calls
            or pinned(each) in homes.values()
            or weights[name] > _SAVING_COST
        ]
        taken = {homes.get(other, other) for other in graph[name]}
        places: list[Home] = [*spares, *range(0, 4 * len(names), 4)]
        homes[name] = next(each for each in places if each not in taken)
    return homes


def _evict(ops: list[Op], homes: dict[str, Home], remade: dict[str, int], cpu: Cpu) -> list[Op]:
    """Pass evicted variables through stand-ins. Those in `remade` are made again at each use."""
    stack = pinned(cpu.stack_pointer)
    result = []
    for index, op in enumerate(ops):
        if op.name == "mov" and op.outputs[0] in remade:
            continue
        stand_ins: dict[str, str] = {}
        after = []
        for name in dict.fromkeys(variables(op.inputs + op.outputs)):
            if name not in homes and name not in remade:
                continue
            home = homes.get(name)
            if isinstance(home, str) and cpu.reaches_spare(op):
                stand_ins[name] = home
                continue
            stand_ins[name] = stand_in = f"{_STAND_IN}{name}@{index}"
            if isinstance(home, int):
                fetch = Op("load", (stand_in,), (stack, home), "", op.weight)
                put_back = Op("store", (), (stand_in, stack, home), "", op.weight)
            else:
                source: Operand = home or remade[name]
                fetch = Op("mov", (stand_in,), (source,), "", op.weight)
                put_back = Op("mov", (source,), (stand_in,), "", op.weight)
            if name in op.inputs:
                result.append(fetch)
            if name in op.outputs:
                after.append(put_back)
        result += [op.renamed(stand_ins) if stand_ins else op, *after]
    return result


def _without_reloads(ops: list[Op], cpu: Cpu) -> Iterator[Op]:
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
            if place[0] == "register":
                holds[place[1]] = "register", op.outputs[0]
        yield op
