"""A dense network in floating point: what training and importing make, and quantizing takes."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .description import Activation, Description
from .frames import by_name

Floats = NDArray[np.floating]


class Limits(NamedTuple):
    """Where each of a layer's units saturates."""

    low: Floats
    high: Floats

    @property
    def envelope(self) -> tuple[float, float]:
        return float(self.low.min()), float(self.high.max())


@dataclass
class Dense:
    weights: Floats
    """Shaped (outputs, inputs)."""
    bias: Floats
    activation: Activation
    slope: float = 0.01
    """Of leaky ReLU, below zero."""
    grid: Floats | None = None
    """Each row's step, when its weights are already whole multiples of one."""
    limits: Limits | None = None
    """An imported layer's outputs saturate here; for softmax, its logits do."""

    def activate(self, z: Floats) -> Floats:
        result: Floats = z
        match self.activation:
            case "relu":
                result = np.maximum(z, 0)
            case "leaky_relu":
                result = np.where(z > 0, z, z * self.slope)
            case "sigmoid":
                result = 0.5 + 0.5 * np.tanh(0.5 * z)  # cannot overflow, unlike exp(-z)
            case "tanh":
                result = np.tanh(z)
            case "softmax":
                z = self.saturate(z)
                powers = np.exp(z - z.max(axis=-1, keepdims=True))
                result = powers / powers.sum(axis=-1, keepdims=True)
        return result if self.activation == "softmax" else self.saturate(result)

    def saturate(self, values: Floats) -> Floats:
        return values if self.limits is None else values.clip(*self.limits)

    def __call__(self, x: Floats) -> Floats:
        return self.activate(x @ self.weights.T + self.bias)


@dataclass
class Scaling:
    """The network works on (value - mean) / std. Every array has one entry a column."""

    mean: Floats
    std: Floats


@dataclass
class FloatModel:
    layers: list[Dense]
    description: Description
    inputs: Scaling
    outputs: Scaling
    low: Floats
    high: Floats
    """Each raw input saturates outside low..high, here as on the board. Infinite if unknown."""

    def scale(self, x: ArrayLike) -> Floats:
        """Raw rows as the first layer sees them."""
        rows = np.asarray(by_name(x, self.description))
        scaled: Floats = (np.clip(rows, self.low, self.high) - self.inputs.mean) / self.inputs.std
        return scaled

    def predict(self, x: ArrayLike) -> Floats:
        """Probabilities or real units, one row a sample."""
        values = self.scale(x)
        for layer in self.layers:
            values = layer(values)
        return values * self.outputs.std + self.outputs.mean

    def classify(self, x: ArrayLike) -> NDArray[np.intp]:
        """The index of the likeliest class. A lone output speaks for the second of two."""
        return self.classes_of(self.predict(x))

    def classes_of(self, predictions: Floats) -> NDArray[np.intp]:
        """What `classify` makes of the results of `predict`. As on a board, scaling has no say."""
        outputs = (predictions - self.outputs.mean) / self.outputs.std
        if outputs.shape[-1] > 1:
            return np.asarray(outputs.argmax(axis=-1))
        half = 0.5 if self.layers[-1].activation == "sigmoid" else 0
        return (outputs[..., 0] > half).astype(np.intp)

    def score(self, x: ArrayLike) -> Floats:
        """An anomaly model's mean squared error, in scaled units."""
        reproduced = (self.predict(x) - self.outputs.mean) / self.outputs.std
        scores: Floats = np.square(reproduced - self.scale(x)).mean(axis=-1)
        return scores
