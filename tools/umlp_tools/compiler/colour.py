"""Colours the graph of the variables that are live together, with a CPU's working registers."""

from collections import Counter, defaultdict

from .arithmetic import COMMUTATIVE, SHIFTS
from .cpus.cpu import Cpu
from .flow import live_after_each
from .ops import Op, Register, is_pinned, pinned, variables

Graph = dict[str, set[str]]
_SHORTER_CODE = 0.01  # what that is worth, where a move that runs once is worth 1


def conflicts(ops: list[Op], cpu: Cpu) -> Graph:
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


def coalesce(ops: list[Op], cpu: Cpu) -> list[Op]:
    """Merge the two sides of each move, where they are never live together."""
    graph = conflicts(ops, cpu)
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


def colour(
    ops: list[Op], graph: Graph, losses: dict[str, float], cpu: Cpu
) -> tuple[dict[str, Register], set[str]]:
    """The registers, and the variables to evict if some got none.

    `losses` says what evicting each variable would cost, and omits those that must stay.
    """
    order = _order(ops, graph, losses, cpu)
    partners = _partners(ops, graph, cpu)
    registers = {name: Register(name[1:]) for name in graph if is_pinned(name)}
    wishing = {name for name in order if any(map(is_pinned, partners[name]))}

    def place(name: str) -> None:
        taken = {registers.get(other) for other in graph[name]}
        gains = {register: 0.0 for register in cpu.registers if register not in taken}
        # Leave room for neighbours that have an argument's or the result's register in mind.
        waiting = (graph[name] & wishing) - registers.keys()
        for sign, each in [(1, name), *((-1, other) for other in sorted(waiting))]:
            for partner, gain in partners[each].items():
                if (register := registers.get(partner)) in gains:
                    gains[register] += sign * gain
        if gains:
            registers[name] = Register(max(gains, key=gains.__getitem__))

    for name in order:
        place(name)
    left_out = set()
    for name in graph.keys() - registers.keys():
        if name not in losses:
            name = min(sorted(graph[name] & losses.keys()), key=losses.__getitem__)
        left_out.add(name)
    if not left_out:
        for name in order * 2:  # now that every partner has a register
            place(name)
    return registers, left_out


def _order(ops: list[Op], graph: Graph, losses: dict[str, float], cpu: Cpu) -> list[str]:
    """The order in which to colour. Those that are sure to find a register come last."""
    working = {pinned(each) for each in cpu.registers}
    unusable = {name for name in graph if is_pinned(name)} - working
    mentions = Counter(name for op in ops for name in variables(op.outputs + op.inputs))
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
    """What each variable gains from sharing a register with another: a move, or shorter code."""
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
