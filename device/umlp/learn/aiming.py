"""Links the programs that set a step's targets, in the last layer's own integers."""

import struct
from math import ldexp

from ..format import MAP_SIZE, OUTPUT_MAP
from ..format.sections import input_map
from ..kernels import kernel, link_steps
from ..kernels.state import ANSWER
from ..records import ANOMALY, CLASSIFY, SIGMOID, SOFTMAX, count_of, labels_of
from .rows import fetch
from .scales import output_fraction

if False:
    from typing import Any

    from ..runner import Runner
    from ..runtime.link import Arena
    from .targets import Targets

_MOST_TARGET = 32767


def aim(targets: "Targets", runner: "Runner", arena: "Arena") -> "Any":
    """Fill in `targets`, and return the program for the usual kind of `y`."""
    model = runner.model
    targets.runner, targets.count = runner, count_of(model.tensors[-1])
    targets.one = ldexp(1, output_fraction(model))
    targets.misses = bytearray(6 * targets.count)  # which has room for the values after them
    targets.values = memoryview(targets.misses)[4 * targets.count :]
    if model.header.task == ANOMALY:  # it should reproduce what it was given
        targets.values = arena.tensor(model.header.compared)
        targets.for_reals = link_steps([], ())
        return targets.for_reals
    return _for_classes(targets) if model.header.task == CLASSIFY else for_reals(targets)


def for_reals(targets: "Targets") -> "Any":
    """Targets are taken as readings are, through each output map in reverse."""
    runner = targets.runner
    maps = bytearray(fetch(runner, runner.model.sections.output_maps))
    for at in range(0, len(maps), MAP_SIZE):
        base, gain, exponent = struct.unpack_from(OUTPUT_MAP, maps, at)
        low, high = (ldexp(base + side * abs(gain) // 2, -exponent) for side in (-1, 1))
        maps[at : at + MAP_SIZE] = input_map(low, high, -_MOST_TARGET, _MOST_TARGET)
    take = kernel("calls").take, runner.state, ANSWER, maps, len(maps), targets.values
    as_values = 0, 0, 0, 0  # not as bytes, which have a multiplier and offset and may be pixels
    refuse = kernel("learning").refuse_clipped, runner.state
    targets.number = [0]
    targets.for_reals = link_steps([take + (targets.count,) + as_values, refuse], (targets.misses,))
    return targets.for_reals


def least_limit(targets: "Targets") -> int:
    """A miss that is never taken for a wild one: a quarter of the targets' usual spread."""
    return max(min(int(targets.one) // 4, _MOST_TARGET // 16), 16)


def _for_classes(targets: "Targets") -> "Any":
    runner = targets.runner
    labels = labels_of(runner.model)
    if labels:
        targets.labels = labels
    for index, label in enumerate(labels):
        if _number_in(label) != index and _number_in(label) in range(len(labels)):
            targets.are_numbers = True
    one, zero = min(int(targets.one), _MOST_TARGET), 0
    # Only a probability's two classes part at one half. Any other lone output's part at zero.
    if targets.count == 1 and runner.model.operations[-1].activation not in (SIGMOID, SOFTMAX):
        one, zero = one - one // 2, -(one // 2)
    step = kernel("learning").set_class, runner.state, targets.values, targets.count, one, zero
    targets.class_step, targets.for_classes = step, link_steps([step], (targets.misses,))
    return targets.for_classes


def _number_in(label: str) -> "int | None":
    """The whole number that a label spells, if it does."""
    try:
        return int(float(label)) if float(label) % 1 == 0 else None
    except ValueError:
        return None
