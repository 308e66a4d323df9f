"""Makes the Network that users see, around a runner whose body is linked."""

from array import array

from .kernels import shortcut
from .kernels.state import ABSENT
from .model.queries import count_of, labels_of
from .model.records import ANOMALY, CLASSIFY
from .network import Network
from .runtime.arena import Arena
from .runtime.endings import link_methods

if False:
    from typing import Any

    from .model.records import Model
    from .runtime.runner import Runner


def network_for(runner: "Runner", model: "Model", memory: bytearray, body: "list[Any]") -> Network:
    link_methods(runner, Arena(model, memory, runner.stream), body)
    net, header = Network(), model.header
    net.runner, net.inputs, net.outputs = runner, runner.inputs, count_of(model.tensors[-1])
    net.task, net.window, net.threshold = header.task, header.window, header.threshold
    classes = max(net.outputs, 2) if net.task == CLASSIFY else net.outputs
    net.labels = labels_of(model) or range(classes)
    if net.task == ANOMALY:
        net.score_unit = 1 / net.outputs / 4 ** model.tensors[header.compared].fraction
    net.streamed = runner.stream is not None
    runner.bad_answer = "out must be an array('f') of %d" % net.outputs
    net.result = array("h", bytes(2 * net.outputs))
    for name, parameter, default in (
        ("classify", ABSENT, None),
        ("forward", ABSENT, net.result),
        ("predict", "out", ABSENT),
        ("compare", "totals", ABSENT),
    ):
        if name in runner.programs:
            setattr(net, name, shortcut(runner, name, getattr(net, name), parameter, default))
    return net
