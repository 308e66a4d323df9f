"""Links a classifier's score, when it is first asked for."""

from array import array

from ..format.sections import RATIO_FRACTION, classes_in, described, reciprocal
from ..kernels import kernel, shortcut
from ..kernels.layouts import ABSENT
from ..records import count_of
from ..runtime.link import Arena, lone_output_half

if False:
    from typing import Any

    from ..network import Runner


def link_score(runner: "Runner", net: "Any", _: None, __: None) -> None:
    if not runner.model.sections.statistics:
        raise ValueError("only an anomaly model, or a classifier with statistics, has a score")
    model = runner.model
    arena, tensor = Arena(model, runner.memory, runner.stream), model.tensors[described(model)]
    floor, width = model.sections.statistics[0], count_of(tensor)
    reciprocals = array("H", (reciprocal(deviation, floor) for deviation in range(256)))
    outputs = arena.tensor(-1), count_of(model.tensors[-1]), lone_output_half(model)
    source = tuple(arena.slot(described(model))) + (tensor.multiplier, tensor.offset)
    distance = (kernel("statistics").distance,) + outputs + (classes_in(model), width) + source
    deliver = kernel("calls").deliver, runner.state, arena.scratch, ord("i"), 4, 2
    ending = arena.programs([distance + (reciprocals, arena.scratch), deliver])
    net.score_unit = 1 / width / 4**RATIO_FRACTION
    if "compare" not in runner.programs:
        runner.programs["compare"] = []
        net.compare = shortcut(runner, "compare", net.compare, "totals", ABSENT)
    runner.programs["compare"][:] = runner.programs["classify"][:-1] + ending
