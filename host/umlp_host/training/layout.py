"""The sizes and activations of a new network, and its first weights."""

import math
from itertools import pairwise

import numpy as np

from ..data import Dataset
from ..description import Activation
from ..errors import UmlpError
from ..network import Dense
from .samples import Samples
from .settings import Settings

MAX_WEIGHTS = 1 << 24  # more than the flash of a board holds
_MANY_INPUTS = 64


def output_layer(data: Dataset, settings: Settings) -> tuple[int, Activation]:
    """Its size and activation."""
    if data.description.task != "classify":
        return (data.x if data.y is None else data.y).shape[1], settings.output or "linear"
    classes, activation = len(data.description.labels), settings.output or "softmax"
    return 1 if classes == 2 and activation == "sigmoid" else classes, activation


def initial_layers(
    data: Dataset, samples: Samples, settings: Settings, random: np.random.Generator
) -> list[Dense]:
    hidden = _hidden_sizes(data, samples) if settings.hidden is None else list(settings.hidden)
    width, output = output_layer(data, settings)
    sizes = [data.x.shape[1], *hidden, width]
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
    # No gradient reaches these, and random weights would act when such an input first moves.
    layers[0].weights[:, samples.scaling.constant] = 0
    return layers


def _hidden_sizes(data: Dataset, samples: Samples) -> list[int]:
    many = data.x.shape[1] >= _MANY_INPUTS
    if data.description.task == "anomaly":
        side = 64 if many else 32
        return [side, _code_size(samples), side]
    return [64] if many else [32, 32]


def _code_size(samples: Samples) -> int:
    """An autoencoder's narrowest layer: the directions that hold 90% of the variance."""
    rows = samples.some(512)
    x, _, _ = next(samples.batches(rows, len(rows)))
    x = x.clip(-4, 4)  # or a glitch would be a direction
    x -= x.mean(axis=0)
    variances = np.linalg.eigvalsh(x @ x.T)[::-1].clip(0).cumsum()
    directions = 1 + int(np.searchsorted(variances, 0.9 * variances[-1]))
    return max(1, min(directions, x.shape[1] // 2, 16))


def _hidden_activations(data: Dataset, hidden: list[int], settings: Settings) -> list[Activation]:
    activations: list[Activation] = [settings.activation or "relu"] * len(hidden)
    if data.description.task == "anomaly":
        if min(hidden, default=math.inf) >= max(inputs := data.x.shape[1], 2):
            raise UmlpError(
                f"an anomaly model needs a hidden layer narrower than its {inputs} inputs,"
                " or it learns to copy anomalies too"
            )
        # A bounded code cannot reproduce the usual pattern at ten times the usual size.
        activations[int(np.argmin(hidden))] = settings.activation or "tanh"
    return activations
