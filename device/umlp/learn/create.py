"""Makes a new network with random weights, ready to train."""

import gc
import struct
from math import ldexp, sqrt

from ..format import MAX_LAYERS, MAX_WIDTH
from ..format.sections import input_map, label_section, output_map
from ..modules import MOST_CODE_HEAP
from ..ops import layers_of
from ..ops.dense import SETTINGS, WIDE
from ..records import (
    CLASSIFY,
    LEAKY_RELU,
    LINEAR,
    REGRESS,
    SHARE_FRACTION,
    SIGMOID,
    SOFTMAX,
    TANH,
    Header,
    Model,
    Operation,
    Sections,
    Tensor,
    changed,
    count_of,
)
from ..runtime.footprint import heap_needed
from ..runtime.link import new_memory
from ..runtime.load import linked, network_of
from ..runtime.plan import plan
from . import weight_fraction, z_fraction
from .weights import row_records, wide_twin

if False:
    from collections.abc import Iterator, Sequence

    from ..network import Network
    from ..ops.dense import Layer

    Range = tuple[float | Sequence[float], float | Sequence[float]]

# In the order of the activations' codes: name, the outputs' fraction bits, the first weights' gain.
_ACTIVATIONS = ("linear", "relu", "leaky_relu", "sigmoid", "tanh", "softmax")
_FRACTIONS = (10, 10, 10, SHARE_FRACTION, SHARE_FRACTION, 9)
_GAINS = (1, 1.414, 1.414, 2, 1.667)

_INPUT_FRACTION = 14
_LEAK = 655  # 0.01


def create(
    sizes: "Sequence[int]",
    hidden: "str | Sequence[str]" = "relu",
    output: str = "softmax",
    input_range: "Range | None" = None,
    output_range: "Range | None" = None,
    labels: "Sequence[str]" = (),
    seed: int = 1,
    spread: "float | None" = None,
    bias: bool = True,
) -> "Network":
    """Make a network with random weights. docs/device-api.md describes the options."""
    if not (1 < len(sizes) <= MAX_LAYERS + 1 and 0 < min(sizes) <= max(sizes) <= MAX_WIDTH):
        raise ValueError("sizes must be 2 to 33 numbers from 1 to 16384")
    names = [hidden] * (len(sizes) - 2) if isinstance(hidden, str) else list(hidden)
    if len(names) != len(sizes) - 2 or "softmax" in names:
        raise ValueError("hidden must name an activation, or one a hidden layer, but not softmax")
    if output == "softmax" and sizes[-1] == 1:
        raise ValueError("a single output needs output='sigmoid' or output='linear'")
    if spread is not None and not 0 < spread <= 2:
        raise ValueError("spread must be above 0 and at most 2")
    if not input_range:
        raise ValueError("give input_range=(low, high): the lowest and highest readings")
    if any(name not in _ACTIVATIONS for name in names + [output]):
        raise ValueError("an activation must be one of " + ", ".join(_ACTIVATIONS))
    activations = [_ACTIVATIONS.index(name) for name in names + [output]]
    model = _without_weights(sizes, activations, input_range, output_range, labels)
    needed = MOST_CODE_HEAP + heap_needed(model, False)
    try:
        _randomize(list(layers_of(model)), seed, spread, bias)
        net = network_of(*linked(model, None, new_memory(model)))
    except MemoryError:
        raise MemoryError(needed)  # noqa: B904
    net.runner.is_biased = bias
    return net


def _without_weights(
    sizes: "Sequence[int]",
    activations: "list[int]",
    input_range: "Range",
    output_range: "Range | None",
    labels: "Sequence[str]",
) -> Model:
    task = CLASSIFY if activations[-1] in (SIGMOID, SOFTMAX) and not output_range else REGRESS
    if labels and len(labels) != (max(sizes[-1], 2) if task == CLASSIFY else sizes[-1]):
        raise ValueError("labels must name every class or output")
    fractions = [_INPUT_FRACTION] + [_FRACTIONS[activation] for activation in activations]
    tensors = [Tensor(1, 1, size, fraction, 0, 0) for size, fraction in zip(sizes, fractions)]
    operations = []
    for index, activation in enumerate(activations):
        settings = struct.pack(SETTINGS, WIDE, 0, 0, _LEAK if activation == LEAKY_RELU else 0)
        operations.append(Operation("dense", activation, (index,), settings, []))
    sections = Sections(
        _input_maps(input_range, sizes[0]),
        _output_maps(output_range, tensors[-1], activations[-1]),
        label_section([str(label) for label in labels]) or b"",
        b"",
        b"",
    )
    model = Model(Header(task, 0, 0, 0.0, 0, 0), sections, tensors, [], operations, 0, 0)
    model = changed(model, operations=[wide_twin(layer).operation for layer in layers_of(model)])
    return changed(model, places=plan(model))


def _bounds(limits: "Range", count: int) -> "list[tuple[float, float]]":
    """One (low, high) for all, or one for each of `count`."""
    ends = [[end] if isinstance(end, (int, float)) else end for end in limits]
    if len(ends) != 2 or any(len(end) not in (1, count) for end in ends):
        raise ValueError("a range is (low, high), each one number or %d" % count)
    lows, highs = ends
    pairs = [(lows[i % len(lows)], highs[i % len(highs)]) for i in range(max(map(len, ends)))]
    if not all(-1e30 < low < high < 1e30 for low, high in pairs):
        raise ValueError("a range's low must be below its high")
    return pairs


def _input_maps(limits: "Range", count: int) -> bytes:
    one = 1 << _INPUT_FRACTION
    # Zero stays zero where it can, since the kernels skip zeros.
    pairs = _bounds(limits, count)
    return b"".join(input_map(low, high, -one if low else 0, one) for low, high in pairs)


def _output_maps(limits: "Range | None", last: Tensor, activation: int) -> bytes:
    step = ldexp(1, -(SHARE_FRACTION if activation == SOFTMAX else last.fraction))
    if not limits:
        return output_map(0, step)
    pairs = _bounds(limits, count_of(last))
    if activation in (LINEAR, TANH):
        pairs = [((low + high) / 2, high) for low, high in pairs]
    return b"".join(output_map(zero, (one - zero) * step) for zero, one in pairs)


def _randomize(layers: "list[Layer]", seed: int, spread: "float | None", bias: bool) -> None:
    random = _random_numbers(seed)
    for layer in layers:
        unit = 1 / sqrt(layer.inputs)
        gain = 1 if layer is layers[-1] else _GAINS[layer.operation.activation]
        weights = round(ldexp(spread or gain * sqrt(3) * unit, weight_fraction(layer)))
        biases = round(ldexp(spread or unit, z_fraction(layer))) << layer.shift if bias else 0
        _fill(layer, random, min(weights, 16383), biases)


def _random_numbers(seed: int) -> "Iterator[int]":
    """Odd numbers within ±32767, by multiply-with-carry: the same on every board."""
    state = (seed * 2654435761 + 12345) % 590807038 + 1
    while True:
        state = 18030 * (state & 32767) + (state >> 15)
        yield 2 * (state & 32767) - 32767


def _fill(layer: "Layer", random: "Iterator[int]", weight_limit: int, bias_limit: int) -> None:
    """Give a layer its blocks, with random weights and biases within those limits."""
    gc.collect()  # or the blocks would lie apart, with garbage between them
    blocks, biases = [bytearray(size) for size in list(layer.block_sizes())[:-1]], []
    for block in blocks:
        for start in range(0, len(block), layer.tile_size):
            biases.append((next(random) * bias_limit) >> 15)
            for at in range(start, start + 2 * layer.inputs, 2):
                weight = (next(random) * weight_limit + 16384) >> 15
                block[at], block[at + 1] = weight & 255, (weight >> 8) & 255
    layer.operation.blocks.extend(blocks + [row_records(layer.outputs, biases)])
