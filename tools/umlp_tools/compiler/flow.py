"""Passes over a list of operations: jumps, what is live, and addresses that step."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import count, filterfalse, groupby

from .arithmetic import OPPOSITE, holds
from .cpus.cpu import Cpu
from .ops import Op, Operand, is_pinned, variables

_ENDS_PATH = {"jump", "leave"}
_HAS_EFFECTS = {"enter", "call"}


def improve(ops: list[Op]) -> list[Op]:
    """Run the passes that come before registers are allocated."""
    ops = straighten(_past_known_tests(straighten(ops)))
    return _split_variables(straighten(_without_dead(list(_without_reloads(ops)))))


def live_at_labels(ops: list[Op]) -> dict[str, set[str]]:
    """Return the variables that may be read after each label."""
    live_at: dict[str, set[str]] = defaultdict(set)
    summary, changed = _summarized(ops), True
    while changed:
        changed = False
        for op, live in _backwards(summary, live_at):
            if op.name == "label" and live != live_at[op.label]:
                live_at[op.label], changed = set(live), True
    return live_at


def _summarized(ops: list[Op]) -> list[Op]:
    """Return the labels and branches, with one operation for each straight run between them."""
    summary: list[Op] = []
    for has_label, run in groupby(ops, key=lambda op: bool(op.label)):
        if has_label:
            summary += run
            continue
        written: set[Operand] = set()
        read: list[Operand] = []
        for op in run:
            read += filterfalse(written.__contains__, op.inputs)
            written.update(op.outputs)
        summary.append(Op("run", tuple(written), tuple(set(read))))
    return summary


def live_after_each(ops: list[Op]) -> Iterator[tuple[Op, set[str]]]:
    """Yield each operation, last first, with the variables that may be read after it."""
    return _backwards(ops, live_at_labels(ops))


def _backwards(ops: list[Op], live_at: dict[str, set[str]]) -> Iterator[tuple[Op, set[str]]]:
    live: set[str] = set()
    for op in reversed(ops):
        if op.name == "jump":
            live = set(live_at[op.label])
        elif op.label and op.name != "label":
            live |= live_at[op.label]
        yield op, live
        live.difference_update(op.outputs)
        live.update(variables(op.inputs))


def constants(ops: list[Op]) -> dict[str, int]:
    """Return the value of each variable that is set only once, to a constant."""
    writes = Counter(output for op in ops for output in op.outputs)
    return {
        output: op.inputs[0]
        for op in ops
        if op.name == "mov" and isinstance(op.inputs[0], int)
        for output in variables(op.outputs)
        if writes[output] == 1 and not is_pinned(output)
    }


def straighten(ops: list[Op]) -> list[Op]:
    """Send jumps to their last stop. Drop jumps that go nowhere, and code that is not reached."""
    size = None
    while size != (size := len(ops)):
        ops = _without_short_jumps(_reached(_to_last_stops(ops)))
    return ops


def _landings(ops: list[Op]) -> dict[str, int]:
    """Return, for each label, the index of the first operation after it that is not a label."""
    landings, following = {}, len(ops)
    for index in reversed(range(len(ops))):
        if ops[index].name == "label":
            landings[ops[index].label] = following
        else:
            following = index
    return landings


def _to_last_stops(ops: list[Op]) -> list[Op]:
    landings = _landings(ops)

    def last_stop(label: str) -> str:
        seen = set()
        while label not in seen and ops[landings[label]].name == "jump":
            seen.add(label)
            label = ops[landings[label]].label
        return ops[landings[label] - 1].label  # of several labels in a row, only the last is used

    return [op._replace(label=last_stop(op.label)) if op.goes_to else op for op in ops]


def _reached(ops: list[Op]) -> list[Op]:
    wanted = {op.goes_to for op in ops}
    kept, is_reached = [], True
    for op in ops:
        if op.name == "label":
            if op.label not in wanted:
                continue
            is_reached = True
        if is_reached:
            kept.append(op)
            is_reached = op.name not in _ENDS_PATH
    return kept


def _without_short_jumps(ops: list[Op]) -> list[Op]:
    kept: list[Op] = []
    for op in ops:
        if op.name == "label":
            while kept[-1:] and kept[-1].goes_to == op.label:
                kept.pop()
            match kept[-2:]:
                case [branch, jump] if branch.goes_to == op.label and jump.name == "jump":
                    if branch.name in OPPOSITE:
                        kept[-2:] = [branch._replace(name=OPPOSITE[branch.name], label=jump.label)]
        kept.append(op)
    return kept


def _past_known_tests(ops: list[Op]) -> list[Op]:
    """Where a constant is set just before a test of it, as a helper's result is, skip the test."""
    landings, known = _landings(ops), constants(ops)
    result = []
    for index, op in enumerate(ops):
        result.append(op)
        if op.name in OPPOSITE:
            result.append(Op("label", label=f"after{index}"))
        if op.name != "mov" or not isinstance(value := op.inputs[0], int):
            continue
        if ops[index + 1].name in ("jump", "label"):
            at = landings[ops[index + 1].label]
            test = ops[at]
            if test.name in OPPOSITE and test.inputs[0] == op.outputs[0]:
                right = test.inputs[1]
                if (other := known.get(right) if isinstance(right, str) else right) is not None:
                    label = test.label if holds(test.name, value, other) else f"after{at}"
                    result.append(Op("jump", label=label))
    return result


def _without_reloads(ops: list[Op]) -> Iterator[Op]:
    """In a straight run with no stores, copy what was loaded rather than load it again."""
    loaded: list[Op] = []
    originals: dict[str, str] = {}
    for op in ops:
        op = op._replace(inputs=op.renamed(originals).inputs) if op.name == "load" else op
        same = (each for each in loaded if op.name == "load" and _is_same_load(each, op))
        if earlier := next(same, None):
            op = Op("mov", op.outputs, earlier.outputs, weight=op.weight)
        if op.name in ("label", "store", "call", "fence", "wait_for_event"):
            loaded, originals = [], {}
        changed = set(op.outputs)
        loaded = [each for each in loaded if changed.isdisjoint(each.outputs + each.inputs)]
        originals = {a: b for a, b in originals.items() if changed.isdisjoint((a, b))}
        if earlier:
            originals |= zip(variables(op.outputs), variables(earlier.outputs), strict=True)
        elif op.name == "load" and changed.isdisjoint(op.inputs):
            loaded.append(op)
        yield op


def _is_same_load(first: Op, second: Op) -> bool:
    return (first.inputs, first.item, first.shift) == (second.inputs, second.item, second.shift)


def _without_dead(ops: list[Op]) -> list[Op]:
    return [
        op
        for op, live in live_after_each(ops)
        if not op.outputs or op.name in _HAS_EFFECTS or not live.isdisjoint(op.outputs)
    ][::-1]


def _split_variables(ops: list[Op]) -> list[Op]:
    """Give a variable a new name for each stretch of its life, so that each finds a register."""
    live_at = live_at_labels(ops)
    parents: dict[str, str] = {}
    numbers = count()

    def root(name: str) -> str:
        while name in parents:
            name = parents[name]
        return name

    def arrive(label: str) -> None:
        for name in sorted(live_at[label] & current.keys()):
            if (first := root(current[name])) != (second := root(f"{name}:{label}")):
                parents[first] = second

    current: dict[str, str] = {}
    result = []
    for op in ops:
        if op.label:
            arrive(op.label)
        inputs = op.renamed(current).inputs
        if op.name == "label":
            current = {n: f"{n}:{op.label}" for n in live_at[op.label] if not is_pinned(n)}
        elif op.name == "jump":
            current = {}
        for output in variables(op.outputs):
            # An update in place keeps its name, which some instructions need.
            if output not in op.inputs and not is_pinned(output):
                current[output] = f"w{next(numbers)}"
        result.append(op._replace(inputs=inputs, outputs=op.renamed(current).outputs))
    roots = {name: root(name) for name in parents}
    return [op.renamed(roots) for op in result]


def with_stepping_addresses(ops: list[Op], cpu: Cpu) -> list[Op]:
    """Join `p += n` to the load or store at p before it, or else to an earlier `p += m`."""
    wanted = Counter(op.goes_to for op in ops)
    result: list[Op] = []
    for op in ops:
        match op:
            case Op("add", (address,), (source, int(stride))) if source == address:
                index = _last_mention(result, address)
                access = result[index]
                if (
                    _is_access_at(access, address)
                    and cpu.steps(access.item, stride)
                    and _is_closed(result[index:], wanted)
                ):
                    result[index] = access._replace(
                        name=f"{access.name}_and_step",
                        outputs=(*access.outputs, address),
                        inputs=(*access.inputs[:-1], stride),
                    )
                    continue
                op = op._replace(
                    inputs=(address, stride + _postponed(result, address, stride, cpu))
                )
        result.append(op)
    return result


def _postponed(ops: list[Op], address: Operand, stride: int, cpu: Cpu) -> int:
    """Take out the last step of `address`, if offsets can stand in for it, and give its size."""
    accesses: list[int] = []
    for index in reversed(range(len(ops))):
        match op := ops[index]:
            case Op("add", (target,), (source, int(step))) if target == source == address:
                moved = {at: (ops[at], int(ops[at].inputs[-1]) + step) for at in accesses}
                reaches = (cpu.reaches(each.item, offset) for each, offset in moved.values())
                if not (all(reaches) and cpu.takes("add", step + stride)):
                    break
                for at, (each, offset) in moved.items():
                    ops[at] = each._replace(inputs=(*each.inputs[:-1], offset))
                del ops[index]
                return step
            case Op(inputs=[*_, int(offset)]) if _is_access_at(op, address, offset):
                accesses.append(index)
            case _ if op.label or address in op.outputs + op.inputs:
                break
    return 0


def _last_mention(ops: list[Op], variable: Operand) -> int:
    indexes = reversed(range(len(ops)))
    return next((each for each in indexes if variable in ops[each].outputs + ops[each].inputs), 0)


def _is_access_at(op: Op, address: Operand, offset: int = 0) -> bool:
    is_alone = (op.outputs + op.inputs).count(address) == 1
    return op.name in ("load", "store") and op.inputs[-2:] == (address, offset) and is_alone


def _is_closed(ops: list[Op], wanted: Counter[str]) -> bool:
    """Say whether no branch enters or leaves `ops`. `wanted` counts all the branches."""
    labels = {op.label: wanted[op.label] for op in ops if op.name == "label"}
    return Counter(op.label for op in ops if op.goes_to) == Counter(labels)
