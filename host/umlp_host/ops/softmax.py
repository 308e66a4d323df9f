"""Softmax of each run of values, such as the channels at each place of an image.

A softmax of all the outputs of a last dense layer is that layer's activation instead.
"""

import math
import struct
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from umlp.format import MAX_WIDTH
from umlp.ops import softmax as on_board
from umlp.ops.curve_tables import POSITION_FRACTION
from umlp.records import SHARE_FRACTION

from .shared import reference
from .shared.channels import is_uniform
from .shared.either import same_sizes, unpacked_shape
from .shared.operation import (
    Dimensions,
    FloatOperation,
    Floats,
    IntegerOperation,
    Limits,
    OnnxNode,
    Packed,
    Quantization,
    Request,
    Sizes,
)
from .shared.reference import Integers


@dataclass
class Integer(IntegerOperation):
    kind = "softmax"

    shape: Dimensions
    classes: int
    multiplier: int
    shift: int
    """With `multiplier`, what gives a difference of two values 11 fraction bits."""

    @property
    def sizes(self) -> Sizes:
        return same_sizes(self.shape)

    @property
    def quantization(self) -> Quantization:
        return Quantization(SHARE_FRACTION)

    def __call__(self, *sources: Integers) -> Integers:
        runs = sources[0].reshape(-1, self.classes)
        depths = (runs.max(axis=1, keepdims=True) - runs) * self.multiplier >> self.shift
        return reference.softmax(-depths, POSITION_FRACTION).reshape(sources[0].shape)

    def pack(self) -> Packed:
        return Packed(struct.pack(on_board.SETTINGS, self.classes, self.multiplier, self.shift))

    @classmethod
    def unpack(cls, layer: on_board.Layer, weights: bytes) -> Self:
        return cls(unpacked_shape(layer), *layer.scaling)


@dataclass
class Softmax(FloatOperation):
    """It gives the softmax of `gain * x`, for each run of `classes` values."""

    kind = "softmax"
    takes_any_scale = keeps_shape = True

    shape: Dimensions
    classes: int
    gain: float = 1.0

    @property
    def sizes(self) -> Sizes:
        return same_sizes(self.shape)

    def forward(self, *sources: Floats) -> Floats:
        runs = sources[0].reshape(-1, self.classes) * self.gain
        powers: Floats = np.exp(runs - runs.max(axis=1, keepdims=True))
        powers /= powers.sum(axis=1, keepdims=True)
        return powers.reshape(sources[0].shape)

    def backward(self, error: Floats, *sources: Floats) -> tuple[Floats, ...]:
        shares, errors = (
            each.reshape(-1, self.classes) for each in (self.forward(*sources), error)
        )
        slopes = shares * (errors - (errors * shares).sum(axis=1, keepdims=True)) * self.gain
        return (slopes.reshape(error.shape),)

    def scaled_before(self, place: int, gain: Floats, offset: Floats) -> Self | None:
        can_take = is_uniform(gain, offset) and gain[0] > 0
        return replace(self, gain=self.gain * gain[0]) if can_take else None

    def bounds(self, *sources: Limits) -> Limits:
        return Limits(np.zeros(1), np.ones(1))

    def quantized(self, request: Request) -> Integer:
        step = request.sources[0].values.step * self.gain * 2**POSITION_FRACTION
        shift = int(np.clip(14 - math.frexp(step)[1], 0, on_board.MOST_SHIFT))
        multiplier = min(round(step * 2**shift), on_board.MOST_MULTIPLIER)
        return Integer(self.shape, self.classes, multiplier, shift)

    @classmethod
    def dequantized(cls, layer: Integer, fractions: Sequence[int]) -> Self:
        gain = layer.multiplier * 2.0 ** (fractions[0] - layer.shift - POSITION_FRACTION)
        return cls(layer.shape, layer.classes, gain)

    @classmethod
    def example(cls, random: np.random.Generator) -> Self:
        height, width, classes = random.integers((1, 1, 2), 6).tolist()
        return cls((height, width, classes), classes)

    def fault(self) -> str:
        if not 0 < self.classes <= MAX_WIDTH or self.sizes.outputs % self.classes or self.gain <= 0:
            return f"needs whole runs of 1 to {MAX_WIDTH} classes, and a gain above 0"
        return ""

    def to_onnx(self, node: OnnxNode, *sources: str) -> str:
        runs = node("Reshape", sources[0], np.array([0, -1, self.classes]))
        scaled = runs if self.gain == 1 else node("Mul", runs, np.array([self.gain]))
        return node("Flatten", node("Softmax", scaled, axis=-1))


Float = Softmax
