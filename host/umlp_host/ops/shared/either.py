"""What the kinds share that compute with bytes or with 16-bit values, as their tensors have."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ...model.description import ACTIVATIONS
from .byte_operation import UNIT_SCALE, ByteFloat, ByteInteger
from .channels import ByChannel
from .operation import Dimensions, Mask, Quantization, Request, Sizes, Source
from .reference import Integers
from .scale import BYTE_FRACTION, Requantization, Scale


@dataclass(kw_only=True)
class EitherInteger(ByteInteger):
    """`compute` gets integers of either width, and its results are clamped to that width."""

    requantizations: tuple[Requantization, ...] = ()
    bits: int = 8
    fraction: int = BYTE_FRACTION

    @property
    def computes_bytes(self) -> bool:
        return self.bits == 8

    @property
    def quantization(self) -> Quantization:
        wide = Quantization(self.fraction, self.activation)
        return super().quantization if self.computes_bytes else wide

    @property
    def scale(self) -> Scale:
        """The scale of its result, once it is dequantized."""
        return UNIT_SCALE if self.computes_bytes else Scale.fixed(self.fraction)

    def __call__(self, *sources: Integers) -> Integers:
        return super().__call__(*sources) if self.computes_bytes else self.as_bytes(*sources)

    def as_bytes(self, *sources: Any) -> Any:
        if self.computes_bytes:
            return super().as_bytes(*sources)
        values = self.compute(*sources).clip(-32767, 32767)
        return values.astype(np.int64, copy=False).reshape(len(sources[0]), -1)

    @staticmethod
    def fields_for(sources: Sequence[Source], result: Scale) -> dict[str, Any]:
        """Return the fields of one that reads `sources`, and writes the scale `result`."""
        if result.bits == 8:
            return {"requantizations": tuple(source.requantization for source in sources)}
        return {"bits": 16, "fraction": -round(math.log2(result.step))}

    @staticmethod
    def unpacked_fields(layer: Any) -> dict[str, Any]:
        if layer.bits == 8:
            return ByteInteger.unpacked_fields(layer)
        activation, fraction = layer.operation.activation, layer.target.fraction
        return {"bits": 16, "fraction": fraction, "activation": activation}

    def input_scales(self, fractions: Sequence[int]) -> list[Scale]:
        fixed = list(map(Scale.fixed, fractions))
        return super().input_scales(fractions) if self.computes_bytes else fixed


@dataclass(kw_only=True)
class Elementwise(ByteFloat, ByChannel):
    """Each of its values depends only on the source's value at the same place."""

    takes_any_scale = keeps_shape = True

    shape: Dimensions
    bits: int = 16
    """The width of its values. Bytes take less time and room between convolutions."""

    @property
    def computes_bytes(self) -> bool:
        return self.bits == 8

    @property
    def sizes(self) -> Sizes:
        return same_sizes(self.shape)

    def source_scale(self, source: Source) -> Scale:
        return source.bytes if self.computes_bytes else source.values

    def output_scale(self, request: Request) -> Scale:
        return super().output_scale(request) if self.computes_bytes else Scale.fixed(request.most)

    def fields_for(self, source: Source, result: Scale) -> dict[str, Any]:
        """Return the fields that its `EitherInteger` takes from it."""
        own = {"shape": self.shape, "activation": ACTIVATIONS.index(self.activation)}
        return own | EitherInteger.fields_for([source], result)

    def narrowed(self, kept: Mask, *read: Mask) -> Self:
        return replace(self, shape=with_channels(self.shape, kept))

    def fault(self) -> str:
        return "" if self.bits in (8, 16) else "needs 8 or 16 bits"


def same_sizes(shape: Dimensions, sources: int = 1) -> Sizes:
    """Return the sizes of an operation whose tensors all have one shape."""
    shape = shape[2:] if shape[:-1] == (1, 1) else shape
    return Sizes((shape,) * sources, shape)


def with_channels(shape: Dimensions, kept: Mask) -> Dimensions:
    """Return a shape with only the marked channels."""
    return shape if kept.all() else (*shape[:-1], int(kept.sum()))


def unpacked_shape(layer: Any) -> Dimensions:
    """Return the shape that a device layer's first source shares with its target."""
    shape = tuple(layer.target[:3])
    return shape if layer.source[:3] == shape else (layer.outputs,)
