"""Links a rehearsal's programs. kernels/source/statistics.py has their arithmetic."""

from array import array
from math import ldexp

from ..format.sections import COUNT_SIZE, class_count, class_size, classes_in, described
from ..kernels import kernel
from ..ops import layer_of
from ..ops.dense import Layer
from ..records import SIGMOID, SOFTMAX, Operation
from ..runtime.link import Arena, lone_output_half, softmax_step
from .rarity import has_rare_class, rarities_in
from .scales import first_random, power, z_fraction

if False:
    from collections.abc import Iterator
    from typing import Any

    from ..kernels.state import Step
    from ..records import Model, Tensor
    from ..runner import Runner
    from .lesson import Choices, Lesson
    from .rehearsal import Rehearsal
    from .targets import Targets

# After each real sample come this many imagined ones, in whole passes over the classes.
_USUAL_TURNS = 20
_LEAST_PASSES = 2

# How far a step moves a row's `z` at a usual sample, for each unit that its output missed by.
_REACH_OF_SHARES = 2
_REACH_OF_OTHERS = 0.5
_LIFT = 0.1  # how far it moves at the centre, as a part of that

_MOST_LENGTH = 0x1FFFFFFF
_ERROR_FRACTION = 15  # the fraction bits of `shortening`, by which `nudge` multiplies a miss
_LIFT_SHIFT = 16  # what `multiply_q16` drops
_GAIN_ROOM = 6  # as in the kernel
_GAIN_SHIFT = _LIFT_SHIFT + _GAIN_ROOM


def link_statistics(runner: "Runner", lesson: "Lesson", choices: "Choices") -> None:
    """Make each class's statistics follow its samples, and give `lesson` any rehearsal."""
    linker = _Linker(runner, lesson.targets, choices.seed)
    set_targets, backward = lesson.programs[:1], lesson.programs[-1:]
    forward = lesson.programs[1:-1] + linker.arena.programs([linker.follow()])
    lesson.programs[:] = set_targets + forward + backward
    if choices.rehearses:
        lesson.rehearsal = linker.rehearsal(set_targets, forward + [lesson.misses])


class _Linker:
    def __init__(self, runner: "Runner", targets: "Targets", seed: int) -> None:
        model = self.model = runner.model
        self.state, self.targets = runner.state, targets
        self.arena, self.classes = Arena(model, runner.memory, runner.stream), classes_in(model)
        self.layer: Layer = layer_of(model, len(model.operations) - 1)
        self.values, self.outputs = self.arena.slot(described(model)), self.arena.slot(-1)
        self.is_softmax = self.layer.operation.activation == SOFTMAX
        self.random = array("i", [first_random(seed)])

    def follow(self) -> "Step":
        classes = class_count(self.model), self.classes, self.layer.inputs
        source = self.values.memory, self.layer.source.multiplier, self.layer.source.offset
        return (kernel("statistics").follow, self.state) + classes + source + (self.random,)

    def rehearsal(self, set_class: "list[Any]", forward: "list[Any]") -> "Rehearsal":
        model, link, count = self.model, self.arena.programs, class_count(self.model)
        size = class_size(model)
        has_new = not all(self.classes[y * size] for y in range(count))  # it has no samples yet
        from .rehearsal import Rehearsal

        rehearsal = Rehearsal(count, self.random, has_new)
        rehearsal.classes, rehearsal.class_size = self.classes, size
        self.centre, self.usual_length = _centre_of(model, self.layer)
        rates = rehearsal.rates_for(_strengths(self.layer, self.usual_length, self.targets.one))
        # Under softmax a taught class can win alone, so the others keep their weights exactly.
        self.may_move = memoryview(rehearsal.shown if self.is_softmax else b"\1" * count)

        shortening = array("i", [0])
        pivot, nudges = [self._pivot(shortening)], list(self._nudges(rates, shortening))
        rehearsal.set_class, rehearsal.observe = set_class, set_class + forward
        rehearsal.learn = link(pivot + nudges + [(kernel("learning").count_step, self.state)])
        turn = kernel("statistics").next_class, self.state, count, self.classes, self.layer.inputs
        imagine, run = [self.targets.class_step, self._imagining()], self._running(self.layer)
        shares = [softmax_step(self.arena)] if self.is_softmax else []
        turns = count * max(_LEAST_PASSES, _USUAL_TURNS // count)
        evenly = link([turn] + imagine + run + shares + pivot + nudges) * turns
        rehearsal.practice_after = [evenly] * count
        if has_rare_class(model):
            rarities = rarities_in(model)
            halvings = bytearray(max(rarity - 1, 0) for rarity in rarities)
            aim = [turn] + imagine
            if _gives_shares(self.layer):  # plain scores must all shrink to their targets' size
                rehearsal.held[:] = halvings
                aim += self._running(_copy_of(self.layer)) + shares + [self._hold(rehearsal.held)]
            discount = kernel("statistics").discount, self.state, rehearsal.held, halvings
            steps = aim + run + shares + pivot + [discount + (shortening,)] + nudges
            sparingly = link(steps) * turns
            # An added class has no known share, so it is taught as if all were equal.
            rehearsal.practice_after = [sparingly if known else evenly for known in rarities]
        outputs = self.outputs.memory, self.layer.outputs, lone_output_half(model)
        rehearsal.examine = link(imagine + run + [(kernel("calls").choose, self.state) + outputs])
        return rehearsal

    def _imagining(self) -> "Step":
        """Makes up what the last layer reads for a sample of some class."""
        imagine = kernel("statistics").imagine, self.state, self.classes, self.layer.inputs
        return imagine + (self.values.memory,) + _value_scaling(self.layer.source) + (self.random,)

    def _running(self, layer: Layer) -> "list[Step]":
        return list(layer.steps([self.values], self.outputs, self.arena.scratch))

    def _hold(self, held: bytearray) -> "Step":
        outputs = self.outputs.memory, self.targets.values, self.layer.outputs
        return (kernel("statistics").hold, self.state, held) + outputs

    def _pivot(self, shortening: "array[int]") -> "Step":
        source = self.layer.source
        pivot = kernel("statistics").pivot, self.values.memory, self.layer.inputs, self.centre
        return pivot + (source.multiplier, source.offset, self.usual_length, shortening)

    def _nudges(self, rates: "list[bytearray]", shortening: "array[int]") -> "Iterator[Step]":
        layer, (weight_rate, bias_rate) = self.layer, rates
        for block, row, rows in layer.runs():
            yield (
                kernel("statistics").nudge,
                block,
                rows,
                layer.tile_size,
                memoryview(layer.operation.blocks[-1])[4 * row :],
                power(layer) - layer.shift,
                self.targets.values[2 * row :],
                self.outputs.memory[2 * row :],
                self.may_move[row:],
                layer.inputs,
                self.values.memory,
                self.centre,
                shortening,
                weight_rate,
                bias_rate,
                self.random,
            )


def _gives_shares(layer: Layer) -> bool:
    return layer.operation.activation in (SIGMOID, SOFTMAX)


def _copy_of(layer: Layer) -> Layer:
    old = layer.operation
    blocks = [bytearray(block) for block in old.blocks]
    operation = Operation(old.kind, old.activation, old.sources, old.settings, blocks)
    return Layer(operation, [layer.source], layer.target)


def _value_scaling(tensor: "Tensor") -> "tuple[int, int]":
    """The value in the middle of byte 0, and what a sixteenth of a byte adds, times 65536."""
    return (16384 - tensor.offset) // tensor.multiplier, (1 << 27) // tensor.multiplier


def _centre_of(model: "Model", layer: "Layer") -> "tuple[array[int], int]":
    """The mean of all classes as values, and a sample's usual squared distance from it in bytes."""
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


def _strengths(layer: "Layer", usual_length: int, one: float) -> "list[float]":
    """What `nudge` multiplies an error by: for a weight, per byte of distance, and for a bias.

    The kernel's `_nudge_row` works out, with `away` in bytes from the centre:

        error = miss * shortening
        weight += error * strength * away >> _GAIN_SHIFT
        bias += error * strength >> _LIFT_SHIFT

    `z` should move by error * z_step. It moves by each weight's change times away / bytes_a_value,
    over 2**power, and the squares of `away` add up to about `usual_length`. A bias has `shift` more
    fraction bits than `z`.
    """
    reach = _REACH_OF_SHARES if _gives_shares(layer) else _REACH_OF_OTHERS
    # A usual sample's step is shortened by half.
    z_step = ldexp(2 * reach / one, z_fraction(layer) - _ERROR_FRACTION)
    bytes_a_value = ldexp(layer.source.multiplier, -15)
    weight_step = ldexp(z_step * bytes_a_value / usual_length, power(layer) + _GAIN_SHIFT)
    return [weight_step, ldexp(z_step * _LIFT, layer.shift + _LIFT_SHIFT)]
