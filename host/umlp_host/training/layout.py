"""The sizes and activations of a new network, its first weights, and its final form."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ..data import Dataset
from ..errors import UmlpError
from ..model import graph
from ..model.description import Activation, Description
from ..model.float_model import Dense, FloatModel
from ..ops.convolution import Convolution
from ..ops.shared.filters import Filters
from ..ops.shared.operation import NARROW, FloatOperation, Weighted
from ..quantization.widths import checked_bits
from . import convolutions
from .front import described, fixed_part
from .samples import Encoding, Samples
from .scaling import InputScaling
from .settings import Settings

MAX_WEIGHTS = 1 << 24  # more than the flash of a board holds
WIDEST_AFTER_CONVOLUTIONS = 64
_MANY_INPUTS = 64
_WEIGHTS_AFTER_CONVOLUTIONS = 32_768


def output_layer(data: Dataset, settings: Settings) -> tuple[int, Activation]:
    """Its size and activation."""
    if compared := settings.compared(data.description.task):
        return settings.front[compared - 1].sizes.outputs, settings.output or "linear"
    if data.description.task != "classify":
        return (data.x if data.y is None else data.y).shape[1], settings.output or "linear"
    classes, activation = len(data.description.labels), settings.output or "softmax"
    return 1 if classes == 2 and activation == "sigmoid" else classes, activation


def initial_layers(
    data: Dataset, samples: Samples, settings: Settings, random: np.random.Generator
) -> list[FloatOperation]:
    """Those of `settings.front` that `samples` have yet to go through, and then new ones."""
    blank = convolutions.blank_layers(data, settings)
    before = [*settings.front, *blank]
    inputs = before[-1].sizes.outputs if before else data.x.shape[1]
    width, output = output_layer(data, settings)
    if settings.hidden is not None:
        hidden = list(settings.hidden)
    elif settings.conv:
        hidden = [_hidden_after_convolutions(inputs, width)]
    else:
        hidden = _hidden_sizes(data, samples, settings, inputs)
    sizes = [inputs, *hidden, width]
    if (count := sum(a * b for a, b in pairwise(sizes))) > MAX_WEIGHTS:
        raise UmlpError(f"{count:,} weights will fit no board: choose smaller hidden layers")
    activations = [*_hidden_activations(data, hidden, settings), output]
    layers = []
    for (inputs, outputs), activation in zip(pairwise(sizes), activations, strict=True):
        # Glorot's rule; a sigmoid has a quarter of the others' slope.
        spread = settings.spread or math.sqrt(6 / (inputs + outputs)) * (
            4 if activation == "sigmoid" else 1
        )
        values = random.uniform(-spread, spread, (outputs, inputs + 1)).astype(np.float32)
        layers.append(Dense(values[:, :-1], values[:, -1] * settings.bias, activation))
    if not before:
        # No gradient reaches these, and random weights would act when such an input first moves.
        layers[0].weights[:, samples.scaling.constant] = 0
    convolved = convolutions.initialized(blank, settings, samples.scaling, random)
    return [*settings.front[len(fixed_part(settings.front)) :], *convolved, *layers]


def _hidden_after_convolutions(inputs: int, outputs: int) -> int:
    """A multiple of 16 that keeps the file small, unless the outputs need more."""
    sixteens = max(_WEIGHTS_AFTER_CONVOLUTIONS // inputs // 16, math.ceil(outputs / 16))
    return min(16 * sixteens, WIDEST_AFTER_CONVOLUTIONS)


def chosen_bits(layers: Sequence[FloatOperation], settings: Settings) -> tuple[int, ...]:
    """For each layer with weights; none if the choice is the quantizer's."""
    weighted = [layer for layer in layers if isinstance(layer, Weighted)]
    if settings.bits is None:
        return ()
    asked = checked_bits(settings.bits, len(weighted))
    pairs = zip(weighted, asked, strict=True)
    bits = tuple(NARROW.bits if isinstance(layer, Filters) else each for layer, each in pairs)
    if bits != asked and np.size(settings.bits) > 1:
        raise UmlpError(
            f"a convolution has 8 bits a weight: give --bits {','.join(map(str, bits))}"
        )
    return bits


def finished(
    layers: Sequence[FloatOperation], about: Description, encoding: Encoding, settings: Settings
) -> FloatModel:
    """Trained layers, with the scaling that they need."""
    inputs, (first, *rest) = encoding.inputs, layers
    if isinstance(first, Dense) and not encoding.fixed:
        first = _for_stored_scaling(first, inputs)
    elif isinstance(first, Convolution) and inputs.stored is not inputs.centred:
        first = _for_stored_pixels(first, inputs)
    scaling = inputs.stored, encoding.outputs, inputs.low, inputs.high
    about = described(about, settings.front)
    return FloatModel(
        [*encoding.fixed, first, *rest], about, *scaling, settings.compared(about.task)
    )


def _for_stored_scaling(layer: Dense, inputs: InputScaling) -> Dense:
    stored, centred = inputs.stored, inputs.centred
    factor = float(stored.std[0] / centred.std[0])  # one for all columns, so weight scales hold
    bias = layer.bias + layer.weights @ ((stored.mean - centred.mean) / centred.std)
    weight_scales = None if layer.weight_scales is None else layer.weight_scales * factor
    return replace(
        layer,
        weights=layer.weights * factor,
        bias=bias.astype(np.float32),
        weight_scales=weight_scales,
    )


def _for_stored_pixels(layer: Convolution, inputs: InputScaling) -> Convolution:
    """A centred value is `factor * stored + offset`, in every place."""
    stored, centred = inputs.stored, inputs.centred
    factor = float(stored.std[0] / centred.std[0])
    offset = float((stored.mean[0] - centred.mean[0]) / centred.std[0])
    bias = layer.bias + layer.rows.sum(axis=1) * offset
    fill = (layer.fill - offset) / factor
    return replace(layer, weights=layer.weights * factor, bias=bias, fill=fill)


def _hidden_sizes(data: Dataset, samples: Samples, settings: Settings, inputs: int) -> list[int]:
    many = inputs >= _MANY_INPUTS
    if data.description.task == "anomaly":
        fixed = settings.front[len(fixed_part(settings.front)) : settings.compared("anomaly")]
        side = 64 if many else 32
        return [side, _code_size(samples, fixed), side]
    return [64] if many else [32, 32]


def _code_size(samples: Samples, fixed: Sequence[FloatOperation]) -> int:
    """An autoencoder's narrowest layer: the directions that hold 90% of the variance."""
    rows = samples.some(512)
    x, _, _ = next(samples.batches(rows, len(rows)))
    x = graph.run(fixed, x).last.clip(-4, 4)  # or a glitch would be a direction
    x -= x.mean(axis=0)
    variances = np.linalg.eigvalsh(x @ x.T)[::-1].clip(0).cumsum()
    directions = 1 + int(np.searchsorted(variances, 0.9 * variances[-1]))
    return max(1, min(directions, x.shape[1] // 2, 16))


def _hidden_activations(data: Dataset, hidden: list[int], settings: Settings) -> list[Activation]:
    activations: list[Activation] = [settings.activation or "relu"] * len(hidden)
    if data.description.task == "anomaly":
        inputs, _ = output_layer(data, settings)
        if min(hidden, default=math.inf) >= max(inputs, 2):
            raise UmlpError(
                f"an anomaly model needs a hidden layer narrower than its {inputs} inputs,"
                " or it learns to copy anomalies too"
            )
        # A bounded code cannot reproduce the usual pattern at ten times the usual size.
        activations[int(np.argmin(hidden))] = settings.activation or "tanh"
    return activations
