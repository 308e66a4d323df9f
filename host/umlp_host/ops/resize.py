"""Bilinear resizing of an image or a series. Nearest resizing only moves values: see gather.py."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from umlp.ops import resize as on_board

from .shared.either import EitherInteger
from .shared.operation import Dimensions, FloatOperation, Floats, OnnxNode, Packed, Request, Sizes

ALIGNMENTS = ("half_pixel", "asymmetric", "align_corners")
"""These are ONNX's names, in the order of a file's numbers."""

_HALF = 1 << 13  # of a weight


def positions(alignment: str, given: int, made: int) -> Floats:
    """Return where each of `made` results lies along a side of `given` pixels."""
    if alignment == "align_corners":
        return np.linspace(0, given - 1, made)
    half = 0.5 if alignment == "half_pixel" else 0.0
    return ((np.arange(made) + half) * given / made - half).clip(0, given - 1)


@dataclass(kw_only=True)
class Integer(EitherInteger):
    kind = "resize"
    keeps_scale = True

    shape: Dimensions
    sides: tuple[int, int]
    alignment: str

    @property
    def sizes(self) -> Sizes:
        return Resize(self.shape, self.sides).sizes

    def compute(self, *sources: NDArray[Any]) -> NDArray[np.integer]:
        upper, change = self._blend(sources[0].reshape(-1, *self.shape).astype(np.int32), 0)
        if self.computes_bytes:
            first, change = self._blend((upper << 7) + (change >> 7), 1)
            return np.asarray((first + (change >> 14) + 64) >> 7)
        first, change = self._blend(upper + ((change + _HALF) >> 14), 1)
        return np.asarray(first + ((change + _HALF) >> 14))

    def _blend(self, images: NDArray[Any], side: int) -> tuple[NDArray[Any], NDArray[Any]]:
        """Return the value before each position, and its weighted distance to the next."""
        made, alignment = self.sides[side], ALIGNMENTS.index(self.alignment)
        start, spacing, last = on_board.positions(alignment, self.shape[side], made)
        at = (start + spacing * np.arange(made, dtype=np.int32)).clip(0, last)
        first, second = (images.take((at >> 16) + n, side + 1, mode="clip") for n in (0, 1))
        return first, (second - first) * ((at & 0xFFFF) >> 2).reshape(-1, *[1] * (2 - side))

    def pack(self) -> Packed:
        return Packed(struct.pack(on_board.SETTINGS, self.bits, ALIGNMENTS.index(self.alignment)))

    @classmethod
    def unpack(cls, layer: Any, weights: bytes) -> Self:
        shape, sides, alignment = layer.source[:3], layer.target[:2], ALIGNMENTS[layer.alignment]
        return cls(shape=shape, sides=sides, alignment=alignment, **cls.unpacked_fields(layer))


@dataclass
class Resize(FloatOperation):
    """It gives an image of `shape` the height and width `sides`."""

    kind = "resize"
    keeps_scale = True

    shape: Dimensions
    sides: tuple[int, int]
    alignment: str = "half_pixel"

    @property
    def sizes(self) -> Sizes:
        return Sizes((self.shape,), (*self.sides, self.shape[2]))

    def forward(self, *sources: Floats) -> Floats:
        return _blended(sources[0], self.shape, self._weights(0), self._weights(1))

    def backward(self, error: Floats, *sources: Floats) -> tuple[Floats, ...]:
        return (_blended(error, self.sizes.output_shape, self._weights(0).T, self._weights(1).T),)

    def _weights(self, side: int) -> Floats:
        """Return the share of each of the source's rows, or columns, in each of the result's."""
        at = positions(self.alignment, self.shape[side], self.sides[side])
        return np.asarray((1 - np.abs(at[:, None] - np.arange(self.shape[side]))).clip(0))

    def quantized(self, request: Request) -> Integer:
        fields = Integer.fields_for(request.sources, request.sources[0].scale)
        return Integer(shape=self.shape, sides=self.sides, alignment=self.alignment, **fields)

    @classmethod
    def dequantized(cls, layer: Integer, fractions: Sequence[int]) -> Self:
        return cls(layer.shape, layer.sides, layer.alignment)

    @classmethod
    def example(cls, random: np.random.Generator) -> Self:
        *shape, height, width = random.integers(1, 7, 5).tolist()
        return cls(tuple(shape), (height, width), str(random.choice(ALIGNMENTS)))

    def fault(self) -> str:
        if not 0 < min(self.sides) <= max(*self.sides, *self.shape[:2]) <= on_board.LONGEST_SIDE:
            return f"needs a height and width of 1 to {on_board.LONGEST_SIDE}"
        return "" if self.alignment in ALIGNMENTS else f"needs one of {', '.join(ALIGNMENTS)}"

    def to_onnx(self, node: OnnxNode, *sources: str) -> str:
        images = node("Reshape", sources[0], np.array([-1, *self.shape]))
        images = node("Transpose", images, perm=[0, 3, 1, 2])
        leading = node("Slice", node("Shape", images), np.array([0]), np.array([2]))
        sizes = node("Concat", leading, np.array(self.sides), axis=0)
        how = {"mode": "linear", "coordinate_transformation_mode": self.alignment}
        images = node("Resize", images, "", "", sizes, **how)
        return node("Flatten", node("Transpose", images, perm=[0, 2, 3, 1]))


def _blended(rows: Floats, shape: Dimensions, down: Floats, across: Floats) -> Floats:
    images = down.astype(rows.dtype) @ rows.reshape(len(rows), shape[0], -1)
    images = across.astype(rows.dtype) @ images.reshape(-1, *shape[1:])
    return images.reshape(len(rows), -1)


Float = Resize
