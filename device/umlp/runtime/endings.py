"""Every method runs the same body, and then an ending of its own that makes its answer."""

from ..kernels import kernel
from ..model.curves import EXPONENTIAL, POSITION_FRACTION
from ..model.queries import count_of
from ..model.records import ANOMALY, CLASSIFY, SHARE_FRACTION, SIGMOID, SOFTMAX
from ..modules import module

if False:
    from collections.abc import Iterator
    from typing import Any

    from ..kernels.state import Step
    from ..model.records import Model
    from .arena import Arena
    from .runner import Runner

calls = kernel("calls")

_MOST = 32767


def link_methods(runner: "Runner", arena: "Arena", body: "list[Any]") -> None:
    """Make `runner` run the arena's model from now on. If that fails, nothing changes."""
    endings = _endings(runner.state, arena)
    linked = [(name, body + arena.programs(steps)) for name, steps in endings]
    for name, programs in linked:
        runner.programs.setdefault(name, programs)[:] = programs
    runner.model, runner.memory = arena.model, arena.memory


def softmax_step(arena: "Arena") -> "Step":
    last = arena.model.tensors[-1]
    table = module("model.curves").table(EXPONENTIAL)
    shift = POSITION_FRACTION - last.fraction
    return calls.softmax, arena.tensor(-1), count_of(last), table, shift


def lone_output_half(model: "Model") -> int:
    """What a lone output must exceed to mean class 1. With more outputs, none can."""
    if count_of(model.tensors[-1]) > 1:
        return _MOST
    return 1 << (SHARE_FRACTION - 1) if model.operations[-1].activation == SIGMOID else 0


def _endings(state: object, arena: "Arena") -> "Iterator[tuple[str, list[Step]]]":
    model, result, scratch = arena.model, arena.tensor(-1), arena.scratch
    count, activation = count_of(model.tensors[-1]), model.operations[-1].activation
    yield "forward", [(calls.deliver, state, result, ord("h"), 2, count)]

    maps = model.sections.output_maps
    predict = [softmax_step(arena)] if activation == SOFTMAX else []
    predict.append((calls.unscale, result, count, maps, len(maps), scratch))
    yield "predict", predict + [(calls.deliver, state, scratch, ord("f"), 4, count)]

    if model.header.task == CLASSIFY:
        yield "classify", [(calls.choose, state, result, count, lone_output_half(model))]
    if model.header.task == ANOMALY:
        compare = calls.compare, arena.tensor(model.header.compared), result, count, scratch
        yield "compare", [compare, (calls.deliver, state, scratch, ord("i"), 4, 2)]
