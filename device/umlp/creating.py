"""Makes a new network with random weights, ready to train."""

from math import ldexp, sqrt

from .encode import input_map, label_section, output_map
from .format import (
    CLASSIFY,
    LEAKY_RELU,
    MAX_LAYERS,
    MAX_WIDTH,
    REGRESS,
    SIGMOID,
    SOFTMAX,
    Header,
    Shape,
    layer_size,
    output_fraction,
)
from .linking import assemble, heap_needed
from .network import Layer, Network, no_room
from .trainable import build, weight_fraction, wide_shape

if False:
    from collections.abc import Iterator, Sequence

    Bound = float | Sequence[float]

# In the order of the format's codes: name, fraction bits of z, and gain of the first weights.
_ACTIVATIONS = ("linear", "relu", "leaky_relu", "sigmoid", "tanh", "softmax")
_FRACTIONS = (10, 10, 10, 11, 12, 9)
_GAINS = (1, 1.414, 1.414, 2, 1.667)
_INPUT_FRACTION = 14
_LEAK = 655  # 0.01
# Small networks share these.
_UNIT_INPUTS, _SHARES = input_map(0, 1, 0, 16384), output_map(0, 1 / 32768)


def create(
    sizes: "Sequence[int]",
    hidden: "str | Sequence[str]" = "relu",
    output: str = "softmax",
    input_range: "tuple[Bound, Bound] | None" = None,
    output_range: "tuple[Bound, Bound] | None" = None,
    labels: "Sequence[str]" = (),
    seed: int = 1,
    spread: "float | None" = None,
    bias: bool = True,
) -> Network:
    """docs/device-api.md describes the options."""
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
    shapes = _shapes(sizes, names + [output])
    task = CLASSIFY if shapes[-1].activation in (SIGMOID, SOFTMAX) and not output_range else REGRESS
    if labels and len(labels) != max(sizes[-1], 1 + (task == CLASSIFY)):
        raise ValueError("labels must name every class or output")
    needed = 0
    try:
        maps = _input_maps(input_range, sizes[0]), _output_maps(output_range, shapes[-1])
        sections = maps + (label_section([str(label) for label in labels]) or b"", b"")
        header = Header(*((task, _INPUT_FRACTION, 0, 0.0, 0, 0) + sections))
        needed = heap_needed(
            sum(map(layer_size, shapes)) + sum(map(len, maps)), header, shapes, False
        )
        net = assemble(header, _random_layers(shapes, seed, spread, bias))
        if not bias:
            net.biased = False
        return net
    except MemoryError:
        shapes = maps = header = None  # type: ignore[assignment]
    raise no_room(needed + 4096)


def _shapes(sizes: "Sequence[int]", activations: "list[str]") -> "list[Shape]":
    shapes, fraction = [], _INPUT_FRACTION
    for index, name in enumerate(activations):
        if name not in _ACTIVATIONS:
            raise ValueError("an activation must be one of " + ", ".join(_ACTIVATIONS))
        code = _ACTIVATIONS.index(name)
        leak = _LEAK * (code == LEAKY_RELU)
        shape = Shape(sizes[index], sizes[index + 1], 16, code, _FRACTIONS[code], 0, 0, leak, 0, 0)
        shapes.append(wide_shape(shape, fraction))
        fraction = output_fraction(shape)
    return shapes


def _bounds(limits: "tuple[Bound, Bound]", count: int) -> "list[tuple[float, float]]":
    """One (low, high) for all, or one for each of `count`."""
    ends = [[end] if isinstance(end, (int, float)) else end for end in limits]
    if len(ends) != 2 or any(len(end) not in (1, count) for end in ends):
        raise ValueError("a range is (low, high), each one number or %d" % count)
    lows, highs = ends
    pairs = [(lows[i % len(lows)], highs[i % len(highs)]) for i in range(max(map(len, ends)))]
    if not all(-1e30 < low < high < 1e30 for low, high in pairs):
        raise ValueError("a range's low must be below its high")
    return pairs


def _input_maps(limits: "tuple[Bound, Bound]", count: int) -> bytes:
    if limits == (0, 1):
        return _UNIT_INPUTS
    # Zero stays zero where it can, since the kernels skip zeros.
    return b"".join(
        input_map(low, high, -16384 if low else 0, 16384) for low, high in _bounds(limits, count)
    )


def _output_maps(limits: "tuple[Bound, Bound] | None", shape: Shape) -> bytes:
    step = ldexp(1, -output_fraction(shape))
    if not limits:
        return _SHARES if shape.activation >= SIGMOID else output_map(0, step)
    pairs = _bounds(limits, shape.outputs)
    if _ACTIVATIONS[shape.activation] in ("linear", "tanh"):
        pairs = [((low + high) / 2, high) for low, high in pairs]
    return b"".join(output_map(zero, (one - zero) * step) for zero, one in pairs)


def _random_numbers(seed: int) -> "Iterator[int]":
    """Odd numbers within ±32767, by multiply-with-carry: the same on every board."""
    state = (seed * 2654435761 + 12345) % 590807038 + 1
    while True:
        state = 18030 * (state & 32767) + (state >> 15)
        yield 2 * (state & 32767) - 32767


def _random_layers(
    shapes: "list[Shape]", seed: int, spread: "float | None", bias: bool
) -> "list[Layer]":
    random, layers, fraction = _random_numbers(seed), [], _INPUT_FRACTION
    for shape in shapes:
        unit = 1 / sqrt(shape.inputs)
        gain = 1 if shape is shapes[-1] else _GAINS[shape.activation]
        weights = round(ldexp(spread or gain * sqrt(3) * unit, weight_fraction(shape, fraction)))
        biases = round(ldexp(spread or unit, shape.fraction)) * bias << shape.shift
        layers.append(build(shape, _random_rows(shape, random, min(weights, 16383), biases)))
        fraction = output_fraction(shape)
    return layers


def _random_rows(
    shape: Shape, random: "Iterator[int]", weight_limit: int, bias_limit: int
) -> "Iterator[tuple[Iterator[int], int]]":
    for _ in range(shape.outputs):
        weights = (next(random) * weight_limit + 16384 >> 15 for _ in range(shape.inputs))
        yield weights, next(random) * bias_limit >> 15
