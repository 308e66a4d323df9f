"""How an operation's channels depend on its source's, which folding and pruning need to know."""

import math
from dataclasses import replace
from typing import Self

import numpy as np

from .operation import FloatOperation, Floats, Limits, Mask, Weighted


class ByChannel(FloatOperation):
    """It works on each channel alone, so its sources and its result keep the same ones."""

    def mark_needed(self, kept: Mask, *read: Mask) -> None:
        sizes = self.sizes
        shapes = sizes.output_shape, *sizes.input_shapes
        if [shape[-1] for shape in shapes] != list(map(len, (kept, *read))):  # a reshape
            return super().mark_needed(kept, *read)
        for mask in read:
            mask |= kept.reshape(len(mask), -1).any(axis=1)
            kept |= mask.repeat(len(kept) // len(mask))
        return None


class Mixing(Weighted):
    """Each of its rows weighs all the source's channels, which are its weights' fastest axis."""

    def bounds(self, *sources: Limits) -> Limits:
        terms = [self._by_channel(len(end)) * end for end in sources[0]]
        sums = (extreme(*terms).sum(axis=(1, 2)) for extreme in (np.minimum, np.maximum))
        return Limits(*(each + self.bias for each in sums))

    def without_constants(self, *sources: Limits) -> Self:
        ((low, high),) = sources
        weights, is_constant = self._by_channel(len(low)), low == high
        bias = self.bias + weights.sum(axis=1) @ np.where(is_constant, low, 0)
        weights = np.where(is_constant, 0, weights).reshape(self.weights.shape)
        return replace(self, weights=weights, bias=bias)

    def mark_needed(self, kept: Mask, *read: Mask) -> None:
        kept |= len(kept) != len(self.bias)  # a dense layer's values may be an image to its readers
        (mask,) = read
        mask |= self._by_channel(len(mask))[np.resize(kept, len(self.bias))].any(axis=(0, 1))

    def narrowed(self, kept: Mask, *read: Mask) -> Self:
        layer = self.with_rows(np.resize(kept, len(self.bias)))
        return replace(
            layer, weights=layer.weights[..., np.resize(read[0], self.weights.shape[-1])]
        )

    def _by_channel(self, channels: int) -> Floats:
        """Return the weights, shaped (rows, places, channels)."""
        return self.weights.reshape(len(self.weights), -1, channels)


def by_channel(values: Floats, channels: int) -> Floats | None:
    """Return an entry for each channel of an image, unless they differ from pixel to pixel."""
    pixels = np.resize(values, math.lcm(values.size, channels)).reshape(-1, channels)
    return pixels[0] if (pixels == pixels[0]).all() else None


def is_uniform(*arrays: Floats) -> bool:
    return all((values == values[0]).all() for values in arrays)


def over_pixels(bounds: Limits, channels: int) -> Limits:
    """Return each channel's bounds, from any that repeat along the same values."""
    count = math.lcm(len(bounds.low), channels)
    low, high = (np.resize(end, count).reshape(-1, channels) for end in bounds)
    return Limits(low.min(axis=0), high.max(axis=0))
