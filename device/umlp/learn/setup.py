"""Starts a Trainer's session, on a stand-in for the network that it is to replace."""

import struct
from math import ldexp

from ..format import MAP_SIZE, OUTPUT_MAP
from ..format.sections import class_count, input_map
from ..kernels import kernel, link_steps
from ..kernels.layouts import RATE_BYTES, STATE_ANSWER
from ..network import Runner
from ..ops import layers_of
from ..records import ANOMALY, CLASSIFY, SIGMOID, changed, count_of, labels_of
from ..runtime.link import Arena, arena_size, lone_output_half, new_memory
from ..runtime.plan import plan
from . import (
    MOST_TARGET,
    Session,
    Targets,
    bit_length,
    gives_probabilities,
    output_fraction,
    weight_fraction,
    z_fraction,
)

if False:
    from typing import Any

    from ..kernels.layouts import Step
    from ..records import Model
    from . import Options

learning = kernel("learning")

# With no statistics, a class may come this often before all have come, and more with many classes.
_FIRST_ROUND = 10
_PER_BIT_OF_CLASSES = 2


def staged_runner(runner: Runner, model: "Model", first: int, last_steps: "list[Any]") -> Runner:
    """Return a stand-in for `runner` that runs `model`, once `last_steps` have been taken."""
    staged = Runner(runner.inputs, runner.stream, runner.state)
    staged.is_biased, staged.states = runner.is_biased, runner.states
    # Going backward needs each trained layer's inputs again, so no other tensor may overwrite them.
    staged.model = changed(model, places=plan(model, range(first, len(model.tensors))))
    if arena_size(staged.model) <= len(runner.memory):
        staged.memory = runner.memory  # whose padding must be zero, or its weights would move
        last_steps.append([(learning.clear, runner.memory, len(runner.memory) & ~3)])
    else:
        staged.memory = new_memory(staged.model)
    return staged


def new_session(runner: Runner, options: "Options") -> Session:
    """Return a staged runner's session, with its targets and room for its rates."""
    model, state, session = runner.model, runner.state, Session()
    arena = Arena(model, runner.memory, runner.stream)
    session.options, session.targets = options, _targets(state, arena, options)
    session.fractions = _rate_fractions(model, options, runner.is_biased)
    session.rates, session.after_forward = bytearray(RATE_BYTES * len(session.fractions)), []
    keeps_classes = options.rehearse and model.header.task == CLASSIFY
    # A network that was just created, and so has no checksum, has nothing to lose.
    if keeps_classes and model.checksum and not model.sections.statistics:
        session.after_forward = arena.programs([_class_counting(state, class_count(model))])
    return session


def _rate_fractions(model: "Model", options: "Options", is_biased: bool) -> "list[int | None]":
    fractions: list[int | None] = []
    for layer in list(layers_of(model))[options.first :]:
        # A weight moves by gain * input / 65536.
        fractions.append(16 + weight_fraction(layer) - layer.source.fraction)
        fractions.append(z_fraction(layer) + layer.shift if is_biased else None)
    return fractions


def _class_counting(state: object, classes: int) -> "Step":
    counts = bytearray(classes + 1)
    counts[-1] = _FIRST_ROUND + _PER_BIT_OF_CLASSES * bit_length(classes)
    return learning.count_class, state, classes, counts


def _targets(state: object, arena: Arena, options: "Options") -> Targets:
    """Make the targets, with a program to set them from each kind of `y` that the task has."""
    model, targets = arena.model, Targets()
    task, count = model.header.task, count_of(model.tensors[-1])
    targets.count, targets.one = count, ldexp(1, output_fraction(model))
    by_default = task == CLASSIFY and gives_probabilities(model)
    targets.is_entropy = options.loss == "cross_entropy" if options.loss else by_default
    targets.is_sigmoid = model.operations[-1].activation == SIGMOID
    targets.misses = bytearray(6 * count)  # which has room for the values after them
    targets.values, owners = memoryview(targets.misses)[4 * count :], (targets.misses,)
    if task == ANOMALY:  # it should reproduce what it was given
        targets.values, targets.programs = arena.tensor(model.header.compared), [link_steps([], ())]
        return targets
    for_reals = [_take_reals(state, arena, targets), (learning.refuse_clipped, state)]
    if task == CLASSIFY:
        _describe_classes(targets, model)
        classes = (state, targets.values, count) + targets.levels
        targets.for_classes = [link_steps([(learning.set_class,) + classes], owners)]
        for_reals.append((learning.find_class,) + classes + (lone_output_half(model),))
    targets.for_reals, targets.number = [link_steps(for_reals, owners)], [0]
    targets.programs = targets.for_classes or targets.for_reals
    return targets


def _take_reals(state: object, arena: Arena, targets: Targets) -> "Step":
    """Return the step that takes targets as readings are taken, by each output map in reverse."""
    maps = arena.model.sections.output_maps
    maps = bytearray(arena.stream.fetch(maps) if arena.stream and type(maps) is range else maps)
    for at in range(0, len(maps), MAP_SIZE):
        base, gain, exponent = struct.unpack_from(OUTPUT_MAP, maps, at)
        low, high = (ldexp(base + side * abs(gain) // 2, -exponent) for side in (-1, 1))
        maps[at : at + MAP_SIZE] = input_map(low, high, -MOST_TARGET, MOST_TARGET)
    take = kernel("calls").take, state, STATE_ANSWER, maps, len(maps), targets.values, targets.count
    return take + (0, 0, 0, 0)  # as values: bytes would have a multiplier and offset, or be pixels


def _describe_classes(targets: Targets, model: "Model") -> None:
    labels = targets.labels = labels_of(model)
    for index, label in enumerate(labels):
        if _number_in(label) != index and _number_in(label) in range(len(labels)):
            targets.are_numbers = True
    one = min(int(targets.one), MOST_TARGET)
    # Only a probability's two classes part at one half. Any other lone output's part at zero.
    parts_at_zero = targets.count == 1 and not gives_probabilities(model)
    targets.levels = (one - one // 2, -(one // 2)) if parts_at_zero else (one, 0)


def _number_in(label: str) -> "int | None":
    """Return the whole number that a label spells, if it does."""
    try:
        return int(float(label)) if float(label) % 1 == 0 else None
    except ValueError:
        return None
