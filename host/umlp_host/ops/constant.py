"""Values that never change, such as the anchors among a detector's outputs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from umlp.ops import constant as on_board

from .shared.operation import (
    FloatOperation,
    Floats,
    IntegerOperation,
    Limits,
    OnnxNode,
    Packed,
    Quantization,
    Request,
    Sizes,
    flat_shape,
)
from .shared.reference import Integers


@dataclass
class Integer(IntegerOperation):
    kind = "constant"

    inputs: int
    values: Integers
    fraction: int

    @property
    def sizes(self) -> Sizes:
        return Constant.dequantized(self, ()).sizes

    @property
    def quantization(self) -> Quantization:
        return Quantization(self.fraction)

    def __call__(self, *sources: Integers) -> Integers:
        return np.tile(self.values, (len(sources[0]), 1))

    def pack(self) -> Packed:
        stored = self.values.astype("<i2").tobytes()
        return Packed(weights=stored + bytes(len(stored) % 4))

    @classmethod
    def unpack(cls, layer: on_board.Layer, weights: bytes) -> Self:
        values = np.frombuffer(weights, "<i2", layer.outputs).astype(np.int64)
        return cls(layer.inputs, values, layer.target.fraction)


@dataclass
class Constant(FloatOperation):
    """It ignores its source, which only shows how many rows there are."""

    kind = "constant"
    takes_any_scale = True

    inputs: int
    values: Floats

    @property
    def sizes(self) -> Sizes:
        return Sizes(((self.inputs,),), flat_shape(len(self.values)))

    def forward(self, *sources: Floats) -> Floats:
        return np.tile(self.values, (len(sources[0]), 1))

    def backward(self, error: Floats, *sources: Floats) -> tuple[Floats, ...]:
        return (np.zeros_like(sources[0]),)

    def quantized(self, request: Request) -> Integer:
        values = np.rint(np.ldexp(self.values, request.most)).clip(-32767, 32767)
        return Integer(self.inputs, values.astype(np.int64), request.most)

    @classmethod
    def dequantized(cls, layer: Integer, fractions: Sequence[int]) -> Self:
        return cls(layer.inputs, np.ldexp(layer.values, -layer.fraction))

    @classmethod
    def example(cls, random: np.random.Generator) -> Self:
        inputs, outputs = map(math.prod, random.integers(1, 6, (2, 3)).tolist())
        return cls(inputs, random.uniform(-1, 1, outputs))

    def bounds(self, *sources: Limits) -> Limits:
        return Limits(self.values.min(keepdims=True), self.values.max(keepdims=True))

    def fault(self) -> str:
        return "" if np.isfinite(self.values).all() else "has values that are NaN or infinite"

    def to_onnx(self, node: OnnxNode, *sources: str) -> str:
        rows = node("Slice", node("Shape", sources[0]), np.array([0]), np.array([1]))
        return node("Tile", self.values[None], node("Concat", rows, np.array([1]), axis=0))


Float = Constant
