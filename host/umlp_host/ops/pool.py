"""Pooling: each channel's highest or mean value in a window. Padding counts for neither."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from umlp.ops import pool as on_board

from ..errors import UmlpError
from ..model.description import Activation
from .shared.byte_operation import UNIT_SCALE, ByteFloat, ByteInteger, Bytes
from .shared.channels import ByChannel, is_uniform
from .shared.operation import Dimensions, Floats, Limits, Mask, OnnxNode, Packed, Request, Sizes
from .shared.scale import Scale
from .shared.sliding import Sliding

_STEP = 1 << 13  # of the result, in a mean's offset
_UNIT_MULTIPLIER = 1 << 22
_MEAN_STEPS = 128  # that a mean has for each step of its source


def _sizes(sliding: Sliding) -> Sizes:
    return Sizes((sliding.shape,), (*sliding.places, sliding.shape[2]))


def _highest(sliding: Sliding, values: NDArray[Any], lowest: float) -> NDArray[Any]:
    return reduce(np.maximum, sliding.tap_views(sliding.padded(values, lowest)))


def _totals(sliding: Sliding, values: NDArray[Any]) -> NDArray[Any]:
    images = sliding.padded(values, 0)
    if images.shape[1:3] == sliding.kernel:  # a global pool may have thousands of taps
        return np.asarray(images.sum(axis=(1, 2), keepdims=True))
    return reduce(np.add, sliding.tap_views(images))


def _counts(sliding: Sliding) -> NDArray[np.int64]:
    """Return how many taps lie inside the image, at each place."""
    height, width, _ = sliding.shape
    return _totals(sliding._replace(shape=(height, width, 1)), np.ones(height * width, np.int64))


@dataclass(kw_only=True)
class Integer(ByteInteger):
    kind = "pool"

    sliding: Sliding
    is_max: bool
    multiplier: int = 0
    offset: int = 0
    """With `multiplier`, what takes a mean to the output's scale. A highest byte stays as it is."""

    @property
    def sizes(self) -> Sizes:
        return _sizes(self.sliding)

    def compute(self, *sources: Bytes) -> NDArray[np.integer]:
        if self.is_max:
            return _highest(self.sliding, sources[0], 0)
        shares = (1 << 24) // _counts(self.sliding)
        # A mean is 128 times a byte, as any 16-bit value of a byte is.
        means = (_totals(self.sliding, sources[0].astype(np.int64)) * shares) >> 17
        return np.asarray((((means * self.multiplier) >> 16) + self.offset) // _STEP)

    def pack(self) -> Packed:
        fields = *self.sliding.settings, self.is_max, self.multiplier, self.offset
        return Packed(struct.pack(on_board.SETTINGS, *fields))

    @classmethod
    def unpack(cls, layer: on_board.Layer, weights: bytes) -> Self:
        return cls(
            sliding=Sliding.of_layer(layer),
            is_max=bool(layer.is_max),
            multiplier=layer.multiplier,
            offset=layer.offset,
            **cls.unpacked_fields(layer),
        )


@dataclass
class Pool(ByteFloat, ByChannel):
    """It gives `gain * value + bias`. Only a mean can have an activation or limits."""

    kind = "pool"

    sliding: Sliding
    is_max: bool
    gain: float = 1.0
    bias: float = 0.0

    @classmethod
    def whole(cls, shape: tuple[int, int, int], is_max: bool = False) -> Self:
        """Make a pool that gives one value for each channel of an image."""
        return cls(Sliding(shape, shape[:2]), is_max)

    @property
    def sizes(self) -> Sizes:
        return _sizes(self.sliding)

    def forward(self, *sources: Floats) -> Floats:
        return self.forward_keeping(*sources)[0]

    def forward_keeping(self, *sources: Floats) -> tuple[Floats, dict[str, Floats]]:
        (values,), kept = sources, {}
        if self.is_max:
            pooled = kept["highest"] = _highest(self.sliding, values, -np.inf)
        else:
            pooled = _totals(self.sliding, values) / _counts(self.sliding).astype(values.dtype)
        if (self.gain, self.bias) != (1, 0):
            pooled = pooled * self.gain + self.bias
        return pooled.reshape(*values.shape[:-1], -1), kept

    def backward(
        self, error: Floats, *sources: Floats, highest: Floats | None = None
    ) -> tuple[Floats, ...]:
        (values,), sliding = sources, self.sliding
        errors = np.multiply(error, self.gain, order="F" if values.flags.f_contiguous else "C")
        errors = errors.reshape(-1, *self.sizes.output_shape)
        if self.is_max:
            highest = _highest(sliding, values, -np.inf) if highest is None else highest
            return (self._to_winners(errors, values, highest),)
        share = errors / _counts(sliding).astype(errors.dtype)
        return (sliding.gathered((share for _ in range(sliding.taps)), values),)

    def activated(self, activation: Activation, slope: float) -> Self | None:
        return None if self.is_max else super().activated(activation, slope)

    def limited(self, low: Floats, high: Floats) -> Self | None:
        return None if self.is_max else super().limited(low, high)

    def scaled_after(self, gain: Floats, offset: Floats) -> Self | None:
        if self.is_max or not is_uniform(gain, offset) or gain[0] <= 0:
            return None
        return replace(self, gain=self.gain * gain[0], bias=self.bias * gain[0] + offset[0])

    def scaled_before(self, place: int, gain: Floats, offset: Floats) -> Self | None:
        return self.scaled_after(gain, offset * self.gain + self.bias * (1 - gain[0]))

    def bounds(self, *sources: Limits) -> Limits:
        return Limits(*np.array(sources[0]) * self.gain + self.bias)

    def narrowed(self, kept: Mask, *read: Mask) -> Self:
        return replace(self, sliding=self.sliding.with_channels(kept.sum()))

    def resized(self, *shapes: Dimensions) -> Self:
        sliding = self.sliding.over(shapes[0])
        if self.sliding.kernel == self.sliding.shape[:2]:
            sliding = Sliding(sliding.shape, sliding.shape[:2])
        return replace(self, sliding=sliding)

    def output_scale(self, request: Request) -> Scale:
        if not self.is_max:
            return super().output_scale(request)
        given = request.sources[0].bytes
        return Scale(given.origin * self.gain + self.bias, given.step * self.gain)

    def finest_step(self, request: Request) -> float:
        return self.gain * request.sources[0].bytes.step / _MEAN_STEPS

    def quantized(self, request: Request) -> Integer:
        fields = self.integer_fields(request)
        if self.is_max:
            return Integer(sliding=self.sliding, is_max=True, **fields)
        given, result = request.sources[0].bytes, self.output_scale(request)
        multiplier = round(self.gain * given.step / result.step * _UNIT_MULTIPLIER)
        at_zero = self.gain * given.origin + self.bias
        offset = round(((at_zero - result.origin) / result.step + 0.5) * _STEP)
        if max(multiplier, abs(offset)) > on_board.MOST:
            raise UmlpError("a mean varies too little for the range of its input, in 8 bits")
        return Integer(
            sliding=self.sliding, is_max=False, multiplier=multiplier, offset=offset, **fields
        )

    @classmethod
    def dequantized(cls, layer: Integer, fractions: Sequence[int]) -> Self:
        (given,) = layer.input_scales(fractions)
        ratio, at_zero = layer.multiplier / _UNIT_MULTIPLIER, layer.offset / _STEP - 0.5
        if layer.is_max:
            ratio, at_zero = 1, 0
        gain = ratio * UNIT_SCALE.step / given.step
        bias = at_zero * UNIT_SCALE.step - gain * given.origin
        clamps = {} if layer.is_max else layer.float_fields()
        return cls(layer.sliding, layer.is_max, gain, bias, **clamps)

    @classmethod
    def example(cls, random: np.random.Generator) -> Self:
        return cls(Sliding.example(random, most_channels=9), bool(random.integers(2)))

    def fault(self) -> str:
        (height, width), (top, bottom, left, right) = self.sliding.kernel, self.sliding.padding
        if max(top, bottom) >= height or max(left, right) >= width:
            return "has padding as large as its window"
        if self.gain <= 0 or (self.is_max and (self.limits or self.activation != "linear")):
            return "can scale a pool only by a positive gain, and clamp only a mean"
        return self.sliding.fault()

    def to_onnx(self, node: OnnxNode, *sources: str) -> str:
        pooled = self.sliding.to_onnx(node, "MaxPool" if self.is_max else "AveragePool", sources[0])
        if (self.gain, self.bias) == (1, 0):
            return pooled
        return node("Add", node("Mul", pooled, np.array([self.gain])), np.array([self.bias]))

    def _to_winners(self, errors: Floats, values: Floats, highest: Floats) -> Floats:
        """Send all of a window's error to the first tap that holds its highest value."""
        sliding = self.sliding
        images = sliding.padded(values, -np.inf)
        total, is_open = np.zeros_like(images), np.ones_like(highest, bool)
        overlaps = np.greater(sliding.kernel, sliding.stride).any()
        for view, share in zip(sliding.tap_views(images), sliding.tap_views(total), strict=True):
            wins = (view == highest) & is_open
            is_open ^= wins
            if overlaps:
                share += errors * wins
            else:
                np.multiply(errors, wins, out=share)
        return sliding.unpadded(total)


Float = Pool
