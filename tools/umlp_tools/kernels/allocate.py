"""Gives each variable a register, by colouring the graph of those that are live together."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

from .cpus.cpu import Cpu
from .ops import COMMUTATIVE, Op, Operand, Register

Graph = dict[str, set[str]]
Home = Register | int
"""Where a variable lives when it gets no working register: a spare one, or a stack offset."""


def allocate(ops: list[Op], cpu: Cpu) -> tuple[list[Op], int]:
    """The operations on registers, and the bytes of stack that they use."""
    original = _conflicts(ops)
    weights = _weights(ops)
    evicted: set[str] = set()
    while True:
        homes = _homes(sorted(evicted, key=lambda name: (-weights[name], name)), original, cpu)
        rewritten = _evict(ops, evicted, homes, cpu)
        graph = _conflicts(rewritten)
        registers, left_out = _colour(rewritten, graph, cpu)
        if not left_out:
            break
        evicted |= left_out
    _save_moves(rewritten, graph, registers)

    def placed(operands: tuple[Operand, ...]) -> tuple[Operand, ...]:
        return tuple(registers[each] if isinstance(each, str) else each for each in operands)

    stack = max((home + 4 for home in homes.values() if type(home) is int), default=0)
    final = [replace(op, outputs=placed(op.outputs), inputs=placed(op.inputs)) for op in rewritten]
    return list(_without_reloads(final, cpu)), stack


def _without_reloads(ops: list[Op], cpu: Cpu) -> Iterator[Op]:
    """Drop each load from the stack into a register that already holds that word."""
    holds: dict[Operand, Operand] = {}
    for op in ops:
        if op.name == "load32" and op.inputs[0] == cpu.stack_pointer:
            if holds.get(op.outputs[0]) == op.inputs[1]:
                continue
            holds[op.outputs[0]] = op.inputs[1]
        elif op.name == "store32" and op.inputs[1] == cpu.stack_pointer:
            holds = {register: slot for register, slot in holds.items() if slot != op.inputs[2]}
            holds[op.inputs[0]] = op.inputs[2]
        else:
            stale = holds if op.name == "label" else op.outputs
            holds = {register: slot for register, slot in holds.items() if register not in stale}
        yield op


def _variables(operands: tuple[Operand, ...]) -> list[str]:
    return [each for each in operands if isinstance(each, str)]


def _conflicts(ops: list[Op]) -> Graph:
    graph: Graph = {name: set() for op in ops for name in _variables(op.outputs + op.inputs)}
    live_at: dict[str, set[str]] = defaultdict(set)
    changed = True
    while changed:
        changed = False
        live: set[str] = set()
        for op in reversed(ops):
            if op.name == "label":
                changed |= live != live_at[op.label]
                live_at[op.label] = set(live)
            elif op.label:
                live = live_at[op.label] | (set() if op.name == "jump" else live)
            outputs = _variables(op.outputs)
            for output in outputs:
                graph[output] |= live - {output}
                if op.name in ("shl", "sar", "shr"):  # Thumb-1 copies the value there first
                    graph[output] |= set(_variables(op.inputs[1:])) - {output}
            live.difference_update(outputs)
            live.update(_variables(op.inputs))
    for name, others in graph.items():
        for other in others:
            graph[other].add(name)
    return graph


def _weights(ops: list[Op], cpu: Cpu | None = None) -> dict[str, float]:
    """How often each variable is used; with `cpu`, where only a working register will do."""
    weights: dict[str, float] = defaultdict(float)
    for op in ops:
        for name in _variables(op.outputs + op.inputs):
            weights[name] += op.weight * (0.1 if cpu and cpu.reaches_spare(op, name) else 1)
    return weights


def _colour(ops: list[Op], graph: Graph, cpu: Cpu) -> tuple[dict[str, Register], set[str]]:
    weights = _weights(ops, cpu)
    mentions = Counter(name for op in ops for name in _variables(op.outputs + op.inputs))
    degree = {name: len(others) for name, others in graph.items()}
    order = []
    while degree:
        easy = [name for name, count in degree.items() if count < len(cpu.registers)]
        easy.sort(key=mentions.__getitem__)  # the last get the registers with the shortest code
        evictable = (name for name in degree if not name.startswith("%"))
        for name in easy or [min(evictable, key=lambda name: weights[name] / degree[name])]:
            order.append(name)
            del degree[name]
            for other in graph[name] & degree.keys():
                degree[other] -= 1
    registers: dict[str, Register] = {}
    for name in reversed(order):
        taken = {registers.get(other) for other in graph[name]}
        if free := [register for register in cpu.registers if register not in taken]:
            registers[name] = Register(free[0])
    return registers, graph.keys() - registers.keys()


def _homes(names: list[str], graph: Graph, cpu: Cpu) -> dict[str, Home]:
    places: list[Home] = [*map(Register, cpu.spare_registers), *range(0, 4 * len(names), 4)]
    chosen: dict[str, int] = {}
    for name in names:
        if not name.startswith("#"):
            taken = {chosen.get(other) for other in graph[name]}
            chosen[name] = next(index for index in range(len(places)) if index not in taken)
    return {name: places[index] for name, index in chosen.items()}


def _evict(ops: list[Op], evicted: set[str], homes: dict[str, Home], cpu: Cpu) -> list[Op]:
    """Pass evicted variables through temporaries. An evicted constant is made again at each use."""
    constants = {op.outputs[0]: op.inputs[0] for op in ops if op.name == "mov"}
    stack = Register(cpu.stack_pointer)
    result = []
    for index, op in enumerate(ops):
        if op.name == "mov" and op.outputs[0] in evicted and op.outputs[0] not in homes:
            continue
        stand_ins: dict[Operand, Operand] = {}
        after = []
        for name in dict.fromkeys(_variables(op.inputs + op.outputs)):
            if name not in evicted:
                continue
            home = homes.get(name)
            if isinstance(home, Register) and cpu.reaches_spare(op, name):
                stand_ins[name] = home
                continue
            stand_ins[name] = temporary = f"%{name}@{index}"
            in_stack = type(home) is int
            source = constants[name] if home is None else home
            if name in op.inputs:
                kind, place = ("load32", (stack, source)) if in_stack else ("mov", (source,))
                result.append(Op(kind, (temporary,), place, "", op.weight))
            if name in op.outputs and in_stack:
                after.append(Op("store32", (), (temporary, stack, source), "", op.weight))
            elif name in op.outputs:
                after.append(Op("mov", (source,), (temporary,), "", op.weight))
        outputs, inputs = (
            tuple(stand_ins.get(each, each) for each in side) for side in (op.outputs, op.inputs)
        )
        result += [replace(op, outputs=outputs, inputs=inputs), *after]
    return result


def _save_moves(ops: list[Op], graph: Graph, registers: dict[str, Register]) -> None:
    """Where it is free, put a result in its operand's register: that drops or shortens code."""
    partners: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for op in ops:
        if op.name in {"mov", "shl", "sar", "shr", *COMMUTATIVE}:
            # An addition, or a shift by a constant, needs no move on any CPU.
            is_free = op.name == "add" or (op.name[0] == "s" and isinstance(op.inputs[1], int))
            for output in _variables(op.outputs):
                for source in _variables(op.inputs[: 1 + (op.name in COMMUTATIVE)]):
                    if source != output and source not in graph[output]:
                        partners[output][source] += op.weight * (0.01 if is_free else 1)
                        partners[source][output] = partners[output][source]
    for name in 3 * list(partners):
        saved: dict[Register, float] = defaultdict(float, {registers[name]: 0})
        for partner, weight in partners[name].items():
            saved[registers[partner]] += weight
        taken = {registers[other] for other in graph[name]}
        registers[name] = max((each for each in saved if each not in taken), key=saved.__getitem__)
