"""A convolution in floating point."""

from typing import Self

import numpy as np

from ...filters import Filters
from ...operation import Floats, Gradient, OnnxNode
from ...sliding import Sliding
from .integers import IntegerConvolution


class Convolution(Filters):
    """`weights` are shaped (filters, height, width, channels)."""

    kind = "convolution"
    integers = IntegerConvolution

    def forward(self, *sources: Floats) -> Floats:
        sums: Floats = self.sliding.patches(sources[0], self.fill) @ self.rows.T + self.bias
        return sums.reshape(*sources[0].shape[:-1], -1)

    def backward(self, error: Floats, *sources: Floats) -> tuple[Floats, ...]:
        errors = error.reshape(-1, len(self.weights))
        by_tap = self.weights.reshape(len(self.weights), self.sliding.taps, -1).swapaxes(0, 1)
        return (self.sliding.gathered((errors @ weights for weights in by_tap), sources[0]),)

    def gradient(self, error: Floats, *sources: Floats) -> Gradient:
        errors = error.reshape(-1, len(self.weights))
        slopes = errors.T @ self.sliding.patches(sources[0], self.fill)
        return Gradient(slopes.reshape(self.weights.shape), errors.sum(axis=0))

    def at_each_weight(self, by_channel: Floats) -> Floats:
        return by_channel

    @classmethod
    def example(cls, random: np.random.Generator) -> Self:
        sliding, count = Sliding.example(random, most_channels=9), int(random.integers(1, 24))
        weights = random.normal(size=(count, *sliding.kernel, sliding.shape[2]))
        return cls(
            weights / np.sqrt(weights[0].size), random.normal(size=count) / 4, sliding=sliding
        )

    def fault(self) -> str:
        if self.weights.shape[1:] != (*self.sliding.kernel, self.sliding.shape[2]):
            return "has weights that do not match its window"
        return super().fault()

    def to_onnx(self, node: OnnxNode, *sources: str) -> str:
        return self.onnx_convolution(node, sources[0], self.weights.transpose(0, 3, 1, 2), 1)
