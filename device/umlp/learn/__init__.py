"""Learning on the board: new networks, and backpropagation through dense layers.

A Trainer keeps step.py and rehearsal.py in RAM, and borrows the other modules to set them up.
This one has what they share: the records that setting up fills in, and the scales of a trainable
layer, whose 16-bit weights have one power of two. The records have no methods, so that the code
which uses them need not be in the heap while they are made.

A number with `k` fraction bits stands for itself / 2**k.
"""

from collections import namedtuple

from ..records import SHARE_FRACTION, SIGMOID, SOFTMAX, TANH, Operation

if False:
    from collections.abc import Sequence
    from typing import Any

    from ..ops.dense import Layer
    from ..records import Model
    from .rehearsal import Rehearsal
    from .step import Batch

NO_STATISTICS = "this model has no statistics to rehearse its classes from"
MULTIPLIER_BITS = 14  # of a rate
MOST_TARGET = 32767

_SEED_SPREADER = 2654435761  # so that near seeds give unlike numbers

# `first` is the first layer to train. `is_restrained` goes with the default rate.
Options = namedtuple("Options", "first batch loss is_restrained seed rehearse")


class Session:
    """A Trainer's programs and their settings. A new Trainer, or `add_class`, starts another."""

    options: Options
    targets: "Targets"
    rate: float
    rates: bytearray
    """The rate as each layer's steps take it: a record for its weights, and one for its biases."""
    fractions: "list[int | None]"
    """The fraction bits of each of those, or None for biases that stay."""
    after_forward: "list[Any]"
    """The programs that note a real sample's class."""
    backward: "list[Any]"
    misses: "list[Any]"
    """The part of going backward that the loss needs, for a rehearsal's real sample."""
    after_targets: "list[Any]"
    """The programs that go forward, and then backward."""
    programs: "list[Any]"
    """A whole step, for the shortcut. A newer session empties the list."""
    batch_programs: "tuple[list[Any], list[Any]]"
    batch: "Batch | None" = None
    practice: "Practice | None" = None
    rehearsal: "Rehearsal | None" = None


class Targets:
    """What a sample's outputs should have been, in the last layer's own integers."""

    count: int
    one: float
    """What stands for 1 in those integers."""
    is_entropy: bool
    is_sigmoid: bool
    values: memoryview
    misses: bytearray
    """Where a step leaves each target less its output, as 32-bit numbers."""
    for_classes: "list[Any] | None" = None
    for_reals: "list[Any] | None" = None
    programs: "list[Any]"
    """Whichever of those two set the values last. Each is one program."""
    levels: "tuple[int, int]"
    """A label's targets: that of its own output, and that of the others."""
    number: "list[float]"
    """Holds a lone real target."""
    labels: "list[str] | tuple[()]" = ()
    are_numbers = False
    """Whether some label is a number that is also another class's index."""


class Practice:
    """The programs of a `Rehearsal`, and the buffers that it shares with their kernels."""

    learn: "list[Any]"
    """Moves the last layer by a real sample."""
    practise: "list[Any]"
    """Moves it by imagined samples, of each class in turn. The real sample's class comes last."""
    practise_evenly: "list[Any]"
    """The same without that last turn, so that the real sample gives its class no advantage."""
    examine: "list[Any]"
    """Classifies an imagined sample."""
    remember: "list[Any] | None" = None
    """Brings the copy of the last layer up to date, if some class is to be held."""
    rates: "list[tuple[bytearray, float]]"
    """Records for `set_rate` to fill in, each with what it stands for at the full rate."""
    classes: memoryview
    rarities: bytes
    to_hold: bytes
    random: "Any"
    shown: bytearray
    """Whether each class has been shown in this round."""
    # `distill` and `recentre` read these.
    held: bytearray
    halvings: bytearray
    slowing: bytearray


def trainable_depth(operations: "Sequence[Any]") -> int:
    """Count the dense layers that end a model, each reading the one before.

    The host's layers will do as well. They name no source if it is the one before.
    """
    depth = 0
    for index, operation in enumerate(operations):
        is_next = operation.kind == "dense" and operation.sources in ((), (index,))
        depth = depth + 1 if is_next else 0
    return depth


def gives_probabilities(model: "Model") -> bool:
    return model.operations[-1].activation in (SIGMOID, SOFTMAX)


def output_fraction(model: "Model") -> int:
    """Return the fraction bits of a network's outputs, after any softmax."""
    is_softmax = model.operations[-1].activation == SOFTMAX
    return SHARE_FRACTION if is_softmax else int(model.tensors[-1].fraction)


def z_fraction(layer: "Layer") -> int:
    """Return the fraction bits of a layer's values before its activation."""
    return {SIGMOID: 11, TANH: 12}.get(layer.operation.activation, layer.target.fraction)


def sum_power(layer: "Layer") -> int:
    """Return a trainable layer's power. Its z is sum(weights * inputs) / 2**power + bias."""
    return int(layer.sum_shift + layer.shift + 2)


def weight_fraction(layer: "Layer") -> int:
    return int(sum_power(layer) + z_fraction(layer) - layer.source.fraction)


def copy_of(layer: "Layer") -> "Layer":
    """Return the same layer with weights of its own."""
    kind, activation, sources, settings, blocks = layer.operation
    operation = Operation(kind, activation, sources, settings, list(map(bytearray, blocks)))
    return type(layer)(operation, layer.sources, layer.target)


def bit_length(number: int) -> int:
    """Count a number's bits, which MicroPython's ints cannot do. Zero counts as one bit."""
    return len(bin(abs(number))) - 2


def first_random(seed: int) -> int:
    """Return where a kernel's random numbers start."""
    return (seed * _SEED_SPREADER) & 0x3FFFFFFF
