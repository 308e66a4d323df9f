"""Learning on the board: new networks, and backpropagation through dense layers.

A Trainer keeps session.py and rehearsal.py in RAM, and borrows the other modules to set them up.
This one has what they share, chiefly the scales of a trainable layer, whose 16-bit weights have one
power of two. A number with `k` fraction bits stands for itself / 2**k.
"""

from ..records import SHARE_FRACTION, SIGMOID, SOFTMAX, TANH

if False:
    from collections.abc import Sequence
    from typing import Any

    from ..ops.dense import Layer
    from ..records import Model

_SEED_SPREADER = 2654435761  # so that near seeds give unlike numbers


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


def bit_length(number: int) -> int:
    """Count a number's bits, which MicroPython's ints cannot do. Zero counts as one bit."""
    return len(bin(abs(number))) - 2


def first_random(seed: int) -> int:
    """Return where a kernel's random numbers start."""
    return (seed * _SEED_SPREADER) & 0x3FFFFFFF
