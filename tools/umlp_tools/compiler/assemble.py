"""Encodes operations whose registers are chosen, and finds the size of each branch."""

from itertools import accumulate

from .arithmetic import OPPOSITE
from .cpus.cpu import Cpu, Frame
from .flow import straighten
from .ops import Op, Register

_SHORTEST = bytes(2)
_OPPOSITE = OPPOSITE | {"minus": "plus", "plus": "minus"}  # by the sign of the last result


def assemble(ops: list[Op], stack: int, cpu: Cpu) -> bytes:
    """Return a function's machine code. Its evicted variables take `stack` bytes."""
    written = frozenset(each for op in ops for each in op.outputs if isinstance(each, Register))
    frame = Frame(written, stack, any(op.name == "call" for op in ops))
    encoded = [op if op.label else op._replace(code=_encode(op, frame, cpu)) for op in ops]
    ops = cpu.refine(straighten([op for op in _with_early_returns(encoded) if op.label or op.code]))
    return _laid_out(ops, cpu)


def _laid_out(ops: list[Op], cpu: Cpu) -> bytes:
    pieces = [_SHORTEST if op.goes_to else op.code for op in ops]
    # Branches start short and grow until every one reaches.
    starts: list[int] = []
    while starts != (starts := [0, *accumulate(map(len, pieces))]):
        labels = {op.label: starts[index] for index, op in enumerate(ops) if op.name == "label"}
        for index, op in enumerate(ops):
            if op.goes_to:
                if abs(distance := labels[op.label] - starts[index]) > cpu.jump_reach:
                    leg = cpu.jump_reach if distance > 0 else -cpu.jump_reach
                    return _laid_out(_with_stop(ops, starts, index, leg), cpu)
                pieces[index] = _go(op, distance, cpu)
    return b"".join(cpu.with_alignment(ops, pieces))


def _with_stop(ops: list[Op], starts: list[int], index: int, leg: int) -> list[Op]:
    """Send a branch by way of a jump that it can reach, where the code runs least."""
    near = (at for at in range(1, len(ops)) if 0.5 < (starts[at] - starts[index]) / leg < 0.9)
    at = min(near, key=lambda at: 0 if ops[at - 1].name == "jump" else ops[at].weight)
    stop, beyond = f"stop{len(ops)}", f"beyond{len(ops)}"
    detour = [Op("jump", label=beyond), Op("label", label=stop), Op("jump", label=ops[index].label)]
    ops = [*ops[:index], ops[index]._replace(label=stop), *ops[index + 1 :]]
    return [*ops[:at], *detour, Op("label", label=beyond), *ops[at:]]


def _with_early_returns(ops: list[Op]) -> list[Op]:
    """Where leaving takes no more room than a jump, leave rather than jump there."""
    match ops[-2:]:
        case [Op("label", label=end), Op("leave") as leave] if len(leave.code) == len(_SHORTEST):
            return [leave if (op.name, op.label) == ("jump", end) else op for op in ops]
    return ops


def _encode(op: Op, frame: Frame, cpu: Cpu) -> bytes:
    numbers = _numbers(op)
    match op.name, numbers:
        case "enter", _:
            return cpu.enter(frame)
        case "leave", _:
            return cpu.leave(frame)
        case "fence", _:
            return cpu.fence
        case "send_event", _:
            return cpu.send_event
        case "wait_for_event", _:
            return cpu.wait_for_event
        case "call", _:
            return cpu.call(numbers[len(op.outputs)])
        case "mov", [target, Register() as source]:
            return cpu.move(target, source)
        case "mov", [target, value]:
            return cpu.constant(target, value)
        case "extract", _:
            return cpu.extract(*numbers)
        case "load" | "store", [register, address, offset]:
            return cpu.access(op.name, op.item, register, address, offset, op.shift.amount)
        case ("load_and_step", [register, _, address, stride]) | (
            "store_and_step",
            [_, register, address, stride],
        ):
            kind = op.name.removesuffix("_and_step")
            return cpu.access_and_step(kind, op.item, register, address, stride)
    if op.shift.amount:
        return cpu.compute_shifted(op.name, op.shift, *numbers)
    return cpu.compute(op.name, *numbers)


def _go(op: Op, distance: int, cpu: Cpu) -> bytes:
    if op.name == "jump":
        return cpu.jump(distance)
    operands = _numbers(op)
    if near := cpu.branch(op.name, operands, distance):
        return near
    size = len(cpu.branch(_OPPOSITE[op.name], operands, 8) or b"")
    onward = cpu.jump(distance - size)
    return (cpu.branch(_OPPOSITE[op.name], operands, size + len(onward)) or b"") + onward


def _numbers(op: Op) -> list[int]:
    return [each for each in op.outputs + op.inputs if isinstance(each, int)]
