"""A convolution in floating point."""

from typing import Self

import numpy as np

from ..shared.filters import Filters
from ..shared.operation import Floats, Gradient, OnnxNode
from ..shared.sliding import Sliding
from .integers import IntegerConvolution


class Convolution(Filters):
    """`weights` are shaped (filters, height, width, channels)."""

    kind = "convolution"
    integers = IntegerConvolution

    def forward(self, *sources: Floats) -> Floats:
        return self.forward_keeping(*sources)[0]

    def forward_keeping(self, *sources: Floats) -> tuple[Floats, dict[str, Floats]]:
        patches = self.sliding.patches_by_place(sources[0], self.fill)
        sums = self.weights.swapaxes(1, 2).reshape(len(self.weights), -1) @ patches
        samples = sums.shape[-1]
        sums += self.bias[:, None].repeat(samples, axis=1)  # quicker than broadcasting
        rows: Floats = sums.reshape(-1, samples).T
        return rows.reshape(*sources[0].shape[:-1], -1), {"patches": patches}

    def backward(self, error: Floats, *sources: Floats, **_: Floats) -> tuple[Floats, ...]:
        errors = self._by_place(error)
        by_tap = self.weights.reshape(len(self.weights), self.sliding.taps, -1).transpose(1, 2, 0)
        shares = ((weights @ errors).transpose(3, 0, 1, 2) for weights in by_tap.copy())
        return (self.sliding.gathered(shares, np.asfortranarray(sources[0])),)

    def gradient(self, error: Floats, *sources: Floats, patches: Floats | None = None) -> Gradient:
        errors, (count, height, width, channels) = self._by_place(error), self.weights.shape
        if patches is None:
            patches = self.sliding.patches_by_place(sources[0], self.fill)
        rows = zip(errors, patches.swapaxes(2, 3), strict=True)
        # A row at a time, so that the products for each place stay in the cache.
        slopes = np.sum([(error @ seen).sum(axis=0) for error, seen in rows], axis=0)
        slopes = slopes.reshape(count, width, height, channels).swapaxes(1, 2)
        return Gradient(slopes, errors.sum(axis=(0, 1)).sum(axis=1))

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

    def _by_place(self, error: Floats) -> Floats:
        """Shaped (down, across, filters, samples)."""
        return np.ascontiguousarray(error.T).reshape(*self.sizes.output_shape, -1)
