"""Links the programs that rehearsal.py runs. kernels/source/statistics.py has their arithmetic.

One turn of practice is these steps, which touch only the last layer and the tensor that it reads:

    next_class    choose a class, and make its label the targets (set_class)
    imagine       fill the tensor with a random sample of that class
    distill       if the class is held, make the targets what the layer's old copy gives
    the layer     give the outputs, and then their softmax or hinge
    recentre      take the centre of all classes from the tensor, and choose a step size
    update_rows   move the weights towards the targets

A real sample has the last two as well.
"""

from array import array
from math import ldexp

from ..format.sections import COUNT_SIZE, class_size, classes_in, described, rarities_in
from ..kernels import kernel
from ..kernels.layouts import GAIN_SHIFT, LIFT_SHIFT, RATE_BYTES
from ..ops import layer_of
from ..records import SOFTMAX
from ..runtime.link import Arena, lone_output_half, softmax_step
from . import Practice, copy_of, first_random, gives_probabilities, sum_power, z_fraction

if False:
    from collections.abc import Iterator
    from typing import Any

    from ..kernels.layouts import Step
    from ..network import Runner
    from ..ops.dense import Layer
    from ..records import Model, Tensor
    from . import Session

statistics, learning = kernel("statistics"), kernel("learning")

# After each real sample come this many imagined ones, in whole passes over the classes.
_USUAL_TURNS = 20
_LEAST_PASSES = 2

# How far a step moves a row's `z` at a usual sample, for each unit that its output missed by.
_REACH_OF_PROBABILITIES = 2
_REACH_OF_SCORES = 0.5
_LIFT = 0.1  # how far it moves at the centre, as a part of that

_MOST_LENGTH = 0x1FFFFFFF
_STEP_FRACTION = 15  # the fraction bits of a step size


def link_statistics(runner: "Runner", session: "Session") -> None:
    """Make each class's statistics follow its real samples, and link any rehearsal's practice."""
    arena = Arena(runner.model, runner.memory, runner.stream)  # here, with little stack in use
    last = _LastLayer(runner.state, arena, session)
    following = [last.update_class()] + last.hinge(session.targets.values)
    session.after_forward = arena.programs(following)
    if session.options.rehearse:
        session.practice = last.link_practice()


class _LastLayer:
    """Makes the steps that work on the last layer, and on the tensor that it reads."""

    def __init__(self, state: object, arena: Arena, session: "Session") -> None:
        model, options = arena.model, session.options
        self.model, self.state, self.targets = model, state, session.targets
        self.arena, self.classes = arena, classes_in(model)
        self.layer: Layer = layer_of(model, len(model.operations) - 1)
        self.inputs, self.outputs = self.arena.slot(described(model)), self.arena.slot(-1)
        self.class_count = max(self.layer.outputs, 2)
        self.is_softmax = self.layer.operation.activation == SOFTMAX
        self.has_hinge = options.rehearse and not (options.loss or gives_probabilities(model))
        self.random, self.step_size = array("i", [first_random(options.seed)]), array("i", [0])

    def link_practice(self) -> Practice:
        layer, state, count, practice = self.layer, self.state, self.class_count, Practice()
        practice.classes, practice.random = self.classes, self.random
        practice.rarities = practice.to_hold = rarities_in(self.model)
        if not gives_probabilities(self.model):
            practice.to_hold = b"\1" * count
        practice.shown, practice.slowing = bytearray(b"\1" * count), bytearray(1)
        practice.held, practice.halvings = bytearray(count), bytearray(count)
        self.centre, self.usual_length = _centre_of(self.model, layer)
        strengths = _strengths(self.model, layer, self.usual_length, self.targets.one)
        practice.rates = [(bytearray(RATE_BYTES), strength) for strength in strengths]

        real = self._update(practice, self.targets.values, bytes(count))
        practice.learn = self.arena.programs(list(real) + [(learning.count_step, state)])

        # Imagined samples have targets of their own, since the loss needs the real sample's.
        targets = memoryview(bytearray(2 * layer.outputs))
        imagine: Step = statistics.imagine, state, self.classes, layer.inputs, self.inputs.memory
        imagine += _value_scaling(layer.source) + (self.random,)
        softmax = [softmax_step(self.arena)] if self.is_softmax else []
        turn = [
            (statistics.next_class, state, count, self.classes, layer.inputs),
            (learning.set_class, state, targets, layer.outputs) + self.targets.levels,
            imagine,
        ]
        if any(practice.to_hold):
            old = copy_of(layer)
            pairs, copy = zip(layer.operation.blocks, old.operation.blocks), kernel("weights").copy
            practice.remember = self.arena.programs([(copy, a, b, len(a)) for a, b in pairs])
            outputs = self.outputs.memory, targets, layer.outputs
            turn += self._forward(old) + softmax
            turn.append((statistics.distill, state, practice.held) + outputs)
        turn += self._forward(layer) + softmax + self.hinge(targets)
        turn.extend(self._update(practice, targets, practice.halvings))
        programs = self.arena.programs(turn)
        turns = count * max(_LEAST_PASSES, _USUAL_TURNS // count)
        practice.practise, practice.practise_evenly = programs * turns, programs * (turns - 1)

        half = lone_output_half(self.model)
        choose = kernel("calls").choose, state, self.outputs.memory, layer.outputs, half
        practice.examine = self.arena.programs([imagine] + self._forward(layer) + [choose])
        return practice

    def update_class(self) -> "Step":
        classes = self.class_count, self.classes, self.layer.inputs
        source = self.inputs.memory, self.layer.source.multiplier, self.layer.source.offset
        return (statistics.update_class, self.state) + classes + source + (self.random,)

    def hinge(self, targets: memoryview) -> "list[Step]":
        """Return the step that keeps plain scores from shrinking to their targets, if it is due."""
        step = statistics.hinge, self.outputs.memory, targets, self.layer.outputs
        return [step + self.targets.levels] if self.has_hinge else []

    def _forward(self, layer: "Layer") -> "list[Step]":
        return list(layer.steps([self.inputs], self.outputs, self.arena.scratch))

    def _update(self, practice: Practice, targets: "Any", halvings: "Any") -> "Iterator[Step]":
        """Yield the steps that move the layer towards `targets`."""
        layer, inputs, source = self.layer, self.inputs.memory, self.layer.source
        centring = inputs, layer.inputs, self.centre, source.multiplier, source.offset
        sizing = self.usual_length, self.state, halvings, practice.slowing, self.step_size
        yield (statistics.recentre,) + centring + sizing
        # Under softmax a taught class can win alone, so the others keep their weights exactly.
        may_move = memoryview(practice.shown if self.is_softmax else b"\1" * self.class_count)
        (weight_rate, _), (bias_rate, _) = practice.rates
        for block, row, rows in layer.runs():
            yield (
                statistics.update_rows,
                block,
                rows,
                layer.tile_size,
                memoryview(layer.operation.blocks[-1])[4 * row :],
                sum_power(layer) - layer.shift,
                targets[2 * row :],
                self.outputs.memory[2 * row :],
                may_move[row:],
                layer.inputs,
                inputs,
                self.centre,
                self.step_size,
                weight_rate,
                bias_rate,
                self.random,
            )


def _value_scaling(tensor: "Tensor") -> "tuple[int, int]":
    """Return the value that byte 0 stands for, and what a sixteenth of a byte adds, times 65536."""
    return (16384 - tensor.offset) // tensor.multiplier, (1 << 27) // tensor.multiplier


def _centre_of(model: "Model", layer: "Layer") -> "tuple[array[int], int]":
    """Return the classes' mean, as values, and the usual squared distance from it, in bytes."""
    classes, size, width = classes_in(model), class_size(model), layer.inputs
    known = [at + COUNT_SIZE for at in range(0, len(classes), size) if classes[at]] or [COUNT_SIZE]
    base, gain = _value_scaling(layer.source)
    centre, length = array("h", bytes(2 * width)), 0
    for index in range(width):
        middle = sum(classes[at + index] for at in known) // len(known)
        centre[index] = max(-32767, min(base + ((gain * middle) >> 12), 32767))
        for at in known:
            # A deviation is in half bytes, and the square of a normal one is 2/pi of the variance.
            mean, deviation = classes[at + index], classes[at + width + index]
            length += (mean - middle) ** 2 + 2 * deviation**2 // 5
    return centre, max(1, min(length // len(known), _MOST_LENGTH))


def _strengths(model: "Model", layer: "Layer", usual_length: int, one: float) -> "list[float]":
    """Return what `update_rows` multiplies an error by: for a weight, and for a bias.

    The kernel works out, with each input's `offset` in bytes from the centre:

        error = miss * step_size
        weight += error * strength * offset >> GAIN_SHIFT
        bias += error * strength >> LIFT_SHIFT

    `z` should move by error * z_step. It moves by each weight's change * offset / bytes_a_value,
    over 2**power, and the squared offsets add up to about `usual_length`. A bias has `shift` more
    fraction bits than `z`.
    """
    reach = _REACH_OF_PROBABILITIES if gives_probabilities(model) else _REACH_OF_SCORES
    # A usual sample's step size is one half.
    z_step = ldexp(2 * reach / one, z_fraction(layer) - _STEP_FRACTION)
    bytes_a_value = ldexp(layer.source.multiplier, -15)
    weight_step = ldexp(z_step * bytes_a_value / usual_length, sum_power(layer) + GAIN_SHIFT)
    return [weight_step, ldexp(z_step * _LIFT, layer.shift + LIFT_SHIFT)]
