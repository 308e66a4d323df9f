"""The scales of a trainable layer, whose 16-bit weights share one power of two.

A number with `k` fraction bits stands for itself / 2**k.
"""

import struct

from ..ops.dense import SETTINGS, WIDE, Layer
from ..records import SHARE_FRACTION, SIGMOID, SOFTMAX, TANH, Operation

if False:
    from ..records import Model

# z = sum(weights * inputs) / 2**power + bias, where this row multiplier takes 2 of the power.
ROW_MULTIPLIER = 16384
MOST_POWER = 26

_SEED_SPREADER = 2654435761  # so that near seeds give unlike numbers


def bit_length(number: int) -> int:
    """MicroPython's ints have no such method. Zero counts as one bit."""
    return len(bin(abs(number))) - 2


def first_random(seed: int) -> int:
    """Where a kernel's random numbers start."""
    return (seed * _SEED_SPREADER) & 0x3FFFFFFF


def z_fraction(layer: Layer) -> int:
    """The fraction bits of a layer's values before its activation."""
    return {SIGMOID: 11, TANH: 12}.get(layer.operation.activation, layer.target.fraction)


def output_fraction(model: "Model") -> int:
    """The fraction bits of a network's outputs, after any softmax."""
    is_softmax = model.operations[-1].activation == SOFTMAX
    return SHARE_FRACTION if is_softmax else int(model.tensors[-1].fraction)


def power(layer: Layer) -> int:
    return int(layer.sum_shift + layer.shift + 2)


def weight_fraction(layer: Layer) -> int:
    return int(power(layer) + z_fraction(layer) - layer.source.fraction)


def wide_twin(layer: Layer, most_power: int = MOST_POWER) -> Layer:
    """A trainable layer between the same tensors, with no weights yet."""
    # Weights reach 16 in a row of few inputs, and 4 in a row of many; less if inputs are large.
    fraction = 11 if layer.inputs <= 16 else 12 if layer.inputs <= 256 else 13
    fraction += max(0, 10 - layer.source.fraction)
    shifts = min(max(fraction + layer.source.fraction - z_fraction(layer), 2), most_power) - 2
    if shifts < 0:
        raise ValueError("a layer's weights are too large to train")
    settings = struct.pack(SETTINGS, WIDE, max(shifts - 8, 0), min(shifts, 8), layer.leak)
    old = layer.operation
    operation = Operation(old.kind, old.activation, old.sources, settings, [])
    return Layer(operation, [layer.source], layer.target)
