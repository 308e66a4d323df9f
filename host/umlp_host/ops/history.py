"""A source's latest values, from this call and earlier ones, oldest first.

A streaming network keeps one before each convolution, and so computes each place only once.
"""

import math
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from umlp.ops import history as on_board

from .shared.either import EitherInteger
from .shared.operation import (
    Dimensions,
    FloatOperation,
    Floats,
    OnnxNode,
    Packed,
    Request,
    Sizes,
)


@dataclass(kw_only=True)
class Integer(EitherInteger):
    kind = "history"

    inputs: int
    shape: Dimensions
    fill: int

    @property
    def sizes(self) -> Sizes:
        return History(self.inputs, self.shape).sizes

    def initial_state(self) -> NDArray[Any]:
        dtype = np.uint8 if self.computes_bytes else np.int64
        return np.full(self.sizes.outputs - self.inputs, self.fill, dtype)

    def compute(self, *sources: NDArray[Any]) -> NDArray[np.integer]:
        return _latest(self.state(), sources[0])

    def pack(self) -> Packed:
        return Packed(struct.pack(on_board.SETTINGS, self.bits, 0, self.fill))

    @classmethod
    def unpack(cls, layer: on_board.Layer, weights: bytes) -> Self:
        shape, fields = tuple(layer.target[:3]), cls.unpacked_fields(layer)
        return cls(inputs=layer.inputs, shape=shape, fill=layer.fill, **fields)


@dataclass
class History(FloatOperation):
    kind = "history"
    keeps_scale = True

    inputs: int
    """The values that each call adds."""
    shape: Dimensions
    """The shape of all that it gives."""
    fill: float = 0.0
    """What came before the first call."""

    @property
    def sizes(self) -> Sizes:
        return Sizes(((self.inputs,),), self.shape[2:] if self.shape[:-1] == (1, 1) else self.shape)

    @property
    def fills(self) -> tuple[float, ...]:
        return (self.fill,)

    def initial_state(self) -> Floats:
        return np.full(self.sizes.outputs - self.inputs, self.fill, float)

    def forward(self, *sources: Floats) -> Floats:
        return _latest(self.state(), sources[0])

    def quantized(self, request: Request) -> Integer:
        scale = request.sources[0].scale
        fields = EitherInteger.fields_for(request.sources, scale)
        return Integer(
            inputs=self.inputs, shape=self.shape, fill=scale.integer(self.fill), **fields
        )

    @classmethod
    def dequantized(cls, layer: Integer, fractions: Sequence[int]) -> Self:
        (scale,) = layer.input_scales(fractions)
        return cls(layer.inputs, layer.shape, scale.origin + layer.fill * scale.step)

    @classmethod
    def example(cls, random: np.random.Generator) -> Self:
        rows, *row = random.integers(1, 6, 3).tolist()
        shape = rows + int(random.integers(1, 4)), *row
        return cls(rows * math.prod(row), shape, float(random.choice([0, 0.5])))

    def fault(self) -> str:
        return "" if self.sizes.outputs > self.inputs else "must give more values than it takes"

    def to_onnx(self, node: OnnxNode, *sources: str) -> str:
        """The rows of a batch are consecutive steps from a reset, as they are here."""
        new, last = node("Reshape", sources[0], np.array([-1])), np.array([1])
        starts = node("Range", np.array(0), node("Size", new), np.array(self.inputs))
        places = node("Add", node("Unsqueeze", starts, last), np.arange(self.sizes.outputs))
        return node("Gather", node("Concat", self.initial_state(), new, axis=0), places)


def _latest(state: NDArray[Any], rows: NDArray[Any]) -> NDArray[Any]:
    values, inputs = np.concatenate([state, rows.ravel()]), rows.shape[1]
    state[:] = values[rows.size :]
    return sliding_window_view(values, len(state) + inputs)[::inputs].copy()


Float = History
