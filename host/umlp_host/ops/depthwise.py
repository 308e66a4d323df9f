"""A depthwise convolution: each filter slides over one channel of an image.

With `m` filters for each channel, filters `m * c` to `m * c + m - 1` read channel `c`.
"""

import operator
from dataclasses import replace
from functools import reduce
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from umlp.ops import depthwise as on_board
from umlp.records import padded

from .shared.byte_operation import Bytes
from .shared.channels import ByChannel
from .shared.filters import Filters, IntegerFilters
from .shared.operation import Floats, Gradient, Limits, Mask, OnnxNode, Packed
from .shared.sliding import Sliding


def _by_tap(sliding: Sliding, weights: NDArray[Any]) -> NDArray[Any]:
    """Return the weights shaped (taps, channels, filters for each)."""
    by_channel = weights.reshape(sliding.shape[2], -1, sliding.taps)
    return np.ascontiguousarray(by_channel.transpose(2, 0, 1))


def _sums(sliding: Sliding, weights: NDArray[Any], values: NDArray[Any], fill: float) -> Any:
    """Return the weighted sums, shaped (samples, down, across, filters)."""
    repeats = len(weights) // sliding.shape[2]
    images = sliding.padded(values, fill)
    views = sliding.tap_views(np.repeat(images, repeats, axis=-1) if repeats > 1 else images)
    # A tap is repeated for each place across: numpy is quicker along a row than a pixel's channels.
    taps = np.tile(_by_tap(sliding, weights).reshape(sliding.taps, 1, -1), (sliding.places[1], 1))
    return reduce(operator.iadd, map(np.multiply, views, taps))


def _group(taps: int) -> np.dtype[np.void]:
    """Return a file's record for four filters, whose four channels lie side by side."""
    return np.dtype([("biases", "<i4", 4), ("taps", "i1", (taps, 4)), ("scalings", "<i4", (4, 2))])


class Integer(IntegerFilters):
    kind = "depthwise"

    def sums(self, source: Bytes) -> Any:
        weights = self.weights.astype(np.int32)
        return _sums(self.sliding, weights, source.astype(np.int32), self.fill)

    def pack(self) -> Packed:
        channels = self.sliding.shape[2]
        repeats = len(self.weights) // channels

        def in_fours(by_filter: NDArray[Any]) -> NDArray[Any]:
            by_repeat = by_filter.reshape(channels, repeats, -1).swapaxes(0, 1)
            whole = np.pad(by_repeat, ((0, 0), (0, padded(channels) - channels), (0, 0)))
            return whole.reshape(-1, 4, whole.shape[-1])

        taps = in_fours(self.weights).swapaxes(1, 2)
        groups = np.empty(len(taps), _group(self.sliding.taps))
        groups["biases"], groups["taps"] = in_fours(self.biases)[..., 0], taps
        groups["scalings"] = in_fours(self.scalings())
        return Packed(self.settings(), groups.tobytes())

    @classmethod
    def unpack(cls, layer: on_board.Layer, weights: bytes) -> Self:
        window, channels, count = layer.window, layer.source.channels, layer.target.channels
        groups = np.frombuffer(weights, _group(window.height * window.width))

        def by_filter(fours: NDArray[Any]) -> NDArray[Any]:
            by_repeat = fours.reshape(count // channels, padded(channels), -1)[:, :channels]
            return by_repeat.swapaxes(0, 1).reshape(count, -1).astype(np.int64)

        return cls.checked(
            layer,
            weights,
            weights=by_filter(groups["taps"].swapaxes(1, 2)).reshape(count, window.height, -1),
            biases=by_filter(groups["biases"])[:, 0],
            multipliers=by_filter(groups["scalings"])[:, 0],
        )


class Depthwise(Filters, ByChannel):
    """`weights` are shaped (filters, height, width)."""

    kind = "depthwise"
    integers = Integer

    def forward(self, *sources: Floats) -> Floats:
        sums: Floats = _sums(self.sliding, self.weights, sources[0], self.fill) + self.bias
        return sums.reshape(*sources[0].shape[:-1], -1)

    def backward(self, error: Floats, *sources: Floats) -> tuple[Floats, ...]:
        by_tap = _by_tap(self.sliding, self.weights)
        errors = error.reshape(-1, *by_tap.shape[1:])
        shares = (np.einsum("pcm,cm->pc", errors, weights) for weights in by_tap)
        return (self.sliding.gathered(shares, sources[0]),)

    def gradient(self, error: Floats, *sources: Floats) -> Gradient:
        errors = error.reshape(len(error), *self.sliding.places, self.sliding.shape[2], -1)
        views = self.sliding.tap_views(self.sliding.padded(sources[0], self.fill))
        slopes = np.stack([np.einsum("nyxcm,nyxc->cm", errors, view) for view in views], axis=-1)
        return Gradient(slopes.reshape(self.weights.shape), errors.sum(axis=(0, 1, 2)).ravel())

    def at_each_weight(self, by_channel: Floats) -> Floats:
        return np.repeat(by_channel, len(self.weights) // len(by_channel))[:, None, None]

    def bounds(self, *sources: Limits) -> Limits:
        terms = [self.weights * self.at_each_weight(end) for end in sources[0]]
        return Limits(*np.sort(terms, axis=0).sum(axis=(2, 3)) + self.bias)

    def narrowed(self, kept: Mask, *read: Mask) -> Self:
        return replace(self.with_rows(kept), sliding=self.sliding.with_channels(read[0].sum()))

    @classmethod
    def example(cls, random: np.random.Generator) -> Self:
        sliding = Sliding.example(random, most_channels=9)
        count = sliding.shape[2] * int(random.choice([1, 1, 2, 3]))
        weights = random.normal(size=(count, *sliding.kernel)) / np.sqrt(sliding.taps)
        return cls(weights, random.normal(size=count) / 4, sliding=sliding)

    def fault(self) -> str:
        if self.weights.shape[1:] != self.sliding.kernel or len(self.bias) % self.sliding.shape[2]:
            return "has weights that do not match its window"
        return super().fault()

    def to_onnx(self, node: OnnxNode, *sources: str) -> str:
        return self.onnx_convolution(node, sources[0], self.weights[:, None], self.sliding.shape[2])


Float = Depthwise
